"""What varies from one built board to the next: parts' values, their parasitics, and the board itself."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array, chunks
from rfopt.circuit.board import Board
from rfopt.circuit.catalogue import PartSpec, spread_of
from rfopt.circuit.deviations import Deviations, Quantity
from rfopt.circuit.elements import Network, Series, Shunt, is_mounted, is_spare_pad
from rfopt.circuit.lumped import TwoTerminal
from rfopt.circuit.netlist import GROUND, Branch
from rfopt.circuit.tree import components, of_kind
from rfopt.circuit.unfitted import Link
from rfopt.goals.goal import Goal
from rfopt.goals.grids import GoalGrid, dense_grid, sparse_grid
from rfopt.goals.problem import Problem
from rfopt.goals.verification import read_goals
from rfopt.grammar import forms
from rfopt.parameters import Uncertain

PILOT_BOARDS = 32
PILOT_POINTS = 201  # per band
MOST_CRITICAL = 16  # frequencies for each goal
POINTS_AT_ONCE = 8000
ALL_CORNERS_UP_TO = 10  # quantities
NO_TUNED_VALUES = np.empty((1, 0))
_KINDS = {"L": "inductors'", "C": "capacitors'"}


class Variation(NamedTuple):
    quantity: Quantity
    name: str
    unit: str
    typical: float
    spread: float

    def value(self, deviation: float) -> float:
        return max(self.typical + deviation * self.spread, 0.0 if self.typical else -np.inf)


def has_spread(problem: Problem, network: Network) -> bool:
    """Whether boards differ at all. The network's values may be yet to be tuned."""
    has_tolerance = any(getattr(part, "tolerance", None) for _, part in components(network))
    return has_tolerance or any(_parasitics(problem, network))


def variations(problem: Problem, design: Network) -> list[Variation]:
    found = [*_values(design), *_parasitics(problem, design)]
    return list({variation.quantity: variation for variation in found}.values())


def _values(design: Network) -> Iterator[Variation]:
    for _, part in components(design):
        if (reel := part.reel) and isinstance(reel.actual, Uncertain):
            yield Variation(
                reel.quantity, reel.name, reel.nominal.unit, float(reel.actual), reel.actual.spread
            )
        elif not reel and isinstance(part, PartSpec) and part.tolerance is not None:
            name, (value, unit) = str(part.name), part.nominal
            yield Variation((name, "value"), name, unit, value, spread_of(part.tolerance, value, unit))


def _parasitics(problem: Problem, network: Network) -> Iterator[Variation]:
    yield from _of_parts(network)
    yield from _of_substrate(problem, network)
    yield from _of_board(problem.actual_board, network)


def _of_parts(network: Network) -> Iterator[Variation]:
    for _, part in components(network):
        for key, value in vars(part).items():
            if isinstance(value, Uncertain):
                name = f"{_KINDS[part.letter]} {key}"
                yield Variation((part.letter, key), name, part.unit_of(key), float(value), value.spread)


def _of_substrate(problem: Problem, network: Network) -> Iterator[Variation]:
    if problem.substrate and any(getattr(part, "width", None) for _, part in components(network)):
        for key, spread in problem.substrate.spreads.items():
            typical = 0.0 if key == "etch" else float(getattr(problem.substrate, key))
            unit = "" if key == "er" else "m"
            yield Variation(("substrate", key), f"substrate's {key}", unit, typical, spread)


def _of_board(board: Board | None, network: Network) -> Iterator[Variation]:
    on_pads = [
        (Shunt if GROUND in branch.nodes else Series)(branch.part)
        for branch in of_kind(network, Branch)
        if isinstance(branch.part, TwoTerminal)
    ]
    all_arms = (*on_pads, *of_kind(network, Series), *of_kind(network, Shunt))
    arms = [arm for arm in all_arms if is_mounted(arm, board)]
    if not board or not arms:
        return
    is_used = {
        "via": any(isinstance(arm, Shunt) and not is_spare_pad(arm) for arm in arms),
        "link": any(arm.part == Link() for arm in arms),
        "launch": False,
    }
    for key, value in board.given.items():
        if isinstance(value, Uncertain) and is_used.get(key, True):
            yield Variation(("board", key), key, forms(Board)[key].unit, float(value), value.spread)


def board_figures(grid: GoalGrid, design: Network, boards: Deviations) -> Array:
    """Each goal's figure, as (boards, goals). `grid` is on the typical board."""
    pieces = chunks(boards.count, len(grid.sweep), POINTS_AT_ONCE)
    return np.concatenate(
        [grid.on(boards.rows(rows)).figures_by_board(design, NO_TUNED_VALUES)[0] for rows in pieces]
    )


def scaled_margins(goals: Sequence[Goal], figures: Array) -> Array:
    """On the scale of dB of return loss. The last axis is the goal."""
    return np.stack(
        [goal.margin(figures[..., k]) * goal.kind.db_per_unit for k, goal in enumerate(goals)], -1
    )


@np.errstate(all="ignore")
def critical_grid(problem: Problem, goals: Sequence[Goal], design: Network) -> GoalGrid:
    """A few points across each band, and those where the typical board and a few built ones are worst."""
    dense = dense_grid(problem, goals, PILOT_POINTS)
    pilots = Deviations.random(PILOT_BOARDS, problem.solver.seed, 3)
    places = []
    for rows in chunks(PILOT_BOARDS, len(dense.sweep), POINTS_AT_ONCE):
        grid = dense.on(pilots.rows(rows))
        by_board = [b.reshape(rows.stop - rows.start, -1) for b in grid.ratio(grid.respond(design))]
        places.append([[each.argmax(axis=1), each.argmin(axis=1)] for each in by_board])
    critical, random = [], np.random.default_rng(0)
    for goal, f, extremes in zip(goals, dense.frequencies, np.concatenate(places, axis=2), strict=True):
        worst = extremes if goal.kind.is_spread else extremes[0]  # a spread depends on its low end too
        found, counts = np.unique(worst % len(f), return_counts=True)
        critical.append(f[found[np.lexsort((random.random(len(found)), -counts))[:MOST_CRITICAL]]])
    typical = [np.array([goal_result.worst_at]) for goal_result in read_goals(design, dense)]
    return sparse_grid(problem, goals, 9, 5).with_points(
        list(map(np.union1d, critical, typical, strict=True))
    )


def worst_corners(grid: GoalGrid, design: Network, quantities: Sequence[Quantity]) -> Array:
    """As (goals, quantities). With many quantities, the worst of a sample is worsened by single flips."""

    def margins(corners: Array) -> Array:
        return scaled_margins(grid.goals, board_figures(grid, design, Deviations.listed(quantities, corners)))

    count = len(quantities)
    if count <= ALL_CORNERS_UP_TO:
        corners = np.array(list(product((-1.0, 1.0), repeat=count)))
        return np.asarray(corners[margins(corners).argmin(axis=0)])
    corners = np.random.default_rng(0).choice([-1.0, 1.0], (2**ALL_CORNERS_UP_TO, count))
    worst: Array = corners[margins(corners).argmin(axis=0)]
    flips = 1 - 2 * np.eye(count + 1, count, -1)  # row 0 flips nothing
    for goal, corner in enumerate(worst):
        while flip := margins(corner * flips)[:, goal].argmin():
            corner *= flips[flip]
    return worst
