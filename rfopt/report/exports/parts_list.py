"""What to order, and what goes on each pad."""

import numpy as np

from rfopt.circuit.catalogue import PartSpec, spread_of
from rfopt.circuit.component import NO_VALUES, Component, Sweep
from rfopt.circuit.deviations import Deviations
from rfopt.circuit.elements import is_spare_pad
from rfopt.circuit.lumped import Capacitor, Inductor
from rfopt.circuit.packages import PACKAGES
from rfopt.circuit.tree import components
from rfopt.design.result import Design
from rfopt.goals.problem import Problem
from rfopt.measured.parts import part_number
from rfopt.report.exports.stand_ins import series_resistance
from rfopt.report.exports.tables import csv_text
from rfopt.report.summary.facts import Table
from rfopt.report.summary.labels import value_text
from rfopt.units import engineering

COLUMNS = (
    *("designator", "value", "tolerance", "part_number", "description"),
    *("package", "min_q", "min_srf", "dielectric", "footprint"),
)
_KINDS = {"R": "resistor", "L": "inductor", "C": "capacitor", "T": "transformer", "TL": "line", "ST": "stub"}
_LINK = {"value": "0 ohm", "description": "zero-ohm link"}
_EMPTY = {"value": "DNP", "description": "leave empty"}


def bom_text(built: Problem, design: Design) -> str:
    return csv_text([COLUMNS, *([row.get(key, "") for key in COLUMNS] for row in _rows(built, design))])


def order_table(built: Problem, design: Design) -> Table:
    """Of the parts that have a package."""
    keys = ("designator", "value", "tolerance", "package", "min_q", "min_srf", "dielectric")
    rows = [
        [row.get(key, "") for key in keys]
        for row in _rows(built, design)
        if row.get("tolerance") and "package" in row
    ]
    return Table(
        "To order", ["order", "value", "tolerance", "package", "least Q", "least SRF", "dielectric"], rows
    )


def _rows(built: Problem, design: Design) -> list[dict[str, str]]:
    rows = []
    for _, part in components(design.printed):
        if instead := design.omitted.get(str(part.name)):
            rows.append(_spare(str(part.name), instead == "use a wire", getattr(part, "package", None)))
        else:
            rows.append(_row(part, built.middle))
    pads = design.pads or [
        (type(e).__name__.lower(), "" if is_spare_pad(e) else "part") for e in design.network
    ]
    spare = [(index, kind) for index, (kind, name) in enumerate(pads, 1) if not name]
    return rows + [_spare(f"pad {index}", kind == "series", built.package) for index, kind in spare]


def _spare(name: str, is_link: bool, package: str | None) -> dict[str, str]:
    return {
        "designator": name,
        **(_LINK if is_link else _EMPTY),
        **_placing(package, "R" if is_link else "C"),
    }


def _placing(package: str | None, kind: str) -> dict[str, str]:
    return {"package": package, "footprint": PACKAGES[package].footprints[kind]} if package else {}


def _row(part: Component, f: float) -> dict[str, str]:
    keys = ("q", "esr", "srf", "max_voltage", "max_current", "max_power")
    demands = [
        f"{key} {engineering(getattr(part, key), part.unit_of(key))}"
        for key in keys
        if getattr(part, key, None) and key not in part.package_keys
    ]
    return {
        "designator": str(part.name),
        "value": value_text(part),
        "tolerance": _tolerance(part),
        "part_number": part_number(part.measurement) if part.measurement else "",
        "description": ", ".join([_KINDS.get(part.designator, "two-port"), *demands]),
        **_placing(getattr(part, "package", None), part.designator),
        **(_least_quality(part, f) if isinstance(part, Inductor | Capacitor) else {}),
        **({"dielectric": "C0G"} if isinstance(part, Capacitor) else {}),
    }


def _least_quality(part: Inductor | Capacitor, f: float) -> dict[str, str]:
    """The Q and the self-resonance of the worst maker's part that the figures allow for."""
    worst = Deviations.listed(
        [(part.letter, key) for key in ("q", "srf", "esr", "esl", "cp")], np.array([[-1, -1, 1, 1, 1]])
    )
    sweep, found = Sweep(np.array([f]), deviations=worst), {}
    if part.is_lossy:
        reactance = 2 * np.pi * f * part.nominal.value
        reactance = reactance if isinstance(part, Inductor) else 1 / reactance
        found["min_q"] = (
            f"{engineering(reactance / series_resistance(part, sweep), '', 2)} at {engineering(f, 'Hz', 3)}"
        )
    other = (
        part.capacitance_across(NO_VALUES, sweep)
        if isinstance(part, Inductor)
        else part.actual("esl", NO_VALUES, sweep)
    )
    if parasitic := float(np.max(other)):
        found["min_srf"] = engineering(1 / (2 * np.pi * (parasitic * part.nominal.value) ** 0.5), "Hz", 2)
    return found


def _tolerance(part: Component) -> str:
    """Of several, the one that holds for this value."""
    if not isinstance(part, PartSpec) or part.tolerance is None:
        return ""
    texts = [part.tolerance] if isinstance(part.tolerance, str) else part.tolerance
    return max(texts, key=lambda text: spread_of(text, *part.nominal)).lstrip("±+/- ")
