"""A build: what was on a board's pads, and what the analyzer then saw."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from rfopt import limits
from rfopt.circuit.elements import Network
from rfopt.circuit.lumped import Capacitor, Inductor, Lumped, Resistor, TwoTerminal
from rfopt.circuit.parts import read_part
from rfopt.circuit.reels import read_nominal
from rfopt.circuit.search import Search
from rfopt.circuit.terminations import Measured, read_termination
from rfopt.circuit.tree import components, of_kind
from rfopt.circuit.unfitted import WORDS, AnyPart, Empty, Link
from rfopt.errors import InputError, inside
from rfopt.grammar import Form, Node, Style, list_of, plain_key, reference_to
from rfopt.measured.parts import Nominal
from rfopt.units import engineering

_OTHER_WORDS = {"short": "link", "open": "empty", "dnp": "empty", "none": "empty"}
_PLAIN_PARTS: dict[str, Any] = {"H": Inductor, "F": Capacitor, "ohm": Resistor}
SPARE = {"series": Link(), "shunt": Empty()}
Fitted = tuple[TwoTerminal, ...]  # a part for each pad, from the source


def plain_part(nominal: Nominal) -> TwoTerminal:
    part: TwoTerminal = _PLAIN_PARTS[nominal.unit](nominal.value)
    return part


def _read_fitted_part(written: object, folder: Path) -> TwoTerminal:
    if written is None:
        raise InputError("this pad has no entry. Write a part, `link` or `empty`.")
    if isinstance(written, str | int | float):
        word = _OTHER_WORDS.get(plain_key(written), plain_key(written))
        if word in ("link", "empty") or re.fullmatch("0_?(r|ohms?)?", word):
            return WORDS.get(word, Link())
        written = plain_part(read_nominal(written))
    part = read_part(written, folder)
    if of_kind(part, AnyPart) or any(component.tuned() for _, component in components(part)):
        raise InputError("a fitted part cannot be tuned. Write the value that was soldered.")
    return part


def _write_fitted_part(part: TwoTerminal, style: Style) -> Any:
    written = part.to_grammar(style)
    return engineering(*part.nominal, None) if isinstance(part, Lumped) and len(written) == 1 else written


_PARTS = list_of(
    Form(_read_fitted_part, {"type": ["string", "number", "object"]}, _write_fitted_part), limits.SEARCH_PARTS
)


def _read_fitted(written: object, folder: Path) -> Any:
    """A list, or text that is parted by commas. A comma between two digits is a decimal mark."""
    if isinstance(written, str):
        written = re.split(r"(?<!\d),|,(?!\d)", written.strip("[]"))
    return _PARTS.read(written, folder)


FITTED = Form(_read_fitted, _PARTS.schema, _PARTS.write)


def _read_measured(written: object, folder: Path) -> Measured:
    is_text = isinstance(written, str)
    measured = read_termination({"file": written} if is_text else written, folder)
    if not isinstance(measured, Measured):
        raise InputError("this is not a measurement. Name the file that the analyzer saved, like try1.s1p.")
    return measured


@dataclass(frozen=True, kw_only=True)
class Build(Node):
    """What was on each pad, from the source, and the reflection that was then measured."""

    fitted: Annotated[Sequence[TwoTerminal], FITTED]
    measured: Annotated[
        Measured, Form(_read_measured, {"anyOf": [{"type": "string"}, reference_to(Measured)]})
    ]


def require_one_for_each_pad(fitted: Sequence[TwoTerminal], pads: Sequence[str]) -> None:
    if len(fitted) != len(pads):
        raise InputError(
            f"there are {len(pads)} pads, and {len(fitted)} entries. Write one for each pad, "
            "from the source; a spare pad is `link` or `empty`.",
            ("fitted",),
        )


def check_builds(builds: Sequence[Build], network: Network) -> None:
    searches = of_kind(network, Search)
    if len(searches) != 1 or not searches[0].pads or searches[0] not in network or of_kind(network, AnyPart):
        raise InputError(
            "builds need the board's pads, as the network's one search: "
            "'network: [{search: {pads: [shunt, series, shunt]}}]'.",
            ("network",),
        )
    for where, part in components(network, ("network",)):
        if part.tuned():
            raise InputError("with builds, only the pads change. Fix this value, or make it a pad.", where)
    for index, build in enumerate(builds):
        with inside("builds", index):
            require_one_for_each_pad(build.fitted, searches[0].pads)
