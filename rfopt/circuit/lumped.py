"""Resistors, inductors and capacitors, with their loss.

With reactance X, a part's impedance is jX + |X| / Q + esr. A capacitor adds `esl` in series, and
an inductor `cp` across the whole.
"""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from rfopt.arrays import Array, reciprocal
from rfopt.circuit.catalogue import PartSpec, kit_form, values_form
from rfopt.circuit.component import Batch, Component, DefaultRange, Scale, Sweep, number
from rfopt.circuit.preferred_values import Values
from rfopt.grammar import Node, span, tunable, uncertain
from rfopt.measured.kits import Kit
from rfopt.parameters import Value


@dataclass(frozen=True)
class TwoTerminal(Node):
    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        raise NotImplementedError

    def admittance(self, batch: Batch, sweep: Sweep) -> Array:
        return reciprocal(self.impedance(batch, sweep))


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
    R: Annotated[Value, tunable("ohm", "not negative")]

    @property
    def is_lossy(self) -> bool:
        return self.R != 0

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        resistance: Array = self.actual("R", batch, sweep) + np.zeros(len(sweep), complex)
        return resistance


@dataclass(frozen=True)
class _Reactive(_Loss, Component, TwoTerminal):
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
        return off_nominal(z, value, self.actual(self.main_key, batch, sweep), unit, sweep)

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


@dataclass(frozen=True)
class Inductor(Inductors, _Reactive):
    letter = main_key = "L"
    L: Annotated[Value, tunable("H")]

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


@dataclass(frozen=True)
class Capacitor(Capacitors, _Reactive):
    letter = main_key = "C"
    C: Annotated[Value, tunable("F")]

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


def off_nominal(z: Array, nominal: Any, value: Any, unit: str, sweep: Sweep) -> Array:
    """A measured part's impedance at another value. A capacitor keeps its ESR and ESL, an inductor its Q."""
    if sweep.deviations is None:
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
