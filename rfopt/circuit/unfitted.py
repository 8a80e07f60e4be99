"""What goes on a pad that has no part: a zero-ohm link, or nothing."""

from dataclasses import dataclass

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import Batch, Sweep
from rfopt.circuit.lumped import TwoTerminal
from rfopt.grammar import Style


@dataclass(frozen=True)
class Unfitted(TwoTerminal):
    @property
    def word(self) -> str:
        return type(self).__name__.lower()

    def to_grammar(self, style: Style) -> str:
        return self.word


@dataclass(frozen=True)
class Link(Unfitted):
    """A wire. On a board, it has the inductance of the board's `link`."""

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        z: Array = sweep.of_board("link") * sweep.jw
        return z


@dataclass(frozen=True)
class Empty(Unfitted):
    """An open circuit."""

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        return np.full(len(sweep), 1e30, complex)


UNFITTED: dict[str, Unfitted] = {"link": Link(), "empty": Empty()}
