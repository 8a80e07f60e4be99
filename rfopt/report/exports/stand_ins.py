"""A design in the elements that every SPICE has, and how far that is from the design itself."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import NO_VALUES, Batch, Component, Sweep
from rfopt.circuit.elements import Network, Transformer
from rfopt.circuit.lines import NEPERS_PER_DB, TransmissionLine
from rfopt.circuit.lumped import Capacitor, Inductor
from rfopt.circuit.measured_part import MeasuredPart
from rfopt.circuit.microstrip import LIGHT
from rfopt.circuit.stages import Element, MatrixStage, Stage, matrix_of
from rfopt.circuit.tree import map_components
from rfopt.goals.grids import Terminations, crowded
from rfopt.goals.problem import Problem


@dataclass(frozen=True)
class Narrowband(Component, Element):
    """ABCD entries with a fixed real part, and an imaginary one in proportion to frequency."""

    letter = "U"
    matrix: tuple[complex, ...]
    at: float

    def stage(self, batch: Batch, sweep: Sweep) -> Stage:
        return MatrixStage(*(entry.real + 1j * entry.imag * sweep.f / self.at for entry in self.matrix))


def stand_ins(built: Problem, keep_q: bool) -> Network:
    """With `keep_q`, a part's Q stays; else its loss becomes a resistor, right in the middle of the bands."""
    middle = built.sweep(np.array([built.middle]))

    def change(part: Component) -> Component:
        if isinstance(part, MeasuredPart):
            return _lumped(part, crowded(built.matched_bands, 9))
        if isinstance(part, Element) and not isinstance(part, TransmissionLine | Transformer):
            entries = matrix_of([part.stage(NO_VALUES, middle)])
            return Narrowband(
                tuple(complex(np.ravel(entry)[0]) for entry in entries), middle.f[0], name=part.name
            )
        if isinstance(part, TransmissionLine) and part.width:
            return _ideal_line(part, middle)
        if isinstance(part, Inductor | Capacitor) and part.q and not keep_q:
            return replace(part, q=None, q_at=None, q_exponent=None, esr=series_resistance(part, middle))
        return part

    return map_components(tuple(built.netlist), change)


def series_resistance(part: Inductor | Capacitor, sweep: Sweep) -> float:
    bare = replace(part, cp=None, srf=None) if isinstance(part, Inductor) else part
    return float(np.ravel(bare.impedance(NO_VALUES, sweep))[0].real)


def _ideal_line(strip: TransmissionLine, sweep: Sweep) -> TransmissionLine:
    own: dict[str, Any] = vars(strip)
    assert sweep.substrate
    z0, gamma = sweep.substrate.line(own["width"], sweep.f)[:, 0]
    speed = sweep.w[0] / gamma.imag / LIGHT
    return replace(strip, width=None, z0=z0.real, velocity_factor=speed, loss=gamma.real / NEPERS_PER_DB)


def _lumped(part: MeasuredPart, f: Array) -> Inductor | Capacitor:
    """The parasitic comes from the reactance around the bands; value and loss, from inside them."""
    from scipy.optimize import nnls

    around = Sweep(np.clip(np.geomspace(0.9 * (f[0] or f[-1] / 10), 1.1 * f[-1], 15), *part.file.span))
    x = around.w / around.w.mean()
    wide = (part.impedance if part.is_capacitor else part.admittance)(NO_VALUES, around)
    parasitic = float(nnls(np.column_stack([x, -1 / x]), wide.imag)[0][0] / around.w.mean())
    inside = Sweep(f[f > 0] if f[-1] else f)
    if part.is_capacitor:
        z = part.impedance(NO_VALUES, inside) - inside.jw * parasitic
        elastance = max(float(np.mean(-z.imag * inside.w)), 1.0)
        return Capacitor(1 / elastance, esr=max(z.real.mean(), 0.0), esl=parasitic, name=part.name)
    z = 1 / (part.admittance(NO_VALUES, inside) - inside.jw * parasitic)
    return Inductor(
        abs(np.mean(z.imag / inside.w)), esr=max(z.real.mean(), 0.0), cp=parasitic, name=part.name
    )


@np.errstate(all="ignore")
def error_in_s11(built: Problem, network: Network) -> float:
    """The most that S11 differs from the design's, over the bands."""
    terminations = Terminations(built, crowded(built.matched_bands, 101))
    return float(
        np.abs(terminations.respond(network).s(0, 0) - terminations.respond(built.netlist).s(0, 0)).max()
    )
