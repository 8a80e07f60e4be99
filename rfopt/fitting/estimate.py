"""The optimum of a fit in the user's parameters, and what follows from its covariance."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.fitting.data import Columns
from rfopt.fitting.minimize import Minimizer, Minimum
from rfopt.fitting.objective import Objective
from rfopt.fitting.settings import FitSettings
from rfopt.fitting.unknowns import Unknowns
from rfopt.solvers.outcome import History

SMALL_MOVE = 0.05  # of a standard error


class Estimate:
    """`variance` is the factor that turns the inverse of half the cost's Hessian into the covariance."""

    def __init__(self, unknowns: Unknowns, objective: Objective, found: Minimum, variance: float) -> None:
        assert found.spectrum
        self.unknowns, self.objective, self.found, self.variance = unknowns, objective, found, variance
        self.spectrum, self.model = found.spectrum, unknowns.model
        free = unknowns.space.final_values(found.point)
        self.solved_values = unknowns.with_fixed(free[None])
        plain = unknowns.with_fixed((unknowns.to_plain @ free)[None])[0]
        self.values: dict[str, float] = dict(zip(self.model.names, plain.tolist(), strict=True))
        # The covariance of the user's free parameters is variance * root.T @ root.
        slopes = found.frame.scale * unknowns.slopes(free)
        self._root = (self.spectrum.directions * slopes) @ unknowns.to_plain.T
        self._sizes = np.sqrt(np.vecdot(self._root.T, self._root.T))
        self._is_undetermined = np.zeros(len(free), bool)
        if len(self.spectrum.null_space):
            self._is_undetermined = np.abs(unknowns.to_plain) @ self.spectrum.undetermined > 0

    def stderr(self) -> Array:
        """Of the free parameters."""
        errors = self._sizes * np.sqrt(self.variance)
        return np.where(self._is_undetermined | np.isnan(errors), np.inf, errors)

    @cached_property
    @np.errstate(all="ignore")
    def correlation(self) -> Array:
        units = self._root / self._sizes
        return np.where(self._is_undetermined | self._is_undetermined[:, None], np.nan, units.T @ units)

    @np.errstate(all="ignore")
    def history(self, solver_name: str) -> History:
        space, steps = self.unknowns.space, self.found.steps
        history = History.of(steps, space, [solver_name] * len(steps))
        paths = self.unknowns.to_plain @ np.array(list(history.values.values()))
        return replace(history, values=dict(zip(space.names, paths, strict=True)))

    def cost_at(self, values: Array) -> Array:
        """For a batch of the user's free values."""
        return replace(self.objective, model=self.model, to_values=self.unknowns.with_fixed).cost(values)

    @np.errstate(all="ignore")
    def predict(self, x: Columns) -> Array:
        return np.array(self.unknowns.solved.output(x, self.solved_values)[0])

    def stderr_at(self, x: Columns) -> Array:
        """Of the model's output."""
        return self._stderr_of(partial(self.unknowns.solved.output, x))

    @cached_property
    def derived(self) -> tuple[dict[str, float], dict[str, float]]:
        """The figures that the model derives from its values, and their standard errors."""
        if not (derive := self.model.derived):
            return {}, {}

        def derived_at(rows: Array) -> Array:
            return np.column_stack(list(derive(dict(zip(self.model.names, rows.T, strict=True))).values()))

        figures = {name: float(value) for name, value in derive(self.values).items()}
        errors = np.nan_to_num(self._stderr_of(derived_at), nan=np.inf, posinf=np.inf)
        return figures, dict(zip(figures, errors.tolist(), strict=True))

    def _moves(self, share: float) -> Array:
        """Each row moves the point by this share of a standard error, along one independent direction."""
        return np.asarray(
            self.spectrum.directions * self.found.frame.scale * (share * np.sqrt(self.variance))
        )

    @np.errstate(all="ignore")
    def _stderr_of(self, function: Callable[[Array], Array]) -> Array:
        """Of a function of all the solved values, by central differences."""
        point, moves = self.found.point, self._moves(SMALL_MOVE)
        above, below = (function(self.objective.to_values(point + side * moves)) for side in (1, -1))
        squares = abs2(above - below).sum(axis=0) / (2 if np.iscomplexobj(above) else 1)
        return np.asarray(np.sqrt(squares) / (2 * SMALL_MOVE))

    def log_odds_error(self) -> float:
        """Of a classifier: the most that one standard error moves any point's log odds."""
        objective, point = self.objective, self.found.point
        values = objective.to_values(np.vstack([point, point + self._moves(1.0)]))
        log_odds = objective.model(objective.data.thinned(2000).x, values)
        return float(np.abs(log_odds - log_odds[0]).max())

    @np.errstate(all="ignore")
    def rise_at(self, name: str, value: float) -> float:
        """Of chi-square, with one parameter held and the others fitted again. Infinite beyond its bounds."""
        if any(p.name == name and not p.low <= value <= p.high for p in self.unknowns.free):
            return np.inf
        others = self.unknowns.holding(name, value, self.values)
        objective, space = others.objective(self.objective.data), others.space
        if len(space):
            cost = Minimizer(objective, space, FitSettings()).from_start(space.start).cost
        else:
            cost = float(np.nan_to_num(objective.cost(space.start[None])[0], nan=np.inf))
        return float(np.divide(cost - self.found.cost, self.variance))
