"""The result of a fit. What few callers need is worked out when it is asked for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.fitting.data import Columns, Data
from rfopt.fitting.estimate import Estimate
from rfopt.fitting.settings import FitSettings
from rfopt.solvers.outcome import History, Stop

Doubt = Literal["explains nothing", "leaves structure"]


@dataclass(frozen=True)
class Score:
    """The error of the model on some points, unweighted. The last two are for a classifier only."""

    points: int
    rms: float
    r_squared: float
    log_loss: float | None = None
    accuracy: float | None = None

    @classmethod
    def of(cls, y: Array, predicted: Array, is_classifier: bool) -> Score:
        errors, centred = predicted - y, y - y.sum() / len(y)
        error, spread = float(np.vdot(errors, errors).real), float(np.vdot(centred, centred).real)
        plain = len(y), (error / len(y)) ** 0.5, 1 - error / spread if spread else np.nan
        if not is_classifier:
            return cls(*plain)
        log_loss = -np.log(np.maximum(np.where(y == 1, predicted, 1 - predicted), 1e-300)).mean()
        return cls(*plain, float(log_loss), float(np.mean(abs2(errors) < 0.25)))


@dataclass(frozen=True, eq=False)
class Fit:
    """`stderr` is 0 for a fixed parameter, and infinite for one that the data does not determine.

    `correlation` is over the free parameters, in the order of the history.
    """

    estimate: Estimate
    settings: FitSettings
    values: dict[str, float]
    stderr: dict[str, float]
    notes: dict[str, str]
    warnings: tuple[str, ...]
    doubt: Doubt | None
    data: Data
    train: Score
    held_out: Data | None
    test: Score | None
    seconds: float

    @property
    def hypothesis(self) -> str:
        return self.estimate.model.hypothesis

    @property
    def units(self) -> dict[str, str]:
        return {name: known.unit for name, known in self.estimate.model.known.items()}

    @property
    def pointwise(self) -> bool:
        return self.estimate.model.pointwise

    @property
    def is_classifier(self) -> bool:
        return self.estimate.model.is_classifier

    @property
    def method(self) -> str:
        return self.settings.method

    @property
    def stop(self) -> Stop:
        return self.estimate.found.stop

    @property
    def is_success(self) -> bool:
        return self.stop is Stop.CONVERGED and self.doubt != "explains nothing"

    @property
    def correlation(self) -> Array:
        return self.estimate.correlation

    @cached_property
    def history(self) -> History:
        return self.estimate.history(self.settings.solver_name)

    @property
    def cost_name(self) -> str:
        name = "Cauchy loss" if self.settings.robust else "mean squared error"
        name = "log loss" if self.is_classifier else name
        return name if self.data.weights is None else f"weighted {name}"

    @property
    def chi_square(self) -> float | None:
        """With known errors."""
        return self._deviance if self.data.has_sigma else None

    @property
    def aic(self) -> float:
        return self._information_criterion(2)

    @property
    def bic(self) -> float:
        return self._information_criterion(np.log(self.data.observations))

    @property
    def freedom(self) -> float:
        """The degrees of freedom in the estimate of the errors; infinite if they are known."""
        return np.inf if self._has_known_errors else self.data.observations - len(self.estimate.unknowns.free)

    @property
    def noise(self) -> float:
        """The standard deviation of a point of unit weight."""
        variance = self.estimate.variance * self.estimate.objective.data.total_weight
        return 0.0 if self.is_classifier else float(np.sqrt(variance))

    @property
    def _has_known_errors(self) -> bool:
        return self.data.has_sigma or self.is_classifier

    @property
    def _deviance(self) -> float:
        total = self.estimate.objective.data.total_weight * self.estimate.found.cost
        return 2 * total if self.is_classifier else total

    def _information_criterion(self, per_parameter: float) -> float:
        n = self.data.observations
        misfit = self._deviance if self._has_known_errors else n * np.log(self._deviance / n + 1e-300)
        return float(misfit + per_parameter * len(self.estimate.unknowns.free))

    def predict(self, x: Columns) -> Array:
        return self.estimate.predict(x)

    def curve(self, points: int) -> tuple[Array, Array]:
        """The model along its one input, over the range of the data."""
        ((name, x),) = self.data.x.items()
        if self.pointwise:
            x = x if self.held_out is None else np.append(x, self.held_out.x[name])
            x = np.union1d(np.linspace(x.min(), x.max(), points), x[:: 1 + len(x) // points])
        return np.sort(x), self.predict({name: x})[np.argsort(x)]

    def sample(self, data: Data, points: int) -> tuple[Data, Array]:
        """Few enough of the points to draw, and the model at each."""
        shown = data.thinned(points) if self.pointwise else data
        return shown, self.predict(shown.x)
