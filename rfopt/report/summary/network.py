"""The summary of a design's network: its schematic, values, pads and dimensions."""

from collections.abc import Sequence
from itertools import takewhile

from rfopt.analysis.dc import shorts_dc
from rfopt.analysis.dimensions import Strip
from rfopt.circuit.block import Block
from rfopt.circuit.elements import Network, parts_alone
from rfopt.circuit.tree import components
from rfopt.design.result import Design, Match
from rfopt.report.exports.parts_list import order_table
from rfopt.report.summary.facts import Schematic, Table, counted
from rfopt.report.summary.modes import tuning_table
from rfopt.units import engineering

MIL = 25.4e-6  # metres


def network_blocks(match: Match) -> list[Table | Schematic | str]:
    design = match.design
    return [
        Schematic(design.printed, match.built.terminals) if parts_alone(design.network) else "",
        _values(design),
        tuning_table(match),
        order_table(match.built, design),
        _pads(design),
        _microstrip(match.strips, design.digits),
        _stock(design),
        *_bias(design.network),
    ]


def _values(design: Design) -> Table | str:
    """Left out if the table of parts to order says the same."""
    all_packaged = all(getattr(part, "package", None) for _, part in components(design.network))
    if all_packaged and all(change.start is None and not change.note for change in design.changes):
        return ""
    rows = [
        [
            change.name,
            "" if change.start is None else engineering(change.start, change.unit),
            engineering(change.final, change.unit, design.digits),
            change.note,
        ]
        for change in design.changes
    ]
    return Table("Values", ["part", "start", "final", "note"], rows)


def _pads(design: Design) -> Table:
    spare = {"series": "zero-ohm link", "shunt": "leave empty"}
    rows = [[str(index), kind, name or spare[kind]] for index, (kind, name) in enumerate(design.pads, 1)]
    return Table("Pads", ["pad", "kind", "fit"], rows)


def _microstrip(strips: Sequence[Strip], digits: int) -> Table:
    def size(metres: float | None) -> str:
        if metres is None:
            return "out of reach"
        return f"{metres * 1e3:.{digits - 1}f} mm ({metres / MIL:.{digits - 3}f} mil)"

    def row(strip: Strip) -> list[str]:
        angle = f"{strip.degrees:.1f} deg at {engineering(strip.at, 'Hz')}"
        return [strip.name, size(strip.width), size(strip.length), f"{strip.z0:.1f} ohm", angle]

    columns = ["line", "width", "length", "impedance", "electrical length"]
    return Table("Microstrip", columns, list(map(row, strips)))


def _stock(design: Design) -> str:
    if design.tried_all:
        ladders = f" in every plain ladder of {counted(design.size, 'part')}" if design.size else ""
        return f"Stock values: the true optimum. No other combination{ladders} does better."
    if design.tried_all is None or design.boards:
        return ""
    return "Stock values: the best of a wide search, which did not try every combination."


def _bias(network: Network) -> list[str]:
    return [
        f"At DC, the {port} of {block.name} is shorted to ground. To bias it, feed it through the shunt part "
        "and bypass that part's cold end, or add a DC block."
        for k, block in enumerate(network)
        if isinstance(block, Block) and block.is_active
        for port, side in (("input", network[:k][::-1]), ("output", network[k + 1 :]))
        if shorts_dc(list(takewhile(lambda element: not isinstance(element, Block), side)))
    ]
