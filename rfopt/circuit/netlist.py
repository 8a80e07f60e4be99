"""The grammar of a general circuit: ports, branches between nodes, and coupled inductors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from rfopt import limits
from rfopt.circuit.block import Antenna, Scattering
from rfopt.circuit.cards import Cards, Pins
from rfopt.circuit.component import NO_VALUES, Component, DefaultRange, Scale, number
from rfopt.circuit.elements import Network, Series, Shunt
from rfopt.circuit.ladder import ELEMENT_KINDS, Ladder
from rfopt.circuit.lumped import TwoTerminal
from rfopt.circuit.model import Model
from rfopt.circuit.multiport import CCCS, CCVS, VCCS, VCVS, Multiport
from rfopt.circuit.parts import PART_KINDS, Throws, read_part
from rfopt.circuit.search import Search
from rfopt.circuit.stages import Element
from rfopt.circuit.states import END, End
from rfopt.circuit.unfitted import Word
from rfopt.errors import InputError, Where, inside, quoted
from rfopt.grammar import (
    NAME,
    NUMBER_OR_TEXT,
    Form,
    Node,
    Style,
    is_list,
    list_of,
    plain_key,
    read_node,
    read_one_of,
    reference_to,
    tunable,
)
from rfopt.measured.files import is_network, names_data_file, open_measurement
from rfopt.parameters import Tuned, Value

GROUND = "gnd"
NodePair = tuple[str, str]

# What a branch may hold besides a two-terminal part or a ladder's two-port.
BRANCH_KINDS: dict[str, type[Element]] = {
    "network": Ladder,
    "antenna": Antenna,
    "vccs": VCCS,
    "vcvs": VCVS,
    "cccs": CCCS,
    "ccvs": CCVS,
}


def _read_node_name(written: object, folder: Path) -> str:
    name: str = NAME.read(written, folder)
    return GROUND if name.lower() in (GROUND, "ground", "0") else name


_NODE = Form(_read_node_name, NUMBER_OR_TEXT)
_PAIR = list_of(_NODE, 2, least=2)
_NODES = list_of(
    Form(
        lambda written, folder: (_PAIR if is_list(written) else _NODE).read(written, folder),
        _PAIR.schema,
        lambda item, _: item if isinstance(item, str) else list(item),
    ),
    limits.PORTS,
)


def _kinds() -> dict[str, type[Node]]:
    two_ports = {name: kind for name, kind in ELEMENT_KINDS.items() if kind not in (Series, Shunt)}
    return {**PART_KINDS, **two_ports, **BRANCH_KINDS}


def _read_item(written: Any, folder: Path) -> Node:
    if isinstance(written, str | Word | Throws):
        return read_part(written, folder)
    if isinstance(written, Model):
        return read_node(Model, written, folder)
    if is_list(written):
        return read_node(Ladder, {"network": written}, folder)
    item = read_one_of(_kinds(), "a part, like {nodes: [a, b], L: 3.3 nH}", written, folder)
    return Ladder((item,)) if isinstance(item, Search) else item


@dataclass(frozen=True)
class Branch(Element):
    """A two-terminal part between two nodes, or a part with ports, each at a node or a pair of nodes."""

    child = "part"
    nodes: Annotated[Sequence[Any], _NODES]
    part: Annotated[Any, Form(_read_item, {})]

    @property
    def child_keys(self) -> Where:
        return ()

    @property
    def pairs(self) -> list[NodePair]:
        """The two nodes of each of its ports."""
        if isinstance(self.part, TwoTerminal):
            return [(self.nodes[0], self.nodes[1])]
        return [(item, GROUND) if isinstance(item, str) else (item[0], item[1]) for item in self.nodes]

    def check(self) -> None:
        if isinstance(self.part, TwoTerminal):
            if len(self.nodes) != 2 or not all(isinstance(node, str) for node in self.nodes):
                raise InputError(
                    "a two-terminal part lies between two nodes. Write them like [a, gnd].", ("nodes",)
                )
            if self.nodes[0] == self.nodes[1]:
                raise InputError(
                    f"both ends of this part are on {quoted(self.nodes[0])}. Check its nodes.", ("nodes",)
                )
        elif len(self.nodes) != (ports := self.part.ports if isinstance(self.part, Multiport) else 2):
            what = self.part.measurement.name if isinstance(self.part, Scattering) else "this"
            raise InputError(
                f"{what} has {ports} port{'s' if ports > 1 else ''}, and `nodes` lists {len(self.nodes)}. "
                "Give each port a node, or a pair of nodes like [b, e].",
                ("nodes",),
            )

    def to_grammar(self, style: Style) -> Any:
        written = self.part.to_grammar(style)
        keys = {"part": written} if isinstance(written, str) else written
        return {"nodes": _NODES.write(self.nodes, style), **keys}


@dataclass(frozen=True)
class Coupling(Component, Element):
    """The mutual inductance k sqrt(La Lb) of two named inductors. Each has the dot at its first node."""

    letter, main_key = "K", "k"
    has_spice_cards = True
    couple: Annotated[Sequence[str], list_of(NAME, 2, least=2)]
    k: Annotated[Value, tunable("", "any")]

    def check(self) -> None:
        if len({name.lower() for name in self.couple}) != 2:
            raise InputError("name two inductors, like [La, Lb].", ("couple",))
        written = (self.k.start, self.k.low, self.k.high) if isinstance(self.k, Tuned) else (self.k,)
        if any(abs(k or 0) > 1 for k in written):
            raise InputError(
                f"the coupling of {' and '.join(self.couple)} is above 1. It lies from -1 to 1.", ("k",)
            )

    def default_range(self, key: str, scale: Scale) -> DefaultRange:
        return DefaultRange(0.3, 0, 1, 0.25)

    def value_text(self, digits: int) -> str:
        return f"k = {self.key_text('k', digits)}"

    def spice_cards(self, cards: Cards, pins: Pins) -> None:
        windings = (cards.windings[name.lower()] for name in self.couple)
        cards.add("K", self.name, *windings, number(self.k, NO_VALUES))


def _read_entry(written: Any, folder: Path) -> Element:
    keys = {plain_key(key): key for key in written} if isinstance(written, Mapping) else {}
    if isinstance(written, Coupling) or "couple" in keys:
        return read_node(Coupling, written, folder)
    if isinstance(written, Branch):
        return read_node(Branch, written, folder)
    if "nodes" not in keys:
        raise InputError("an entry of a circuit needs its nodes. Write it like {nodes: [a, b], L: 3.3 nH}.")
    rest = {key: value for key, value in written.items() if key != keys["nodes"]}
    part = _read_item(rest[keys["part"]] if set(rest) == {keys.get("part")} else rest, folder)
    return read_node(Branch, {"nodes": written[keys["nodes"]], "part": part}, folder)


_ENTRY_SCHEMA = {"type": "object", "properties": {"nodes": _NODES.schema}, "required": ["nodes"]}
CIRCUIT = list_of(Form(_read_entry, {"anyOf": [_ENTRY_SCHEMA, reference_to(Coupling)]}), limits.PARTS)


@dataclass(frozen=True)
class Port(Node):
    """A termination between two nodes. With no `nodes`, it lies from the node of its own name to ground."""

    impedance: Annotated[End, END] = 50 + 0j
    nodes: Annotated[Sequence[str] | None, list_of(_NODE, 2)] = None

    @classmethod
    def prepared(cls, given: dict[str, Any], folder: Path) -> dict[str, Any]:
        """Between two nodes, a two-port file is a balanced load."""
        file = given.get("impedance")
        nodes: Any = given.get("nodes")
        is_file = is_network(file) or (isinstance(file, str | Path) and names_data_file(file))
        if not (is_file and is_list(nodes)) or GROUND in _PAIR.read([*nodes, GROUND][:2], folder):
            return given
        with inside("impedance"):
            data = open_measurement(file, folder)
        return given | {"impedance": {"file": data, "balanced": data.ports == 2 and data.was_measured(1, 1)}}

    def check(self) -> None:
        if self.nodes and len(set(self.pair(""))) == 1:
            raise InputError("a port lies between two different nodes.", ("nodes",))

    def pair(self, name: str) -> NodePair:
        first, second, *_ = (*(self.nodes or [name]), GROUND)
        return first, second

    def to_grammar(self, style: Style) -> Any:
        written = END.write(self.impedance, style)
        return {"nodes": list(self.nodes), "impedance": written} if self.nodes else written


def _read_ports(written: Any, folder: Path) -> dict[str, Port]:
    if not isinstance(written, Mapping) or not written:
        raise InputError("name each port, like {rf: 50 ohm, chip: {nodes: [p, n], impedance: 100 ohm}}.")
    if len(written) > limits.CIRCUIT_PORTS:
        raise InputError(
            f"{len(written)} ports are past the limit of {limits.CIRCUIT_PORTS}. End the rest in resistors."
        )
    ports = {}
    for name, port in written.items():
        has_keys = isinstance(port, Mapping) and {"nodes", "impedance"} & set(map(plain_key, port))
        with inside(str(name)):
            is_whole = has_keys or isinstance(port, Port)
            ports[NAME.read(name, folder)] = (
                read_node(Port, port, folder) if is_whole else Port(END.read(port, folder))
            )
    return ports


PORTS = Form(
    _read_ports,
    {"type": "object", "additionalProperties": {"anyOf": [END.schema, reference_to(Port)]}},
    lambda ports, style: {name: port.to_grammar(style) for name, port in ports.items()},
)


def as_circuit(ladder: Sequence[Element], nodes: tuple[str, str]) -> Network:
    return (Branch(nodes, Ladder(tuple(ladder))),)


def is_circuit(network: Sequence[Element]) -> bool:
    return bool(network) and isinstance(network[0], Branch | Coupling)
