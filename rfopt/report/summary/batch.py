"""The summary of many runs: one table, one CSV file and one JSON document."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rfopt.report.exports.documents import FORMAT
from rfopt.report.exports.tables import records_csv
from rfopt.report.summary.facts import Facts, Table, counted, percent

STATUSES = ("met", "missed", "error", "internal error")  # in the order of their exit statuses


@dataclass(frozen=True)
class BatchRun:
    """One run of a batch. `result` is what `--json` would print for it alone; `name` is also its folder."""

    name: str
    spec: str
    load: str
    status: str
    message: str = ""  # the verdict, or the error
    network: str = ""
    result: dict[str, Any] | None = None


def all_met(runs: Sequence[BatchRun], planned: int) -> bool:
    return sum(run.status == "met" for run in runs) == planned


def batch_facts(runs: Sequence[BatchRun], planned: int) -> Facts:
    counts = Counter(run.status for run in runs)
    tally = ", ".join(f"{counts[status]:,} {status}" for status in STATUSES if counts[status])
    done = counted(planned, "run")
    if len(runs) < planned:
        done = f"Interrupted after {len(runs):,} of {done}"
    rows = [_row(run) for run in runs]
    table = Table("Runs", ["run", "", "closest goal", "yield", "network, from the source"], rows)
    errors = [f"{run.name}: {run.message}" for run in runs if run.result is None]
    good = all_met(runs, planned)
    return Facts(f"{done}: {tally or 'none finished'}.", good, {"Runs": [table, *errors]}, _warnings(runs))


def _row(run: BatchRun) -> list[str]:
    if run.result is None:
        return [run.name, run.status, "", "", ""]
    boards = percent(run.result["yield"]["fraction"]) if "yield" in run.result else ""
    return [run.name, run.status, run.message, boards, run.network]


def _warnings(runs: Sequence[BatchRun]) -> list[str]:
    """Each once, with the runs that gave it."""
    runs_by_warning: dict[str, list[str]] = {}
    for run in runs:
        for warning in run.result["warnings"] if run.result else ():
            runs_by_warning.setdefault(warning, []).append(run.name)
    return [
        f"{names[0] if len(names) == 1 else counted(len(names), 'run')}: {text}"
        for text, names in runs_by_warning.items()
    ]


def batch_rows(runs: Sequence[BatchRun]) -> list[dict[str, Any]]:
    """Flat, with each goal's figure and each tuned value in SI units."""
    return [
        {"name": run.name, "status": run.status, "spec": run.spec, "load": run.load, "message": run.message}
        | (_figures(run.result) if run.result else {})
        for run in runs
    ]


def _figures(result: dict[str, Any]) -> dict[str, Any]:
    figures, seen = {}, Counter[str]()
    for goal in result["goals"] + result["required"]:
        metric = goal["metric"]
        seen[metric] += 1
        figures[metric if seen[metric] == 1 else f"{metric}_{seen[metric]}"] = goal["after"]
    figures |= {"delivered": result["delivered"]["after"], "parts": result["parts"]}
    figures |= {"yield": result["yield"]["fraction"]} if "yield" in result else {}
    return figures | {f"value {name}": value for name, value in result["values"].items()}


def batch_csv(runs: Sequence[BatchRun]) -> str:
    return records_csv(batch_rows(runs))


def batch_document(runs: Sequence[BatchRun], planned: int) -> dict[str, Any]:
    entries = [
        {"name": run.name, "spec": run.spec, "load": run.load or None, "status": run.status}
        | (run.result or {"met": False, "error": run.message})
        for run in runs
    ]
    return {"format": FORMAT, "met": all_met(runs, planned), "planned": planned, "runs": entries}
