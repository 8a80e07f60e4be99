"""From the optima of continuous values to the best stock values around them, or the best of all."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import prod

import numpy as np

from rfopt.arrays import Array, combinations
from rfopt.design.refinement import Candidate, best_verified, distinct, refine_minimax
from rfopt.design.restarts import linearized
from rfopt.design.stock.enumeration import Choices, Enumerator
from rfopt.goals.grids import Grids
from rfopt.goals.objective import INFEASIBLE
from rfopt.parameters import Bounds, Space
from rfopt.solvers.levenberg_marquardt import levenberg_marquardt
from rfopt.solvers.multistart import SHARPEN

EXACT_PARTS = 4  # up to this many, every combination is tried
MOST_PAIRINGS = 3e11
MOST_EVALUATED = 5_000_000  # of the combinations that the sieve lets through
FIRST_WINDOW, WIDE_WINDOW = 300, 4_000_000  # in combinations
MIXED_WINDOW = 50  # for each stock value
EVALUATED_IN_A_WINDOW = 150_000
NO_STEPS, FINE_STEPS = np.zeros(1), np.linspace(-1, 1, 51)
MOST_MOVES = 6
MIXED_FINALISTS, NEAR_STEPS, OUT_OF_REACH = 2, 1.0, 0.1
RETUNE = replace(SHARPEN, horizon=5)
MOST_MINIMA = 12


def has_stock(space: Space) -> bool:
    return any(parameter.stock for parameter in space.parameters)


def is_all_stock(space: Space) -> bool:
    return all(parameter.stock for parameter in space.parameters)


def whole_stock(space: Space) -> Choices:
    return [np.array(parameter.stock) for parameter in space.parameters]


def window(found: Candidate, most_combinations: float, steps: Array = NO_STEPS) -> Choices:
    """The stock values nearest to each of a design's own. A continuous value moves by `steps`."""
    space, values = found.space, found.space.values(found.point)
    grids = space.values(space.bounds.clip(found.point + steps[:, None])).T
    stocks = [np.unique(p.stock or grid) for p, grid in zip(space.parameters, grids, strict=True)]
    widths = [1] * len(stocks)
    while growing := [k for k, stock in enumerate(stocks) if widths[k] < len(stock)]:
        narrowest = min(growing, key=widths.__getitem__)
        if prod(widths) * (1 + 1 / widths[narrowest]) > most_combinations:
            break
        widths[narrowest] += 1
    places = [
        np.interp(value, stock, np.arange(len(stock))) for value, stock in zip(values, stocks, strict=True)
    ]
    return [
        stock[np.argsort(np.abs(np.arange(len(stock)) - place), kind="stable")[:width]]
        for stock, place, width in zip(stocks, places, widths, strict=True)
    ]


def stock_designs(
    minima: Sequence[Candidate], incumbents: Sequence[Candidate], grids: Grids
) -> list[Candidate]:
    """The best stock designs around continuous optima, verified, best first. `incumbents` are stock."""
    keeps_all = grids.fine.problem.solver.maximize == "yield"
    found: list[Candidate] = []
    for minimum in [
        *distinct(sorted(minima, key=_merit, reverse=True))[: None if keeps_all else MOST_MINIMA],
        *incumbents,
    ]:
        floor = -np.inf if keeps_all else max((design.merit for design in found), default=-np.inf)
        # Stock values can only do worse than the continuous optimum that they surround.
        if minimum in incumbents or minimum.merit > floor:
            found += _around(minimum, grids, floor) if is_all_stock(minimum.space) else _mixed(minimum, grids)
    return distinct(sorted(found, key=_merit, reverse=True))


def _around(minimum: Candidate, grids: Grids, floor: float) -> list[Candidate]:
    """The window follows the best design, since a minimum can be long."""
    enumerator, centre = Enumerator(grids, floor), minimum
    enumerator.consider(minimum, combinations(window(minimum, FIRST_WINDOW)))
    for _ in range(MOST_MOVES):
        size = float(WIDE_WINDOW)
        while not enumerator.try_all(minimum, window(centre, size, FINE_STEPS), EVALUATED_IN_A_WINDOW):
            size /= 30
        if enumerator.best in (None, centre):
            break
        centre = enumerator.best or centre
    return [enumerator.best] if enumerator.best else []


def _mixed(minimum: Candidate, grids: Grids) -> list[Candidate]:
    """The continuous values are tuned afresh for every combination of the stock ones."""
    best = _retuned(minimum, grids)
    if sum(bool(parameter.stock) for parameter in minimum.space.parameters) > 2:
        # That window is narrow, so look further with the continuous values on a grid.
        best = max(
            [best, *(_retuned(rough, grids) for rough in _around(minimum, grids, best.merit))], key=_merit
        )
    centre = minimum
    for _ in range(MOST_MOVES):
        # Aimed at a margin that is out of reach, least squares weights several goals wrongly.
        was_out_of_reach = len(grids.fine.goals) > 1 and centre.merit > best.merit + OUT_OF_REACH
        if _stock_steps(centre, best) <= NEAR_STEPS and not was_out_of_reach:
            break
        centre, best = best, max(best, _retuned(best, grids), key=_merit)
    return [best]


def _stock_steps(first: Candidate, second: Candidate) -> float:
    """The most steps of its stock by which any value differs."""
    values = first.space.values(np.array([first.point, second.point])).T
    stocks = (parameter.stock for parameter in first.space.parameters)
    places = [np.interp(pair, own, range(len(own))) for pair, own in zip(values, stocks, strict=True) if own]
    return float(max(map(np.ptp, places), default=0.0))


def _merit(design: Candidate) -> float:
    return design.merit


def _retuned(centre: Candidate, grids: Grids) -> Candidate:
    space, objective = centre.space, centre.objective
    starts = space.points(
        combinations(window(centre, MIXED_WINDOW * sum(bool(p.stock) for p in space.parameters)))
    )
    margin = centre.merit if centre.merit > INFEASIBLE else 0.0
    bounds = held(space, starts)
    runs = levenberg_marquardt(
        linearized(objective.on(grids.coarse), bounds, margin, 8), starts, bounds, RETUNE
    )
    leaders = runs.points[np.argsort(-objective.merit(runs.points, lenient=True))[:MIXED_FINALISTS]]
    refined = [refine_minimax(replace(centre, point=point, bounds=held(space, point))) for point in leaders]
    return replace(best_verified(refined, grids.dense)[0], path=centre.path)


def held(space: Space, points: Array) -> Bounds:
    """Bounds that let only the continuous values move."""
    is_stock = np.array([bool(parameter.stock) for parameter in space.parameters])
    return Bounds(np.where(is_stock, points, space.bounds.low), np.where(is_stock, points, space.bounds.high))


def best_of_all(
    best: Candidate,
    networks: Sequence[tuple[Candidate, Sequence[int]]],
    grids: Grids,
    progress: Callable[[float], None],
) -> tuple[Candidate, bool]:
    """The best of every combination in these networks, and whether all could be tried.

    Each network comes with a number for each of its elements; equal elements have equal numbers.
    """
    if not all(is_all_stock(network.space) for network, _ in networks):
        return best, False
    sizes = [prod(map(len, whole_stock(network.space))) for network, _ in networks]
    is_small = all(len(network.space) <= EXACT_PARTS for network, _ in networks)
    if sum(sizes) > (MOST_PAIRINGS if is_small else 100 * WIDE_WINDOW):
        return best, False
    enumerator, done = Enumerator(grids, best.merit), 0
    for (network, names), size in zip(networks, sizes, strict=True):
        progress(done / sum(sizes))
        if not enumerator.try_all(
            network, whole_stock(network.space), MOST_EVALUATED // len(networks) ** 0.5, tuple(names)
        ):
            return enumerator.best or best, False
        done += size
    return enumerator.best or best, True
