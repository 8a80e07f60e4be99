"""The parts that are written as one word: a zero-ohm link, an empty pad, and a part for rfopt to pick."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import Batch, Sweep
from rfopt.circuit.lumped import OPEN, TwoTerminal
from rfopt.grammar import Style


@dataclass(frozen=True)
class Word(TwoTerminal):
    word: ClassVar[str]
    dc_resistance = 0.0

    def to_grammar(self, style: Style) -> str:
        return self.word


@dataclass(frozen=True)
class AnyPart(Word):
    """An inductor, a capacitor, a link or nothing, as rfopt finds best."""

    word = "any"


@dataclass(frozen=True)
class Unfitted(Word):
    """A pad with no part on it."""

    symbol: ClassVar[str]


@dataclass(frozen=True)
class Link(Unfitted):
    """A wire. On a board, it has the inductance of the board's `link`."""

    word = "link"
    symbol = "M-20 0h40M-10-4v8M10-4v8"

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        z: Array = sweep.of_board("link") * sweep.jw
        return z


@dataclass(frozen=True)
class Empty(Unfitted):
    """An open circuit."""

    word = "empty"
    symbol = "M-20 0h10m0-4v8M10-4v8m0-4h10"
    dc_resistance = math.inf

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        return np.full(len(sweep), OPEN, complex)


WORDS = {part.word: part for part in (Link(), Empty(), AnyPart())}
