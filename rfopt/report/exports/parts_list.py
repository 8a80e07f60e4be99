"""What to order, and what goes on each pad."""

from collections.abc import Iterator

import numpy as np

from rfopt.circuit.block import Antenna
from rfopt.circuit.catalogue import PartSpec, spread_of
from rfopt.circuit.component import NO_VALUES, Component, Sweep
from rfopt.circuit.deviations import Deviations
from rfopt.circuit.elements import Network, is_spare_pad
from rfopt.circuit.ladder import Ladder
from rfopt.circuit.lumped import Capacitor, Inductor
from rfopt.circuit.netlist import Branch, Coupling, is_circuit
from rfopt.circuit.packages import PACKAGES
from rfopt.circuit.switch import Contact
from rfopt.circuit.tree import components, of_kind, walk
from rfopt.circuit.unfitted import Link, Unfitted
from rfopt.design.result import Design
from rfopt.errors import Where
from rfopt.goals.problem import Problem
from rfopt.measured.parts import part_number
from rfopt.report.exports.tables import records_csv
from rfopt.report.summary.facts import Table
from rfopt.report.summary.labels import value_text
from rfopt.report.summary.text_schematic import nodes_text
from rfopt.units import engineering

COLUMNS = (
    *("designator", "value", "tolerance", "part_number", "description"),
    *("package", "min_q", "min_srf", "dielectric", "footprint"),
)
_LINK = {"value": "0 ohm", "description": "zero-ohm link"}
_EMPTY = {"value": "DNP", "description": "leave empty"}


def bom_text(built: Problem, design: Design) -> str:
    return records_csv(_rows(built, design), COLUMNS)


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
    rows, network = [], design.printed
    for _, part in components(network):
        if instead := design.omitted.get(str(part.name)):
            rows.append(_spare(str(part.name), instead == "use a wire", getattr(part, "package", None)))
        elif isinstance(part, Contact):
            if part.throw == 1:  # one row for the whole switch
                switch = {"designator": part.switch_name, "value": f"SP{part.throws}T"}
                rows.append(_row(part, built.middle, []) | switch)
        elif not isinstance(part, Antenna | Coupling):
            rows.append(_row(part, built.middle, _coupling_notes(part, network)))
    pads = _spare_pads_of_circuit(built, design) if is_circuit(network) else _spare_pads_of_ladder(design)
    return rows + [_spare(name, is_link, built.package) for name, is_link in pads]


def _coupling_notes(part: Component, network: Network) -> list[str]:
    return [
        f"coupled to {other} with {value_text(coupling)}"
        for coupling in of_kind(network, Coupling)
        for own, other in (coupling.couple, coupling.couple[::-1])
        if own.lower() == str(part.name).lower()
    ]


def _spare_pads_of_ladder(design: Design) -> list[tuple[str, bool]]:
    """Each one's name, and whether it takes a link."""
    pads = design.pads or [
        (type(e).__name__.lower(), "" if is_spare_pad(e) else "part") for e in design.network
    ]
    return [(f"pad {index}", kind == "series") for index, (kind, name) in enumerate(pads, 1) if not name]


def _spare_pads_of_circuit(built: Problem, design: Design) -> Iterator[tuple[str, bool]]:
    """A search's spare pads are in the circuit only on a board. Otherwise they are numbered as written."""
    if design.pads and built.actual_board is None:
        yield from _spare_pads_of_ladder(design)
    for branch in of_kind(design.network, Branch):
        items = branch.part.network if isinstance(branch.part, Ladder) else [branch.part]
        for index, item in enumerate(items, 1):
            name = f"pad {index} of" if isinstance(branch.part, Ladder) else "pad"
            for where, pad in walk(item, lambda node: isinstance(node, Unfitted)):
                yield _throw_at(where) + f"{name} {nodes_text(branch)}", isinstance(pad, Link)


def _throw_at(where: Where) -> str:
    """So that the row is not read as the whole switch's."""
    return f"throw {int(where[where.index('switch') + 1]) + 1}'s " if "switch" in where else ""


def _spare(name: str, is_link: bool, package: str | None) -> dict[str, str]:
    return {
        "designator": name,
        **(_LINK if is_link else _EMPTY),
        **_footprint(package, "R" if is_link else "C"),
    }


def _footprint(package: str | None, kind: str) -> dict[str, str]:
    return {"package": package, "footprint": PACKAGES[package].footprints[kind]} if package else {}


def _row(part: Component, f: float, notes: list[str]) -> dict[str, str]:
    keys = ("q", "esr", "srf", "ron", "coff", "max_voltage", "max_current", "max_power")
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
        "description": ", ".join([part.description, *demands, *notes]),
        **_footprint(getattr(part, "package", None), part.designator),
        **(_least_quality(part, f) if isinstance(part, Inductor | Capacitor) else {}),
        **({"dielectric": "C0G"} if isinstance(part, Capacitor) else {}),
    }


def _least_quality(part: Inductor | Capacitor, f: float) -> dict[str, str]:
    """The Q and the self-resonance at the worst end of the spread that the results assume."""
    worst = Deviations.listed(
        [(part.letter, key) for key in ("q", "srf", "esr", "esl", "cp")], np.array([[-1, -1, 1, 1, 1]])
    )
    sweep, found = Sweep(np.array([f]), deviations=worst), {}
    w, value = 2 * np.pi * f, part.nominal.value
    if isinstance(part, Inductor):
        reactance, resonates_with = w * value, part.capacitance_across(NO_VALUES, sweep)
    else:
        reactance, resonates_with = 1 / (w * value), part.actual("esl", NO_VALUES, sweep)
    if part.is_lossy:
        q = reactance / part.series_resistance(sweep)
        found["min_q"] = f"{engineering(q, '', 2)} at {engineering(f, 'Hz', 3)}"
    if parasitic := float(np.max(resonates_with)):
        found["min_srf"] = engineering(1 / (2 * np.pi * (parasitic * value) ** 0.5), "Hz", 2)
    return found


def _tolerance(part: Component) -> str:
    """Of several, the widest at this value."""
    if not isinstance(part, PartSpec) or part.tolerance is None:
        return ""
    texts = [part.tolerance] if isinstance(part.tolerance, str) else part.tolerance
    return max(texts, key=lambda text: spread_of(text, *part.nominal)).lstrip("±+/- ")
