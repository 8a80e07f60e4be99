"""The tuning table: each mode's settings, and what they give."""

from typing import Any, NamedTuple

from rfopt.circuit.component import Component
from rfopt.circuit.positions import Positioned
from rfopt.circuit.switch import Contact
from rfopt.circuit.tree import components
from rfopt.design.result import Design, Match
from rfopt.goals.problem import Problem
from rfopt.parameters import ByMode
from rfopt.report.exports.tables import records_csv
from rfopt.report.summary.facts import Table
from rfopt.report.summary.labels import figure_text, outcome
from rfopt.units import engineering


class Setting(NamedTuple):
    """`value` is in SI units, a throw's number or a file's name. `step` counts a part's steps from 0."""

    name: str
    unit: str
    value: float | int | str
    step: int | None


def _setting(problem: Problem, part: Component, key: str, mode: str) -> Setting:
    value = getattr(part, key)
    value = value.values[mode] if isinstance(value, ByMode) else value
    if isinstance(part, Positioned) and key == "position":
        name = part.switch_name if isinstance(part, Contact) else str(part.name)
        return Setting(name, "", part.positions[round(value) - 1], None)
    steps = problem.parts.setting(part, "values")
    step = sorted(steps).index(value) if isinstance(steps, tuple) and value in steps else None
    return Setting(str(part.name), part.unit_of(key), value, step)


def settings_of(problem: Problem, design: Design) -> dict[str, list[Setting]]:
    parts = [part for _, part in components(design.network) if getattr(part, "throw", 1) == 1]
    return {
        mode: [_setting(problem, part, part.setting_key, mode) for part in parts if part.setting_key]
        for mode in design.modes
    }


def tuning_table(match: Match) -> Table:
    settings, digits = settings_of(match.problem, match.design), match.design.digits

    def text(setting: Setting) -> str:
        if not isinstance(setting.value, float):
            return str(setting.value)
        step = "" if setting.step is None else f" (step {setting.step})"
        return engineering(setting.value, setting.unit, digits) + step

    rows = [
        [
            mode,
            *map(text, settings[mode]),
            ", ".join(f"{r.goal.label} {figure_text(r.goal, r.figure)}" for r in own.goal_results),
            outcome(own.met),
        ]
        for mode, own in match.design.modes.items()
    ]
    names = [setting.name for setting in next(iter(settings.values()), [])]
    return Table("Tuning table", ["mode", *names, "at worst", ""], rows)


def tuning_csv(match: Match) -> str:
    """One row for each mode, in SI units."""
    rows = []
    for mode, settings in settings_of(match.problem, match.design).items():
        bands, own = match.problem.by_mode[mode].matched_bands, match.design.modes[mode]
        row: dict[str, Any] = {"mode": mode, "low_hz": bands[0][0], "high_hz": bands[-1][1]}
        for setting in settings:
            row[setting.name] = setting.value
            if setting.step is not None:
                row[f"{setting.name}_step"] = setting.step
        for index, result in enumerate(own.goal_results, 1):
            metric = result.goal.metric
            row[f"{metric}_{index}" if metric in row else metric] = round(result.figure, 4)
        rows.append(row | {"met": int(own.met)})
    return records_csv(rows)


def tuning_document(problem: Problem, design: Design) -> dict[str, Any]:
    tuning = {
        mode: {setting.name: setting.value for setting in settings}
        for mode, settings in settings_of(problem, design).items()
    }
    return {"tuning": tuning} if tuning else {}
