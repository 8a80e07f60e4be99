"""What a solver is given, and what it must provide."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from rfopt.arrays import Array
from rfopt.parameters import Bounds
from rfopt.solvers.differences import Linearize
from rfopt.solvers.outcome import Cost, Outcome

Job = Literal["match", "fit"]


class Epigraph(NamedTuple):
    """Maximize the margin t, subject to functions(point) <= levels(t)."""

    functions: Callable[[Array], Array]
    with_slopes: Callable[[Array], tuple[Array, Array]]  # the functions, and (coordinates, functions)
    levels: Callable[[float], Array]
    margins: tuple[float, float]  # at the start, and the upper bound
    is_stalled: Callable[[list[Array]], bool]


@dataclass(frozen=True)
class Minimization:
    """A cost over a batch of points. The optional fields give its structure, where the caller knows it."""

    cost: Cost
    start: Array
    bounds: Bounds
    linearize: Linearize | None = None
    restarts: Iterable[Array] = ()  # batches of further starts
    draw_pass: Callable[[], Sequence[Cost]] | None = None  # a fit's mini-batches
    epigraph: Epigraph | None = None  # a match's worst case


@dataclass(frozen=True)
class Settings:
    """A solver ignores the settings that do not apply to it."""

    max_iterations: int = 1000
    tolerance: float = 1e-9  # the relative decrease in cost that counts as convergence
    good_enough: float = -np.inf  # a cost, or a predicted decrease, that counts as zero
    damping: float = 1e-2  # at the first step
    longest_move: float = np.inf  # of any coordinate in one step, unless the learning rate is fixed
    # The least damping scale of a coordinate, as a share of the largest. Without it, an insensitive
    # coordinate takes a huge step, and `longest_move` then shortens the step of all the others.
    least_scale: float = 0.0
    least_damping_factor: float = 0.2  # after a successful step
    learning_rate: float | None = None  # None is dynamic
    # Of several runs, one ends when at its present pace it would need more steps than this to lead.
    horizon: float = np.inf
    quorum: float = np.inf  # of several runs, all end when this many agree on the least cost


class Solver(ABC):
    jobs: ClassVar[tuple[Job, ...]] = ("match", "fit")
    match_iterations: ClassVar[int] = 1000  # the default limits
    fit_iterations: ClassVar[int] = 1000
    # The field of the Minimization that defines its objective.
    minimizes: ClassVar[Literal["cost", "linearize", "epigraph"]] = "cost"
    has_learning_rate: ClassVar[bool] = False

    @abstractmethod
    def minimize(self, problem: Minimization, settings: Settings) -> Outcome:
        """The first step of the outcome is the start, and every step is within the bounds."""
