"""From what the user passed as a spec, with any overrides, to a checked problem."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rfopt.circuit.search import Search
from rfopt.errors import InputError
from rfopt.grammar import plain_key, read_node
from rfopt.matching.assumed import with_realistic_parts
from rfopt.matching.problem import Problem
from rfopt.matching.search.topologies import searches
from rfopt.measured.files import is_network, is_touchstone, locate, names_data_file
from rfopt.spec.document import Document, read_document
from rfopt.spec.overrides import overridden, value_at

Spec = Any  # a path, a mapping in the spec's grammar, a Problem, or a load: a data file or a skrf.Network


@dataclass(frozen=True)
class Opened:
    """`is_assumed` says that there was no spec, only a load."""

    document: Document
    problem: Problem
    is_assumed: bool


def open_spec(spec: Spec, options: Mapping[str, Any], overrides: Mapping[str, Any] | None) -> Opened:
    """`options` are the keyword arguments of `match`; those that are None change nothing."""
    is_path = isinstance(spec, str | os.PathLike)
    is_assumed = is_network(spec) or (is_path and names_data_file(spec))
    document = (
        Document({"load": spec}) if is_assumed else read_document(Path(spec)) if is_path else Document(spec)
    )
    changes = _as_overrides(options) | dict(overrides or {})
    if is_assumed and "band" not in changes:
        raise InputError("a load alone needs a band. Give one, like --band 2400..2484MHz.")
    document = overridden(
        document, _load_changes(document, changes.pop("load", None), options.get("columns"))
    )
    document = overridden(document, changes)
    with document.placing_errors():
        problem = read_node(Problem, document.data, document.folder)
        if options.get("band") is not None and all(goal.band for goal in problem.goals):
            raise InputError(
                "every goal has its own band, so the band given would change nothing.", ("band",)
            )
        problem = with_realistic_parts(problem) if is_assumed else problem
    return Opened(document, _with_most_parts(problem, options.get("max_parts")), is_assumed)


def _as_overrides(options: Mapping[str, Any]) -> dict[str, Any]:
    places = {
        "band": "band",
        "source": "source",
        "load": "load",
        "method": "solver.method",
        "seed": "solver.seed",
        "trials": "solver.trials",
        "maximize": "solver.maximize",
    }
    changes = {place: options[name] for name, place in places.items() if options.get(name) is not None}
    for end in changes.keys() & {"source", "load"}:
        if isinstance(changes[end], str | os.PathLike) and names_data_file(changes[end]):
            changes[end] = locate(changes[end], Path.cwd())  # typed here, so not relative to the spec
    if (goal := options.get("goal")) is not None:
        metric, _, limit = str(goal).rpartition("=")
        changes["goals"] = [goal if isinstance(goal, Mapping) else {metric or "return_loss": limit}]
    return changes


def _load_changes(document: Document, load: Any, columns: Any) -> dict[str, Any]:
    """A file given in place of the spec's own is read like it: with its port, delay and columns."""
    written = value_at(document.data, "load")
    kept = {plain_key(key): value for key, value in written.items()} if isinstance(written, Mapping) else {}
    is_file = isinstance(load, Path) or is_network(load)
    if load is not None and not (is_file and "file" in kept):
        written, kept = load, {}
    elif load is not None:
        is_table = isinstance(load, Path) and not is_touchstone(load)
        kept = {key: kept[key] for key in kept if is_table or key not in ("columns", "z0")} | {"file": load}
    if columns is not None:
        kept = (kept or {"file": written}) | {"columns": columns}
    return {} if load is None and columns is None else {"load": kept or written}


def _with_most_parts(problem: Problem, count: Any) -> Problem:
    if count is None:
        return problem
    if not searches(problem.network):
        raise InputError("a count of parts is for a search, and this spec has none.")
    changed = [
        read_node(Search, replace(element, max_parts=count), Path())
        if isinstance(element, Search)
        else element
        for element in problem.network
    ]
    return replace(problem, network=tuple(changed))
