"""The grammar of a ladder: two-ports in cascade."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from rfopt import limits
from rfopt.circuit.block import Block, Scattering
from rfopt.circuit.elements import Series, Shunt, Transformer
from rfopt.circuit.lines import Line, Microstrip
from rfopt.circuit.model import Model
from rfopt.circuit.search import Search
from rfopt.circuit.stages import Element
from rfopt.errors import InputError
from rfopt.grammar import Form, list_of, read_node, read_one_of, reference_to

ELEMENT_KINDS: dict[str, type[Element]] = {
    "series": Series,
    "shunt": Shunt,
    "line": Line,
    "microstrip": Microstrip,
    "transformer": Transformer,
    "block": Block,
    "search": Search,
}


def _read_element(written: object, folder: Path) -> Element:
    if isinstance(written, Model):
        element: Element = read_node(Model, written, folder)
    else:
        element = read_one_of(ELEMENT_KINDS, "an element, like series: {L: 3.3 nH}", written, folder)
    if isinstance(element, Scattering) and element.ports != 2:
        raise InputError(
            f"{element.measurement.name} is a {element.ports}-port, and a block in a ladder has two. "
            "Export a .s2p file, or write `ports` and `circuit`."
        )
    return element


ELEMENTS = list_of(Form(_read_element, reference_to(*ELEMENT_KINDS.values())), limits.PARTS, least=0)


@dataclass(frozen=True)
class Ladder(Element):
    """A ladder as one branch of a circuit, from its first node to its second."""

    child = "network"
    network: Annotated[Sequence[Element], ELEMENTS]
