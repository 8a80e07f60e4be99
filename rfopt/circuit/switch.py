"""A switch's contact: a resistance when on, and a capacitance when off."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from rfopt import limits
from rfopt.arrays import Array
from rfopt.circuit.cards import WIRE, Cards, Pins
from rfopt.circuit.catalogue import PartSpec
from rfopt.circuit.component import Batch, Component, Sweep, number
from rfopt.circuit.lumped import OPEN, TwoTerminal
from rfopt.circuit.positions import Positioned
from rfopt.grammar import integer, quantity
from rfopt.parameters import ByMode, Tuned


@dataclass(frozen=True, kw_only=True)
class SwitchKeys(Positioned):
    ron: Annotated[float, quantity("ohm", "not negative")] = 0.0
    coff: Annotated[float, quantity("F", "not negative")] = 0.0


@dataclass(frozen=True, kw_only=True)
class Contact(SwitchKeys, PartSpec, Component, TwoTerminal):
    """The contact of one `throw`. It holds all the keys of its switch."""

    letter = "SW"
    has_spice_cards = True
    description = "switch"
    throw: Annotated[int, integer(1, limits.THROWS)] = 1
    throws: Annotated[int, integer(1, limits.THROWS)] = 1

    @property
    def positions(self) -> Sequence[int]:
        return range(1, self.throws + 1)

    @property
    def switch_name(self) -> str:
        return str(self.name).rpartition(".")[0]

    @property
    def is_lossy(self) -> bool:
        return self.ron > 0

    @property
    def may_be_on(self) -> bool:
        if isinstance(self.position, ByMode):
            return self.throw in self.position.values.values()
        return isinstance(self.position, Tuned) or self.position == self.throw

    @property
    def dc_resistance(self) -> float:
        return self.ron if self.may_be_on else np.inf

    @property
    def symbol(self) -> str:
        return "M-20 0h10l19-10M10 0h10"

    def value_text(self, digits: int) -> str:
        return f"throw {self.throw}"

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        off = sweep.over_jw / self.coff if self.coff else np.full(len(sweep), OPEN, complex)
        return np.where(np.rint(number(self.position or 1.0, batch)) == self.throw, self.ron, off)

    def spice_cards(self, cards: Cards, pins: Pins) -> None:
        if self.may_be_on:
            cards.add("R", self.name, *pins[0], self.ron or WIRE)
        elif self.coff:
            cards.add("C", self.name, *pins[0], self.coff)
