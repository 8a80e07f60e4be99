"""The problem: a spec as typed objects."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any

from rfopt import limits
from rfopt.arrays import Array
from rfopt.circuit import terminations
from rfopt.circuit.block import Antenna
from rfopt.circuit.board import BOARD, NO_BOARD, Board
from rfopt.circuit.build import Build, check_builds
from rfopt.circuit.component import Sweep
from rfopt.circuit.defaults import NO_DEFAULTS, Parts
from rfopt.circuit.deviations import Deviations, LearnedLoad, Posterior
from rfopt.circuit.elements import Network
from rfopt.circuit.ladder import ELEMENTS
from rfopt.circuit.microstrip import Substrate
from rfopt.circuit.netlist import CIRCUIT, GROUND, PORTS, Port
from rfopt.circuit.packages import PACKAGES
from rfopt.circuit.positions import choices_of
from rfopt.circuit.search import Search
from rfopt.circuit.stages import Element
from rfopt.circuit.states import END, End, States, by_state
from rfopt.circuit.terminations import Measured, Termination
from rfopt.circuit.tree import components, is_active, of_kind
from rfopt.circuit.tuned_values import in_mode
from rfopt.circuit.wiring import check_wiring
from rfopt.engine.ladder import LADDER_NODES
from rfopt.errors import InputError, Where, inside, quoted
from rfopt.goals.goal import BANDS, DEFAULT_GOAL, GOAL, Band, Goal, merged
from rfopt.grammar import (
    LEARNING_RATE,
    Form,
    Node,
    choice,
    integer,
    list_of,
    named_entries,
    node,
    quantity,
    read_word,
)
from rfopt.measured.measurement import Measurement
from rfopt.parameters import ByMode
from rfopt.solvers.table import methods

METHOD = Form(lambda written, _: read_word(written, methods("match")), {"enum": methods("match")})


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


@dataclass(frozen=True, kw_only=True)
class Mode(Node):
    """One setting of the hardware. Each key takes the place of the spec's; `ports` has terminations only."""

    band: Annotated[Sequence[Band] | None, BANDS] = None
    goals: Annotated[Sequence[Goal] | None, list_of(GOAL, limits.GOALS)] = None
    source: Annotated[End | None, END] = None
    load: Annotated[End | None, END] = None
    ports: Annotated[Mapping[str, End] | None, named_entries(END, limits.CIRCUIT_PORTS, "port")] = None


@dataclass(frozen=True, kw_only=True)
class Problem(Node):
    """A whole spec. Every field also takes the text or mapping that a spec would hold."""

    source: Annotated[End, END] = 50 + 0j
    load: Annotated[End | None, END] = None
    ports: Annotated[Mapping[str, Port] | None, PORTS] = None
    builds: Annotated[Sequence[Build] | None, list_of(node(Build), limits.BUILDS)] = None
    band: Annotated[Sequence[Band] | None, BANDS] = None
    goals: Annotated[Sequence[Goal], list_of(GOAL, limits.GOALS)] = (DEFAULT_GOAL,)
    modes: Annotated[Mapping[str, Mode] | None, named_entries(node(Mode), limits.MODES, "mode")] = None
    network: Annotated[Sequence[Element], ELEMENTS] = (Search(),)
    circuit: Annotated[Sequence[Element] | None, CIRCUIT] = None
    parts: Annotated[Parts, node(Parts)] = NO_DEFAULTS
    board: Annotated[Board | str | None, BOARD] = None
    substrate: Annotated[Substrate | None, node(Substrate)] = None
    power: Annotated[float | None, quantity("W")] = None
    solver: Annotated[Solver, node(Solver)] = Solver()

    def check(self) -> None:
        self._check_settings()
        for name in self.modes or ():
            with in_the_mode(name):
                self.in_mode(name)._check_one_mode()
        if not self.modes:
            self._check_one_mode()

    def _check_settings(self) -> None:
        self.require_one_of("builds", "modes", optional=True)
        for where, part in components(self.netlist, (self.netlist_key,)):
            value = getattr(part, part.setting_key or "name")
            if not self.modes and (isinstance(value, ByMode) or "position" in part.tuned()):
                raise InputError(
                    "this part is set for each mode. Add `modes`, or give it one value or position.", where
                )
            if isinstance(value, ByMode) and (unknown := value.values.keys() - set(self.modes or ())):
                raise InputError(f"no mode is named {quoted(min(unknown))}.", where)

    def in_mode(self, name: str) -> Problem:
        """An ordinary problem. Settings that are yet to be chosen are still tuned values."""
        changes = {key: value for key, value in vars((self.modes or {})[name]).items() if value is not None}
        if ends := changes.get("ports"):
            if unknown := ends.keys() - set(self.ports or ()):
                raise InputError(f"no port is named {quoted(min(unknown))}.", ("modes", name, "ports"))
            changes["ports"] = {
                key: replace(p, impedance=ends.get(key, p.impedance)) for key, p in self.terminals.items()
            }
        with inside(self.netlist_key):
            changes[self.netlist_key] = in_mode(self.netlist, name)
        return replace(self, modes=None, **changes)

    @cached_property
    def by_mode(self) -> dict[str, Problem]:
        return {name: self.in_mode(name) for name in self.modes or ()}

    def _check_one_mode(self) -> None:
        self._check_form()
        for index, goal in enumerate(self.goals):
            with inside("goals", index):
                if not (goal.band or self.band):
                    raise InputError("there is no band. Add one, like 'band: 2400..2484 MHz'.")
                self._check_ports_of(goal.among(list(self.terminals)))
        by_state(self._ends)  # refuses ends whose states differ
        if sum(1 for _ in components(self.netlist)) > limits.PARTS:
            raise InputError(f"the network is past the limit of {limits.PARTS} parts.", (self.netlist_key,))

    def _check_form(self) -> None:
        if self.builds:
            self.require_one_of("load", "ports", "builds")
            self.require_one_of("circuit", "builds")
            check_builds(self.builds, self.netlist)
            return
        if self.ports is None and self.circuit is None:
            if self.load is None:
                raise InputError("load is missing or empty. Add it.")
            return
        self.require_with("ports", "circuit")
        self.require_with("circuit", "ports")
        for key in ("source", "load", "network"):
            if getattr(self, key) != getattr(Problem, key):
                raise InputError(f"`ports` and `circuit` stand in place of {key}. Keep one form.", (key,))
        check_wiring(self.terminals, self.netlist)

    def _check_ports_of(self, goal: Goal) -> None:
        name, port = list(self.terminals.items())[goal.receiving]
        if goal.metric == "common_mode_rejection" and GROUND in port.pair(name):
            raise InputError(f"the port {quoted(name)} is not balanced. Name one with two nodes as `to`.")
        if (
            goal.metric == "efficiency"
            and goal.driven == goal.receiving
            and not of_kind(self.netlist, Antenna)
        ):
            raise InputError("nothing radiates. Add an `antenna`, or a second port to stand for one.")

    @property
    def netlist(self) -> Network:
        """The entries of its circuit, or else the elements of its ladder."""
        return tuple(self.network if self.circuit is None else self.circuit)

    @property
    def netlist_key(self) -> str:
        return "network" if self.circuit is None else "circuit"

    @cached_property
    def terminals(self) -> Mapping[str, Port]:
        """Its ports by name. A ladder has the two ports source and load."""
        return self.ports or dict(zip(LADDER_NODES, (Port(self.source), Port(self.load or 0j)), strict=True))

    @property
    def _ends(self) -> dict[Where, End]:
        return {
            ("ports", name) if self.ports else (name,): port.impedance
            for name, port in self.terminals.items()
        }

    @property
    def driven_ports(self) -> list[int]:
        """The first, and those that a goal sends power in at. A match at the output sends none."""
        goals = [goal for goal in self.banded_goals if goal.is_passband and not goal.kind.default_port]
        is_amplifier = is_active(self.netlist)
        return sorted({0} | {goal.driven for goal in goals if not (is_amplifier and goal.kind.is_reflection)})

    def bands_of(self, port: int) -> list[Band]:
        """Where power is meant to get through, in at or out of this port."""
        goals = [goal for goal in self.banded_goals if goal.is_passband]
        own = [
            g
            for g in goals
            if port == g.driven or (g.kind.has_two_ports and port == g.receiving) or not self.ports
        ]
        return merged([band for goal in own for band in goal.bands]) or self.matched_bands

    @property
    def has_default_goal(self) -> bool:
        return len(self.goals) == 1 and self.goals[0] is DEFAULT_GOAL

    @cached_property
    def banded_goals(self) -> tuple[Goal, ...]:
        """The goals, each with its own band and its ports' places."""
        if self.modes:
            return tuple(
                replace(g, mode=name) for name, own in self.by_mode.items() for g in own.banded_goals
            )
        names = list(self.terminals)
        placed = (replace(goal.among(names), band=goal.band or self.band) for goal in self.goals)
        return tuple(side for goal in placed for side in goal.sides)

    @property
    def bands(self) -> list[Band]:
        return merged([band for goal in self.banded_goals for band in goal.bands])

    @property
    def matched_bands(self) -> list[Band]:
        """Where power is meant to get through."""
        passing = [goal for goal in self.banded_goals if goal.is_passband]
        return merged([band for goal in passing for band in goal.bands]) or self.bands

    @property
    def middle(self) -> float:
        """The frequency midway across the matched bands."""
        return (self.matched_bands[0][0] + self.matched_bands[-1][1]) / 2 or 1.0

    @cached_property
    def states(self) -> dict[str, tuple[Termination, ...]]:
        return by_state(self._ends)

    @property
    def ends(self) -> list[tuple[Where, Termination]]:
        """Every termination once, with its path of keys."""
        found: list[tuple[Where, Termination]] = []
        for where, end in self._ends.items():
            if isinstance(end, States):
                found += [((*where, "states", name), state) for name, state in end.states.items()]
            else:
                found.append((where, end))
        return found

    @property
    def package(self) -> str | None:
        """The largest that any part has."""
        holders = [self.parts, *vars(self.parts).values(), *(part for _, part in components(self.netlist))]
        named = {getattr(holder, "package", None) for holder in holders}
        return next((name for name in PACKAGES if name in named), None)

    @cached_property
    def actual_board(self) -> Board | None:
        """The written board, with any key that it lacks from the package's typical one."""
        typical = PACKAGES[self.package].board if self.package else None
        if isinstance(self.board, Board):
            return replace(typical or Board(), **self.board.given)
        return None if self.board == NO_BOARD else typical

    def sweep(self, f: Array, deviations: Deviations | None = None) -> Sweep:
        if deviations and (posterior := self.posterior_for(deviations)):
            deviations = posterior.correlated(deviations)
        return Sweep(f, self.substrate, self.actual_board, deviations)

    def posterior_for(self, boards: Deviations) -> Posterior | None:
        data = self.load.file if isinstance(self.load, Measured) else None
        return data.posterior if isinstance(data, LearnedLoad) and not boards.data_error else None

    @property
    def span(self) -> Band:
        """The frequencies that all of the problem's data covers."""
        spans = [(0.0, math.inf), *(measurement.span for measurement in self.measurements())]
        return max(low for low, _ in spans), min(high for _, high in spans)

    def measurements(self) -> Iterator[Measurement]:
        for _, end in self.ends:
            yield from terminations.measurements(end)
        for own in self.by_mode.values():
            yield from own.measurements()
        yield from (build.measured.file for build in self.builds or ())
        for data in (part.measurement for _, part in components(self.netlist) if part.measurement):
            yield from choices_of(data).values() or [data]


@contextmanager
def in_the_mode(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"in the mode {quoted(name)}, {error}", error.where) from None


def with_network(problem: Problem, network: Network) -> Problem:
    """On the same board, even if the part whose package gave that board is gone."""
    changes: dict[str, Any] = {problem.netlist_key: network}
    return replace(problem, **changes, board=problem.actual_board or problem.board)
