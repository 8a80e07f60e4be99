"""`match_many` and `check_many`: many specs, or one spec over many loads."""

import inspect
import os
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from rfopt.api import workers
from rfopt.api.matching import Interrupted, MatchResult, check, check_draft, match, match_draft
from rfopt.api.opening import Draft, draft_of
from rfopt.api.planning import SUMMARY_CSV, SUMMARY_JSON, Named, named
from rfopt.api.shown import SAVE_OPTIONS, Shown
from rfopt.design.tuning import Progress
from rfopt.errors import InputError
from rfopt.report.exports.documents import json_text
from rfopt.report.folder import Files, add_files, locked, mark_as_failed, refuse_to_overwrite, write_folder
from rfopt.report.summary.batch import (
    STATUSES,
    BatchRun,
    all_met,
    batch_csv,
    batch_document,
    batch_facts,
    batch_rows,
)
from rfopt.report.summary.facts import Facts
from rfopt.report.summary.text_schematic import one_line
from rfopt.report.summary.verdict import closest_goal

BATCH_LOCK = ".rfopt-batch.lock"  # held throughout, so that a summary describes the folders beside it
_KEYS_WITH_FILES = ("source", "load", "network", "parts", "ports", "circuit")


@dataclass(frozen=True, repr=False)
class BatchResult(Shown):
    """What `match_many` and `check_many` return. `runs` are in the order that they were given."""

    runs: Sequence[BatchRun]
    planned: int
    _input_files: Sequence[Path] = field(default=(), compare=False)

    @property
    def met(self) -> bool:
        return all_met(self.runs, self.planned)

    @property
    def status(self) -> int:
        """The worst exit status of any run."""
        return max((STATUSES.index(run.status) for run in self.runs), default=0)

    def rows(self) -> list[dict[str, Any]]:
        """The rows of summary.csv, ready for a DataFrame."""
        return batch_rows(self.runs)

    def facts(self) -> Facts:
        return batch_facts(self.runs, self.planned)

    def to_dict(self) -> dict[str, Any]:
        return batch_document(self.runs, self.planned)

    def _files(self, folder: Path, plots: bool) -> Files:
        return {SUMMARY_CSV: batch_csv(self.runs), SUMMARY_JSON: json_text(self.to_dict())}

    def _write(self, folder: Path, files: Files) -> Path:
        """A summary is about the folders beside it.

        A run in its own folder, such as the nominal design, stays.
        """
        add_files(folder, files, self.inputs())
        return folder

    def _inputs(self) -> Iterable[Path | None]:
        return self._input_files


class _Task(NamedTuple):
    """A run for a worker. `number` is its place in the batch. With no `draft`, it has failed already."""

    number: int
    run: BatchRun
    draft: Draft | None
    folder: Path | None


@dataclass(frozen=True)
class _Outcome:
    """What a worker returns. It writes no files itself, since it may be on another machine."""

    number: int
    run: BatchRun
    files: Files = field(default_factory=dict)
    inputs: Sequence[Path] = ()


def match_many(
    specs: Any,
    loads: Any = None,
    *,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    pick: int | None = None,
    **options: Any,
) -> BatchResult:
    """Runs `match` on each spec, with each of the `loads` if there are any.

    Each is one, a list, a folder or a pattern like "units/*.s1p". With `out`, every run gets a folder
    there as soon as it ends. `jobs` processes share the work (-1 for one on each core), or else the
    Dask cluster of a `scheduler`. `options` are those of `match` and of a result's `save`. A run that
    fails is reported, and the others go on.
    """
    batch = _Batch(partial(_match, pick), _checked(options, match), out)
    return batch.run(specs, loads, jobs, scheduler, progress)


def check_many(
    specs: Any,
    loads: Any = None,
    *,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> BatchResult:
    """Runs `check` on each spec and load. The arguments are those of `match_many`."""
    batch = _Batch(check_draft, _checked(options, check), out, "-check")
    return batch.run(specs, loads, jobs, scheduler, progress)


def _checked(options: dict[str, Any], single: Callable[..., Any]) -> dict[str, Any]:
    """Raises TypeError for a keyword that neither `single` nor `save` takes."""
    inspect.signature(single).bind(None, **{key: options[key] for key in options if key not in SAVE_OPTIONS})
    return options


def _match(pick: int | None, draft: Draft) -> MatchResult:
    try:
        result = match_draft(draft)
    except Interrupted:
        raise KeyboardInterrupt from None  # half a search is not a finished run
    return result if pick is None else result.pick(pick)


def _failed(run: BatchRun, error: Exception) -> BatchRun:
    if isinstance(error, InputError):
        return replace(run, status="error", message=str(error), result=None)
    return replace(
        run, status="internal error", message="".join(traceback.format_exception(error)), result=None
    )


def _work(solve: Callable[[Draft], MatchResult], saving: Mapping[str, Any], task: _Task) -> _Outcome:
    if task.draft is None:
        return _Outcome(task.number, task.run)
    try:
        result = solve(task.draft)
        run = replace(
            task.run,
            status="met" if result.met else "missed",
            message=closest_goal(result.details.design),
            network=one_line(result.network),
            result=result.to_dict(),
        )
        files = result._all_files(task.folder, **saving) if task.folder else {}
        return _Outcome(task.number, run, files, result.inputs())
    except Exception as error:
        return _Outcome(task.number, _failed(task.run, error))


def _lost(task: _Task) -> _Outcome:
    message = "its worker was killed twice, perhaps for lack of memory. Run it alone, or with fewer --jobs."
    return _Outcome(task.number, replace(task.run, status="internal error", message=message))


class _Batch:
    def __init__(
        self, solve: Callable[[Draft], MatchResult], options: Mapping[str, Any], out: Any, suffix: str = ""
    ) -> None:
        self.options, self.suffix, self.out = options, suffix, None if out is None else Path(out).resolve()
        self.work = partial(_work, solve, {key: options[key] for key in SAVE_OPTIONS if key in options})
        self.inputs: dict[Path, set[Path]] = {}  # by their folder, so that saving a run looks at few

    def run(
        self, specs: Any, loads: Any, jobs: int | None, scheduler: str | None, progress: Progress | None
    ) -> BatchResult:
        if jobs == 0:
            raise InputError("jobs cannot be 0. Give a count of processes, or -1 for one on each core.")
        specs, loads = named(specs, "spec"), [None] if loads is None else named(loads, "load")
        self._note_inputs(Path(one.label) for one in (*specs, *loads) if one and one.label)
        if self.out:
            refuse_to_overwrite(self.out, (SUMMARY_CSV, SUMMARY_JSON), self.inputs.get(self.out, ()))
        with workers.cluster(scheduler), locked(self.out, BATCH_LOCK) if self.out else nullcontext():
            return self._run_all(specs, loads, jobs, progress)

    def _run_all(
        self, specs: list[Named], loads: list[Named | None], jobs: int | None, progress: Progress | None
    ) -> BatchResult:
        planned, finished = len(specs) * len(loads), dict[int, BatchRun]()
        tasks = self._tasks(specs, loads, workers.shares_this_disk())
        try:
            with closing(workers.results_of(self.work, tasks, jobs, _lost)) as results:
                for done in results:
                    self._note_inputs(done.inputs)
                    finished[done.number] = self._saved(done)
                    if progress:
                        progress(f"{len(finished):,} of {planned:,} runs", len(finished) / planned)
        except KeyboardInterrupt:
            raise Interrupted(self._result(finished, planned)) from None
        finally:
            if self.out and finished:
                self._result(finished, planned).save(self.out)
        return self._result(finished, planned)

    def _note_inputs(self, paths: Iterable[Path]) -> None:
        for path in paths:
            file = Path(os.path.realpath(path))
            self.inputs.setdefault(file.parent, set()).add(file)

    def _result(self, finished: Mapping[int, BatchRun], planned: int) -> BatchResult:
        inputs = [file for files in self.inputs.values() for file in files]
        return BatchResult([finished[number] for number in sorted(finished)], planned, inputs)

    def _tasks(self, specs: list[Named], loads: list[Named | None], is_local: bool) -> Iterator[_Task]:
        numbers = count()
        for spec in specs:
            shared = self._shared(spec, len(loads) > 1)
            for load in loads:
                name = self._run_name(spec, load, len(specs) > 1)
                run = BatchRun(name, spec.label, load.label if load else "", "")
                try:
                    draft = _unless_failed(shared).with_load(load.item if load else None)
                    if not is_local:
                        draft = draft.with_files_read(*_KEYS_WITH_FILES)
                except Exception as error:
                    yield _Task(next(numbers), _failed(run, error), None, None)
                else:
                    yield _Task(next(numbers), run, draft, self.out and self.out / name)

    def _run_name(self, spec: Named, load: Named | None, has_many_specs: bool) -> str:
        if load is None:
            return spec.name + self.suffix
        return f"{spec.name}{self.suffix}/{load.name}" if has_many_specs else load.name

    def _shared(self, spec: Named, is_reused: bool) -> Draft | InputError:
        """What all loads of a spec share, read once. An error is kept, to be reported for each run."""
        try:
            draft = draft_of(spec.item, self.options)
            return draft.with_files_read("source", "network", "parts") if is_reused else draft
        except InputError as error:
            return error

    def _saved(self, done: _Outcome) -> BatchRun:
        if not self.out:
            return done.run
        folder = self.out / done.run.name
        inputs = [*done.inputs, *self.inputs.get(folder.resolve(), ())]
        try:
            if done.files:
                write_folder(folder, done.files, inputs)
            else:
                mark_as_failed(folder, json_text({"met": False, "error": done.run.message}), inputs)
        except (InputError, OSError) as error:
            return _failed(done.run, error)
        return done.run


def _unless_failed(draft: Draft | InputError) -> Draft:
    if isinstance(draft, InputError):
        raise InputError(str(draft))
    return draft
