"""Rows as CSV that a spreadsheet opens safely, and the bill of materials."""

import csv
import io
from collections.abc import Iterable, Sequence

from rfopt.circuit.catalogue import Sold, spread_of
from rfopt.circuit.component import Component
from rfopt.circuit.elements import components
from rfopt.matching.result import Design
from rfopt.measured.parts import part_number
from rfopt.report.labels import value_text
from rfopt.units import engineering

_KINDS = {"R": "resistor", "L": "inductor", "C": "capacitor", "T": "transformer", "TL": "line", "ST": "stub"}


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe. Excel needs a mark for UTF-8."""

    def safe(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell

    file = io.StringIO()
    csv.writer(file).writerows([map(safe, row) for row in rows])
    return file.getvalue() if file.getvalue().isascii() else f"\ufeff{file.getvalue()}"


def bom_text(design: Design) -> str:
    spare = {"series": ["0 ohm", "", "", "zero-ohm link"], "shunt": ["DNP", "", "", "leave empty"]}
    pads = [[f"pad {index}", *spare[kind]] for index, (kind, name) in enumerate(design.pads, 1) if not name]
    parts = [_row(part) for _, part in components(design.network)]
    return csv_text([["designator", "value", "tolerance", "part_number", "description"], *parts, *pads])


def _row(part: Component) -> list[str]:
    keys = [
        key
        for key in ("q", "esr", "srf", "max_voltage", "max_current", "max_power")
        if getattr(part, key, None)
    ]
    demands = [f"{key} {engineering(getattr(part, key), part.unit_of(key))}" for key in keys]
    return [
        str(part.name),
        value_text(part),
        _tolerance(part),
        part_number(part.measurement) if part.measurement else "",
        ", ".join([_KINDS.get(part.designator, "two-port"), *demands]),
    ]


def _tolerance(part: Component) -> str:
    """Of several, the one that holds for this value."""
    if not isinstance(part, Sold) or part.tolerance is None:
        return ""
    texts = [part.tolerance] if isinstance(part.tolerance, str) else part.tolerance
    return max(texts, key=lambda text: spread_of(text, *part.nominal)).lstrip("±+/- ")
