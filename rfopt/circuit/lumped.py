"""Resistors, inductors and capacitors, with their loss.

With reactance X, a part's impedance is jX + |X| / Q + esr. A capacitor adds `esl` in series, and
an inductor `cp` across the whole.
"""

import math
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

import numpy as np

from rfopt.arrays import Array, reciprocal
from rfopt.circuit.cards import WIRE, Cards, Pins
from rfopt.circuit.catalogue import PartSpec, kit_form, values_form
from rfopt.circuit.component import (
    NO_VALUES,
    REACH,
    Batch,
    Component,
    DefaultRange,
    Scale,
    SpiceBand,
    Sweep,
    number,
)
from rfopt.circuit.preferred_values import Values
from rfopt.errors import InputError
from rfopt.grammar import FLAG, Node, by_mode, quantity, span, tunable, uncertain
from rfopt.measured.kits import Kit
from rfopt.measured.measurement import REFERENCE
from rfopt.parameters import Tuned, Value

COIL = "M-20 0" + "a5 7 0 0 1 10 0" * 4
PLATES = "M-20 0h16m0-11v22m8-22v22m0-11h16"
OPEN = 1e30  # ohms: an open circuit, kept finite


@dataclass(frozen=True)
class TwoTerminal(Node):
    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        raise NotImplementedError

    def admittance(self, batch: Batch, sweep: Sweep) -> Array:
        return reciprocal(self.impedance(batch, sweep))

    @property
    def dc_resistance(self) -> float:
        """The limit of its impedance toward 0 Hz: infinite if the impedance is still rising there."""
        tuned = self.tuned() if isinstance(self, Component) else {}
        starts: dict[str, Any] = {key: v.start or v.high or v.low or 1.0 for key, v in tuned.items()}
        z = replace(self, **starts).impedance(NO_VALUES, Sweep(np.array([1e-12, 1e-6])))
        lower, higher = np.abs(np.ravel(z))[[0, -1]]
        return float(lower) if lower <= 1.01 * higher < math.inf else math.inf


@dataclass(frozen=True, kw_only=True)
class _Loss(PartSpec):
    q: Annotated[Value | None, uncertain(tunable(""))] = None
    q_at: Annotated[Value | None, tunable("Hz")] = None
    q_exponent: Annotated[Value | None, tunable("", "any")] = None
    esr: Annotated[Value | None, uncertain(tunable("ohm", "not negative"))] = None


@dataclass(frozen=True, kw_only=True)
class Resistors(PartSpec):
    """The keys of a resistor that `parts` can set for all of them."""

    range: Annotated[tuple[float, float] | None, span("ohm")] = None
    values: Annotated[Values | None, values_form("ohm")] = None

    def check(self) -> None:
        self.check_tolerance("ohm")


@dataclass(frozen=True, kw_only=True)
class Inductors(_Loss):
    """The keys of an inductor that `parts` can set for all of them."""

    cp: Annotated[Value | None, uncertain(tunable("F", "not negative"))] = None
    srf: Annotated[Value | None, uncertain(tunable("Hz"))] = None
    range: Annotated[tuple[float, float] | None, span("H")] = None
    values: Annotated[Values | None, values_form("H")] = None
    kit: Annotated[Kit | None, kit_form("H")] = None

    def check(self) -> None:
        self.require_one_of("cp", "srf", optional=True)
        self.require_one_of("values", "kit", optional=True)
        self.check_tolerance("H")


@dataclass(frozen=True, kw_only=True)
class Capacitors(_Loss):
    """The keys of a capacitor that `parts` can set for all of them."""

    esl: Annotated[Value | None, uncertain(tunable("H", "not negative"))] = None
    range: Annotated[tuple[float, float] | None, span("F")] = None
    values: Annotated[Values | None, values_form("F")] = None
    kit: Annotated[Kit | None, kit_form("F")] = None

    def check(self) -> None:
        self.require_one_of("values", "kit", optional=True)
        self.check_tolerance("F")


@dataclass(frozen=True)
class Resistor(Resistors, Component, TwoTerminal):
    letter = main_key = "R"
    symbol = "M-20 0h2l3-7 6 14 6-14 6 14 6-14 6 14 3-7h2"
    has_spice_cards = True
    R: Annotated[Value, by_mode(tunable("ohm", "not negative"), quantity("ohm", "not negative"))]
    adjustable: Annotated[bool, FLAG] = field(default=False, kw_only=True)

    @property
    def is_lossy(self) -> bool:
        return self.R != 0

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        resistance: Array = self.actual("R", batch, sweep) + np.zeros(len(sweep), complex)
        return resistance

    @property
    def dc_resistance(self) -> float:
        """One that is yet to be tuned counts as the system's impedance."""
        return REFERENCE if isinstance(self.R, Tuned) else self.R

    def spice_cards(self, cards: Cards, pins: Pins) -> None:
        cards.add("R", self.name, *pins[0], number(self.R, NO_VALUES) or WIRE)


@dataclass(frozen=True)
class _Reactive(_Loss, Component, TwoTerminal):
    has_spice_cards = True

    @property
    def is_lossy(self) -> bool:
        return self.q is not None or bool(self.esr) or getattr(self, "kit", None) is not None

    def _with_loss(self, ideal: Array, usual_exponent: float, batch: Batch, sweep: Sweep) -> Array:
        """The impedance of a unit value: jX + |X| / Q."""
        if self.q is None:
            return ideal
        q = self.actual("q", batch, sweep)
        if self.q_at is not None:
            exponent = usual_exponent if self.q_exponent is None else number(self.q_exponent, batch)
            q = q * (sweep.w / (2 * np.pi * number(self.q_at, batch))) ** exponent
        lossy: Array = ideal + np.abs(ideal.imag) / q
        return lossy

    def _from_kit(self, kit: Kit, batch: Batch, sweep: Sweep) -> Array:
        value, unit = number(self.nominal.value, batch), self.nominal.unit
        z = _between_parts(kit, value, sweep, 1 if unit == "H" else -1)
        return off_nominal(z, value, self.within_tolerance(value, sweep), unit, sweep)

    def default_range(self, key: str, scale: Scale) -> DefaultRange:
        """A loss key or a parasitic starts small, and may shrink until it is nothing."""
        usual = super().default_range(key, scale)
        if key in ("esr", "esl", "cp"):
            return DefaultRange(usual.start / 300, usual.low / 1e4, usual.high)
        special = {
            "q": DefaultRange(50, 1, 1e5),
            "q_exponent": DefaultRange(0, -2, 2, 1),
            "srf": usual._replace(start=scale.w),
        }
        return special.get(key, usual)

    def series_resistance(self, sweep: Sweep) -> float:
        """At the sweep's first point."""
        return float(np.ravel(self.impedance(NO_VALUES, sweep))[0].real)

    def spice_stand_in(self, band: SpiceBand) -> Component:
        if band.keeps_q or not self.q:
            return self
        return replace(self, q=None, q_at=None, q_exponent=None, esr=self.series_resistance(band.middle))

    def spice_note(self, at: str) -> str:
        return f"the loss from its Q is a fixed resistor, right at {at}"

    def _series_cards(self, cards: Cards, pins: Pins) -> str:
        """Its value, loss and ESL in series. Returns the name of the value's card."""
        in_series: list[tuple[str, object, Any]] = [
            (self.letter, self.name, getattr(self, self.main_key)),
            ("R", f"{self.name}_loss", self._spice_loss(cards.middle) if self.q else self.esr),
            ("L", f"{self.name}_esl", getattr(self, "esl", None)),
        ]
        present = [card for card in in_series if card[2]]
        chain = zip(present, cards.chain(*pins[0], len(present)), strict=True)
        names = [cards.add(letter, name, *ends, value) for (letter, name, value), ends in chain]
        return names[0]

    def _spice_loss(self, middle: float) -> str:
        """The loss from a Q is a power of frequency. Outside an AC analysis, ngspice's `hertz` is 0."""
        esr = number(self.esr or 0.0, NO_VALUES)
        loss, at_twice = (self.series_resistance(Sweep(np.array([k * middle]))) - esr for k in (1, 2))
        ratio = f"(hertz > 0 ? hertz / {middle:.12g} : 1)"
        return f"r='{esr:.12g} + {loss:.12g} * pow({ratio}, {math.log2(at_twice / loss):.9g})'"


@dataclass(frozen=True)
class Inductor(Inductors, _Reactive):
    letter = main_key = "L"
    symbol, dc_resistance = COIL, 0.0
    L: Annotated[Value, by_mode(tunable("H"), quantity("H"))]
    adjustable: Annotated[bool, FLAG] = field(default=False, kw_only=True)

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        if self.kit:
            return self._from_kit(self.kit, batch, sweep)
        z: Array = self.actual("L", batch, sweep) * self._with_loss(sweep.jw, 0.5, batch, sweep)
        if self.esr:
            z = z + self.actual("esr", batch, sweep)
        if self.cp or self.srf:
            z = z / (1 + 1e-30j + z * (self.capacitance_across(batch, sweep) * sweep.jw))
        return z

    def admittance(self, batch: Batch, sweep: Sweep) -> Array:
        if self.esr or self.cp or self.srf or self.kit:
            return super().admittance(batch, sweep)
        y: Array = (1 / self.actual("L", batch, sweep)) * (1 / self._with_loss(sweep.jw, 0.5, batch, sweep))
        return y

    def capacitance_across(self, batch: Batch, sweep: Sweep) -> Any:
        if self.srf is None:
            return self.actual("cp", batch, sweep)
        return 1 / ((2 * np.pi * self.actual("srf", batch, sweep)) ** 2 * self.actual("L", batch, sweep))

    def series_resistance(self, sweep: Sweep) -> float:
        return _Reactive.series_resistance(replace(self, cp=None, srf=None), sweep)

    def spice_cards(self, cards: Cards, pins: Pins) -> None:
        across = self.capacitance_across(NO_VALUES, Sweep(np.ones(1)))
        card = self._series_cards(cards, pins)
        if (key := str(self.name).lower()) in cards.windings:
            cards.windings[key] = card
        if across:
            cards.add("C", f"{self.name}_cp", *pins[0], across)


@dataclass(frozen=True)
class Capacitor(Capacitors, _Reactive):
    letter = main_key = "C"
    symbol, dc_resistance = PLATES, math.inf
    C: Annotated[Value, by_mode(tunable("F"), quantity("F"))]
    adjustable: Annotated[bool, FLAG] = field(default=False, kw_only=True)

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        if self.kit:
            return self._from_kit(self.kit, batch, sweep)
        z: Array = (1 / self.actual("C", batch, sweep)) * self._with_loss(sweep.over_jw, -1, batch, sweep)
        if self.esr or self.esl:
            z = z + (self.actual("esr", batch, sweep) + self.actual("esl", batch, sweep) * sweep.jw)
        return z

    def admittance(self, batch: Batch, sweep: Sweep) -> Array:
        if self.esr or self.esl or self.kit:
            return super().admittance(batch, sweep)
        y: Array = self.actual("C", batch, sweep) * (1 / self._with_loss(sweep.over_jw, -1, batch, sweep))
        return y

    def spice_cards(self, cards: Cards, pins: Pins) -> None:
        self._series_cards(cards, pins)


@dataclass(frozen=True)
class ConstantPhase(Component, TwoTerminal):
    """Z = 1 / (cpe (jw)^n): a capacitor at n = 1, and a resistor at n = 0."""

    letter, main_key = "CPE", "cpe"
    is_lossy, description = True, "constant-phase element"
    cpe: Annotated[Value, tunable("")]
    n: Annotated[Value, tunable("", "not negative")]

    def check(self) -> None:
        largest = (self.n.high or self.n.start or 0) if isinstance(self.n, Tuned) else self.n
        if largest > 1:
            raise InputError("n lies from 0 to 1.", ("n",))

    def hard_limits(self, key: str, scale: Scale) -> tuple[float, float]:
        return (0, 1) if key == "n" else super().hard_limits(key, scale)

    def default_range(self, key: str, scale: Scale) -> DefaultRange:
        if key == "n":
            return DefaultRange(0.8, 0, 1, 0.2)
        least = 1 / (REACH * scale.z_high * max(scale.w_high, 1))
        most = REACH / (scale.z_low * min(scale.w_low, 1))
        return DefaultRange(1 / (scale.z * scale.w**0.8), least, most)

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        z: Array = 1 / (number(self.cpe, batch) * sweep.jw ** number(self.n, batch))
        return z


def off_nominal(z: Array, nominal: Any, value: Any, unit: str, sweep: Sweep) -> Array:
    """A measured part's impedance at another value. A capacitor keeps its ESR and ESL, an inductor its Q."""
    if value is nominal:
        return z
    moved: Array = z + (1 / value - 1 / nominal) * sweep.over_jw if unit == "F" else z * (value / nominal)
    return moved


def _between_parts(kit: Kit, value: Array, sweep: Sweep, exponent: int) -> Array:
    """A kit as a smooth function of its nominal value, which lets the solvers find where its parts lie best.

    Impedance over value ** exponent changes slowly from part to part, so that is interpolated.
    """
    f, columns = sweep.distinct
    table = sweep.once(kit, lambda: kit.impedances(f) / kit.values[:, None] ** exponent)
    place = np.interp(value[:, 0], kit.values, np.arange(len(table)))
    below = place.astype(int)
    lower, upper = table[below], table[np.minimum(below + 1, len(table) - 1)]
    z: Array = (lower + (place - below)[:, None] * (upper - lower)) * value**exponent
    return z[:, columns]


Lumped = Resistor | Inductor | Capacitor
