"""What a match found, as plain data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rfopt.circuit.elements import Network
from rfopt.matching.landscape import merit
from rfopt.matching.limit import Limit, limit_of
from rfopt.matching.problem import Problem
from rfopt.matching.trail import Course
from rfopt.matching.verify import Reading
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

    `readings` has one entry for each written goal and `rules` one for each of rfopt's own.
    `delivery` is the insertion loss over the matched bands.
    """

    network: Network
    readings: tuple[Reading, ...]
    rules: tuple[Reading, ...]
    delivery: Reading
    changes: tuple[Change, ...] = ()
    warnings: tuple[str, ...] = ()
    size: int = 0  # the parts that a search added
    pads: tuple[tuple[str, str], ...] = ()  # each pad's kind, and its part's name if it has one
    course: Course | None = None

    @property
    def met(self) -> bool:
        return all(reading.met for reading in self.readings + self.rules)

    @property
    def values(self) -> dict[str, float]:
        return {change.name: change.final for change in self.changes}

    @property
    def merit(self) -> float:
        readings = self.readings + self.rules
        return float(merit([r.goal for r in readings], np.array([[r.figure for r in readings]]))[0])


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

    @property
    def missed_return_loss(self) -> Reading | None:
        """The goal on reflection that is missed by the most."""
        missed = [r for r in self.design.readings if r.goal.kind.is_reflection and not r.met]
        return min(missed, key=lambda reading: reading.margin, default=None)

    @cached_property
    def limit(self) -> Limit | None:
        """What physics allows for that goal. It takes longer than many a match, so it is found when
        asked for.
        """
        if (missed := self.missed_return_loss) is None:
            return None
        ends = [end for pair in self.problem.states.values() for end in pair]
        return limit_of(
            list({id(end): end for end in ends}.values()),
            missed.goal.bands,
            missed.goal.as_return_loss(missed.goal.limit),
        )

    @property
    def iterations(self) -> int:
        return self.design.course.iterations if self.design.course else 0

    @cached_property
    def history(self) -> History:
        return self.design.course.history() if self.design.course else History.of([], Space([]), [])

    @property
    def all_warnings(self) -> tuple[str, ...]:
        return self.warnings + self.design.warnings
