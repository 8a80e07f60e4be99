"""The parts that are written as one word: a zero-ohm link, an empty pad, and a part for rfopt to pick."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import Batch, Sweep
from rfopt.circuit.lumped import TwoTerminal
from rfopt.grammar import Style


@dataclass(frozen=True)
class Word(TwoTerminal):
    word: ClassVar[str]

    def to_grammar(self, style: Style) -> str:
        return self.word


@dataclass(frozen=True)
class AnyPart(Word):
    """An inductor, a capacitor, a link or nothing, as rfopt finds best."""

    word = "any"


@dataclass(frozen=True)
class Unfitted(Word):
    """A pad with no part on it."""


@dataclass(frozen=True)
class Link(Unfitted):
    """A wire. On a board, it has the inductance of the board's `link`."""

    word = "link"

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        z: Array = sweep.of_board("link") * sweep.jw
        return z


@dataclass(frozen=True)
class Empty(Unfitted):
    """An open circuit."""

    word = "empty"

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        return np.full(len(sweep), 1e30, complex)


WORDS = {part.word: part for part in (Link(), Empty(), AnyPart())}
