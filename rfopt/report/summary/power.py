"""The summary of where a design's power goes."""

from rfopt.analysis.budget import Budget
from rfopt.circuit.block import Antenna
from rfopt.circuit.tree import is_active, of_kind
from rfopt.design.result import Design, Match
from rfopt.goals.metrics import DB_CAP, from_minus_db
from rfopt.report.summary.facts import Table, percent
from rfopt.units import engineering


def power_blocks(match: Match) -> list[Table | str]:
    if not match.has_source:
        return []
    return [_delivery(match), _budget_table(match) if match.problem.circuit else _passed_on(match.budgets[0])]


def _delivery(match: Match) -> str:
    design, start = match.design, match.before
    if design.delivery.figure >= DB_CAP and match.problem.circuit:
        return ""
    text = f"{_subject(match)}, at worst: {_delivered_text(design, design.delivery.figure)}"
    if design.boards:
        text += f" on the typical board and {_delivered_text(design, design.loss_as_built)} on 9 in 10"
    if match.shows_before:
        text += f"; before, {_delivered_text(start, start.delivery.figure)}"
    return f"{text}."


def _subject(match: Match) -> str:
    if is_active(match.design.network):
        return "Gain"
    if not match.problem.circuit:
        return "Power delivered to the load"
    first, *others = match.problem.terminals
    outlets = "the antenna" if of_kind(match.design.network, Antenna) else " and ".join(others)
    return f"Power delivered from {first} to {outlets}"


def _delivered_text(design: Design, loss: float) -> str:
    """`loss` is in dB."""
    if is_active(design.network):
        return f"{-loss:.2f} dB"
    return f"{percent(from_minus_db(loss))} ({-loss:z.2f} dB)"


def _passed_on(budget: Budget) -> str:
    """Of a ladder whose load is one port of a larger file."""
    share = budget.other_ports - budget.delivered
    if share > 1e-3:
        return f"A further {percent(share)} enters the load and leaves by the other ports of its file."
    return ""


def _budget_table(match: Match) -> Table | str:
    if is_active(match.design.network):
        return ""

    def text(share: float | None) -> str:
        return "" if share is None else percent(share if abs(share) > 1e-6 else 0.0)

    def row(budget: Budget) -> list[str]:
        other_ports = budget.other_ports if len(match.problem.terminals) > 1 else None
        antenna_loss = budget.antennas - (budget.radiated or 0.0) if budget.antennas else None
        shares = (budget.reflected, budget.heat, other_ports, antenna_loss or None, budget.radiated)
        return [budget.port, engineering(budget.at, "Hz", 5), *map(text, shares)]

    columns = ["power from", "at", "reflected", "heat", "other ports", "lost in the antenna", "radiated"]
    return Table("Where the power goes, where the least is delivered", columns, list(map(row, match.budgets)))
