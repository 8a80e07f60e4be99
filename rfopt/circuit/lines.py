"""Transmission lines, in the signal path or as stubs."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np

from rfopt.arrays import Array, reciprocal
from rfopt.circuit.cards import Cards, Pins
from rfopt.circuit.component import NO_VALUES, Batch, Component, DefaultRange, Scale, SpiceBand, Sweep, number
from rfopt.circuit.lumped import TwoTerminal
from rfopt.circuit.microstrip import LIGHT, NARROWEST, WIDEST, lines_at
from rfopt.circuit.stages import Element, MatrixStage, Stage
from rfopt.errors import InputError
from rfopt.grammar import choice, tunable
from rfopt.parameters import Tuned, Value

NARROWEST_ETCHED = 0.1e-3
LONGEST_MICROSTRIP = 1.5  # metres
NEPERS_PER_DB = np.log(10) / 20


@dataclass(frozen=True, kw_only=True)
class TransmissionLine(Component):
    """A length of line: `degrees` long at frequency `at`, or `length` with a `velocity_factor`.

    With a `width` it is microstrip on the substrate, which settles everything but its `length`.
    """

    has_spice_cards = True
    z0: Annotated[Value | None, tunable("ohm")] = None
    degrees: Annotated[Value | None, tunable("deg", "not negative")] = None
    at: Annotated[Value | None, tunable("Hz")] = None
    width: Annotated[Value | None, tunable("m")] = None
    length: Annotated[Value | None, tunable("m", "not negative")] = None
    velocity_factor: Annotated[Value | None, tunable("")] = None
    loss: Annotated[Value | None, tunable("dB/m", "not negative")] = None

    def check(self) -> None:
        self.require_one_of("z0", "width")
        if self.width is not None:
            self.require_one_of("length")
            for key in ("degrees", "at", "velocity_factor", "loss"):
                self.require_one_of("width", key)
            return
        self.require_one_of("degrees", "length")
        self.require_with("degrees", "at")
        self.require_with("at", "degrees")
        self.require_with("length", "velocity_factor")
        speed = self.velocity_factor.high if isinstance(self.velocity_factor, Tuned) else self.velocity_factor
        if speed is not None and speed > 1:
            raise InputError("a velocity factor is at most 1. Write it like 0.66.", ("velocity_factor",))

    @property
    def is_lossy(self) -> bool:
        return bool(self.loss or self.width)

    def hard_limits(self, key: str, scale: Scale) -> tuple[float, float]:
        if self.width and scale.substrate:
            height = scale.substrate.height
            return (NARROWEST * height, WIDEST * height) if key == "width" else (0, LONGEST_MICROSTRIP)
        return (0, 1) if key == "velocity_factor" else super().hard_limits(key, scale)

    def default_range(self, key: str, scale: Scale) -> DefaultRange:
        board = scale.substrate if self.width else None
        if board and key == "width":
            return DefaultRange(
                2 * board.height / (board.er / 4) ** 0.6,
                max(board.height / 10, NARROWEST_ETCHED),
                10 * board.height,
            )
        if key == "length":
            speed = (
                board.speed
                if board
                else self.velocity_factor
                if isinstance(self.velocity_factor, float)
                else 1.0
            )
            radian = speed * LIGHT / scale.w
            return DefaultRange(radian * np.pi / 4, 0, radian * np.pi, radian)
        special = {
            "z0": DefaultRange(scale.z, scale.z_low / 5, scale.z_high * 4),
            "velocity_factor": DefaultRange(0.66, 0.1, 1),
            "loss": DefaultRange(0.1, 1e-4, 1e3),
        }
        return special.get(key) or super().default_range(key, scale)

    def delay(self, batch: Batch) -> Any:
        if self.length is not None:
            return number(self.length, batch) / (LIGHT * number(self.velocity_factor or 1.0, batch))
        return number(self.degrees or 0.0, batch) / (360 * number(self.at or 1.0, batch))

    def nepers(self, batch: Batch) -> Any:
        metres = self.delay(batch) * LIGHT * number(self.velocity_factor or 1.0, batch)
        return number(self.loss or 0.0, batch) * NEPERS_PER_DB * metres

    def hyperbolics(self, batch: Batch, sweep: Sweep) -> tuple[Any, Array, Array]:
        """The characteristic impedance, and cosh and sinh of the propagation constant times the length."""
        if self.width is not None:
            z0, gamma = _microstrip(self.width, batch, sweep)
            return z0, *_cosh_sinh(gamma * number(self.length or 0.0, batch))
        z0, delay = number(self.z0 or 0.0, batch), self.delay(batch)
        angle = delay * sweep.w
        if not self.loss:
            return z0, np.cos(angle), 1j * np.sin(angle)
        return z0, *_cosh_sinh(self.nepers(batch) + 1j * angle)

    def value_text(self, digits: int) -> str:
        def text(key: str) -> str:
            return self.key_text(key, digits)

        length = f"{text('degrees')} at {text('at')}" if self.length is None else text("length")
        return f"{text('width')} x {length}" if self.width else f"{text('z0')} {length}"

    def spice_stand_in(self, band: SpiceBand) -> Component:
        if not self.width:
            return self
        z0, gamma = _microstrip(self.width, NO_VALUES, band.middle)[:, 0]
        speed = band.middle.w[0] / gamma.imag / LIGHT
        return replace(self, width=None, z0=z0.real, velocity_factor=speed, loss=gamma.real / NEPERS_PER_DB)

    def spice_note(self, at: str) -> str:
        return f"the microstrip is an ideal line with its impedance, delay and loss at {at}"

    def spice_cards(self, cards: Cards, pins: Pins) -> None:
        """A lossy line is the same two-port as a matched attenuator followed by a lossless line."""
        (near, common), z0 = pins[0], number(self.z0 or 0.0, NO_VALUES)
        if nepers := min(self.nepers(NO_VALUES), 100):
            tap, beyond, arm = cards.node(), cards.node(), z0 * math.tanh(nepers / 2)
            for *ends, ohms in ((near, tap, arm), (tap, common, z0 / math.sinh(nepers)), (tap, beyond, arm)):
                cards.add("R", f"{self.name}_loss", *ends, ohms)
            near = beyond
        cards.line(self.name, [(near, common), pins[1]], z0, max(self.delay(NO_VALUES), 1e-9 / cards.middle))


def _microstrip(width: Value, batch: Batch, sweep: Sweep) -> Array:
    board = sweep.substrate
    assert board is not None  # a problem checks that
    if not isinstance(width, Tuned):
        return sweep.once(("microstrip", width), lambda: board.line(width, sweep.f))
    low, high = width.low or 0.0, width.high or 0.0
    series = sweep.once(("microstrip", low, high), lambda: board.series_in_width(low, high, sweep.f))
    return lines_at(series, batch[width.column], low, high)


def _cosh_sinh(exponent: Array) -> tuple[Array, Array]:
    # Past 100 nepers nothing gets through, and cosh would soon overflow.
    nepers = np.minimum(exponent.real, 100)
    # Four real functions take half the time of the two complex ones.
    cosh, sinh, cos, sin = np.cosh(nepers), np.sinh(nepers), np.cos(exponent.imag), np.sin(exponent.imag)
    return cosh * cos + 1j * (sinh * sin), sinh * cos + 1j * (cosh * sin)


@dataclass(frozen=True)
class Line(TransmissionLine, Element):
    wrapper = "line"
    letter = "TL"
    description = "line"

    def value_text(self, digits: int) -> str:
        return f"{self.wrapper} {super().value_text(digits)}"

    def stage(self, batch: Batch, sweep: Sweep) -> Stage:
        z0, cosh, sinh = self.hyperbolics(batch, sweep)
        return MatrixStage(cosh, sinh * z0, sinh * (1 / z0), cosh)


@dataclass(frozen=True)
class Microstrip(Line):
    wrapper = "microstrip"

    def check(self) -> None:
        self.require_one_of("width")
        super().check()


@dataclass(frozen=True)
class Stub(TransmissionLine, TwoTerminal):
    letter = "ST"
    stub: Annotated[str, choice("open", "short")]

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        z0, cosh, sinh = self.hyperbolics(batch, sweep)
        z: Array = z0 * (sinh * reciprocal(cosh) if self.stub == "short" else cosh * reciprocal(sinh))
        return z

    @property
    def dc_resistance(self) -> float:
        return math.inf if self.stub == "open" else 0.0

    def value_text(self, digits: int) -> str:
        return f"{self.stub} stub {super().value_text(digits)}"

    def spice_cards(self, cards: Cards, pins: Pins) -> None:
        common = pins[0][1]
        super().spice_cards(cards, [pins[0], (common if self.stub == "short" else cards.node(), common)])
