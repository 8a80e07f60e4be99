"""Checks that need the whole problem: that the data covers the bands, and that no unit was forgotten."""

from collections.abc import Iterator, Sequence

import numpy as np

from rfopt.circuit.block import Antenna, Scattering
from rfopt.circuit.component import BARE_NUMBER, UNIT_SLIP, Component
from rfopt.circuit.elements import Network
from rfopt.circuit.lines import LONGEST_MICROSTRIP
from rfopt.circuit.lumped import Capacitor, Inductor, TwoTerminal
from rfopt.circuit.microstrip import NARROWEST, WIDEST
from rfopt.circuit.netlist import Coupling
from rfopt.circuit.radiation import Efficiency
from rfopt.circuit.search import Search
from rfopt.circuit.terminations import Measured, measurements
from rfopt.circuit.tree import components, of_kind, walk
from rfopt.errors import InputError, Where, inside
from rfopt.goals.contours import Contours
from rfopt.goals.goal import Band, Goal
from rfopt.goals.grids import Terminations, dense
from rfopt.goals.problem import Problem
from rfopt.measured.measurement import Measurement, require_band
from rfopt.parameters import Tuned, Value
from rfopt.units import engineering, engineering_range


def check_data(problem: Problem) -> list[str]:
    """Refuses a band that the data does not cover, and returns any doubts about the data."""
    for index, goal in enumerate(problem.goals):
        with inside(*(("goals", index, "band") if goal.band else ("band",))):
            in_network = [part.measurement for _, part in components(problem.netlist) if part.measurement]
            for band in (goal.band or problem.band or ()) if isinstance(goal.target, Contours) else ():
                require_band(goal.target.file.name, goal.target.data.span, *band)
            for measurement in in_network if goal.metric == "stability" else _needed_data(problem, goal):
                for band in goal.band or problem.band or ():
                    require_band(measurement.name, measurement.span, *band)
                for efficiency in _efficiencies(problem) if goal.metric == "efficiency" else ():
                    for band in goal.band or problem.band or ():
                        require_band("the radiation efficiency", efficiency.span, *band)
        if goal.metric == "noise_figure":
            with inside("goals", index):
                _require_noise_data(problem, goal.band or problem.band or ())
    doubts = [note for measurement in problem.measurements() for note in measurement.notes]
    f = dense(problem, problem.bands, points=2)
    for where, termination in problem.ends:
        if isinstance(termination, Measured):
            with inside(*where):
                doubts += termination.doubts(f)
    for antenna in of_kind(problem.netlist, Antenna):
        for port in range(1, antenna.ports + 1):
            doubts += Measured(antenna.antenna, port).doubts(f)
    return list(dict.fromkeys(doubts))


def _needed_data(problem: Problem, goal: Goal) -> list[Measurement]:
    """The impedance that is presented to a port does not depend on that port's own."""
    if not goal.kind.is_presented:
        return list(problem.measurements())
    port = goal.among(list(problem.terminals)).driven
    ends = [end for own in problem.states.values() for k, end in enumerate(own) if k != port]
    of_ends = [data for end in [*ends, goal.target] for data in measurements(end)]
    return [*of_ends, *(part.measurement for _, part in components(problem.netlist) if part.measurement)]


def _efficiencies(problem: Problem) -> list[Efficiency]:
    of_ends = [end.radiation_efficiency for _, end in problem.ends if isinstance(end, Measured)]
    of_antennas = [
        own for antenna in of_kind(problem.netlist, Antenna) for own in antenna.radiation_efficiency or ()
    ]
    return [*filter(None, of_ends), *of_antennas]


def check_windings(circuit: Network) -> None:
    coupled = {name.lower() for coupling in of_kind(circuit, Coupling) for name in coupling.couple}
    for where, part in components(circuit, ("circuit",)):
        if str(part.name).lower() in coupled and getattr(part, "kit", None):
            raise InputError(
                f"{part.name} is coupled, so it cannot come from a kit. Give it `values`.", where
            )


def _require_noise_data(problem: Problem, bands: Sequence[Band]) -> None:
    for block in of_kind(problem.netlist, Scattering):
        name = block.measurement.name
        if noise := block.measurement.noise:
            for band in bands:
                require_band(f"the noise data of {name}", (noise.f[0], noise.f[-1]), *band)
        elif block.is_active:
            raise InputError(
                f"{name} has gain and no noise data, so its noise figure is unknown. "
                "Use a file with noise parameters, or drop this goal."
            )


def check_microstrip(problem: Problem) -> None:
    for where, part in walk(
        problem.netlist, lambda node: isinstance(node, Component | Search), (problem.netlist_key,)
    ):
        if (width := getattr(part, "width", None)) is None:
            continue
        if problem.substrate is None:
            raise InputError(
                "microstrip needs a substrate. Add one, like 'substrate: {er: 4.4, height: 1.6 mm}'.", where
            )
        low, high = NARROWEST * problem.substrate.height, WIDEST * problem.substrate.height
        if not all(low <= number <= high for number in _written_numbers(width)):
            raise InputError(
                "on this substrate, microstrip is modelled for widths of "
                f"{engineering_range(low, high, 'm', 3)}. "
                "Check the width and its unit.",
                (*where, "width"),
            )
        if any(number > LONGEST_MICROSTRIP for number in _written_numbers(getattr(part, "length", 0.0))):
            raise InputError(
                "a bare length is in metres. Write its unit, like mm or mil.", (*where, "length")
            )


def _written_numbers(value: Value) -> list[float]:
    return [n for n in ((value.start, value.low, value.high) if isinstance(value, Tuned) else (value,)) if n]


def check_ends(terminations: Terminations) -> list[str]:
    problem = terminations.problem
    has_resistance = [(z.real > 1e-12 * np.abs(z)).any() for z in terminations.ports.impedances]
    for name, is_resistive in zip(problem.terminals, has_resistance, strict=True):
        if not is_resistive and (problem.ports or name == "source"):
            raise InputError(
                f"the {'port ' * bool(problem.ports)}{name} has no resistance, "
                "so it has no available power. Give it some.",
                ("ports", name) if problem.ports else (name,),
            )
    return (
        [] if all(has_resistance) else ["The load has no resistance, so no network can deliver power to it."]
    )


def check_units(problem: Problem, impedance: float) -> None:
    """47 H at 200 MHz is a slip; 2 H at 1 rad/s is a normalized problem. Reactance tells them apart."""
    parts = list(_reactive_values(problem))
    w_low, w_high = (2 * np.pi * (edge or 1e-30) for edge in (problem.bands[0][0], problem.bands[-1][1]))
    w_low = max(w_low, w_high * 1e-4)
    # Each part's size: its reactance or susceptance over the system's, at the bottom of the bands.
    sizes = [w_low * value * (1 / impedance if unit == "H" else impedance) for _, unit, value in parts]
    for (where, unit, value), size in zip(parts, sizes, strict=True):
        if size > UNIT_SLIP and value >= BARE_NUMBER and not _is_resonated(where, unit, size, parts, sizes):
            likely = f"{value:g} {'nH' if unit == 'H' else 'pF'}"
            raise InputError(
                f"{value:g} {unit} is far too large for {engineering(problem.bands[-1][1], 'Hz')}. "
                f"A bare number is in SI units: write the unit, like {likely}.",
                where,
            )
    if sizes and max(sizes) * w_high / w_low < 10 / UNIT_SLIP and 0 < problem.bands[-1][1] < 1e4:
        raise InputError(
            f"at {engineering_range(*problem.bands[-1], 'Hz')} every part is a wire or an open. "
            "A bare number is in Hz: write the band's unit, like MHz.",
            ("band",),
        )


def _is_resonated(
    where: Where, unit: str, size: float, parts: list[tuple[Where, str, float]], sizes: list[float]
) -> bool:
    """A crystal's motional inductance is henries, and its capacitance is as small as that is large."""
    partners = [
        other
        for (at, other_unit, _), other in zip(parts, sizes, strict=True)
        if at[0] == where[0] and other_unit != unit
    ]
    return any(0.01 < size * other < 100 for other in partners)


def _reactive_values(problem: Problem) -> Iterator[tuple[Where, str, float]]:
    """Each inductance and capacitance that was written: a fixed value, a start, or the low end of a range."""
    for root, tree in [((problem.netlist_key,), problem.netlist), *problem.ends]:
        if isinstance(tree, TwoTerminal | tuple):
            for where, component in components(tree, root):
                yield from _written_values(where, component)
    for key, unit in (("L", "H"), ("C", "F")):
        if limits := getattr(getattr(problem.parts, key), "range", None):
            yield ("parts", key, "range"), unit, limits[0] or limits[1]
        if isinstance(drawer := getattr(getattr(problem.parts, key), "values", None), tuple):
            yield ("parts", key, "values"), unit, max(drawer)


def _written_values(where: Where, component: Component) -> Iterator[tuple[Where, str, float]]:
    if isinstance(component, Inductor | Capacitor):
        for key, value in vars(component).items():
            number = (value.start or value.low or value.high) if isinstance(value, Tuned) else value
            if component.unit_of(key) in ("H", "F") and isinstance(number, float) and number:
                yield (*where, key), component.unit_of(key), number
