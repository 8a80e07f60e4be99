"""A design as a SPICE subcircuit. A user's names appear only quoted in comments, or reduced to letters."""

from collections.abc import Sequence

from rfopt.circuit.board import Board
from rfopt.circuit.cards import SPICE_GROUND, WIRE, Cards
from rfopt.circuit.component import Component, SpiceBand
from rfopt.circuit.elements import Network, Series, Shunt, is_mounted, is_spare_pad
from rfopt.circuit.ladder import Ladder
from rfopt.circuit.lines import TransmissionLine
from rfopt.circuit.lumped import TwoTerminal
from rfopt.circuit.multiport import Multiport
from rfopt.circuit.netlist import GROUND, Branch, Coupling, NodePair, is_circuit
from rfopt.circuit.parts import InParallel, InSeries
from rfopt.circuit.stages import Element
from rfopt.circuit.tree import components, map_components, of_kind
from rfopt.circuit.unfitted import Empty, Link
from rfopt.circuit.wiring import merged_sets
from rfopt.goals.problem import Problem, with_network
from rfopt.grammar import Node
from rfopt.measured.measurement import REFERENCE
from rfopt.report.exports.stand_ins import approximation_note, error_note, spice_band, stand_ins
from rfopt.report.exports.strip_stand_ins import Copper, LoadedStub

LEAK = 1e9  # ohms to ground, from a group of nodes that would float and make SPICE's matrix singular


def spice_text(built: Problem) -> str:
    built = with_network(built, map_components(built.netlist, _at_true_value))
    exact, portable = (spice_band(built, keeps_q) for keeps_q in (True, False))
    lines = _heading(built)
    if stand_ins(built.netlist, exact) == stand_ins(built.netlist, portable):
        return "\n".join([*lines, *_subcircuit("match", built, exact), ""])
    lines += [
        "* In `match`, loss from a Q follows `hertz`, the frequency of an AC analysis in ngspice.",
        "* For a simulator with no such variable, use `match_portable`.",
    ]
    both = [*_subcircuit("match", built, exact), *_subcircuit("match_portable", built, portable)]
    return "\n".join([*lines, *both, ""])


def _at_true_value(part: Component) -> Component:
    if not (part.reel and part.main_key):
        return part
    return part.with_values({part.main_key: float(part.reel.actual), "reels": None})


def _port_nodes(built: Problem) -> list[str]:
    nodes = (node for name, port in built.terminals.items() for node in port.pair(name))
    return [node for node in dict.fromkeys(nodes) if node != GROUND]


def _heading(built: Problem) -> list[str]:
    if not is_circuit(built.netlist):
        return ["* A matching network by rfopt. Node `in` faces the source, and `out` the load."]
    pairs = {name: port.pair(name) for name, port in built.terminals.items()}
    return [
        f"* A circuit by rfopt. Its pins are the nodes {', '.join(map(ascii, _port_nodes(built)))}.",
        *(f"* Port {name!a} lies from {plus!a} to {minus!a}." for name, (plus, minus) in pairs.items()),
    ]


def _subcircuit(name: str, built: Problem, band: SpiceBand) -> list[str]:
    network, writer = stand_ins(built.netlist, band), _Writer(Cards(built.middle), built.actual_board)
    if is_circuit(network):
        pins = writer.circuit(network, _port_nodes(built))
    else:
        pins = ["in", "out"]
        writer.ladder(network, *pins)
    notes = [f"* {note}" for note in _approximations(built, network, band)]
    return ["", *notes, f".subckt {name} {' '.join(pins)}", *writer.cards.lines, f".ends {name}"]


def _approximations(built: Problem, network: Network, band: SpiceBand) -> list[str]:
    both = zip(components(built.netlist), components(network), strict=True)
    notes = [approximation_note(part, new, band) for (_, part), (_, new) in both if part != new]
    return [*notes, error_note(built, network)] if notes else ["Nothing is approximated."]


class _Writer:
    """Connects the components' own cards, and adds the board where the engines do."""

    def __init__(self, cards: Cards, board: Board | None) -> None:
        self.cards, self.board, self.parasitics = cards, board, board or Board()

    def circuit(self, circuit: Network, port_nodes: Sequence[str]) -> list[str]:
        """Returns the pins."""
        branches, couplings = of_kind(circuit, Branch), of_kind(circuit, Coupling)
        names = dict.fromkeys([*port_nodes, *(node for b in branches for pair in b.pairs for node in pair)])
        nodes = {name: SPICE_GROUND if name == GROUND else self.cards.named_node(name) for name in names}
        self.cards.windings = {name.lower(): "" for coupling in couplings for name in coupling.couple}
        for branch in branches:
            self._branch(branch.part, [(nodes[plus], nodes[minus]) for plus, minus in branch.pairs])
        for coupling in couplings:
            coupling.spice_cards(self.cards, [])
        pairs = (set(pair) for b in branches if not isinstance(b.part, Empty) for pair in b.pairs)
        for group in merged_sets(pairs):
            if GROUND not in group:
                self.cards.add("R", "leak", nodes[min(group)], SPICE_GROUND, LEAK)
        return [nodes[name] for name in port_nodes]

    def _branch(self, part: Element | TwoTerminal, pins: Sequence[NodePair]) -> None:
        if isinstance(part, Multiport):
            part.spice_cards(self.cards, pins)
        elif isinstance(part, TwoTerminal):
            self._two_terminal_branch(part, *pins[0])
        else:
            self.ladder(part.network if isinstance(part, Ladder) else [part], *map(self._single_ended, pins))

    def _two_terminal_branch(self, part: TwoTerminal, near: str, far: str) -> None:
        is_winding = isinstance(part, Component) and str(part.name).lower() in self.cards.windings
        if is_winding or not is_mounted(Series(part), self.board):
            self._two_terminal(part, near, far)
        elif SPICE_GROUND in (near, far):
            node = far if near == SPICE_GROUND else near
            self._pad(node)
            self._shunt(Shunt(part), node)
        else:
            self._two_terminal(part, self._trace_and_pad(near), far)

    def _single_ended(self, port: NodePair) -> str:
        """A node with the port's voltage against ground. A 1:1 transformer isolates a floating port."""
        if port[1] == SPICE_GROUND:
            return port[0]
        node = self.cards.node()
        self.cards.transformer("isolate", [port, (node, SPICE_GROUND)], 1)
        return node

    def ladder(self, elements: Sequence[Element], near: str, far: str) -> None:
        node = near
        for element in elements:
            node = self._trace_and_pad(node) if is_mounted(element, self.board) else node
            if isinstance(element, Shunt):
                self._shunt(element, node)
            else:
                node = self._in_line(element, node)
        if node == near:
            self.cards.add("R", "link", near, far, WIRE)
        else:
            self.cards.rename(node, far)

    def _in_line(self, element: Element, near: str) -> str:
        """Returns the node after it."""
        far = self.cards.node()
        if isinstance(element, Series):
            self._two_terminal(element.part, near, far)
        elif isinstance(element, Copper):
            _Writer(self.cards, None).ladder(element.elements, near, far)
        else:
            assert isinstance(element, Component)
            element.spice_cards(self.cards, [(near, SPICE_GROUND), (far, SPICE_GROUND)])
        return far

    def _shunt(self, arm: Shunt, node: str) -> None:
        foot = SPICE_GROUND
        if self.parasitics.via and is_mounted(arm, self.board) and not is_spare_pad(arm):
            foot = self.cards.node()
            self.cards.add("L", "via", foot, SPICE_GROUND, self.parasitics.via)
        self._two_terminal(arm.part, node, foot)

    def _two_terminal(self, part: Node, near: str, far: str) -> None:
        if isinstance(part, InSeries):
            for member, ends in zip(part.series, self.cards.chain(near, far, len(part.series)), strict=True):
                self._two_terminal(member, *ends)
        elif isinstance(part, InParallel):
            for member in part.parallel:
                self._two_terminal(member, near, far)
        elif isinstance(part, LoadedStub):
            tip = self.cards.node() if part.length else near
            if part.length:
                TransmissionLine.spice_cards(part, self.cards, [(near, far), (tip, far)])
            self._two_terminal(part.end, tip, far)
        elif isinstance(part, Link):
            letter, value = ("L", self.parasitics.link) if self.parasitics.link else ("R", WIRE)
            self.cards.add(letter, "link", near, far, value)
        elif not isinstance(part, Empty):
            assert isinstance(part, Component)
            part.spice_cards(self.cards, [(near, far)])

    def _trace_and_pad(self, near: str) -> str:
        """Returns the pad's node."""
        pad = near
        if delay := self.parasitics.trace:
            pad = self.cards.node()
            self.cards.line("trace", [(near, SPICE_GROUND), (pad, SPICE_GROUND)], REFERENCE, delay)
        self._pad(pad)
        return pad

    def _pad(self, node: str) -> None:
        if self.parasitics.pad:
            self.cards.add("C", "pad", node, SPICE_GROUND, self.parasitics.pad)
