"""The problem: a spec as typed objects."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any

from rfopt import limits
from rfopt.arrays import Array
from rfopt.circuit import terminations
from rfopt.circuit.block import Block
from rfopt.circuit.board import BOARD, NO_BOARD, Board
from rfopt.circuit.catalogue import PartSpec
from rfopt.circuit.component import Component, Sweep
from rfopt.circuit.deviations import Deviations
from rfopt.circuit.elements import Network, Series, Shunt, Transformer, components
from rfopt.circuit.lines import Line, Microstrip
from rfopt.circuit.lumped import Capacitors, Inductors, Lumped, Resistors
from rfopt.circuit.measured_part import MeasuredPart
from rfopt.circuit.microstrip import Substrate
from rfopt.circuit.packages import PACKAGE, PACKAGES
from rfopt.circuit.search import Search
from rfopt.circuit.stages import Element
from rfopt.circuit.states import END, End, States, paired
from rfopt.circuit.terminations import Termination
from rfopt.errors import InputError, Where
from rfopt.goals.goal import BANDS, DEFAULT_GOAL, GOAL, Band, Goal, merged
from rfopt.grammar import (
    LEARNING_RATE,
    Form,
    Node,
    choice,
    integer,
    list_of,
    node,
    quantity,
    read_one_of,
    read_word,
    reference_to,
)
from rfopt.measured.measurement import Measurement
from rfopt.solvers.table import methods

METHOD = Form(lambda written, _: read_word(written, methods("match")), {"enum": methods("match")})

ELEMENT_KINDS: dict[str, type[Element]] = {
    "series": Series,
    "shunt": Shunt,
    "line": Line,
    "microstrip": Microstrip,
    "transformer": Transformer,
    "block": Block,
    "search": Search,
}
ELEMENT = Form(
    lambda written, folder: read_one_of(
        ELEMENT_KINDS, "an element, like series: {L: 3.3 nH}", written, folder
    ),
    reference_to(*ELEMENT_KINDS.values()),
)


@dataclass(frozen=True, kw_only=True)
class Solver(Node):
    """A `learning_rate` of None is dynamic. `max_iterations` holds for each stage; `trials` are for yield."""

    method: Annotated[str, METHOD] = "auto"
    seed: Annotated[int, integer(0, 2**64 - 1)] = 0
    max_iterations: Annotated[int | None, integer(1, limits.ITERATIONS)] = None
    restarts: Annotated[int | None, integer(0, limits.RESTARTS)] = None
    learning_rate: Annotated[float | None, LEARNING_RATE] = None
    maximize: Annotated[str, choice("auto", "margin", "yield")] = "auto"
    trials: Annotated[int, integer(1, limits.TRIALS)] = 10_000


# These say which values may be chosen, and nothing about a part once its value is known.
_CHOOSING_KEYS = ("range", "values")
_RIVALS = {"cp": "srf", "srf": "cp", "kit": "values"}


@dataclass(frozen=True, kw_only=True)
class Parts(Node):
    """Defaults for every L, C and R of the network. An element's own key wins."""

    L: Annotated[Inductors | None, node(Inductors)] = None
    C: Annotated[Capacitors | None, node(Capacitors)] = None
    R: Annotated[Resistors | None, node(Resistors)] = None
    package: Annotated[str | None, PACKAGE] = None

    def setting(self, part: Component, key: str) -> Any:
        """The part's own value of a key, else the default for its kind."""
        own = getattr(part, key, None)
        return getattr(getattr(self, part.main_key, None), key, None) if own is None else own

    def _defaults(self, part: Component) -> dict[str, Any]:
        """A measured part has its own loss, so it takes only the tolerance and ratings of its kind."""
        if not isinstance(part, Lumped | MeasuredPart):
            return {}
        kind = getattr(self, part.designator) or PartSpec()
        keys = [field.name for field in fields(PartSpec if isinstance(part, MeasuredPart) else kind)]
        own = {key: getattr(kind, key) for key in keys if key not in _CHOOSING_KEYS}
        return own | {"package": kind.package or self.package}

    def taken_from(self, part: Component) -> Component:
        """The inverse of `applied_to`, so that a change to `parts` still reaches a saved design."""
        inherited = [key for key, value in self._defaults(part).items() if getattr(part, key) == value]
        return replace(part, **dict.fromkeys([*inherited, *part.package_keys]))

    def applied_to(self, part: Component) -> Component:
        is_fixed = part.main_key not in part.tuned()
        if is_fixed and getattr(part, "kit", None):
            raise InputError(
                "a fixed value cannot come from a kit. Write 'tune', or {file: ...} for one part.", ("kit",)
            )
        part = _with_defaults(part, self._defaults(part) | ({"kit": None} if is_fixed else {}))
        part = _with_defaults(part, _from_package(part))
        if hasattr(part, "q"):
            part.require_with("q_at", "q")
            part.require_with("q_exponent", "q_at")
        return part


def _with_defaults(part: Component, defaults: Mapping[str, Any]) -> Component:
    missing = {
        key: value
        for key, value in defaults.items()
        if value is not None and getattr(part, key) is None and getattr(part, _RIVALS.get(key, key)) is None
    }
    return replace(part, **missing)


def _from_package(part: Component) -> dict[str, Any]:
    """A measured part has its own loss.

    A written `q` is constant, so it does not take the package's `q_at`.
    """
    if not isinstance(part, PartSpec) or part.package is None:
        return {}
    keys = dict(PACKAGES[part.package].keys[part.designator])
    if isinstance(part, MeasuredPart) or getattr(part, "kit", None):
        return {"tolerance": keys["tolerance"]}
    return keys | ({"q_at": None} if getattr(part, "q", None) else {})


@dataclass(frozen=True, kw_only=True)
class Problem(Node):
    """A whole spec. Every field also takes the text or mapping that a spec would hold."""

    source: Annotated[End, END] = 50 + 0j
    load: Annotated[End, END]
    band: Annotated[Sequence[Band] | None, BANDS] = None
    goals: Annotated[Sequence[Goal], list_of(GOAL, limits.GOALS)] = (DEFAULT_GOAL,)
    network: Annotated[Sequence[Element], list_of(ELEMENT, limits.PARTS, least=0)] = (Search(),)
    parts: Annotated[Parts, node(Parts)] = Parts()
    board: Annotated[Board | str | None, BOARD] = None
    substrate: Annotated[Substrate | None, node(Substrate)] = None
    power: Annotated[float | None, quantity("W")] = None
    solver: Annotated[Solver, node(Solver)] = Solver()

    def check(self) -> None:
        for index, goal in enumerate(self.goals):
            if not (goal.band or self.band):
                raise InputError("there is no band. Add one, like 'band: 2400..2484 MHz'.", ("goals", index))
        paired(self.source, self.load)
        if sum(1 for _ in components(self.network)) > limits.PARTS:
            raise InputError(f"the network is past the limit of {limits.PARTS} parts.", ("network",))

    @property
    def has_default_goal(self) -> bool:
        return len(self.goals) == 1 and self.goals[0] is DEFAULT_GOAL

    @property
    def banded_goals(self) -> tuple[Goal, ...]:
        """The goals, each with its own band."""
        return tuple(replace(goal, band=goal.band or self.band) for goal in self.goals)

    @property
    def bands(self) -> list[Band]:
        return merged([band for goal in self.banded_goals for band in goal.bands])

    @property
    def matched_bands(self) -> list[Band]:
        """Where power is meant to get through."""
        passing = [goal for goal in self.banded_goals if goal.metric not in ("rejection", "stability")]
        return merged([band for goal in passing for band in goal.bands]) or self.bands

    @property
    def middle(self) -> float:
        """The frequency midway across the matched bands."""
        return (self.matched_bands[0][0] + self.matched_bands[-1][1]) / 2 or 1.0

    @property
    def states(self) -> dict[str, tuple[Termination, Termination]]:
        return paired(self.source, self.load)

    @property
    def ends(self) -> list[tuple[Where, Termination]]:
        """Every source and load once, with its path of keys."""
        found: list[tuple[Where, Termination]] = []
        for key, end in (("source", self.source), ("load", self.load)):
            if isinstance(end, States):
                found += [((key, "states", name), state) for name, state in end.states.items()]
            else:
                found.append(((key,), end))
        return found

    @property
    def package(self) -> str | None:
        """The largest that any part has."""
        holders = [self.parts, *vars(self.parts).values(), *(part for _, part in components(self.network))]
        named = {getattr(holder, "package", None) for holder in holders}
        return next((name for name in PACKAGES if name in named), None)

    @property
    def actual_board(self) -> Board | None:
        """The written board, with any key that it lacks from the package's typical one."""
        typical = PACKAGES[self.package].board if self.package else None
        if isinstance(self.board, Board):
            return replace(typical or Board(), **self.board.given)
        return None if self.board == NO_BOARD else typical

    def sweep(self, f: Array, deviations: Deviations | None = None) -> Sweep:
        return Sweep(f, self.substrate, self.actual_board, deviations)

    @property
    def span(self) -> Band:
        """The frequencies that all of the problem's data covers."""
        spans = [(0.0, math.inf), *(measurement.span for measurement in self.measurements())]
        return max(low for low, _ in spans), min(high for _, high in spans)

    def measurements(self) -> Iterator[Measurement]:
        for _, end in self.ends:
            yield from terminations.measurements(end)
        yield from (part.measurement for _, part in components(self.network) if part.measurement)


def with_network(problem: Problem, network: Network) -> Problem:
    """On the same board, even if the part whose package gave that board is gone."""
    return replace(problem, network=network, board=problem.actual_board or problem.board)
