"""The width and length of each ideal line, if it is to be etched on the substrate."""

from typing import NamedTuple

import numpy as np

from rfopt.circuit.component import NO_VALUES
from rfopt.circuit.lines import TransmissionLine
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
    board, found = built.substrate, []
    for _, run in components(built.netlist):
        if board and isinstance(run, TransmissionLine):
            own = vars(run)
            f = own["at"] or built.middle
            width = own["width"] or board.width_for(own["z0"], f)
            z0, gamma = board.line(width, np.array([f]))[:, 0] if width else (own["z0"], 1j)
            radians = float(gamma.imag * own["length"] if run.width else 2 * np.pi * f * run.delay(NO_VALUES))
            length = float(radians / gamma.imag) if width else None
            found.append(Strip(str(run.name), width, length, float(z0.real), float(np.degrees(radians)), f))
    return found
