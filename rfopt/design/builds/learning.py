"""Fits a board's quantities to its builds, with priors from its package: a posterior by Laplace's method.

A point holds each quantity's deviation, as a share of its spread before any build.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rfopt.analysis.boards import Variation, variations
from rfopt.arrays import Array, abs2
from rfopt.circuit.deviations import Deviations
from rfopt.design.builds.bench import LAUNCH, Bench, Observation, made_passive
from rfopt.parameters import Bounds, Uncertain
from rfopt.solvers.differences import Quadratic, gauss_newton, jacobian
from rfopt.solvers.levenberg_marquardt import MarquardtSettings, Runs, levenberg_marquardt

PRIOR_SIGMA = 0.8  # of a parasitic's spread, which is itself only typical
UNIFORM_SIGMA = 3**-0.5  # of a tolerance
FARTHEST = {"reel": 2.0, "delay": 5.0}  # spreads from the typical value, on any plausible board
FARTHEST_PARASITIC = 3.5
LEAST_SHARE = 0.1  # of its typical value
UNKNOWN_LAUNCH = Uncertain(0.0, 80e-12)
LAUNCH_RANGE = (-0.5e-9, 2e-9)
TAIL = 3  # degrees of freedom of the launch's prior: a cable may have been left out of the calibration
FIT_POINTS, SCAN_POINTS, MOST_SCANNED, STARTS = 61, 15, 400, 4
HIGHEST = 4  # times the top of the bands; a part's model need not hold beyond
LEAST_VISIBILITY = 0.05  # below this, a build shows its own parts and not the load
LEAST_MODEL_ERROR = 0.001  # in S11
INDEPENDENT_ERRORS = 6  # a model's error is smooth, so a sweep holds only about this many samples of it
SETTINGS = MarquardtSettings(max_iterations=40, tolerance=1e-3, good_enough=0.02)


class Unknowns:
    """The quantities that the builds depend on, with their priors."""

    def __init__(self, bench: Bench) -> None:
        board = bench.problem.actual_board
        launch = board.launch if board else None
        found = [v for build in bench.builds for v in variations(bench.problem, build.network)]
        if isinstance(launch, Uncertain):
            found.insert(0, Variation(LAUNCH, "launch", "s", float(launch), launch.spread))
        found += [Variation(b.quantity, "", "s", float(b.delay), b.delay.spread) for b in bench.builds]
        self.variations = list({variation.quantity: variation for variation in found}.values())
        self.quantities = [variation.quantity for variation in self.variations]
        self.has_free_launch = launch is UNKNOWN_LAUNCH
        self.sigma = np.array([UNIFORM_SIGMA if key == "reel" else PRIOR_SIGMA for _, key in self.quantities])
        self.bounds = Bounds(*np.array(list(map(self._limits, self.variations))).T)

    def _limits(self, variation: Variation) -> tuple[float, float]:
        if variation.quantity == LAUNCH and self.has_free_launch:
            return LAUNCH_RANGE[0] / variation.spread, LAUNCH_RANGE[1] / variation.spread
        farthest = FARTHEST.get(variation.quantity[1], FARTHEST_PARASITIC)
        if variation.quantity[1] in ("delay", "launch"):
            return -farthest, farthest
        return -min(farthest, (1 - LEAST_SHARE) * variation.typical / variation.spread), farthest

    def boards(self, points: Array) -> Deviations:
        return Deviations.listed(self.quantities, points)

    def prior_residuals(self, points: Array) -> Array:
        """Half the sum of their squares is minus the logarithm of the prior."""
        z: Array = points / self.sigma
        if self.has_free_launch:
            z[:, 0] = np.sign(z[:, 0]) * np.sqrt((TAIL + 1) * np.log1p(z[:, 0] ** 2 / TAIL))
        return z


@dataclass(frozen=True, eq=False)
class BoardFit:
    """`misfit` is the rms error in S11 for each build beyond the first; `model_error` is its smooth part."""

    bench: Bench
    unknowns: Unknowns
    point: Array
    covariance: Array
    misfit: float = 0.0
    model_error: float = LEAST_MODEL_ERROR

    @cached_property
    def board(self) -> Deviations:
        return self.unknowns.boards(self.point[None])

    @property
    def stderr(self) -> Array:
        return np.asarray(np.sqrt(np.diag(self.covariance)))


class _Residuals:
    def __init__(self, bench: Bench, unknowns: Unknowns, points: int) -> None:
        self.bench, self.unknowns = bench, unknowns
        f = bench.frequencies()
        f = f[f <= HIGHEST * bench.problem.bands[-1][1]]
        counts = np.sum([build.covers(f) for build in bench.builds], axis=0)
        shared = np.flatnonzero(counts > 1)
        chosen = shared
        if len(shared):
            chosen = shared[np.unique(np.linspace(0, len(shared) - 1, points).round().astype(int))]
        # At each frequency one reading gives the load. The others are redundant, and so test the board.
        self.f, self.redundant = f[chosen], int(np.sum(counts[chosen] - 1))
        self.readings = bench.readings(self.f) if self.redundant else np.empty(0)

    def errors(self, points: Array) -> Array:
        """As (points, builds + 1, frequencies). The last row is how far the load is from being passive."""
        box = self.bench.error_box(self.f, self.unknowns.boards(points))
        load = box.load(self.readings)
        passive = made_passive(load)
        gain = np.abs(load - passive) * box.visibility(passive)
        errors = np.concatenate([box.reading(load) - self.readings, gain[None]])
        return np.asarray(np.nan_to_num(errors, nan=1).swapaxes(0, 1))

    def mean_square(self, errors: Array) -> Array:
        return np.asarray(abs2(errors).sum(axis=(-2, -1)) / self.redundant)

    def weighted(self, points: Array, variance: float) -> Array:
        """`variance` is that of one complex reading."""
        data = self.errors(points).reshape(len(points), -1) * (2 / variance) ** 0.5
        return np.column_stack([data.real, data.imag, self.unknowns.prior_residuals(points)])

    def variance(self, errors: Array) -> tuple[float, float]:
        """The variance of a reading, raised since a smooth error is not independent; and that error's rms."""
        total = float(self.mean_square(errors))
        noise = min(float(self.mean_square(np.diff(errors))) / 2, total)
        smooth = total - noise + LEAST_MODEL_ERROR**2
        return noise + smooth * max(len(self.f) / INDEPENDENT_ERRORS, 1), smooth**0.5

    def minimized(self, starts: Array, variance: float) -> Runs:
        bounds = self.unknowns.bounds

        def linearize(points: Array, _: Array) -> Quadratic:
            return gauss_newton(*jacobian(lambda rows: self.weighted(rows, variance), points, bounds))

        return levenberg_marquardt(linearize, starts, bounds, SETTINGS)


def launch_scan(bench: Bench, unknowns: Unknowns) -> tuple[Array, Array]:
    """On the typical board, the points at the best few launches, and their rms errors."""
    residuals, points = _Residuals(bench, unknowns, SCAN_POINTS), np.zeros((1, len(unknowns.sigma)))
    if not residuals.redundant:
        return points, np.zeros(1)
    if unknowns.quantities[0] == LAUNCH:
        low, high = unknowns.bounds.low[0], unknowns.bounds.high[0]
        turns = (high - low) * unknowns.variations[0].spread * 2 * residuals.f[-1]
        points = np.tile(points, (int(np.clip(12 * turns, 9, MOST_SCANNED)), 1))
        points[:, 0] = np.linspace(low, high, len(points))
    squares = residuals.mean_square(residuals.errors(points))
    prior_costs = (unknowns.prior_residuals(points) ** 2).sum(axis=1)
    costs = 2 * INDEPENDENT_ERRORS * np.log(squares + 1e-4) + prior_costs
    padded = np.pad(costs, 1, constant_values=np.inf)
    minima = np.flatnonzero((costs <= padded[:-2]) & (costs <= padded[2:]))
    best = minima[np.argsort(costs[minima])[:STARTS]]
    return points[best], np.sqrt(squares[best])


def fit_board(bench: Bench) -> BoardFit:
    unknowns = Unknowns(bench)
    residuals, prior = _Residuals(bench, unknowns, FIT_POINTS), np.diag(unknowns.sigma**2)
    if not residuals.redundant:
        return BoardFit(bench, unknowns, np.zeros(len(prior)), prior)
    points, rough = launch_scan(bench, unknowns)
    runs = _Residuals(bench, unknowns, SCAN_POINTS).minimized(points, (0.02 + rough[0] / 10) ** 2)
    point = runs.points[runs.costs.argmin()]
    for _ in range(3):  # the weight of the data follows from how well it is fitted
        variance, _ = residuals.variance(residuals.errors(point[None])[0])
        runs = residuals.minimized(point[None], variance)
        point = runs.points[0]
    errors = residuals.errors(point[None])[0]
    covariance, misfit = np.linalg.inv(runs.hessians[0] / 2), float(residuals.mean_square(errors)) ** 0.5
    return BoardFit(bench, unknowns, point, covariance, misfit, residuals.variance(errors)[1])


def predicted(fit: BoardFit, build: Observation) -> tuple[Array, Array]:
    """Frequencies of its sweep, and its reading there with the load taken from the other builds."""
    others = fit.bench.with_builds([other for other in fit.bench.builds if other is not build])
    f = fit.bench.with_builds([*others.builds, build]).frequencies([build])
    f = f[np.any([other.covers(f) for other in others.builds], axis=0)] if others.builds else f[:0]
    if not len(f):
        return f, f
    box = others.error_box(f, fit.board)
    load = box.load(others.readings(f))
    own = others.with_builds([build]).error_box(f, fit.board)
    if box.visibility(load).max() < LEAST_VISIBILITY:
        # The others do not show the load, so only a build that hides it too can be predicted.
        load = 0 * load
        if own.visibility(load).max() >= LEAST_VISIBILITY:
            return f[:0], f[:0]
    return f, own.reading(load)[0, 0]
