"""Where the runs of a family of topologies start: at random, from smaller designs, or near its leaders."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array
from rfopt.design.topology.family import Family
from rfopt.solvers.multistart import nearby_starts, random_starts


class Starts(NamedTuple):
    points: Array
    members: Array  # the topology of each


class Parent(NamedTuple):
    """A good design that a larger one can grow from."""

    roles: Array
    point: Array


def at_random(family: Family, members: Array, random: np.random.Generator) -> Starts:
    bounds = family.bounds.rows(members)
    return Starts(
        random_starts(family.centres[members], bounds, family.logarithmic[members], random), members
    )


def from_parents(
    family: Family, parents: Sequence[Parent], count: int, random: np.random.Generator
) -> Starts:
    """About `count`, in topologies that hold all of a parent's values. Those that they add are random."""
    inherited, members = [np.empty((0, family.roles.shape[1]))], [np.empty(0, int)]
    for parent in parents:
        points, holding = _placed(parent, family.roles)
        if len(holding):
            members.append(random.choice(holding, count // len(parents)))
            inherited.append(points[members[-1]])
    known, (drawn, chosen) = np.concatenate(inherited), at_random(family, np.concatenate(members), random)
    return Starts(family.bounds.rows(chosen).clip(np.where(np.isnan(known), drawn, known)), chosen)


def _placed(parent: Parent, roles: Array) -> tuple[Array, Array]:
    """Its values in order in each topology, with NaN between; and the topologies that have room for all."""
    wanted, values = np.append(parent.roles, -1), np.append(parent.point, np.nan)
    placed, points = np.zeros(len(roles), int), np.full(roles.shape, np.nan)
    for column, role in enumerate(roles.T):
        fits = role == wanted[placed]
        points[fits, column] = values[placed[fits]]
        placed += fits
    return points, np.flatnonzero(placed == len(parent.roles))


def around(family: Family, leaders: Starts, each: int, random: np.random.Generator) -> Starts:
    """In each leader's topology. A third are near its point, and the rest random."""
    centres, members = (np.repeat(array, each, axis=0) for array in leaders)
    starts, near = at_random(family, members, random), members[::3]
    starts.points[::3] = nearby_starts(
        centres[::3], family.bounds.rows(near), family.logarithmic[near], random
    )
    return starts
