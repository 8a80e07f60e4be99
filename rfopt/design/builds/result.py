"""What a round at the bench found, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.circuit.build import Fitted
from rfopt.circuit.terminations import Measured
from rfopt.goals.problem import Problem
from rfopt.goals.verification import GoalResult

RANGE_HOLDS = 0.8  # of next measurements


@dataclass(frozen=True, eq=False)
class BuildResult:
    """`predicted` is at `f`, with the load from the other builds. `figures` are the goals' as measured."""

    number: int
    fitted: Fitted
    measured: Measured
    f: Array
    predicted: Array
    reading: Array
    is_explained: bool
    slip: str | None
    figures: Sequence[GoalResult]

    @property
    def rms(self) -> float | None:
        return float(np.sqrt(abs2(self.predicted - self.reading).mean())) if len(self.f) else None

    @property
    def met(self) -> bool:
        return bool(self.figures) and all(result.met for result in self.figures)

    @property
    def margin(self) -> float:
        return min((r.margin * r.goal.kind.db_per_unit for r in self.figures), default=-np.inf)


class Learned(NamedTuple):
    name: str
    unit: str
    value: float
    stderr: float
    prior: float


@dataclass(frozen=True)
class Round:
    """With `stop`, the design is that of the build `stop_at`, and its figures are the measured ones.

    `ranges` hold each goal's next measured figure with the probability RANGE_HOLDS.
    """

    spec: Problem
    builds: Sequence[BuildResult]
    board: Sequence[Learned]
    action: Literal["build", "stop", "predict"]
    fitted: Fitted
    changed: Sequence[int]
    chance: float
    ranges: Sequence[tuple[float, float]]
    stop_at: int | None = None
    measure_first: Fitted | None = None
