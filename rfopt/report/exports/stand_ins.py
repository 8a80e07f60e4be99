"""Mid-band equivalents for components that have no SPICE model, and the error that stand-ins cause."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.cards import SPICE_GROUND, Cards, Pins
from rfopt.circuit.component import NO_VALUES, Batch, Component, SpiceBand, Sweep
from rfopt.circuit.elements import Network
from rfopt.circuit.lumped import Capacitor, Inductor, Resistor, TwoTerminal
from rfopt.circuit.multiport import Multiport
from rfopt.circuit.netlist import is_circuit
from rfopt.circuit.stages import Element, MatrixStage, Stage, matrix_of
from rfopt.circuit.tree import map_components
from rfopt.goals.grids import Terminations, crowded
from rfopt.goals.problem import Problem
from rfopt.report.exports.strip_stand_ins import without_microstrip
from rfopt.report.summary.labels import value_text
from rfopt.units import engineering


def _off_centre(value: Any, ratio: Array) -> Any:
    """A fixed real part, and an imaginary part in proportion to frequency, as `Cards.quadrature` gives."""
    return value.real + 1j * value.imag * ratio


@dataclass(frozen=True)
class MidbandTwoPort(Component, Element):
    """An ABCD matrix that is right at the frequency `at`."""

    letter = "U"
    matrix: tuple[complex, ...]
    at: float

    def stage(self, batch: Batch, sweep: Sweep) -> Stage:
        return MatrixStage(*(_off_centre(entry, sweep.f / self.at) for entry in self.matrix))

    def reverse_ratio(self, batch: Batch, sweep: Sweep) -> Any:
        a, b, c, d = matrix_of([self.stage(batch, sweep)])
        return a * d - b * c

    def spice_cards(self, cards: Cards, pins: Pins) -> None:
        """V1 = A V2 + B I2 and I1 = C V2 + D I2. One node stands for I2, and two more for j V2 and j I2."""
        (near, _), (far, _), ground = *pins, SPICE_GROUND
        current, times_j = cards.node(), [cards.node(), cards.node()]
        cards.add("G", self.name, ground, far, current, ground, 1)
        for source, node in zip((far, current), times_j, strict=True):
            cards.quadrature(self.name, (source, ground), node)
        cards.add("G", self.name, ground, current, near, ground, 1)  # the first equation is this node's KCL
        for node, entries in ((current, self.matrix[:2]), (near, self.matrix[2:])):
            for entry, real, imaginary in zip(entries, (far, current), times_j, strict=True):
                cards.add("G", self.name, node, ground, real, ground, entry.real)
                cards.add("G", self.name, node, ground, imaginary, ground, entry.imag)


@dataclass(frozen=True)
class MidbandMultiport(Multiport):
    """The rows of [P Q] in P v + Q i = 0, right at the frequency `at`."""

    letter = "U"
    rows: tuple[tuple[complex, ...], ...]
    at: float

    @property
    def ports(self) -> int:
        return len(self.rows)

    def equations(self, batch: Batch, sweep: Sweep) -> tuple[Array, Array]:
        both = _off_centre(np.array(self.rows), sweep.f[:, None, None] / self.at)
        return both[..., : self.ports], both[..., self.ports :]

    def spice_cards(self, cards: Cards, pins: Pins) -> None:
        """A node's voltage stands for each port's current, and KCL at that node is one row."""
        currents = [(cards.node(), SPICE_GROUND) for _ in pins]
        for port, current in zip(pins, currents, strict=True):
            cards.add("G", self.name, *port, *current, 1)
        for column, unknown in enumerate([*pins, *currents]):
            times_j = cards.node()
            cards.quadrature(self.name, unknown, times_j)
            for row, current in enumerate(currents):
                entry, name = self.rows[row][column], f"{self.name}_{row + 1}_{column + 1}"
                cards.add("G", name, *current, *unknown, entry.real)
                cards.add("G", f"{name}j", *current, times_j, SPICE_GROUND, entry.imag)


def _series_equivalent(z: complex, w: float, name: str | None) -> Component:
    if abs(z.imag) <= 1e-12 * abs(z.real):
        return Resistor(z.real, name=name)
    if z.imag > 0:
        return Inductor(z.imag / w, esr=z.real, name=name)
    return Capacitor(-1 / (w * z.imag), esr=z.real, name=name)


def _midband(part: Component, middle: Sweep, in_circuit: bool) -> Component:
    if isinstance(part, TwoTerminal):
        z = complex(np.ravel(part.impedance(NO_VALUES, middle))[0])
        return _series_equivalent(z, middle.w[0], part.name)
    if isinstance(part, Multiport) and in_circuit:
        both = np.concatenate(np.broadcast_arrays(*part.equations(NO_VALUES, middle)), axis=-1)
        rows = both.reshape(part.ports, -1).tolist()
        return MidbandMultiport(tuple(map(tuple, rows)), middle.f[0], name=part.name)
    assert isinstance(part, Element)
    entries = matrix_of([part.stage(NO_VALUES, middle)])
    return MidbandTwoPort(tuple(complex(np.ravel(e)[0]) for e in entries), middle.f[0], name=part.name)


def spice_band(built: Problem, keeps_q: bool) -> SpiceBand:
    return SpiceBand(built.sweep(np.array([built.middle])), crowded(built.matched_bands, 9), keeps_q)


def stand_ins(network: Network, band: SpiceBand) -> Network:
    """The same network, in components that have SPICE cards."""
    return map_components(
        without_microstrip(network, band),
        lambda part: part.spice_stand_in(band) or _midband(part, band.middle, is_circuit(network)),
    )


def approximation_note(part: Component, stand_in: Component, band: SpiceBand) -> str:
    at = engineering(band.middle.f[0], "Hz")
    if part.spice_stand_in(band):
        how = part.spice_note(at)
    elif isinstance(part, TwoTerminal):
        how = f"this part is a resistance and a reactance in series, right at {at} only"
    else:
        ports = stand_in.ports if isinstance(stand_in, Multiport) else 2
        how = f"this {'two' if ports == 2 else ports}-port is right at {at} only, and only in an AC analysis"
    return f"Approximated: {part.name!a} ({value_text(part, 4)!a}): {how}."


@np.errstate(all="ignore")
def error_note(built: Problem, network: Network) -> str:
    """Of a ladder's S11 over its matched bands, or of a circuit's whole S matrix over every goal's band."""
    is_whole = is_circuit(network)
    terminations = Terminations(built, crowded(built.bands if is_whole else built.matched_bands, 101))
    responses = (terminations.respond(each) for each in (network, built.netlist))
    approximate, exact = (response.s_matrix() if is_whole else response.s(0, 0) for response in responses)
    what, error = "each S-parameter" if is_whole else "S11", np.abs(approximate - exact).max()
    return f"Over the bands, {what} differs from rfopt's by at most {error:.1e}."
