"""The summary of a design's yield, and of the stress on its parts."""

from typing import Any

from rfopt.analysis.stress import Peak, Stress
from rfopt.analysis.yields import Yield
from rfopt.report.summary.facts import Table, percent
from rfopt.report.summary.labels import figure_text, goal_text, outcome
from rfopt.units import engineering

NOTABLE_SHARE = 0.02  # of the spread, for a parasitic to be listed


def yield_blocks(boards: Yield | None, is_met: bool) -> list[Table | str]:
    if boards is None:
        return []
    if not boards.fraction and not is_met:
        return []  # the table of goals says it all
    low, high = boards.interval
    goals = [
        [
            goal_text(r.goal),
            percent(share),
            figure_text(r.goal, r.figure),
            engineering(r.worst_at, "Hz", 5),
            outcome(r.met),
        ]
        for r, share in zip(boards.corner, boards.by_goal, strict=True)
    ]
    parts = [
        [
            part.name,
            percent(part.share),
            f"{engineering(part.corner, part.unit)} ({'high' if part.is_high else 'low'})",
        ]
        for part in boards.parts
        if part.is_value or part.share >= NOTABLE_SHARE
    ]
    advice = _advice(boards) if is_met else ""
    return [
        f"Yield: {percent(boards.fraction)} of {boards.trials:,} simulated boards pass "
        f"(95% interval {percent(low)} to {percent(high)}).{advice}",
        Table("Yield by goal", ["goal", "boards that pass", "worst corner", "at", ""], goals),
        Table("Tolerances", ["what varies", "share of the spread", "at the worst corner"], parts),
    ]


def _advice(boards: Yield) -> str:
    """Names the largest cause of the spread."""
    cause = max(boards.parts, key=lambda part: part.share)
    if boards.fraction >= 0.999 or not cause.share:
        return ""
    return f" Buy {cause.name} tighter first." if cause.is_value else f" Pin down the {cause.name} first."


def yield_document(boards: Yield | None) -> dict[str, Any]:
    if boards is None:
        return {}
    goals = [
        {"metric": r.goal.metric, "fraction": share, "worst_corner": r.figure * r.goal.kind.si_per_unit}
        for r, share in zip(boards.corner, boards.by_goal, strict=True)
    ]
    return {
        "yield": {
            "fraction": boards.fraction,
            "interval": list(boards.interval),
            "trials": boards.trials,
            "goals": goals,
            "worst_corner": {part.name: part.corner for part in boards.parts},
            "shares": {part.name: part.share for part in boards.parts},
        }
    }


def _peak_text(peak: Peak, unit: str) -> str:
    if peak.value < 1e-12:  # no more than leaks through an open
        return "0"
    text = f"{engineering(peak.value, unit, 3)} at {engineering(peak.at, 'Hz')}"

    if peak.rating is None:
        return text
    return f"{text}, {'OVER' if peak.is_over else 'of'} {engineering(peak.rating, unit)}"


def stress_blocks(stress: Stress | None) -> list[Table | str]:
    if stress is None:
        return []
    power, budget = engineering(stress.power, "W", 3), stress.budget
    rows = [
        [part.name, _peak_text(part.voltage, "V"), _peak_text(part.current, "A"), _peak_text(part.heat, "W")]
        for part in stress.parts
    ]
    heat = f"{percent(abs(budget.heat))} is {'heat' if budget.heat > -1e-9 else 'added by the device'}"
    return [
        Table(f"Stress at {power}", ["part", "peak voltage", "rms current", "heat"], rows),
        f"Of {power} at {engineering(budget.at, 'Hz', 5)}, where the least gets through: "
        f"{percent(budget.reflected)} is reflected, {heat} and {percent(budget.delivered)} is delivered.",
    ]


def stress_document(stress: Stress | None) -> dict[str, Any]:
    if stress is None:
        return {}
    parts = {
        part.name: {key: getattr(part, key)._asdict() for key in ("voltage", "current", "heat")}
        for part in stress.parts
    }
    return {"stress": {"power": stress.power, "parts": parts, "budget": stress.budget._asdict()}}
