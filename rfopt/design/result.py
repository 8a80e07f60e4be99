"""What a match found, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rfopt.analysis.budget import Budget, budgets
from rfopt.analysis.dimensions import Strip, strips
from rfopt.analysis.limit import Limit, limit_of_problem
from rfopt.analysis.presented import Presented, presented
from rfopt.analysis.stress import Stress, stress_of, worst_of
from rfopt.analysis.yields import Yield
from rfopt.circuit.elements import Network
from rfopt.circuit.tree import components, is_active, of_kind
from rfopt.circuit.tuned_values import rounded
from rfopt.circuit.unfitted import AnyPart
from rfopt.design.builds.result import Round
from rfopt.design.history import SolverPath
from rfopt.goals.objective import merit
from rfopt.goals.problem import Problem, with_network
from rfopt.goals.verification import ROUNDING, GoalResult
from rfopt.parameters import Space
from rfopt.solvers.outcome import History, Stop


@dataclass(frozen=True)
class Change:
    """One tuned value. `start` is None if rfopt picked it."""

    name: str
    unit: str
    start: float | None
    final: float
    note: str = ""


@dataclass(frozen=True)
class Design:
    """A network with every value fixed, and how it does.

    `goal_results` has one entry for each written goal and `constraints` one for each of rfopt's own.
    `delivery` is the insertion loss over the matched bands.
    """

    network: Network
    goal_results: tuple[GoalResult, ...]
    constraints: tuple[GoalResult, ...]
    delivery: GoalResult
    changes: tuple[Change, ...] = ()
    warnings: tuple[str, ...] = ()
    size: int = 0  # the parts that a search added
    pads: tuple[tuple[str, str], ...] = ()  # each pad's kind, and its part's name if it has one
    solver_path: SolverPath | None = None
    tried_all: bool | None = None  # every combination of stock values; None if there is no stock
    boards: Yield | None = None
    omitted: Mapping[str, str] = field(default_factory=dict)  # needless parts, and what takes their place

    modes: Mapping[str, Design] = field(default_factory=dict)  # the design in each mode's setting
    digits: int = 4  # of each value, that the figures need

    @property
    def printed(self) -> Network:
        return rounded(self.network, self.digits)

    @property
    def yield_fraction(self) -> float:
        return self.boards.fraction if self.boards else float(self.met)

    @property
    def as_built(self) -> Sequence[float]:
        """For each result in `shown`."""
        return self.boards.as_built if self.boards else [goal_result.figure for goal_result in self.shown]

    @property
    def loss_as_built(self) -> float:
        return self.boards.loss if self.boards else self.delivery.figure

    @property
    def margin_as_built(self) -> float:
        """On the scale of dB of return loss."""
        return (
            self.boards.margin
            if self.boards
            else min(r.margin * r.goal.kind.db_per_unit for r in self.goal_results)
        )

    @property
    def unstable_boards(self) -> float | None:
        """The least stability of any board, if that is below 1 where it should not be."""
        pairs = zip(self.shown, self.as_built, strict=True)
        least = [x for r, x in pairs if r.goal.metric == "stability" and x < min(r.goal.limit, 1) - ROUNDING]
        return min(least, default=None)

    @property
    def keeps_constraints(self) -> bool:
        return all(constraint.met for constraint in self.constraints) and self.unstable_boards is None

    @property
    def met(self) -> bool:
        return all(goal_result.met for goal_result in self.goal_results + self.constraints)

    @property
    def shown(self) -> tuple[GoalResult, ...]:
        """The goals, and the constraints other than that on heat, which `delivery` shows."""
        return self.goal_results + tuple(
            constraint for constraint in self.constraints if not constraint.goal.kind.wants_delivery
        )

    @property
    def values(self) -> dict[str, float]:
        return {change.name: change.final for change in self.changes}

    @property
    def merit(self) -> float:
        goal_results = self.goal_results + self.constraints
        return float(merit([r.goal for r in goal_results], np.array([[r.figure for r in goal_results]]))[0])


@dataclass(frozen=True)
class SolverRun:
    method: str
    stop: Stop
    seconds: float


@dataclass(frozen=True)
class Match:
    problem: Problem
    design: Design
    before: Design
    run: SolverRun
    warnings: tuple[str, ...]
    alternatives: tuple[Design, ...] = ()
    is_assumed: bool = False  # there was no spec, only a load
    is_recommended: bool = True  # and not another size that the user picked
    by_delivery: bool = False  # where the goals are out of reach, designs were chosen for the power delivered

    round: Round | None = None  # with builds; `problem` then has the board and load that were learned

    @property
    def met(self) -> bool:
        """A build that is yet to be made also has to be more likely than not to meet the goals."""
        return self.design.met and (self.round is None or self.round.chance >= 0.5)

    @cached_property
    def by_mode(self) -> dict[str, Match]:
        """Each mode as an ordinary design that was evaluated."""
        return {
            name: Match(self.problem.by_mode[name], own, own, replace(self.run, stop=Stop.EVALUATED), ())
            for name, own in self.design.modes.items()
        }

    @property
    def spec(self) -> Problem:
        return self.round.spec if self.round else self.problem

    @property
    def closest_reflection(self) -> GoalResult | None:
        """The goal on reflection with the least margin."""
        goal_results = [
            goal_result for goal_result in self.design.goal_results if goal_result.goal.kind.is_reflection
        ]
        return min(goal_results, key=lambda goal_result: goal_result.margin, default=None)

    @cached_property
    def limit(self) -> Limit | None:
        """What physics allows for that goal. It is slow, so it waits to be asked for."""
        if (
            (closest := self.closest_reflection) is None
            or is_active(self.design.network)
            or self.problem.circuit
            or self.problem.modes
        ):
            return None
        goal = closest.goal
        found = limit_of_problem(
            self.problem, goal.bands, None if closest.met else goal.as_return_loss(goal.limit)
        )
        return None if closest.met and found.remark else found

    @property
    def shows_before(self) -> bool:
        """A circuit whose values have no written starts has no state before that anyone would know."""
        tuned = [
            value for _, part in components(self.problem.circuit or ()) for value in part.tuned().values()
        ]
        has_starts = all(value.start or value.same_as for value in tuned) and not of_kind(
            self.problem.circuit or (), AnyPart
        )
        return self.before is not self.design and has_starts and not self.problem.modes

    @property
    def built(self) -> Problem:
        """The problem with the design for its network."""
        return with_network(self.problem, self.design.network)

    @cached_property
    def presented(self) -> list[Presented]:
        if not self.by_mode:
            return presented(self.built)
        return [
            found._replace(goal=replace(found.goal, mode=name))
            for name, own in self.by_mode.items()
            for found in own.presented
        ]

    @property
    def has_source(self) -> bool:
        """Whether the first port's own impedance means anything. Goals on what it sees do not need one."""
        is_written = bool(self.problem.ports) or self.problem.source != Problem.source
        return is_written or not all(g.kind.is_presented for g in self.problem.banded_goals)

    @cached_property
    def strips(self) -> list[Strip]:
        return strips(self.built)

    @cached_property
    def budgets(self) -> list[Budget]:
        by_mode = [match.budgets for match in self.by_mode.values()]
        return min(by_mode, key=lambda own: own[0].delivered) if by_mode else budgets(self.built)

    @cached_property
    def stress(self) -> Stress | None:
        if self.by_mode:
            return worst_of([match.stress for match in self.by_mode.values() if match.stress])
        overloads = [
            constraint for constraint in self.design.constraints if constraint.goal.metric == "overload"
        ]
        return stress_of(self.built, self.design.network, [self.design.delivery, *overloads])

    @property
    def iterations(self) -> int:
        return self.design.solver_path.iterations if self.design.solver_path else 0

    @cached_property
    def history(self) -> History:
        return self.design.solver_path.history() if self.design.solver_path else History.of([], Space([]), [])

    @property
    def all_warnings(self) -> tuple[str, ...]:
        design = self.design
        on_some: tuple[str, ...] = ()
        if design.unstable_boards is not None and all(
            r.met for r in design.shown if r.goal.metric == "stability"
        ):
            on_some = (
                f"This amplifier is stable on the typical board and not on all: the worst has a stability of "
                f"{design.unstable_boards:.3f}. Give it more resistance, or tighter parts.",
            )
        return self.warnings + design.warnings + on_some
