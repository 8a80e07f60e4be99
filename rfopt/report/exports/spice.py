"""A design as a SPICE subcircuit. A user's names appear only quoted in comments, or reduced to letters."""

import math
import re
from itertools import count, pairwise
from typing import Any

import numpy as np

from rfopt.circuit.board import Board
from rfopt.circuit.component import NO_VALUES, Component, Sweep
from rfopt.circuit.elements import Network, Series, Shunt, Transformer, is_mounted, is_spare_pad
from rfopt.circuit.lines import Stub, TransmissionLine
from rfopt.circuit.lumped import Capacitor, Inductor, Resistor
from rfopt.circuit.parts import InParallel, InSeries
from rfopt.circuit.tree import components
from rfopt.circuit.unfitted import Empty, Link
from rfopt.goals.problem import Problem
from rfopt.grammar import Node
from rfopt.measured.measurement import REFERENCE
from rfopt.report.exports.stand_ins import Narrowband, error_in_s11, series_resistance, stand_ins
from rfopt.report.summary.labels import value_text
from rfopt.units import engineering

WIRE = 1e-6  # ohms: SPICE takes no zero


def spice_text(built: Problem) -> str:
    exact, portable = (stand_ins(built, keep_q) for keep_q in (True, False))
    lines = ["* A matching network by rfopt. Node `in` faces the source, and `out` the load."]
    if exact == portable:
        return "\n".join([*lines, *_subcircuit("match", built, exact), ""])
    lines += [
        "* In `match`, loss from a Q follows `hertz`, the frequency of an AC analysis in ngspice.",
        "* For a simulator with no such variable, use `match_portable`.",
    ]
    both = [*_subcircuit("match", built, exact), *_subcircuit("match_portable", built, portable)]
    return "\n".join([*lines, *both, ""])


def _subcircuit(name: str, built: Problem, network: Network) -> list[str]:
    netlist = _Netlist(built.middle, built.actual_board or Board())
    node = "in"
    for element in network:
        is_on_pad = is_mounted(element, built.actual_board)
        node = netlist.trace_and_pad(node) if is_on_pad else node
        if isinstance(element, Shunt):
            netlist.add(element.part, node, netlist.via() if is_on_pad and not is_spare_pad(element) else "0")
        else:
            near, node = node, netlist.node()
            netlist.add(element.part if isinstance(element, Series) else element, near, node)
    netlist.cards = [
        re.sub(rf"(?<= ){node}(?= )", "out", card) for card in netlist.cards if node != "in"
    ] or netlist.cards
    if node == "in":
        netlist.card("R", "link", "in", "out", WIRE)
    return ["", *_approximations(built, network), f".subckt {name} in out", *netlist.cards, f".ends {name}"]


def _approximations(built: Problem, network: Network) -> list[str]:
    at, notes = engineering(built.middle, "Hz"), []
    for (_, part), (_, stand_in) in zip(components(built.netlist), components(network), strict=True):
        if part != stand_in:
            how = _how_approximated(part, stand_in, at)
            notes.append(f"* Approximated: {part.name!a} ({value_text(part, 4)!a}): {how}.")
    if not notes:
        return ["* Nothing is approximated."]
    return [
        *notes,
        f"* Over the bands, S11 differs from rfopt's by at most {error_in_s11(built, network):.1e}.",
    ]


def _how_approximated(part: Component, stand_in: Component, at: str) -> str:
    if isinstance(stand_in, Narrowband):
        return f"this two-port is right at {at} only, and only in an AC analysis"
    if isinstance(part, TransmissionLine):
        return f"the microstrip is an ideal line with its impedance, delay and loss at {at}"
    if part.measurement:
        return "the measured part is an R, L and C fitted over the bands"
    return f"the loss from its Q is a fixed resistor, right at {at}"


class _Netlist:
    def __init__(self, middle: float, board: Board) -> None:
        self.middle, self.board = middle, board
        self.cards: list[str] = []
        self._names: set[str] = set()
        self._nodes = count(1)

    def node(self) -> str:
        return f"n{next(self._nodes)}"

    def card(self, letter: str, name: object, *fields: str | float) -> str:
        """Gives the name that the card got."""
        plain = re.sub(r"\W", "_", str(name), flags=re.ASCII)[:40]
        plain = plain if plain[0].upper() == letter else f"{letter}_{plain}"
        free = next(
            n for k in count(1) if (n := f"{plain}_{k}" if k > 1 else plain).lower() not in self._names
        )
        self._names.add(free.lower())
        self.cards.append(" ".join([free, *(f if isinstance(f, str) else f"{f:.12g}" for f in fields)]))
        return free

    def add(self, part: Node, near: str, far: str) -> None:
        if isinstance(part, InSeries):
            for member, ends in zip(part.series, self._chain(near, far, len(part.series)), strict=True):
                self.add(member, *ends)
        elif isinstance(part, InParallel):
            for member in part.parallel:
                self.add(member, near, far)
        elif isinstance(part, Link) and self.board.link:
            self.card("L", "link", near, far, self.board.link)
        elif isinstance(part, Link):
            self.card("R", "link", near, far, WIRE)
        elif not isinstance(part, Empty):
            writer = next(writer for kind, writer in _WRITERS.items() if isinstance(part, kind))
            writer(self, part, near, far)

    def trace_and_pad(self, near: str) -> str:
        """Gives the pad's node."""
        pad = self.node() if self.board.trace else near
        if self.board.trace:
            self.card("T", "trace", near, "0", pad, "0", f"Z0={REFERENCE:g} TD={self.board.trace:.12g}")
        if self.board.pad:
            self.card("C", "pad", pad, "0", self.board.pad)
        return pad

    def via(self) -> str:
        """Gives the node at its top."""
        top = self.node() if self.board.via else "0"
        if self.board.via:
            self.card("L", "via", top, "0", self.board.via)
        return top

    def _chain(self, near: str, far: str, links: int) -> list[tuple[str, str]]:
        nodes = [near, *(self.node() for _ in range(links - 1)), far]
        return list(pairwise(nodes))

    def resistor(self, part: Any, near: str, far: str) -> None:
        self.card("R", part.name, near, far, part.R or WIRE)

    def reactive(self, part: Any, near: str, far: str) -> None:
        in_series: list[tuple[str, str, Any]] = [
            (part.letter, part.name, getattr(part, part.main_key)),
            ("R", f"{part.name}_loss", self._loss(part) if part.q else part.esr),
            ("L", f"{part.name}_esl", getattr(part, "esl", None)),
        ]
        present = [card for card in in_series if card[2]]
        for (letter, name, value), ends in zip(present, self._chain(near, far, len(present)), strict=True):
            self.card(letter, name, *ends, value)
        if isinstance(part, Inductor) and (across := part.capacitance_across(NO_VALUES, Sweep(np.ones(1)))):
            self.card("C", f"{part.name}_cp", near, far, across)

    def _loss(self, part: Any) -> str:
        """The loss from a Q is a power of frequency. Outside an AC analysis `hertz` is 0."""
        esr, sweeps = part.esr or 0.0, (Sweep(np.array([k * self.middle])) for k in (1, 2))
        loss, at_twice = (series_resistance(part, sweep) - esr for sweep in sweeps)
        ratio = f"(hertz > 0 ? hertz / {self.middle:.12g} : 1)"
        return f"r='{esr:.12g} + {loss:.12g} * pow({ratio}, {math.log2(at_twice / loss):.9g})'"

    def line(self, part: Any, near: str, far: str) -> None:
        """Loss is a matched attenuator before a lossless line, which is the same two-port."""
        common = far if isinstance(part, Stub) else "0"
        end = far if not isinstance(part, Stub) or part.stub == "short" else self.node()
        if nepers := min(part.nepers(NO_VALUES), 100):
            tap, beyond, arm = self.node(), self.node(), part.z0 * math.tanh(nepers / 2)
            for ends, ohms in (
                ((near, tap), arm),
                ((tap, common), part.z0 / math.sinh(nepers)),
                ((tap, beyond), arm),
            ):
                self.card("R", f"{part.name}_loss", *ends, ohms)
            near = beyond
        delay = max(part.delay(NO_VALUES), 1e-9 / self.middle)
        self.card("T", part.name, near, common, end, common, f"Z0={part.z0:.12g} TD={delay:.12g}")

    def transformer(self, part: Any, near: str, far: str) -> None:
        sensed = self.node()
        meter = self.card("V", part.name, near, sensed, 0)
        self.card("E", part.name, sensed, "0", far, "0", part.turns)
        self.card("F", part.name, "0", far, meter, part.turns)

    def two_port(self, part: Any, near: str, far: str) -> None:
        """V1 = A V2 + B I2 and I1 = C V2 + D I2. One node stands for I2, and two more for j V2 and j I2."""
        current, turned = self.node(), [self.node(), self.node()]
        self.card("G", part.name, "0", far, current, "0", 1)
        for source, node in zip((far, current), turned, strict=True):
            self.card("G", part.name, "0", node, source, "0", 1)
            self.card("L", part.name, node, "0", 1 / (2 * math.pi * part.at))
        self.card("G", part.name, "0", current, near, "0", 1)  # the first equation is this node's balance
        for node, entries in ((current, part.matrix[:2]), (near, part.matrix[2:])):
            for entry, real, imaginary in zip(entries, (far, current), turned, strict=True):
                self.card("G", part.name, node, "0", real, "0", entry.real)
                self.card("G", part.name, node, "0", imaginary, "0", entry.imag)


_WRITERS: dict[type[Component], Any] = {
    Resistor: _Netlist.resistor,
    Inductor: _Netlist.reactive,
    Capacitor: _Netlist.reactive,
    TransmissionLine: _Netlist.line,
    Transformer: _Netlist.transformer,
    Narrowband: _Netlist.two_port,
}
