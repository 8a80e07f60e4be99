"""Equivalent circuits: a two-terminal part with tuned values, fitted to a measurement.

The fit is to the reflection that the instrument read, since that is where its noise is uniform.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import NO_VALUES, Component, Scale, Sweep
from rfopt.circuit.lumped import Capacitor, Inductor, Resistor, TwoTerminal
from rfopt.circuit.measured_part import MeasuredPart
from rfopt.circuit.parts import InParallel, InSeries
from rfopt.circuit.tree import components
from rfopt.circuit.tuned_values import bind, named, parameter_for
from rfopt.errors import InputError
from rfopt.fitting.data import Data
from rfopt.fitting.model import Model
from rfopt.measured.measurement import Measurement, reflection_of, require_band
from rfopt.parameters import Parameter, Tuned

IMPEDANCE_RANGE = 1e7  # the largest ratio between a fitted part's impedance and the measured one


@dataclass(frozen=True, eq=False)
class Circuit:
    """`part` has its tuned values bound to the model's parameters."""

    part: TwoTerminal
    model: Model
    data: Data
    reference: float


def circuit_fit(part: TwoTerminal | str, measured: MeasuredPart, band: tuple[float, float] | None) -> Circuit:
    file = measured.file
    f = file.f[rows_in_band(file, band)]
    w, z = 2 * np.pi * f, measured.impedance(NO_VALUES, Sweep(f))
    reference = _reference(measured)
    size = float(np.median(np.abs(z))) or reference
    wide = Scale(w[0], w[-1], size / IMPEDANCE_RANGE, size * IMPEDANCE_RANGE)
    tuned = READY_MADE[part](w, z) if isinstance(part, str) else part

    def parameter(component: Component, key: str, value: Tuned) -> Parameter:
        limits = getattr(component, "range", None) if key == component.main_key else None
        return parameter_for(component, key, value, wide, limits)

    bound, parameters = bind(named(tuned), parameter)
    if isinstance(part, str):  # the starts are estimates, so the fit also tries others
        parameters = [replace(p, start_given=False) for p in parameters]
    for _, component in components(bound):
        if component.measurement:
            require_band(component.measurement.name, component.measurement.span, f[0], f[-1])
    model = Model(
        f"the reflection, against {reference:g} ohm, of {describe(bound)}",
        [p.name for p in parameters],
        lambda x, batch: reflection_of(bound.impedance(batch, Sweep(x["f"])), reference),
        {p.name: p for p in parameters},
    )
    data = Data({"f": f}, reflection_of(z, reference), None, "reflection", None, file.path, file.notes)
    return Circuit(bound, model, data, reference)


def _reference(measured: MeasuredPart) -> float:
    """The impedance that the part sees. Two ports are in parallel for a shunt part, else in series."""
    z0 = float(measured.file.reference[0])
    if measured.file.ports == 1:
        return z0
    return z0 / 2 if measured.fixture == "shunt" else 2 * z0


def rows_in_band(file: Measurement, band: tuple[float, float] | None) -> Array:
    if band:
        require_band(file.name, file.span, *band)
    low, high = band or file.span
    rows = np.flatnonzero((file.f > 0) & (file.f >= low) & (file.f <= high))
    if len(rows) < 2:
        raise InputError(f"{file.name} has fewer than two points to fit. Widen the band.")
    return rows


def describe(part: TwoTerminal, nested: bool = False) -> str:
    """`C0 || (R1 + L1 + C1)`."""
    if not isinstance(part, InSeries | InParallel):
        return str(getattr(part, "name", ""))
    mark, members = (" + ", part.series) if isinstance(part, InSeries) else (" || ", part.parallel)
    text = mark.join(describe(member, True) for member in members)
    return f"({text})" if nested else text


def _tuned(guess: float, fallback: float) -> Tuned:
    return Tuned(float(guess) if np.isfinite(guess) and guess > 0 else float(fallback))


def _resonator(w: Array, z: Array) -> tuple[Tuned, Tuned, Tuned]:
    """R, L and 1/C of a series resonator, by linear least squares. On an admittance: G, C and 1/L."""
    weight = 1 / (np.abs(z) + np.median(np.abs(z)) / 10 + 1e-300)
    middle, size = np.sqrt(w[0] * w[-1]), np.median(np.abs(z)) + 1e-30
    rising, falling = np.linalg.lstsq(
        np.stack([w / middle, -middle / w], 1) * weight[:, None], z.imag * weight
    )[0]
    real = np.average(z.real, weights=weight**2)
    return (
        _tuned(real, size / 100),
        _tuned(rising / middle, size / w[-1] / 100),
        _tuned(falling * middle, size * w[0] / 100),
    )


def _inverse(value: Tuned) -> Tuned:
    return Tuned(1 / (value.start or 1))


def _series_rlc(w: Array, z: Array) -> TwoTerminal:
    resistance, inductance, elastance = _resonator(w, z)
    return InSeries((Resistor(resistance), Inductor(inductance), Capacitor(_inverse(elastance))))


def _parallel_rlc(w: Array, z: Array) -> TwoTerminal:
    conductance, capacitance, reluctance = _resonator(w, 1 / (z + 1e-30))
    return InParallel(
        (Resistor(_inverse(conductance)), Inductor(_inverse(reluctance)), Capacitor(capacitance))
    )


def _inductor(w: Array, z: Array) -> TwoTerminal:
    _, capacitance, reluctance = _resonator(w, 1 / (z + 1e-30))
    middle = float(f"{np.median(w) / (2 * np.pi):.1g}")
    esr = _tuned(z.real[0] / 2, abs(z[0]) / 100)
    return Inductor(_inverse(reluctance), q=Tuned(50.0), q_at=middle, esr=esr, cp=capacitance)


def _capacitor(w: Array, z: Array) -> TwoTerminal:
    resistance, inductance, elastance = _resonator(w, z)
    return Capacitor(_inverse(elastance), esr=resistance, esl=inductance)


def _crystal(w: Array, z: Array) -> TwoTerminal:
    """Butterworth-Van Dyke. The conductance peaks at 1 / R, and is above half that for R / L rad/s."""
    y = 1 / (z + 1e-30)
    peak = int(y.real.argmax())
    resistance = 1 / max(y.real[peak], 1e-30)
    below_half = np.flatnonzero(y.real < y.real[peak] / 2)
    first = below_half[below_half < peak].max(initial=0)
    last = below_half[below_half > peak].min(initial=len(w) - 1)
    inductance = resistance / (w[last] - w[first]) * (last - first) / max(last - first - 1, 1)
    capacitance = 1 / (inductance * w[peak] ** 2)
    motional = 1 / (resistance + 1j * w * inductance + 1 / (1j * w * capacitance))
    static = _tuned(np.median((y - motional).imag / w), 100 * capacitance)
    arm = (
        Resistor(Tuned(resistance), name="Rm"),
        Inductor(Tuned(inductance), name="Lm"),
        Capacitor(Tuned(capacitance), name="Cm"),
    )
    return InParallel((Capacitor(static, name="C0"), InSeries(arm)))


READY_MADE: dict[str, Callable[[Array, Array], TwoTerminal]] = {
    "series-rlc": _series_rlc,
    "parallel-rlc": _parallel_rlc,
    "inductor": _inductor,
    "capacitor": _capacitor,
    "crystal": _crystal,
    "transducer": _crystal,
}
