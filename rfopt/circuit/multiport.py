"""Components with several ports, each between any two nodes, and the controlled sources among them."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.cards import SPICE_GROUND, Cards, Pins
from rfopt.circuit.component import NO_VALUES, Batch, Component, DefaultRange, Scale, Sweep, number
from rfopt.circuit.stages import Element
from rfopt.grammar import tunable
from rfopt.parameters import Value

Matrix = list[list[Any]]  # each entry broadcasts to (candidates, points)


def stacked(rows: Matrix) -> Array:
    """As (..., points, rows, columns)."""
    flat = np.broadcast_arrays(*(np.atleast_1d(entry) for row in rows for entry in row))
    return np.stack(flat, axis=-1, dtype=complex).reshape(*flat[0].shape, len(rows), -1)


@dataclass(frozen=True)
class Multiport(Component, Element):
    @property
    def ports(self) -> int:
        return 2

    def equations(self, batch: Batch, sweep: Sweep) -> tuple[Array, Array]:
        """P and Q, such that P v + Q i = 0 for its ports' voltages and the currents into them."""
        raise NotImplementedError

    @property
    def has_own_noise(self) -> bool:
        """Otherwise its noise is that of a passive network at 290 K."""
        return self.is_active

    def input_noise(self, sweep: Sweep) -> Array | None:
        """The correlation matrix of a noise voltage and current before its input, in units of 4kT."""
        return None


@dataclass(frozen=True, kw_only=True)
class ControlledSource(Multiport):
    """Ideal and noiseless. Its first port senses, and its second is driven, after a `delay`."""

    has_spice_cards = True
    senses_voltage: ClassVar[bool]
    gives_voltage: ClassVar[bool]
    delay: Annotated[Value | None, tunable("s", "not negative")] = None

    @property
    def is_active(self) -> bool:
        return True

    def default_range(self, key: str, scale: Scale) -> DefaultRange:
        """A gain that may be negative is tuned linearly."""
        usual, tuned = super().default_range(key, scale), self.tuned()[key]
        is_signed = min(tuned.start or 0, tuned.low or 0) < 0
        return DefaultRange(-usual.start, -usual.high, usual.high, usual.start) if is_signed else usual

    def equations(self, batch: Batch, sweep: Sweep) -> tuple[Array, Array]:
        delay = self.actual("delay", batch, sweep)
        gain = self.actual(self.main_key, batch, sweep) * np.exp(-sweep.jw * delay)
        p: Matrix = [[0, 0], [0, 0]]
        q: Matrix = [[0, 0], [0, 0]]
        # The input is an open if it senses voltage, and a short if it senses current.
        sensed, zero = (p, q) if self.senses_voltage else (q, p)
        zero[0][0] = 1
        # The output's voltage or current is the gain times what is sensed.
        given = p if self.gives_voltage else q
        given[1][1], sensed[1][0] = 1, -gain
        both = stacked([*p, *q])
        return both[..., :2, :], both[..., 2:, :]

    @property
    def description(self) -> str:
        sensed, given = ("voltage" if v else "current" for v in (self.senses_voltage, self.gives_voltage))
        return f"{sensed}-controlled {given} source"

    def value_text(self, digits: int) -> str:
        delay = f", delay {self.key_text('delay', digits)}" if self.delay else ""
        return f"{self.wrapper} {super().value_text(digits)}{delay}"

    def spice_cards(self, cards: Cards, pins: Pins) -> None:
        """A delay is a matched line between the sensed quantity and the source."""
        letter, gain = self.letter, getattr(self, self.main_key)
        control = pins[0] if self.senses_voltage else (cards.add("V", self.name, *pins[0], 0),)
        if delay := number(self.delay or 0.0, NO_VALUES):
            early, late = ((cards.node(), SPICE_GROUND) for _ in range(2))
            cards.add("E" if self.senses_voltage else "H", f"{self.name}_sense", *early, *control, 1)
            cards.line(f"{self.name}_delay", [early, late], 1, delay)
            cards.add("R", f"{self.name}_delay", *late, 1)
            letter, control = "E" if self.gives_voltage else "G", late
        cards.add(letter, self.name, *pins[1], *control, gain)


@dataclass(frozen=True)
class VCCS(ControlledSource):
    """A current of `gm` times the sensed voltage flows into the first node of its output."""

    wrapper, letter, main_key = "vccs", "G", "gm"
    senses_voltage, gives_voltage = True, False
    gm: Annotated[Value, tunable("S", "any")]


@dataclass(frozen=True)
class VCVS(ControlledSource):
    wrapper, letter, main_key = "vcvs", "E", "gain"
    senses_voltage, gives_voltage = True, True
    gain: Annotated[Value, tunable("", "any")]


@dataclass(frozen=True)
class CCCS(ControlledSource):
    wrapper, letter, main_key = "cccs", "F", "gain"
    senses_voltage, gives_voltage = False, False
    gain: Annotated[Value, tunable("", "any")]


@dataclass(frozen=True)
class CCVS(ControlledSource):
    wrapper, letter, main_key = "ccvs", "H", "r"
    senses_voltage, gives_voltage = False, True
    r: Annotated[Value, tunable("ohm", "any")]
