"""All that the page shows, as plain data."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rfopt.analysis.boards import has_spread
from rfopt.analysis.paths import paths
from rfopt.arrays import Array
from rfopt.circuit.switch import Contact
from rfopt.circuit.tuned_values import rounded
from rfopt.design.constraints import standing_constraints
from rfopt.design.evaluation import Evaluator
from rfopt.design.result import Design
from rfopt.goals.goal import Band, Goal, in_bands
from rfopt.goals.grids import Terminations, crowded
from rfopt.goals.problem import Problem
from rfopt.goals.verification import GoalResult
from rfopt.live.knobs import Knob, slider_range
from rfopt.live.workbench import Workbench
from rfopt.report.html import schematic_svg
from rfopt.report.summary.labels import figure_text, goal_text
from rfopt.report.summary.text_schematic import element_text
from rfopt.report.summary.verdict import closest_goal
from rfopt.report.traces import around, traces
from rfopt.spec.writing import WITH_UNITS
from rfopt.units import engineering, engineering_range, prefix_scale

POINTS, BAND_POINTS, ARC_EVERY = 121, 31, 8
MOST_PANELS = 8


def _numbers(values: Array) -> list[Any]:
    """JSON has no NaN."""
    return list(np.where(np.isfinite(values), values.round(5), None).tolist())  # type: ignore[call-overload]


def _points(reflection: Array) -> list[list[Any]]:
    return [_numbers(reflection.real), _numbers(reflection.imag)]


def _evaluated(problem: Problem) -> Design:
    return Evaluator(problem, standing_constraints(problem)).design(problem.netlist)


def frame_of(bench: Workbench) -> dict[str, Any]:
    whole, shown = bench.problem, bench.shown(bench.problem)
    design = _evaluated(shown)
    missed = [name for name, own in whole.by_mode.items() if name != bench.mode and not _evaluated(own).met]
    kept = bench.kept and bench.shown(bench.kept)
    panels = [_panel(shown, kept, result, bench.shows_spread) for result in design.shown[:MOST_PANELS]]
    where = f" in {bench.mode}" if whole.modes else ""
    elsewhere = f" Missed in {', '.join(missed)}." if missed else ""
    return {
        "revision": bench.revision,
        "title": bench.spec.name,
        "met": design.met and not missed,
        "verdict": f"{'Met' if design.met else 'Missed'}{where}: {closest_goal(design)}.{elsewhere}",
        "message": " ".join([bench.file_error, bench.message, *design.warnings]).strip(),
        "schematic": schematic_svg(rounded(shown.netlist, 4), shown.terminals),
        "knobs": [_knob(bench, knob) for knob in bench.knobs.values()],
        "goals": [_goal(shown, goal) for goal in shown.goals],
        "panels": panels,
        "smith": _smith(shown, kept, design),
        "elements": None if whole.circuit else [element_text(element, True) for element in shown.netlist],
        "states": [name for name in shown.states if name],
        "modes": list(whole.modes or ()),
        "mode": bench.mode,
        "choices": list(bench.choices),
        "spread": bench.shows_spread if has_spread(shown, shown.netlist) else None,
        "has_kept": bool(kept),
        "can_undo": bool(bench.earlier),
        "job": bench.job and {"task": bench.job.task, "share": bench.job.share},
    }


def _knob(bench: Workbench, knob: Knob) -> dict[str, Any]:
    value, now = knob.value(bench.mode), bench.now
    if knob.name not in now.ranges:
        now.ranges[knob.name] = slider_range(knob, now.tunables, knob.stock(now.problem, now.tunables))
    low, high = now.ranges[knob.name]
    return {
        "name": knob.name,
        "label": knob.part.switch_name if isinstance(knob.part, Contact) else knob.name,
        "value": value,
        "text": engineering(value, knob.unit, 5),
        "low": low,
        "high": high,
        "locked": knob.name in now.locked,
    }


def _goal(problem: Problem, goal: Goal) -> dict[str, Any]:
    written = goal.to_grammar(WITH_UNITS)
    has_limit = goal.kind.fixed_within is None
    return {
        "label": goal.among(list(problem.terminals)).label,
        "limit": str(written.get("within", written[goal.metric])) if has_limit else "",
        "band": ", ".join(engineering_range(*band, "Hz", None) for band in goal.band or problem.band or ()),
    }


def _frequencies(problem: Problem, goal: Goal) -> Array:
    span = around(goal.bands, (0, np.inf) if goal.kind.is_presented else problem.span)
    return np.union1d(np.linspace(*span, POINTS), crowded(goal.bands, BAND_POINTS))


def _panel(problem: Problem, kept: Problem | None, result: GoalResult, with_spread: bool) -> dict[str, Any]:
    goal = result.goal
    view = replace(goal, metric="gain") if goal.kind.is_spread else goal
    f = _frequencies(problem, goal)
    curves, (divisor, unit) = traces(problem, f, [view], with_spread), prefix_scale(f[-1], "Hz")
    in_band = np.concatenate([curve.figures[0, in_bands(f, goal.bands)] for curve in curves])
    return {
        "title": goal_text(goal),
        "figure": figure_text(goal, result.figure),
        "met": result.met,
        "f": _numbers(f / divisor),
        "unit": unit,
        "bands": np.divide(goal.bands, divisor).tolist(),
        "limit": None if goal.kind.is_spread else goal.limit,
        "range": _y_range(result, in_band[np.isfinite(in_band)]),
        "curves": [_numbers(curve.figures[0]) for curve in curves],
        "spread": [
            list(map(_numbers, curve.envelope[:, 0])) for curve in curves if curve.envelope is not None
        ],
        "kept": [_numbers(curve.figures[0]) for curve in traces(kept, f, [view], False)] if kept else [],
    }


def _y_range(result: GoalResult, in_band: Array) -> list[float]:
    """Bottom and top, to show the goal, the worst figure, and the figures in band other than a null's."""
    kind = result.goal.kind
    shown = list(np.quantile(in_band, [0.2, 0.8])) if len(in_band) else []
    if not kind.is_spread:
        shown += [result.goal.limit, result.figure]
    room = max(0.4 * np.ptp(shown), 6 / kind.db_per_unit)
    low, high = min(shown) - room, max(shown) + room
    if min(shown) < 0:
        return [low, high]
    return [high, max(low, 0)] if kind.is_drawn_downward and kind.unit else [max(low, 0), high]


def _loci(problem: Problem, bands: Sequence[Band]) -> list[list[list[Any]]]:
    """For each state, the first port's reflection, with a NaN after each band to break the line."""
    pieces = []
    for band in bands:
        s = Terminations(problem, crowded([band], BAND_POINTS)).respond(problem.netlist).s(0, 0)
        pieces += [s.reshape(len(problem.states), -1), np.full((len(problem.states), 1), np.nan)]
    return list(map(_points, np.hstack(pieces)))


def _smith(problem: Problem, kept: Problem | None, design: Design) -> dict[str, Any]:
    goals = [r.goal for r in design.goal_results if r.goal.kind.is_reflection and not r.goal.driven]
    middle = sum(problem.matched_bands[0]) / 2
    steps = [] if problem.circuit else paths(problem, middle).steps
    return {
        "curves": _loci(problem, problem.bands_of(0)),
        "kept": _loci(kept, problem.bands_of(0)) if kept else [],
        "circles": [float(np.sqrt(goal.kind.to_ratio(goal.limit))) for goal in goals],
        "arcs": [
            {"name": name, "points": _points(np.append(arc[::ARC_EVERY], arc[-1]))} for name, arc in steps
        ],
        "caption": "S11 in band" + (f"; each part's arc at {engineering(middle, 'Hz')}" if steps else ""),
    }
