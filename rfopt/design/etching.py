"""Rounds tuned microstrip to what can be etched. The figures are then those of the rounded design."""

from dataclasses import replace

import numpy as np

from rfopt.arrays import combinations
from rfopt.circuit.elements import Network
from rfopt.circuit.lines import TransmissionLine
from rfopt.circuit.microstrip import Substrate
from rfopt.circuit.tree import components
from rfopt.design.refinement import Candidate
from rfopt.parameters import Parameter, Space

ALL_ROUNDINGS_UP_TO = 10  # dimensions; with more, a sample of the ways to round them up or down is tried


def etched_space(network: Network, space: Space, substrate: Substrate | None) -> Space:
    """The same space, whose final widths and lengths are on the substrate's grid, if their range allows."""
    grain = substrate.resolution if substrate else 0.0
    columns = {
        tuned.column
        for _, part in components(network)
        if isinstance(part, TransmissionLine) and part.width
        for key, tuned in part.tuned().items()
        if key in ("width", "length")
    }

    def on_grid(p: Parameter) -> Parameter:
        low, high = np.ceil(p.low / grain - 1e-6) * grain, np.floor(p.high / grain + 1e-6) * grain
        return (
            replace(p, low=float(f"{low:.12g}"), high=float(f"{high:.12g}"), resolution=grain)
            if low <= high
            else p
        )

    if not (grain and columns):
        return space
    return Space([on_grid(p) if k in columns else p for k, p in enumerate(space.parameters)])


@np.errstate(all="ignore")
def etched(found: Candidate) -> Candidate:
    """At the best of the ways to round each dimension up or down."""
    space = etched_space(found.objective.network, found.space, found.objective.grid.problem.substrate)
    grains = np.array([p.resolution for p in space.parameters])
    if not len(columns := np.flatnonzero(grains)):
        return found
    if len(columns) <= ALL_ROUNDINGS_UP_TO:
        ups = combinations([np.arange(2)] * len(columns))
    else:
        ups = np.random.default_rng(0).integers(2, size=(2**ALL_ROUNDINGS_UP_TO, len(columns)))
    values = np.tile(space.values(found.point), (len(ups), 1))
    values[:, columns] = (np.floor(values[:, columns] / grains[columns]) + ups) * grains[columns]
    points = space.bounds.clip(space.points(values))
    return replace(found, space=space, point=points[found.objective.merit(points).argmax()])
