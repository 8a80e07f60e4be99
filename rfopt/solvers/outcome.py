"""What every solver returns: its steps, and why it stopped."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from rfopt.arrays import Array
from rfopt.parameters import Space

# A batch of points (candidates, parameters) in; (candidates,) or (candidates, residuals) out.
Cost = Callable[[Array], Array]
Residuals = Callable[[Array], Array]


class Stop(StrEnum):
    CONVERGED = "converged"
    MAX_ITERATIONS = "max-iterations"
    STALLED = "stalled"
    DIVERGED = "diverged"
    NOT_FINITE = "not-finite"
    INTERRUPTED = "interrupted"
    EVALUATED = "evaluated"

    def advice(self, method: str) -> str:
        """It never names the method that was used."""
        other = " Or use the method auto." * (self is Stop.MAX_ITERATIONS and method != "auto")
        return _ADVICE[self] + other


_ADVICE = {
    Stop.CONVERGED: "No further step improves the result.",
    Stop.MAX_ITERATIONS: "It was still improving. Raise max_iterations.",
    Stop.STALLED: "It could not find a step that keeps every constraint, so this may not be the best. "
    "Try another seed, or other ranges.",
    Stop.DIVERGED: "A step raised the cost, so the best point before it is kept. "
    "Lower the learning rate, or leave it dynamic.",
    Stop.NOT_FINITE: "The cost or its slope is not finite here. Try another start, or narrower ranges.",
    Stop.INTERRUPTED: "This is the best found so far. Let it finish for the best there is.",
    Stop.EVALUATED: "Nothing is tuned. Write `tune` for a value to let rfopt find it.",
}


class Step(NamedTuple):
    """One iteration. `rate` is the learning rate that led here: NaN at the start, or if a method has none."""

    point: Array
    cost: float
    rate: float = np.nan
    gradient_norm: float = np.nan

    def with_gradient(self, gradient: Array) -> Step:
        return self._replace(gradient_norm=float(gradient @ gradient) ** 0.5)


@dataclass(frozen=True)
class Outcome:
    steps: list[Step]
    stop: Stop
    hessian: Array | None = None  # at the best point, if the method has it

    @property
    def best(self) -> Step:
        return min(self.steps, key=lambda step: math.inf if math.isnan(step.cost) else step.cost)


@dataclass(frozen=True)
class History:
    """A run by iteration. Row 0 is the start; `method` names the solver that made each row."""

    cost: Array
    rate: Array
    gradient_norm: Array
    values: dict[str, Array]
    method: list[str]

    def __len__(self) -> int:
        return len(self.cost)

    @classmethod
    def of(cls, steps: Sequence[Step], space: Space, methods: Sequence[str]) -> History:
        values = space.values(np.array([step.point for step in steps]).reshape(len(steps), len(space)))
        cost, rate, gradient_norm = np.array([step[1:] for step in steps]).reshape(-1, 3).T
        return cls(cost, rate, gradient_norm, dict(zip(space.names, values.T, strict=True)), list(methods))
