"""The result of a fit, as plain data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.fitting.data import Columns, Data
from rfopt.solvers.outcome import Cost, History, Stop


@dataclass(frozen=True)
class Score:
    """The error of the model on some points, unweighted. The last two are for a classifier only."""

    points: int
    rms: float
    r_squared: float
    log_loss: float | None = None
    accuracy: float | None = None

    @classmethod
    def of(cls, y: Array, predicted: Array, is_classifier: bool) -> "Score":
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

    `correlation` and `cost_at` are over the free parameters, in the order of the history.
    """

    hypothesis: str
    cost_name: str
    method: str
    stop: Stop
    seconds: float
    values: dict[str, float]
    stderr: dict[str, float]
    units: dict[str, str]
    notes: dict[str, str]
    correlation: Array
    train: Score
    test: Score | None
    history: History
    warnings: tuple[str, ...]
    data: Data
    held_out: Data | None
    predict: Callable[[Columns], Array]
    cost_at: Cost
    pointwise: bool
    chi_square: float | None  # with known errors
    aic: float
    bic: float
    doubt: Literal["explains nothing", "leaves structure"] | None
    freedom: float  # degrees of it in the estimate of the errors; infinite if they are known
    noise: float  # the standard deviation of a point of unit weight
    stderr_at: Callable[[Columns], Array]  # of the model
    rise_at: Callable[[str, float], float]  # of chi-square, with one parameter held at a value

    @property
    def is_success(self) -> bool:
        return self.stop is Stop.CONVERGED and self.doubt != "explains nothing"

    @property
    def is_classifier(self) -> bool:
        return self.train.accuracy is not None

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
