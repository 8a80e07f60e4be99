"""The cards of a SPICE subcircuit. Users' names are reduced to letters, digits and underscores."""

import math
import re
from collections.abc import Sequence
from itertools import count, pairwise

SPICE_GROUND = "0"
WIRE = 1e-6  # ohms: SPICE rejects a resistance of zero
Pins = Sequence[tuple[str, str]]  # the two SPICE nodes of each port; a two-terminal part has one port


def _plain(name: object) -> str:
    return re.sub(r"\W", "_", str(name), flags=re.ASCII)[:40]


def _unique(name: str, taken: set[str]) -> str:
    """SPICE ignores case."""
    free = next(n for k in count(1) if (n := f"{name}_{k}" if k > 1 else name).lower() not in taken)
    taken.add(free.lower())
    return free


class Cards:
    """`middle` is mid-band, in Hz. `windings` has each coupled inductor's card by lower-case name."""

    def __init__(self, middle: float) -> None:
        self.middle = middle
        self.lines: list[str] = []
        self.windings: dict[str, str] = {}
        self._card_names: set[str] = set()
        self._node_names: set[str] = set()
        self._numbers = count(1)

    def node(self) -> str:
        return f"n{next(self._numbers)}"

    def named_node(self, name: str) -> str:
        """The prefix keeps it apart from numbered nodes and from SPICE's keywords."""
        return _unique(f"n_{_plain(name)}", self._node_names)

    def chain(self, near: str, far: str, parts: int) -> Pins:
        """The ends of that many parts in series."""
        return list(pairwise([near, *(self.node() for _ in range(parts - 1)), far]))

    def add(self, letter: str, name: object, *fields: str | float) -> str:
        """Returns the card's name."""
        plain = _plain(name)
        free = _unique(plain if plain[0].upper() == letter else f"{letter}_{plain}", self._card_names)
        self.lines.append(" ".join([free, *(f if isinstance(f, str) else f"{f:.12g}" for f in fields)]))
        return free

    def rename(self, node: str, new: str) -> None:
        self.lines = [re.sub(rf"(?<= ){node}(?= )", new, line) for line in self.lines]

    def line(self, name: object, pins: Pins, z0: float, delay: float) -> None:
        self.add("T", name, *pins[0], *pins[1], f"Z0={z0:.12g} TD={delay:.12g}")

    def transformer(self, name: object, pins: Pins, turns: float) -> None:
        (near, near_return), (far, far_return), sensed = *pins, self.node()
        meter = self.add("V", name, near, sensed, 0)
        self.add("E", name, sensed, near_return, far, far_return, turns)
        self.add("F", name, far_return, far, meter, turns)

    def quadrature(self, name: object, source: tuple[str, str], node: str) -> None:
        """Drives `node` to j f / middle times the voltage across `source`."""
        self.add("G", name, SPICE_GROUND, node, *source, 1)
        self.add("L", name, node, SPICE_GROUND, 1 / (2 * math.pi * self.middle))
