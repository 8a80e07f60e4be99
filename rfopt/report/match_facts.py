"""What there is to say about a match."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from rfopt.circuit.block import Block
from rfopt.circuit.dc import blocks_dc, shorts_dc
from rfopt.circuit.elements import Network, is_active
from rfopt.matching.goals import Rule, merged
from rfopt.matching.metrics import DB_CAP, from_minus_db
from rfopt.matching.result import Design, Match
from rfopt.matching.verify import Reading
from rfopt.report.board_facts import stress_blocks, yield_blocks
from rfopt.report.facts import Facts, Schematic, Table, counted, percent
from rfopt.report.labels import figure_text, goal_text, limit_text, outcome
from rfopt.report.limit_facts import bands_text, limit_lines
from rfopt.report.text_schematic import one_line
from rfopt.solvers.outcome import Stop
from rfopt.spec.writing import WITH_UNITS
from rfopt.units import engineering

MATCH_COST = "Cost (dB² short of the goal)"
MIL = 25.4e-6


def match_facts(match: Match) -> Facts:
    design, closest = match.design, match.closest_reflection
    reached = closest.goal.as_return_loss(closest.figure) if closest else None
    drawn = Schematic(design.network) if design.network else ""
    sections: dict[str, Sequence[Table | Schematic | str]] = {
        "Goals": [_assumed(match), _goals(match), _states(design)],
        "Network": [
            drawn,
            _values(design),
            _pads(design),
            _strips(match),
            _stock(match),
            *_bias(design.network),
        ],
        "Response": [*limit_lines(match.limit, reached), _stability(match)],
        "What each part does": [],
        "Delivered power": [_delivery(match)],
        "Alternatives": [_alternatives(match)],
        "Yield": yield_blocks(design.boards, design.met),
        "Stress": stress_blocks(match.stress),
        "Convergence": [_solver(match)],
    }
    return Facts(verdict(design), design.met, sections, match.all_warnings)


def closest_goal(design: Design) -> str:
    worst = min(design.readings, key=lambda reading: reading.margin * reading.goal.kind.db_per_unit)
    worst = next((rule for rule in design.rules if not rule.met), worst)
    goal = worst.goal
    return f"{goal.kind.label} {figure_text(goal, worst.figure)} at worst, against {limit_text(goal)[3:]}"


def verdict(design: Design) -> str:
    found = closest_goal(design)
    if design.met and not design.network:
        return f"No network needed: {found}."
    if len(design.readings) == 1 or not design.met:
        return f"Goal {'met' if design.met else 'missed'}: {found}."
    return f"All {len(design.readings)} goals met. The closest is {found}."


def _goals(match: Match) -> Table:
    def row(before: Reading, after: Reading) -> list[str]:
        goal = after.goal
        weight = "" if goal.weight == 1 else f"{goal.weight:g}"
        start = (
            figure_text(goal, before.figure)
            if match.before is not match.design and before.figure > -DB_CAP
            else ""
        )
        figures = [start, figure_text(goal, after.figure), engineering(after.worst_at, "Hz", 5)]
        return [
            goal_text(goal) + (" (required)" if isinstance(goal, Rule) else ""),
            bands_text(goal.bands),
            weight,
            *figures,
            outcome(after.met),
        ]

    columns = [
        "goal",
        "band",
        "weight",
        "before",
        "worst" if match.before is match.design else "after",
        "at",
        "",
    ]
    return Table("Goals", columns, list(map(row, match.before.shown, match.design.shown)))


def _states(design: Design) -> Table:
    states = [state for state in design.delivery.by_state if state]
    rows = [
        [
            state,
            *(figure_text(reading.goal, reading.by_state[state]) for reading in design.shown),
            "" if is_active(design.network) else percent(from_minus_db(design.delivery.by_state[state])),
            outcome(all(reading.met_in(state) for reading in design.shown)),
        ]
        for state in states
    ]
    return Table("States", ["state", *(r.goal.kind.label for r in design.shown), "delivered", ""], rows)


def _stock(match: Match) -> str:
    if match.design.tried_all is None:
        return ""
    if not match.design.tried_all:
        return "Stock values: the best of a wide search, which did not try every combination."
    ladders = f" in every plain ladder of {counted(match.design.size, 'part')}" if match.design.size else ""
    return f"Stock values: the true optimum. No other combination{ladders} does better."


def _values(design: Design) -> Table:
    rows = [
        [
            c.name,
            "" if c.start is None else engineering(c.start, c.unit),
            engineering(c.final, c.unit),
            c.note,
        ]
        for c in design.changes
    ]
    return Table("Values", ["part", "start", "final", "note"], rows)


def _assumed(match: Match) -> str:
    if not match.is_assumed:
        return ""
    problem = match.problem
    kinds = {"L": problem.parts.L, "C": problem.parts.C}
    parts = "; ".join(
        f"{name} {_keys_text(kind.to_grammar(WITH_UNITS))}" for name, kind in kinds.items() if kind
    )
    size = counted(match.alternatives[-1].size, "part")
    return f"Assumed: up to {size}; {parts}. To change this, edit the saved spec."


def _keys_text(written: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{key} {value:g}" if isinstance(value, float) else f"{key} {value}" for key, value in written.items()
    )


def _pads(design: Design) -> Table:
    spare = {"series": "zero-ohm link", "shunt": "leave empty"}
    rows = [[str(index), kind, name or spare[kind]] for index, (kind, name) in enumerate(design.pads, 1)]
    return Table("Pads", ["pad", "kind", "fit"], rows)


def _strips(match: Match) -> Table:
    def size(metres: float | None) -> str:
        return "out of reach" if metres is None else f"{metres * 1e3:.3f} mm ({metres / MIL:.1f} mil)"

    rows = [
        [
            s.name,
            size(s.width),
            size(s.length),
            f"{s.z0:.1f} ohm",
            f"{s.degrees:.1f} deg at {engineering(s.at, 'Hz')}",
        ]
        for s in match.strips
    ]
    return Table("Microstrip", ["line", "width", "length", "impedance", "electrical length"], rows)


def _bias(network: Network) -> list[str]:
    return [
        f"At DC, the {port} of {block.name} is shorted to ground. To bias it, feed it through the shunt part "
        "and bypass that part's cold end, or add a DC block."
        for k, block in enumerate(network)
        if isinstance(block, Block) and block.is_active
        for port, side in (("input", network[:k][::-1]), ("output", network[k + 1 :]))
        if shorts_dc(list(takewhile(lambda element: not isinstance(element, Block), side)))
    ]


def _stability(match: Match) -> str:
    checked = [band for r in match.design.shown if r.goal.metric == "stability" for band in r.goal.bands]
    if not is_active(match.design.network):
        return ""
    return f"Stability was checked over {bands_text(merged(checked))}. Nothing is known outside that range."


def _alternatives(match: Match) -> Table:
    def row(design: Design) -> list[str]:
        figures = [figure_text(reading.goal, reading.figure) for reading in design.readings]
        wastes = all(reading.met for reading in design.shown) and not design.met
        return [
            f"{design.size}{' *' if design is match.design else ''}",
            *figures,
            "" if is_active(design.network) else percent(from_minus_db(design.delivery.figure)),
            percent(design.boards.fraction) if design.boards else "",
            _dc(design.network),
            "wasteful" if wastes else outcome(design.met),
            one_line(design.network),
        ]

    has_more = bool(match.alternatives and match.alternatives[0].network)
    labels = [reading.goal.kind.label for reading in match.design.readings]
    columns = [
        "parts found" if has_more else "parts",
        *labels,
        "delivered",
        "yield",
        "DC",
        "",
        "network, from the source",
    ]
    return Table(
        "The best design for each count of parts (* is shown above)",
        columns,
        list(map(row, match.alternatives)),
    )


def _dc(network: Network) -> str:
    if any(isinstance(element, Block) for element in network):
        return ""
    return "shorts" if shorts_dc(network) else "blocks" if blocks_dc(network) else "passes"


def delivered_text(design: Design) -> str:
    loss = design.delivery.figure
    if is_active(design.network):
        return f"{-loss:.2f} dB"
    return f"{percent(from_minus_db(loss))} ({-loss + 0.0 if abs(loss) >= 0.005 else 0:.2f} dB)"


def _delivery(match: Match) -> str:
    before = "" if match.before is match.design else f"; before, {delivered_text(match.before)}"
    what = "Gain" if is_active(match.design.network) else "Power delivered to the load"
    return f"{what}, at worst: {delivered_text(match.design)}{before}."


def _solver(match: Match) -> str:
    run = match.run
    if run.stop is Stop.EVALUATED:
        return "Evaluated as written."
    steps = f"{counted(match.iterations, 'iteration')}, " if match.iterations else ""
    effort = f"{steps}{run.seconds:.2f} s"
    return f"Solver {run.method}: {run.stop} after {effort}. {run.stop.advice}"
