"""Resistors, inductors and capacitors, with their loss.

With reactance X, a part's impedance is jX + |X| / Q + esr. A capacitor adds `esl` in series, and
an inductor `cp` across the whole.
"""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from rfopt.arrays import Array, reciprocal
from rfopt.circuit.catalogue import Sold, Values, kit_form, values_form
from rfopt.circuit.component import Batch, Component, Scale, Sweep, Usual, number
from rfopt.grammar import Node, span, tunable
from rfopt.measured.kits import Kit
from rfopt.parameters import Value


@dataclass(frozen=True)
class TwoTerminal(Node):
    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        raise NotImplementedError

    def admittance(self, batch: Batch, sweep: Sweep) -> Array:
        return reciprocal(self.impedance(batch, sweep))


@dataclass(frozen=True, kw_only=True)
class _Loss(Sold):
    q: Annotated[Value | None, tunable("")] = None
    q_at: Annotated[Value | None, tunable("Hz")] = None
    q_exponent: Annotated[Value | None, tunable("", "any")] = None
    esr: Annotated[Value | None, tunable("ohm", "not negative")] = None

    def _with_loss(self, ideal: Array, usual_exponent: float, batch: Batch, sweep: Sweep) -> Array:
        """The impedance of a unit value: jX + |X| / Q."""
        if self.q is None:
            return ideal
        q: Any = number(self.q, batch)
        if self.q_at is not None:
            exponent = usual_exponent if self.q_exponent is None else number(self.q_exponent, batch)
            q = q * (sweep.w / (2 * np.pi * number(self.q_at, batch))) ** exponent
        lossy: Array = ideal + np.abs(ideal.imag) / q
        return lossy


@dataclass(frozen=True, kw_only=True)
class Resistors(Sold):
    """The keys of a resistor that `parts` can set for all of them."""

    range: Annotated[tuple[float, float] | None, span("ohm")] = None
    values: Annotated[Values | None, values_form("ohm")] = None

    def check(self) -> None:
        self.check_tolerance("ohm")


@dataclass(frozen=True, kw_only=True)
class Inductors(_Loss):
    """The keys of an inductor that `parts` can set for all of them."""

    cp: Annotated[Value | None, tunable("F", "not negative")] = None
    srf: Annotated[Value | None, tunable("Hz")] = None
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

    esl: Annotated[Value | None, tunable("H", "not negative")] = None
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
        resistance: Array = number(self.R, batch) + np.zeros(len(sweep), complex)
        return resistance


@dataclass(frozen=True)
class _Reactive(_Loss, Component, TwoTerminal):
    @property
    def is_lossy(self) -> bool:
        return self.q is not None or bool(self.esr) or getattr(self, "kit", None) is not None

    def usual(self, key: str, scale: Scale) -> Usual:
        """A loss key or a parasitic starts small, and may shrink until it is nothing."""
        usual = super().usual(key, scale)
        if key in ("esr", "esl", "cp"):
            return Usual(usual.start / 300, usual.low / 1e4, usual.high)
        special = {
            "q": Usual(50, 1, 1e5),
            "q_exponent": Usual(0, -2, 2, 1),
            "srf": usual._replace(start=scale.w),
        }
        return special.get(key, usual)


@dataclass(frozen=True)
class Inductor(Inductors, _Reactive):
    letter = main_key = "L"
    L: Annotated[Value, tunable("H")]

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        inductance = number(self.L, batch)
        if self.kit:
            return _between_parts(self.kit, inductance, sweep, 1)
        z: Array = inductance * self._with_loss(sweep.jw, 0.5, batch, sweep)
        if self.esr:
            z = z + number(self.esr, batch)
        if self.cp or self.srf:
            z = z * reciprocal(1 + z * (self.capacitance_across(batch) * sweep.jw))
        return z

    def admittance(self, batch: Batch, sweep: Sweep) -> Array:
        if self.esr or self.cp or self.srf or self.kit:
            return super().admittance(batch, sweep)
        y: Array = (1 / number(self.L, batch)) * (1 / self._with_loss(sweep.jw, 0.5, batch, sweep))
        return y

    def capacitance_across(self, batch: Batch) -> Any:
        if self.srf is None:
            return number(self.cp or 0.0, batch)
        return 1 / ((2 * np.pi * number(self.srf, batch)) ** 2 * number(self.L, batch))


@dataclass(frozen=True)
class Capacitor(Capacitors, _Reactive):
    letter = main_key = "C"
    C: Annotated[Value, tunable("F")]

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        if self.kit:
            return _between_parts(self.kit, number(self.C, batch), sweep, -1)
        z: Array = (1 / number(self.C, batch)) * self._with_loss(sweep.over_jw, -1, batch, sweep)
        if self.esr:
            z = z + number(self.esr, batch)
        if self.esl:
            z = z + number(self.esl, batch) * sweep.jw
        return z

    def admittance(self, batch: Batch, sweep: Sweep) -> Array:
        if self.esr or self.esl or self.kit:
            return super().admittance(batch, sweep)
        y: Array = number(self.C, batch) * (1 / self._with_loss(sweep.over_jw, -1, batch, sweep))
        return y


def _between_parts(kit: Kit, value: Array, sweep: Sweep, exponent: int) -> Array:
    """A kit as a smooth function of its nominal value, which lets the solvers find where its parts lie best.

    Impedance over value ** exponent changes slowly from part to part, so that is interpolated.
    """
    table = sweep.once(kit, lambda: kit.impedances(sweep.f) / kit.values[:, None] ** exponent)
    place = np.interp(value[:, 0], kit.values, np.arange(len(table)))
    below = place.astype(int)
    lower, upper = table[below], table[np.minimum(below + 1, len(table) - 1)]
    z: Array = (lower + (place - below)[:, None] * (upper - lower)) * value**exponent
    return z


Lumped = Resistor | Inductor | Capacitor
