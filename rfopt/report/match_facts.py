"""What there is to say about a match."""

from collections.abc import Sequence

from rfopt.matching.goals import Band, Goal
from rfopt.matching.metrics import from_minus_db
from rfopt.matching.result import Design, Match
from rfopt.matching.verify import Reading
from rfopt.report.facts import Facts, Table, counted, percent
from rfopt.solvers.outcome import Stop
from rfopt.units import engineering, engineering_range


def match_facts(match: Match) -> Facts:
    blocks: list[Table | str] = [_goals(match), _values(match.design), _delivery(match), _solver(match)]
    return Facts(verdict(match.design), match.design.met, blocks, match.all_warnings)


def figure_text(goal: Goal, figure: float) -> str:
    digits = 2 if goal.kind.unit else 3
    return f"{figure:.{digits}f} {goal.kind.unit}".strip() if abs(figure) < 1e5 else f"{figure:.3g}"


def limit_text(goal: Goal) -> str:
    return f"{'>=' if goal.kind.at_least else '<='} {goal.limit:.5g} {goal.kind.unit}".strip()


def bands_text(bands: Sequence[Band]) -> str:
    return ", ".join(engineering_range(*band, "Hz") for band in bands)


def verdict(design: Design) -> str:
    worst = min(design.readings, key=lambda reading: reading.margin)
    worst = next((rule for rule in design.rules if not rule.met), worst)
    goal = worst.goal
    found = f"{goal.kind.label} {figure_text(goal, worst.figure)} at worst, against {limit_text(goal)[3:]}"
    if len(design.readings) == 1 or not design.met:
        return f"Goal {'met' if design.met else 'missed'}: {found}."
    return f"All {len(design.readings)} goals met. The closest is {found}."


def _goals(match: Match) -> Table:
    def row(before: Reading, after: Reading) -> list[str]:
        goal = after.goal
        weight = "" if goal.weight == 1 else f"{goal.weight:g}"
        start = figure_text(goal, before.figure) if match.before is not match.design else ""
        figures = [start, figure_text(goal, after.figure), engineering(after.worst_at, "Hz", 5)]
        return [
            f"{goal.kind.label} {limit_text(goal)}",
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
    return Table("Goals", columns, list(map(row, match.before.readings, match.design.readings)))


def outcome(met: bool) -> str:
    return "met" if met else "missed"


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


def delivered_text(design: Design) -> str:
    loss = design.delivery.figure
    return f"{percent(from_minus_db(loss))} ({-loss + 0.0 if abs(loss) >= 0.005 else 0:.2f} dB)"


def _delivery(match: Match) -> str:
    before = "" if match.before is match.design else f"; before, {delivered_text(match.before)}"
    return f"Power delivered to the load, at worst: {delivered_text(match.design)}{before}."


def _solver(match: Match) -> str:
    run = match.run
    if run.stop is Stop.EVALUATED:
        return "Evaluated as written."
    effort = f"{counted(run.iterations, 'iteration')}, {run.seconds:.2f} s"
    return f"Solver {run.method}: {run.stop} after {effort}. {run.stop.advice}"
