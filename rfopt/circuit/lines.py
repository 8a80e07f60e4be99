"""Transmission lines, in the signal path or as stubs."""

import math
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

import numpy as np

from rfopt.arrays import Array, reciprocal
from rfopt.circuit.cards import Cards, Pins
from rfopt.circuit.component import NO_VALUES, Batch, Component, DefaultRange, Scale, SpiceBand, Sweep, number
from rfopt.circuit.discontinuities import LIGHT, StripLine, Tee, open_end, tee, via_inductance
from rfopt.circuit.lumped import TwoTerminal
from rfopt.circuit.microstrip import NARROWEST, WIDEST
from rfopt.circuit.stages import Element, MatrixStage, Pair, ShuntStage, Stage, matrix_of
from rfopt.circuit.strips import cosh_sinh, has_discontinuities, line_stage, radial_pair, step_stage, strip
from rfopt.errors import InputError
from rfopt.grammar import choice, tunable
from rfopt.parameters import Tuned, Value

NARROWEST_ETCHED = 0.1e-3
LONGEST_MICROSTRIP = 1.5  # metres
WIDEST_SECTOR = 170  # degrees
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
    width_before: Value | None = field(default=None, repr=False)  # of the microstrip on its source's side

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
            velocity_factor = self.velocity_factor if isinstance(self.velocity_factor, float) else 1.0
            radian = (board.speed if board else velocity_factor) * LIGHT / scale.w  # in metres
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
            line = strip(self.width, batch, sweep)
            return line.z0, *cosh_sinh(line.gamma * number(self.length or 0.0, batch))
        z0, delay = number(self.z0 or 0.0, batch), self.delay(batch)
        angle = delay * sweep.w
        if not self.loss:
            return z0, np.cos(angle), 1j * np.sin(angle)
        return z0, *cosh_sinh(self.nepers(batch) + 1j * angle)

    def value_text(self, digits: int) -> str:
        def text(key: str) -> str:
            return self.key_text(key, digits)

        length = f"{text('degrees')} at {text('at')}" if self.length is None else text("length")
        return f"{text('width')} x {length}" if self.width else f"{text('z0')} {length}"

    def spice_stand_in(self, band: SpiceBand) -> Component:
        if not self.width:
            return self
        line = strip(self.width, NO_VALUES, band.middle)
        z0, gamma = line.z0[0], line.gamma[0]
        speed = band.middle.w[0] / gamma.imag / LIGHT
        return replace(self, width=None, z0=z0.real, velocity_factor=speed, loss=gamma.real / NEPERS_PER_DB)

    def spice_note(self, at: str) -> str:
        return f"the microstrip and any discontinuities are ideal lines, L and C with their values at {at}"

    def spice_cards(self, cards: Cards, pins: Pins) -> None:
        """A lossy line is the same two-port as a matched attenuator followed by a lossless line."""
        (near, common), z0 = pins[0], number(self.z0 or 0.0, NO_VALUES)
        if nepers := min(self.nepers(NO_VALUES), 100):
            tap, beyond, arm = cards.node(), cards.node(), z0 * math.tanh(nepers / 2)
            for *ends, ohms in ((near, tap, arm), (tap, common, z0 / math.sinh(nepers)), (tap, beyond, arm)):
                cards.add("R", f"{self.name}_loss", *ends, ohms)
            near = beyond
        cards.line(self.name, [(near, common), pins[1]], z0, max(self.delay(NO_VALUES), 1e-9 / cards.middle))


@dataclass(frozen=True)
class Line(TransmissionLine, Element):
    wrapper = "line"
    letter = "TL"
    description = "line"

    def value_text(self, digits: int) -> str:
        return f"{self.wrapper} {super().value_text(digits)}"

    def stage(self, batch: Batch, sweep: Sweep) -> Stage:
        z0, cosh, sinh = self.hyperbolics(batch, sweep)
        line = MatrixStage(cosh, sinh * z0, sinh * (1 / z0), cosh)
        if not (self.width and self.width_before and has_discontinuities(sweep)):
            return line
        before, own = (strip(width, batch, sweep) for width in (self.width_before, self.width))
        return matrix_of([step_stage(before, own), line])


@dataclass(frozen=True)
class Microstrip(Line):
    wrapper = "microstrip"

    def check(self) -> None:
        self.require_one_of("width")
        super().check()


@dataclass(frozen=True)
class Stub(TransmissionLine, TwoTerminal):
    letter = "ST"
    stub: Annotated[str, choice("open", "short", "radial")]
    angle: Annotated[Value | None, tunable("deg")] = field(default=None, kw_only=True)
    width_after: Value | None = field(default=None, repr=False, kw_only=True)
    width_facing: Value | None = field(default=None, repr=False, kw_only=True)  # of a cross's other stub
    junction_arms: tuple[int, ...] = field(default=(), repr=False, kw_only=True)  # 0 before, 1 after

    def check(self) -> None:
        super().check()
        if (self.stub == "radial") != (self.angle is not None) or (self.angle and not self.width):
            raise InputError(
                "a radial stub needs a width, a length and an angle, like 'angle: 60'. "
                "No other stub has an angle."
            )
        if isinstance(self.angle, float) and self.angle > WIDEST_SECTOR:
            raise InputError(f"a radial stub's angle is at most {WIDEST_SECTOR} degrees.", ("angle",))

    def default_range(self, key: str, scale: Scale) -> DefaultRange:
        return DefaultRange(60, 20, 120) if key == "angle" else super().default_range(key, scale)

    def hard_limits(self, key: str, scale: Scale) -> tuple[float, float]:
        return (1, WIDEST_SECTOR) if key == "angle" else super().hard_limits(key, scale)

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        v, i = self._at_root(batch, sweep, strip(self.width, batch, sweep) if self.width else None)
        z: Array = v * reciprocal(i)
        return z

    def _at_root(self, batch: Batch, sweep: Sweep, line: StripLine | None, extra: Any = 0.0) -> Pair:
        """Voltage and current, with `extra` metres of its microstrip `line` before it."""
        if line is None:
            z0, cosh, sinh = self.hyperbolics(batch, sweep)
            return (z0 * sinh, cosh) if self.stub == "short" else (z0 * cosh, sinh)
        length = number(self.length or 0.0, batch)
        if self.angle is not None:
            width, angle = number(self.width or 0.0, batch), number(self.angle, batch)
            v, i = radial_pair(width, length, angle, sweep)
            is_fixed = np.ndim(length) == np.ndim(width) == np.ndim(angle) == 0
            return line_stage(line, extra).toward_source(*((v[0], i[0]) if is_fixed else (v, i)))
        board = sweep.substrate if has_discontinuities(sweep) else None
        if self.stub == "open":
            return line_stage(line, length + extra + (open_end(line) if board else 0)).toward_source(1.0, 0.0)
        via = via_inductance(board.height, board.via_diameter) if board else 0.0
        return line_stage(line, length + extra).toward_source(via * sweep.jw, 1.0)

    def has_junction(self, sweep: Sweep) -> bool:
        return bool(self.junction_arms and self.width) and has_discontinuities(sweep)

    def widths_beside(self, sweep: Sweep) -> tuple[Value, Value]:
        """Those of the lines before and after its junction."""
        assert sweep.substrate
        either = self.width_before or self.width_after or sweep.substrate.feed_width
        return self.width_before or either, self.width_after or either

    def junction(self, batch: Batch, sweep: Sweep) -> tuple[list[StripLine], Tee]:
        """The lines before it, after it and of itself, and its tee. A cross is two tees, with mean arms."""
        assert self.width
        widths = (*self.widths_beside(sweep), self.width)
        by_width = {width: strip(width, batch, sweep) for width in set(widths)}
        lines = [by_width[width] for width in widths]
        own = tee(*lines)
        if not self.width_facing:
            return lines, own
        other = tee(lines[0], lines[1], strip(self.width_facing, batch, sweep))
        unequal_by = np.abs(number(self.width_facing, batch) - number(self.width, batch))
        first, second = ((a + b) / 2 + unequal_by / 4 for a, b in zip(own.arms, other.arms, strict=True))
        return lines, own._replace(arms=(first, second))

    def junction_stage(self, batch: Batch, sweep: Sweep) -> Stage:
        """With its tee, from edge to edge. Each stub of a cross holds one arm."""
        lines, junction = self.junction(batch, sweep)
        v, i = self._at_root(batch, sweep, lines[2], junction.stub)
        shunt = ShuntStage(junction.turns2 * (i * reciprocal(v) + 1j * junction.susceptance))
        # Lines of equal width have equal arms, which are then worked out once.
        lengths = {lines[k]: junction.arms[k] for k in self.junction_arms}
        stages = {line: line_stage(line, length) for line, length in lengths.items()}
        before, after = ([stages[lines[k]]] if k in self.junction_arms else [] for k in (0, 1))
        return matrix_of([*before, shunt, *after])

    @property
    def dc_resistance(self) -> float:
        return 0.0 if self.stub == "short" else math.inf

    def value_text(self, digits: int) -> str:
        angle = f", {self.key_text('angle', digits)}" if self.angle else ""
        return f"{self.stub} stub {super().value_text(digits)}{angle}"

    def spice_note(self, at: str) -> str:
        caution = ". Its junction may have negative L or C, which suit only an AC analysis"
        return super().spice_note(at) + (caution if self.junction_arms else "")

    def spice_cards(self, cards: Cards, pins: Pins) -> None:
        common = pins[0][1]
        super().spice_cards(cards, [pins[0], (common if self.stub == "short" else cards.node(), common)])
