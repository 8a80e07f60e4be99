"""Tells each microstrip of a ladder the widths beside it, from which its step or tee follows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from rfopt.circuit.component import Component
from rfopt.circuit.elements import Network, Shunt
from rfopt.circuit.ladder import Ladder
from rfopt.circuit.lines import Line, Stub
from rfopt.circuit.netlist import is_circuit
from rfopt.circuit.stages import Element
from rfopt.circuit.tree import Tree, map_components, of_kind, rewritten
from rfopt.parameters import Value


def without_junctions[T: Tree](tree: T) -> T:
    def alone(part: Component) -> Component:
        if isinstance(part, Stub):
            return replace(part, width_before=None, width_after=None, width_facing=None, junction_arms=())
        return replace(part, width_before=None) if isinstance(part, Line) else part

    return map_components(tree, alone)


def with_junctions(network: Network) -> Network:
    """Of a ladder, or of each ladder in a circuit. Tuned widths have to be bound already."""
    if is_circuit(network):
        return rewritten(
            network,
            lambda node: isinstance(node, Ladder),
            lambda own: Ladder(with_junctions(tuple(own.network))),
        )
    joined: list[Element] = []
    for is_stub, run in groupby(network, _is_strip_stub):
        elements = list(run)
        before = _width(joined[-1:])
        after = _width(network[len(joined) + len(elements) :][:1])
        joined += _tees(elements, before, after) if is_stub else _steps(elements)
    return tuple(joined)


def _is_strip_stub(element: Element) -> bool:
    return isinstance(element, Shunt) and isinstance(element.part, Stub) and element.part.width is not None


def _width(elements: Sequence[Element]) -> Value | None:
    return next((element.width for element in elements if isinstance(element, Line)), None)


def _steps(elements: Sequence[Element]) -> list[Element]:
    return [
        replace(own, width_before=_width(elements[k - 1 : k])) if isinstance(own, Line) and own.width else own
        for k, own in enumerate(elements)
    ]


def _tees(arms: Sequence[Element], before: Value | None, after: Value | None) -> list[Element]:
    """Each two stubs face each other in a cross, and one that is left over has a tee."""
    stubs = [replace(stub, width_before=before, width_after=after) for stub in of_kind(arms, Stub)]
    joined = []
    for first, second in zip(stubs[::2], stubs[1::2], strict=False):
        joined.append(replace(first, width_facing=second.width, junction_arms=(0,)))
        joined.append(replace(second, width_facing=first.width, junction_arms=(1,)))
    if len(stubs) % 2:
        joined.append(replace(stubs[-1], width_facing=None, junction_arms=(0, 1)))
    return [Shunt(stub) for stub in joined]
