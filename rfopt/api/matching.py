"""`match` and `check`."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rfopt.api.shown import Run, Solved
from rfopt.circuit.elements import Network
from rfopt.grammar import read_node
from rfopt.matching import solve, traces
from rfopt.matching.problem import Problem, Solver
from rfopt.matching.result import Match
from rfopt.matching.tuning import Progress
from rfopt.report.facts import Facts
from rfopt.report.folder import Files
from rfopt.report.match_facts import match_facts
from rfopt.report.match_files import MATCH_COST, match_files
from rfopt.report.match_json import match_document
from rfopt.report.touchstone import skrf_network
from rfopt.solvers.outcome import History
from rfopt.spec.document import Document, read_document

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Spec = str | os.PathLike[str] | Mapping[str, Any] | Problem


@dataclass(frozen=True, repr=False)
class MatchResult(Solved):
    """What `match` and `check` return. `details` holds everything as plain data."""

    details: Match
    spec_path: Path | None = None

    @property
    def met(self) -> bool:
        return self.details.design.met

    @property
    def values(self) -> dict[str, float]:
        """The tuned values in SI units, by name: "L1", or "TL1.degrees"."""
        return self.details.design.values

    @property
    def network(self) -> Network:
        """The design's elements, ready to be the network of another `Problem`."""
        return self.details.design.network

    @property
    def history(self) -> History:
        return self.details.history

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.details.all_warnings

    @property
    def title(self) -> str:
        return self.spec_path.name if self.spec_path else ""

    def facts(self) -> Facts:
        return match_facts(self.details)

    def to_dict(self) -> dict[str, Any]:
        return match_document(self.details)

    def to_skrf(self, with_load: bool = False) -> Any:
        """The network as a two-port `skrf.Network` against 50 ohm, or with its load as a one-port."""
        f = traces.exported_frequencies(self.details)
        if with_load:
            return skrf_network(f, next(iter(traces.matched_s(self.details, f).values())), "matched")
        return skrf_network(f, traces.network_s(self.details, f), "network")

    def plot(self) -> "Figure":
        """Return loss before and after, beside the Smith chart."""
        from rfopt.report.figures import drawn
        from rfopt.report.match_plot import draw_match

        return drawn(partial(draw_match, self.details, self.title), on_screen=True)

    def _run(self) -> Run:
        landscape = self.details.landscape
        units = {change.name: change.unit for change in self.details.design.changes}
        return Run(self.history, landscape.cost if landscape else None, self.values, units, MATCH_COST, True)

    def _files(self, folder: Path) -> Files:
        return match_files(self.details, self.title, folder)

    def _inputs(self) -> Iterable[Path | None]:
        return [self.spec_path, *(data.path for data in self.details.problem.measurements())]


def match(
    spec: Spec, *, method: str | None = None, seed: int | None = None, progress: Progress | None = None
) -> MatchResult:
    """Tunes the network of a spec: a path, a mapping in the spec's grammar, or a `Problem`.

    `method` and `seed` take the place of the spec's. `progress` is called with a task and its
    finished share. Bad input raises `InputError`.
    """
    document, problem = _open(spec)
    chosen = {key: value for key, value in (("method", method), ("seed", seed)) if value is not None}
    problem = replace(problem, solver=read_node(Solver, vars(problem.solver) | chosen, document.folder))
    with document.placing_errors():
        return MatchResult(solve.solve(problem, progress or solve.no_progress), document.path)


def check(spec: Spec) -> MatchResult:
    """Evaluates a design as written. A tuned value counts as its start."""
    document, problem = _open(spec)
    with document.placing_errors():
        return MatchResult(solve.check(problem), document.path)


def _open(spec: Spec) -> tuple[Document, Problem]:
    document = read_document(Path(spec)) if isinstance(spec, str | os.PathLike) else Document(spec)
    with document.placing_errors():
        return document, read_node(Problem, document.data, document.folder)
