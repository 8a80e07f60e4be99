"""What a match found, as plain data."""

from dataclasses import dataclass

import numpy as np

from rfopt.circuit.elements import Network
from rfopt.matching.landscape import Landscape, merit
from rfopt.matching.problem import Problem
from rfopt.matching.verify import Reading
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
    iterations: int
    seconds: float


@dataclass(frozen=True)
class Match:
    problem: Problem
    design: Design
    before: Design
    run: SolverRun
    history: History
    landscape: Landscape | None  # over the values themselves, for the cost surface
    warnings: tuple[str, ...]

    @property
    def all_warnings(self) -> tuple[str, ...]:
        return self.warnings + self.design.warnings
