"""The design on the page, and everything that can be done to it. It lives here, so a reload keeps it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Thread
from typing import Any

from rfopt.api.matching import Interrupted, MatchResult, check, check_draft, match, match_draft
from rfopt.api.opening import draft_of
from rfopt.circuit.build import FITTED
from rfopt.circuit.component import Component
from rfopt.circuit.elements import Series, Shunt
from rfopt.circuit.stages import Element
from rfopt.circuit.tree import map_components
from rfopt.design.builds.bench import fitted_network
from rfopt.design.checks import check_microstrip, check_units
from rfopt.design.setup import bound, bound_netlist, scale_of, set_up
from rfopt.design.topology.topologies import searches
from rfopt.errors import InputError, quoted
from rfopt.goals.goal import BANDS, read_goal
from rfopt.goals.problem import Problem, with_network
from rfopt.live.knobs import Knob, Tunables, knobs_of, with_free_values, with_value
from rfopt.measured.measurement import Measurement
from rfopt.report.summary.facts import counted
from rfopt.units import parse_quantity

MOST_UNDONE = 200


@dataclass(frozen=True)
class Snapshot:
    """What undo brings back. `problem` has every value fixed."""

    problem: Problem
    tunables: Tunables
    locked: frozenset[str]
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)  # each slider's, once it is known


class Job:
    """An optimization in the background."""

    def __init__(self, problem: Problem) -> None:
        self.task, self.share, self.is_stopped = "starting", 0.0, False
        self.outcome: MatchResult | str = "It failed with an internal error. The design is as it was."
        self.thread = Thread(target=self._run, args=(problem,), daemon=True)
        self.thread.start()

    def _progress(self, task: str, share: float) -> None:
        self.task, self.share = task, share
        if self.is_stopped:
            raise KeyboardInterrupt

    def _run(self, problem: Problem) -> None:
        try:
            self.outcome = match(problem, progress=self._progress)
        except Interrupted as interrupt:
            self.outcome = interrupt.result
        except KeyboardInterrupt:
            self.outcome = "Stopped. The design is as it was."
        except InputError as error:
            self.outcome = str(error)


class Workbench:
    def __init__(self, spec: Path, options: Mapping[str, Any], folder: Path) -> None:
        self.spec, self.options, self.folder = spec, options, folder
        self.earlier: list[Snapshot] = []
        self.revision, self.message, self.shows_spread = 0, "", False
        self.unread: list[Path] = []  # changed and unreadable; `file_error` stays until they can be read
        self.file_error = ""
        self.job: Job | None = None
        self.kept: Problem | None = None
        self.chosen_mode: str | None = None
        self.now = self._opened()

    @property
    def problem(self) -> Problem:
        return self.now.problem

    def _mode_of(self, problem: Problem) -> str | None:
        """The chosen mode, or else the first: a design from before the spec was edited may not have it."""
        modes = problem.modes or ()
        return self.chosen_mode if self.chosen_mode in modes else next(iter(modes), None)

    @property
    def mode(self) -> str | None:
        return self._mode_of(self.problem)

    def shown(self, problem: Problem) -> Problem:
        """In the mode that is chosen."""
        mode = self._mode_of(problem)
        return problem if mode is None else problem.in_mode(mode)

    @property
    def knobs(self) -> dict[str, Knob]:
        return knobs_of(self.problem.netlist, self.now.tunables)

    def _opened(self) -> Snapshot:
        """The design as written if it has all its values, and else the best that is found."""
        draft = draft_of(self.spec, self.options)
        try:
            result = match_draft(draft) if draft.problem().builds else check_draft(draft)
        except InputError:
            result = match_draft(draft)
        found = result.details
        self.scale = scale_of(found.problem) if found.problem.modes else set_up(found.problem).scale
        network, space = bound_netlist(found.problem, self.scale)
        tunables = Tunables.of(network, space)
        self.choices = {counted(design.size, "part"): design.network for design in found.alternatives}
        for build in found.round.builds if found.round else ():
            self.choices[f"build {build.number}"] = fitted_network(found.problem, build.fitted)
        self.has_builds, self.chosen_mode = bool(found.round), None
        self.files = result.inputs()
        self.stamps = self._stamps()
        written = knobs_of(network, Tunables({}, {}))
        if tunables.parameters or searches(found.problem.netlist):
            locked = set(written)  # the spec says what to tune, so what it fixes stays fixed
        else:
            locked = {name for name, knob in written.items() if knob.sets_line_impedance}
        return Snapshot(found.built, tunables, frozenset(locked))

    def _stamps(self) -> dict[Path, tuple[int, int] | None]:
        return {
            path: (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None
            for path in self.files
        }

    def follow(self) -> None:
        """Takes up a finished optimization, and any file that has changed."""
        if self.job and not self.job.thread.is_alive():
            self._finish(self.job)
        if not self.job:
            self._follow_files()

    def _finish(self, job: Job) -> None:
        self.job = None
        self.revision += 1
        if isinstance(job.outcome, str):
            self.message = job.outcome
        else:
            self.message = " ".join(job.outcome.warnings)
            self._change(with_network(self.problem, job.outcome.network), is_new=True)

    def _follow_files(self) -> None:
        stamps = self._stamps()
        if stamps == self.stamps:
            return
        changed = [path for path in stamps if stamps[path] != self.stamps[path] or path in self.unread]
        self.stamps = stamps
        self.revision += 1
        try:
            self._reread(changed)
        except InputError as error:
            self.unread, self.file_error = changed, f"{error} The page still shows the data from before."
        else:
            self.unread, self.file_error = [], ""
            self.message = f"Read {', '.join(path.name for path in changed)} again."

    def _reread(self, changed: list[Path]) -> None:
        """A new measurement keeps the parts and the goals. A new spec starts afresh, and can be undone."""
        draft = draft_of(self.spec, self.options)
        spec = draft.document.path
        if self.has_builds or (spec and spec.resolve() in map(Path.resolve, changed)):
            opened = self._opened()
            self.earlier.append(self.now)
            self.now = opened
        else:
            self._change(self._checked(self._with_data_of(draft.problem())))

    def _with_data_of(self, new: Problem) -> Problem:
        data = {own.path: own for own in new.measurements() if own.path}

        def reread(part: Component) -> Component:
            return part.with_values(
                {k: data.get(v.path, v) for k, v in vars(part).items() if type(v) is Measurement and v.path}
            )

        network = map_components(self.problem.netlist, reread)
        modes = self.problem.modes and {
            name: replace((new.modes or {}).get(name, mode), band=mode.band, goals=mode.goals)
            for name, mode in self.problem.modes.items()
        }
        ends = replace(self.problem, source=new.source, load=new.load, ports=new.ports, modes=modes)
        return with_network(ends, network)

    def _checked(self, problem: Problem) -> Problem:
        problem.check()
        for own in problem.by_mode.values() or [problem]:
            set_up(own)
        return problem

    def _change(self, problem: Problem, is_new: bool = False, **keys: Any) -> None:
        """With `is_new`, its values may be far from the old ones, so the sliders get new ranges."""
        self.earlier = [*self.earlier[-MOST_UNDONE:], self.now]
        self.now = replace(self.now, problem=problem, ranges={} if is_new else self.now.ranges, **keys)

    def act(self, given: Mapping[str, Any]) -> None:
        """Raises InputError, and then changes nothing."""
        edits: dict[str, Callable[[Mapping[str, Any]], None]] = {
            "set": self._set,
            "lock": self._lock,
            "goal": self._goal,
            "add": self._add,
            "remove": self._remove,
            "replace": self._replace,
            "pick": self._pick,
            "undo": self._undo,
            "optimize": self._optimize,
            "save": self._save,
        }
        views = {"view": self._view, "keep": self._keep, "stop": self._stop}
        action = _one_of(edits | views, given.get("do"))
        if self.job and given["do"] in edits:
            raise InputError("the optimizer is running. Wait for it, or stop it.")
        message, self.message = self.message, ""
        try:
            action(given)
        except InputError:
            self.message = message
            raise
        self.revision += 1

    def _set(self, given: Mapping[str, Any]) -> None:
        knob = _one_of(self.knobs, given.get("name"))
        value = knob.read(self._asked_value(knob, given))
        network = with_value(self.problem.netlist, knob, value, self.mode, self.now.tunables)
        problem = with_network(self.problem, network)
        check_units(self.shown(problem), self.scale.z)
        check_microstrip(problem)
        if given.get("continues"):  # one drag is one step of undo
            self.now = replace(self.now, problem=problem)
        else:
            self._change(problem, is_new="value" in given)

    def _asked_value(self, knob: Knob, given: Mapping[str, Any]) -> Any:
        """One `step` away, the stock value `near` a slider's, or the `value` as typed."""
        stock = knob.stock(self.problem, self.now.tunables)
        if "step" in given:
            return knob.stepped(knob.value(self.mode), given["step"] == 1, stock)
        if "near" in given:
            near = parse_quantity(given["near"], "")
            return min(stock, key=lambda value: abs(value - near)) if stock else float(f"{near:.4g}")
        return given.get("value")

    def _lock(self, given: Mapping[str, Any]) -> None:
        self._change(self.problem, locked=self.now.locked ^ {_one_of(self.knobs, given.get("name")).name})

    def _goal(self, given: Mapping[str, Any]) -> None:
        """A goal that a mode takes from the spec becomes that mode's own."""
        goals = list(self.shown(self.problem).goals)
        index = _index(given, len(goals))
        band = BANDS.read(str(given.get("band")).split(", "), Path())
        goals[index] = read_goal(replace(goals[index], band=band), Path())
        if given.get("limit") and goals[index].kind.fixed_within is None:
            goals[index] = read_goal(
                replace(goals[index], limit=given["limit"], other_limit=None, is_read=False), Path()
            )
        modes, mode = self.problem.modes, self.mode
        if modes and mode:
            problem = replace(self.problem, modes={**modes, mode: replace(modes[mode], goals=goals)})
        else:
            problem = replace(self.problem, goals=goals)
        self._change(self._checked(problem))

    def _ladder(self) -> list[Element]:
        if self.problem.circuit:
            raise InputError("parts are added and removed in a ladder only. Edit the spec.")
        return list(self.problem.netlist)

    def _arm(self, given: Mapping[str, Any]) -> Element:
        (part,) = FITTED.read([str(given.get("value"))], Path())
        arm: Element = _one_of({"series": Series, "shunt": Shunt}, given.get("place"))(part)
        return arm

    def _set_ladder(self, elements: list[Element]) -> None:
        """A new part may take the name of one that is gone, and must not take its range or lock."""
        kept, tunables = knobs_of(tuple(elements), Tunables({}, {})), self.now.tunables
        names = {str(knob.part.name).lower() for knob in kept.values()}
        tunables = Tunables(
            {name: own for name, own in tunables.parameters.items() if name in kept},
            {name: own for name, own in tunables.leaders.items() if name in kept and own.lower() in names},
        )
        network, _ = bound(self.problem, elements, self.scale)
        problem = self._checked(with_network(self.problem, network))
        self._change(problem, is_new=True, tunables=tunables, locked=self.now.locked & set(kept))

    def _add(self, given: Mapping[str, Any]) -> None:
        elements = self._ladder()
        elements.insert(_index(given, len(elements) + 1), self._arm(given))
        self._set_ladder(elements)

    def _replace(self, given: Mapping[str, Any]) -> None:
        elements = self._ladder()
        elements[_index(given, len(elements))] = self._arm(given)
        self._set_ladder(elements)

    def _remove(self, given: Mapping[str, Any]) -> None:
        elements = self._ladder()
        del elements[_index(given, len(elements))]
        self._set_ladder(elements)

    def _pick(self, given: Mapping[str, Any]) -> None:
        self._change(with_network(self.problem, _one_of(self.choices, given.get("name"))), is_new=True)

    def _undo(self, _: Mapping[str, Any]) -> None:
        self.now = self.earlier.pop() if self.earlier else self.now

    def _optimize(self, _: Mapping[str, Any]) -> None:
        if not set(self.knobs) - self.now.locked:
            raise InputError("every value is locked. Unlock one to optimize.")
        self.job = Job(
            with_network(self.problem, with_free_values(self.problem, self.now.tunables, self.now.locked))
        )

    def _stop(self, _: Mapping[str, Any]) -> None:
        if self.job:
            self.job.is_stopped = True

    def _save(self, _: Mapping[str, Any]) -> None:
        result = replace(check(self.problem), spec_path=self.spec)
        self.message = f"Saved in {result.save(self.folder)}."

    def _view(self, given: Mapping[str, Any]) -> None:
        if "mode" in given:
            self.chosen_mode = _one_of({name: name for name in self.problem.modes or ()}, given["mode"])
        self.shows_spread = bool(given.get("spread", self.shows_spread))

    def _keep(self, _: Mapping[str, Any]) -> None:
        self.kept = None if self.kept else self.problem


def _one_of[T](known: Mapping[str, T], name: object) -> T:
    if not isinstance(name, str) or name not in known:
        raise InputError(f"{quoted(name)} is not on the page. Reload it.")
    return known[name]


def _index(given: Mapping[str, Any], count: int) -> int:
    return _one_of({str(k): k for k in range(count)}, str(given.get("index")))
