"""The summary of the builds so far: what to build next, and what was learned of the board."""

from typing import Any

from rfopt.circuit.build import FITTED, Fitted
from rfopt.design.builds.result import RANGE_HOLDS, Round
from rfopt.design.result import Design
from rfopt.report.summary.facts import Table
from rfopt.report.summary.labels import figure_text, least_margin, limit_text
from rfopt.spec.writing import WITH_UNITS
from rfopt.units import engineering


def _written(fitted: Fitted) -> list[Any]:
    return list(FITTED.write(fitted, WITH_UNITS))


def fitted_text(fitted: Fitted) -> str:
    return ", ".join(map(str, _written(fitted)))


def round_verdict(found: Round, design: Design) -> str:
    closest = least_margin(design.goal_results)
    goal, parts = closest.goal, fitted_text(found.fitted)
    if found.action == "stop":
        missed = "misses the goals, and nothing on these pads is likely to beat it"
        return (
            f"Stop: build {found.stop_at} ({parts}) {'meets the goals' if design.met else missed}. "
            f"It measured {goal.label} {figure_text(goal, closest.figure)}, against {limit_text(goal)}."
        )
    low, high = (figure_text(goal, edge) for edge in found.ranges[design.goal_results.index(closest)])
    return (
        f"{'Build next' if found.action == 'build' else 'With'}: {parts}. "
        f"Expect {goal.label} of {low} to {high} "
        f"({RANGE_HOLDS * 10:.0f} times in 10), against {limit_text(goal)}. "
        f"The chance of meeting the goals is {found.chance:.0%}."
    )


def round_advice(found: Round) -> list[str]:
    pads = ", ".join(map(str, found.changed))
    noun = "pads" if len(found.changed) > 1 else "pad"
    change = f"From the last build, change {noun} {pads}." if pads else ""
    if not found.measure_first:
        return [change]
    return [
        change,
        "The launch, the delay from the analyzer's plane to the pads, is not yet known, so this is a guess. "
        f"Any further build teaches it. The surest is [{fitted_text(found.measure_first)}], "
        "which hides the load. If the port was extended to the first pad, write 'board: {launch: 0 ps}'.",
    ]


def round_warnings(found: Round) -> list[str]:
    return [
        f"Build {build.number} ({build.measured.file.name}) is unexplained: no plausible board gives both it "
        "and the others, so nothing was learned from it. "
        + (f"A likely cause is {build.slip}." if build.slip else "Check its parts, joints and calibration.")
        for build in found.builds
        if not build.is_explained
    ]


def round_tables(found: Round) -> list[Table]:
    goals = found.spec.banded_goals
    builds = [
        [
            str(build.number),
            fitted_text(build.fitted),
            build.measured.file.name,
            *([figure_text(r.goal, r.figure) for r in build.figures] or [""] * len(goals)),
            "" if build.rms is None else f"{build.rms:.3f}",
            "" if build.is_explained else "unexplained",
        ]
        for build in found.builds
    ]
    board = [
        [
            q.name,
            engineering(q.value, q.unit, 3),
            engineering(q.stderr, q.unit, 2),
            engineering(q.prior, q.unit, 3),
        ]
        for q in found.board
    ]
    return [
        Table(
            "Builds",
            ["build", "fitted", "measured", *(goal.label for goal in goals), "rms error", ""],
            builds,
        ),
        Table("The board", ["quantity", "learned", "standard error", "assumed before"], board),
    ]


def round_document(found: Round | None) -> dict[str, Any]:
    if found is None:
        return {}
    builds = [
        {
            "fitted": _written(build.fitted),
            "measured": build.measured.file.name,
            "rms": build.rms,
            "explained": build.is_explained,
            "slip": build.slip,
            "figures": [result.figure for result in build.figures],
            "met": build.met,
        }
        for build in found.builds
    ]
    return {
        "builds": builds,
        "board": {q.name: {"value": q.value, "stderr": q.stderr, "unit": q.unit} for q in found.board},
        "next": {
            "action": found.action,
            "fitted": _written(found.fitted),
            "changed": list(found.changed),
            "chance": found.chance,
            "ranges": [list(edges) for edges in found.ranges],
            "stop_at": found.stop_at,
            "measure_first": found.measure_first and _written(found.measure_first),
        },
    }
