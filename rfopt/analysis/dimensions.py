"""The width and length of each ideal line, if it is to be etched on the substrate."""

from typing import NamedTuple

import numpy as np

from rfopt.circuit.component import NO_VALUES
from rfopt.circuit.lines import TransmissionLine
from rfopt.circuit.microstrip import Substrate
from rfopt.circuit.tree import components
from rfopt.goals.problem import Problem


class Strip(NamedTuple):
    """A line as microstrip, at one frequency. It has no `width` if no strip has its impedance."""

    name: str
    width: float | None
    length: float | None
    z0: float
    degrees: float
    at: float


def strips(built: Problem) -> list[Strip]:
    """An ideal line is converted at its own frequency, else in the middle of the bands."""
    if not built.substrate:
        return []
    lines = [part for _, part in components(built.netlist) if isinstance(part, TransmissionLine)]
    return [_strip(line, built.substrate, built.middle) for line in lines]


def _strip(line: TransmissionLine, substrate: Substrate, middle: float) -> Strip:
    keys = vars(line)  # plain numbers, in a network that is built
    f = keys["at"] or middle
    width = keys["width"] or substrate.width_for(keys["z0"], f)
    z0, gamma = substrate.line(width, np.array([f]))[:, 0] if width else (keys["z0"], 1j)
    radians = float(gamma.imag * keys["length"] if line.width else 2 * np.pi * f * line.delay(NO_VALUES))
    length = float(radians / gamma.imag) if width else None
    return Strip(str(line.name), width, length, float(z0.real), float(np.degrees(radians)), f)
