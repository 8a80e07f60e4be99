"""The history of a match. Every solver's points are scored by `Objective.cost`, so it has one scale."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rfopt.arrays import Array
from rfopt.design.refinement import Candidate
from rfopt.goals.objective import Objective
from rfopt.solvers.differences import jacobian
from rfopt.solvers.outcome import History, Step


@dataclass
class StepLog:
    """A solver that minimizes `Objective.cost` logs steps. Others log points, which are scored on demand."""

    steps: list[Step | Array] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)

    def add(self, steps: Sequence[Step | Array], method: str) -> None:
        self.steps += steps
        self.methods += [method] * len(steps)

    def ending_at(self, end: Candidate) -> SolverPath:
        last = self.steps[-1] if self.steps else None
        if last is None or (not isinstance(last, Step) and (last != end.point).any()):
            self.add([end.point], "minimax")
        return SolverPath(self, end)


@dataclass(frozen=True)
class SolverPath:
    log: StepLog
    end: Candidate

    @property
    def iterations(self) -> int:
        return len(self.log.steps) - 1

    @property
    def over_values(self) -> Objective:
        """The objective as a function of the values themselves, for the cost surface."""
        return replace(self.end.objective, to_values=np.asarray)

    @np.errstate(all="ignore")
    def history(self) -> History:
        def costed(point: Array) -> Step:
            if not len(point):
                return Step(point, float(self.end.objective.cost(point[None])[0]))
            cost, gradient = jacobian(self.end.objective.cost, point[None], self.end.space.bounds)
            return Step(point, float(cost[0, 0])).with_gradient(gradient[0, :, 0])

        steps = [step if isinstance(step, Step) else costed(step) for step in self.log.steps]
        return History.of(steps, self.end.space, self.log.methods)
