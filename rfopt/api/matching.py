"""`match` and `check`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

lazy from matplotlib.figure import Figure

from rfopt.api.opening import Draft, Spec, draft_of
from rfopt.api.shown import Solved, SolverHistory
from rfopt.circuit.build import Fitted
from rfopt.circuit.elements import Network
from rfopt.circuit.netlist import as_circuit, is_circuit
from rfopt.circuit.terminations import measurements
from rfopt.design import solve
from rfopt.design.result import Match
from rfopt.design.tuning import Progress
from rfopt.engine.ladder import LADDER_NODES
from rfopt.errors import InputError
from rfopt.goals.contours import Contours
from rfopt.goals.problem import Problem
from rfopt.report import traces
from rfopt.report.exports.match_json import match_document
from rfopt.report.exports.touchstone import skrf_network, with_noise
from rfopt.report.folder import Files
from rfopt.report.summary.facts import Facts, counted
from rfopt.report.summary.match import MATCH_COST, match_facts, warnings_of
from rfopt.solvers.outcome import History, Stop
lazy from rfopt.design.builds.rounds import predict, propose
lazy from rfopt.design.modes.solving import check_modes, solve_modes
lazy from rfopt.report.exports.spice import spice_text
lazy from rfopt.report.html import schematic_svg
lazy from rfopt.report.match_files import match_files
lazy from rfopt.report.plots.figures import drawn
lazy from rfopt.report.plots.pictures import response_drawing


@dataclass(frozen=True, repr=False)
class MatchResult(Solved):
    """What `match` and `check` return. `details` holds everything as plain data."""

    details: Match
    spec_path: Path | None = None

    @property
    def met(self) -> bool:
        return self.details.met

    @property
    def values(self) -> dict[str, float]:
        """The tuned values in SI units, by name: "L1", or "TL1.degrees"."""
        return self.details.design.values

    @property
    def network(self) -> Network:
        """The design's elements, ready to be the network of another `Problem`."""
        return self.details.design.network

    @property
    def circuit(self) -> Network:
        """The same as a circuit's entries, ready to be the `circuit` of another `Problem`."""
        return self.network if is_circuit(self.network) else as_circuit(self.network, LADDER_NODES)

    @property
    def modes(self) -> dict[str, MatchResult]:
        """The design in each mode's setting, as an ordinary result."""
        return {name: replace(self, details=match) for name, match in self.details.by_mode.items()}

    def _require_one_mode(self) -> None:
        if modes := self.details.by_mode:
            raise InputError(f"this differs by mode. Take one, like result.modes[{next(iter(modes))!r}].")

    @property
    def history(self) -> History:
        return self.details.history

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(warnings_of(self.details))

    @property
    def yield_fraction(self) -> float | None:
        """The share of simulated boards that pass; None if parts and board are exact."""
        return self.details.design.boards.fraction if self.details.design.boards else None

    @property
    def title(self) -> str:
        files = [data.name for data in self.details.spec.measurements()]
        return self.spec_path.name if self.spec_path else next(iter(files), "")

    @property
    def alternatives(self) -> list[MatchResult]:
        """A search's best design for each count of parts, from none upward."""
        details = self.details
        recommended = details.design if details.is_recommended else None
        return [
            replace(self, details=replace(details, design=design, is_recommended=design is recommended))
            for design in details.alternatives
        ]

    def pick(self, parts: int) -> MatchResult:
        """The alternative to which the search gave this many parts."""
        by_size = {result.details.design.size: result for result in self.alternatives}
        if parts not in by_size:
            choices = (
                f"Pick {min(by_size)} to {max(by_size)}." if by_size else "Only a search has alternatives."
            )
            raise InputError(f"there is no design of {counted(parts, 'part')} to pick. {choices}")
        return by_size[parts]

    def facts(self) -> Facts:
        return match_facts(self.details)

    def to_dict(self) -> dict[str, Any]:
        return match_document(self.details)

    def to_skrf(self, with_load: bool = False, frequencies: Any = None) -> Any:
        """The network as a `skrf.Network` against 50 ohm; or its first port, with the others terminated.

        `frequencies` are in hertz, or a `skrf.Frequency`. An amplifier has its noise data.
        """
        self._require_one_mode()
        built = self.details.built
        if frequencies is None:
            f = traces.exported_frequencies(self.details, with_load)
        else:
            f = traces.checked_frequencies(built, getattr(frequencies, "f", frequencies), with_load)
        if with_load:
            return skrf_network(f, next(iter(traces.matched_s(built, f).values())), "matched")
        return with_noise(
            skrf_network(f, traces.network_s(built, f), "network"), traces.network_noise(built, f)
        )

    def to_spice(self) -> str:
        """The network as the subcircuit `match`, with the nodes `in` and `out`."""
        self._require_one_mode()
        return spice_text(self.details.built)

    def to_svg(self) -> str:
        """The schematic."""
        return schematic_svg(self.details.design.printed, self.details.built.terminals)

    def plot(self) -> Figure:
        """Return loss before and after, beside the Smith chart."""
        return drawn(response_drawing(self.details, self.title), on_screen=True)

    def _run(self) -> SolverHistory:
        solver_path = self.details.design.solver_path
        units = {change.name: change.unit for change in self.details.design.changes}
        cost = solver_path.over_values.cost if solver_path else None
        return SolverHistory(self.history, cost, self.values, units, MATCH_COST, is_circuit=True)

    def _files(self, folder: Path, plots: bool) -> Files:
        return match_files(self.details, self.title, folder, plots)

    def _inputs(self) -> Iterable[Path | None]:
        problems = (self.details.spec, self.details.built)
        targets = [goal.target for goal in self.details.problem.banded_goals]
        of_goals = [target.file for target in targets if isinstance(target, Contours)]
        of_goals += [data.path for target in targets for data in measurements(target) if data.path]
        return [
            self.spec_path,
            *of_goals,
            *(data.path for problem in problems for data in problem.measurements()),
        ]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a search or a batch. `result` holds the best so far, or the runs that were finished."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result


def match(
    spec: Spec,
    *,
    band: Any = None,
    goal: Any = None,
    source: Any = None,
    load: Any = None,
    columns: Sequence[str] | None = None,
    max_parts: int | None = None,
    dc: str | None = None,
    package: str | None = None,
    pads: Sequence[str] | str | None = None,
    method: str | None = None,
    maximize: str | None = None,
    trials: int | None = None,
    seed: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> MatchResult:
    """Tunes or finds the network of a spec: a path, a mapping in the spec's grammar, or a `Problem`.

    Given only a load (a data file or a `skrf.Network`) and a `band`, it searches over the parts
    of a package that suits the band. With `pads`, like ["shunt", "series"], that file was measured
    through links on those pads. The other arguments take the place of the spec's own; `goal` is a
    return loss in dB, and `overrides` sets any key, like {"parts.L.q": 30}. `progress` is called
    with a task and its finished share. Bad input raises `InputError`.
    """
    options = {"band": band, "goal": goal, "source": source, "load": load, "columns": columns}
    options |= {"max_parts": max_parts, "dc": dc, "package": package, "method": method, "maximize": maximize}
    draft = draft_of(spec, options | {"pads": pads, "trials": trials, "seed": seed, "overrides": overrides})
    return match_draft(draft, progress or solve.no_progress)


def match_draft(draft: Draft, progress: Progress = solve.no_progress) -> MatchResult:
    problem = draft.problem()
    with draft.document.placing_errors():
        found = _solve(problem, progress)
    result = MatchResult(replace(found, is_assumed=draft.is_assumed), draft.document.path)
    if found.run.stop is Stop.INTERRUPTED:
        raise Interrupted(result)
    return result


def _solve(problem: Problem, progress: Progress) -> Match:
    if problem.builds:
        return propose(problem, progress)
    if problem.modes:
        return solve_modes(problem, progress)
    return solve.solve(problem, progress)


def check(
    spec: Spec,
    *,
    band: Any = None,
    goal: Any = None,
    source: Any = None,
    load: Any = None,
    columns: Sequence[str] | None = None,
    fitted: Sequence[Any] | str | None = None,
    trials: int | None = None,
    seed: int | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> MatchResult:
    """Evaluates a design as written: a tuned value counts as its start. The arguments are as for `match`.

    With builds, it predicts the one that has `fitted` on its pads, like ["1 pF", "2.7 nH", "empty"].
    """
    options = {"band": band, "goal": goal, "source": source, "load": load, "columns": columns}
    options |= {"fitted": fitted, "trials": trials, "seed": seed, "overrides": overrides}
    return check_draft(draft_of(spec, options))


def check_draft(draft: Draft) -> MatchResult:
    problem = draft.problem()
    if draft.fitted and not problem.builds:
        raise InputError("fitted parts are for a spec with `builds`. Else write them in its network.")
    with draft.document.placing_errors():
        return MatchResult(_evaluate(problem, draft.fitted), draft.document.path)


def _evaluate(problem: Problem, fitted: Fitted | None) -> Match:
    if problem.builds:
        return predict(problem, fitted)
    if problem.modes:
        return check_modes(problem)
    return solve.check(problem)
