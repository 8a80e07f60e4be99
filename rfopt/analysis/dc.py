"""What a network does to DC, which decides whether a bias needs a further part."""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise, takewhile

from rfopt.circuit.block import Scattering
from rfopt.circuit.elements import Series, Shunt, Transformer
from rfopt.circuit.lumped import TwoTerminal
from rfopt.circuit.netlist import Branch, Coupling, is_circuit
from rfopt.circuit.parts import InParallel, InSeries
from rfopt.circuit.stages import Element
from rfopt.circuit.tree import walk

SHORT = 1.0  # ohms: a lower resistance to ground shorts a bias supply


def _resistance(part: TwoTerminal) -> float:
    if isinstance(part, InSeries):
        return sum(map(_resistance, part.series))
    if isinstance(part, InParallel):
        return reduce(_in_parallel, map(_resistance, part.parallel))
    return part.dc_resistance


def _in_parallel(first: float, second: float) -> float:
    low, high = sorted((first, second))
    return low if high in (0, math.inf) else low / (1 + low / high)


def blocks_dc(network: Sequence[Element]) -> bool:
    """Whether there is no DC path from source to load."""
    return any(
        isinstance(e, Transformer) or (isinstance(e, Series) and _resistance(e.part) == math.inf)
        for e in network
    )


def shorts_dc(network: Sequence[Element]) -> bool:
    """Whether the line is shorted to ground before any series part blocks it."""
    for element in network:
        if isinstance(element, Transformer) or (
            isinstance(element, Shunt) and _resistance(element.part) < SHORT
        ):
            return True
        if blocks_dc([element]):
            break
    return False


def dc_state(network: Sequence[Element]) -> str | None:
    """What happens to a bias on the source's side. None for a circuit, or if it reaches a block."""
    known = list(takewhile(lambda element: not isinstance(element, Scattering | Branch | Coupling), network))
    if shorts_dc(known):
        return "shorts"
    if blocks_dc(known):
        return "blocks"
    return "passes" if len(known) == len(network) else None


def _leaves(circuit: Sequence[Element]) -> list[TwoTerminal]:
    return [part for _, part in walk(circuit, lambda node: isinstance(node, TwoTerminal) and not node.child)]


def keeps_dc(network: Sequence[Element], changed: Sequence[Element]) -> bool:
    """Whether a change of parts keeps every DC block and adds no short, on each side of each device."""
    if is_circuit(network):
        opens = [sum(_resistance(part) == math.inf for part in _leaves(tree)) for tree in (network, changed)]
        return opens[0] == opens[1]
    cuts = [-1, *(k for k, element in enumerate(network) if isinstance(element, Scattering)), len(network)]
    sides = [(network[a + 1 : b], changed[a + 1 : b]) for a, b in pairwise(cuts)]
    return all(
        blocks_dc(old) == blocks_dc(new)
        and (shorts_dc(old) or not shorts_dc(new))
        and (shorts_dc(old[::-1]) or not shorts_dc(new[::-1]))
        for old, new in sides
    )
