"""From what the user passed as a spec, with any overrides, to a checked problem."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rfopt.circuit.block import Antenna
from rfopt.circuit.build import FITTED, SPARE, Fitted
from rfopt.circuit.data_file import TABLE_KEYS
from rfopt.circuit.search import Search
from rfopt.circuit.terminations import Measured
from rfopt.circuit.tree import of_kind, rewritten
from rfopt.design.assumed import with_realistic_parts
from rfopt.errors import InputError
from rfopt.goals.problem import Problem
from rfopt.grammar import fields_of, forms, known_keys, plain_key, read_keys, read_node
from rfopt.measured.files import holds_s_parameters, is_network, locate, names_data_file
from rfopt.spec.document import Document, read_document
from rfopt.spec.overrides import overridden, value_at

Spec = Any  # a path, a mapping in the spec's grammar, a Problem, or a load: a data file or a skrf.Network


@dataclass(frozen=True)
class Draft:
    """A spec with its overrides in place, not yet checked. It no longer depends on the working folder."""

    document: Document
    is_assumed: bool  # there was no spec, only a load
    names_no_parts: bool  # neither a network nor parts are written
    has_new_band: bool
    search_keys: Mapping[str, Any]  # for every search
    fitted: Fitted | None = None  # the build to predict

    def with_load(self, load: Any, columns: Any = None) -> Draft:
        if load is None and columns is None:
            return self
        if value_at(self.document.data, "ports") is not None:
            return self._with_antenna(load)
        written = value_at(self.document.data, "load")
        if load is not None:
            written = _in_place_of(_keys_of(written), _from_working_folder(load))
        if columns is not None:
            written = (_keys_of(written) or {"file": written}) | {"columns": columns}
        return replace(self, document=overridden(self.document, {"load": written}))

    def _with_antenna(self, load: Any) -> Draft:
        """In a circuit, a load replaces the one antenna's file, or else the second port's termination."""
        problem = self.problem()
        antennas = [k for k, entry in enumerate(problem.netlist) if of_kind(entry, Antenna)]
        if load is None or len(antennas) > 1 or not (antennas or len(problem.terminals) > 1):
            raise InputError(
                "a load replaces a circuit's one antenna, or its second port. Use --set for anything else."
            )
        if antennas:
            return replace(
                self,
                document=overridden(
                    self.document, {f"circuit.{antennas[0]}.antenna": _from_working_folder(load)}
                ),
            )
        name, port = list(problem.terminals.items())[1]
        ports = {**problem.terminals, name: {"nodes": port.nodes, "impedance": _from_working_folder(load)}}
        return replace(self, document=overridden(self.document, {"ports": ports}))

    def with_files_read(self, *keys: str) -> Draft:
        """Reads the files under these keys now, to share them among runs or send them to another machine."""
        document = self.document
        with document.placing_errors():
            data = known_keys(
                fields_of(document.data) if isinstance(document.data, Problem) else document.data,
                forms(Problem),
            )
            data |= read_keys(Problem, data, keys, document.folder)
        return replace(self, document=replace(document, data=data))

    def problem(self) -> Problem:
        with self.document.placing_errors():
            problem = read_node(Problem, self.document.data, self.document.folder)
            if self.has_new_band and all(goal.band for goal in problem.goals):
                raise InputError(
                    "every goal has its own band, so the band given would change nothing.", ("band",)
                )
            problem = with_realistic_parts(problem) if self.is_assumed or self.names_no_parts else problem
        return _with_search_keys(problem, self.search_keys)


def draft_of(spec: Spec, options: Mapping[str, Any]) -> Draft:
    """`options` are the keyword arguments of `match`; those that are None change nothing."""
    is_path = isinstance(spec, str | os.PathLike)
    is_assumed = is_network(spec) or (is_path and names_data_file(spec))
    if is_assumed:
        document = Document({"load": spec})
    else:
        document = read_document(Path(spec)) if is_path else Document(spec)
    changes = _as_overrides(options) | dict(options.get("overrides") or {})
    if is_assumed and "band" not in changes:
        raise InputError("a load alone needs a band. Give one, like --band 2400..2484MHz.")
    document = overridden(document, changes)
    search_keys = {key: options[key] for key in ("max_parts", "dc") if options.get(key) is not None}
    fitted = None if options.get("fitted") is None else FITTED.read(options["fitted"], Path.cwd())
    has_new_band = options.get("band") is not None
    draft = Draft(document, is_assumed, _names_no_parts(document.data), has_new_band, search_keys, fitted)
    draft = draft.with_load(options.get("load"), options.get("columns"))
    return draft if options.get("pads") is None else _measured_on_pads(draft, options["pads"])


def _measured_on_pads(draft: Draft, written: Any) -> Draft:
    """The load's file becomes a first build, with links in series and empty shunt pads."""
    if not draft.is_assumed:
        raise InputError("--pads is for a load's file with no spec. In a spec, write `builds`.")
    pads = written.strip("[]").split(",") if isinstance(written, str) else written
    search = read_node(Search, {"search": {"pads": pads}}, Path())
    data = dict(draft.document.data)
    build = {"fitted": [SPARE[pad] for pad in search.pads or ()], "measured": data.pop("load")}
    return replace(
        draft, document=replace(draft.document, data=data | {"network": [search], "builds": [build]})
    )


def _names_no_parts(data: Any) -> bool:
    if isinstance(data, Problem):
        return data.network is Problem.network and data.parts is Problem.parts and data.circuit is None
    return all(value_at(data, key) is None for key in ("network", "circuit", "parts"))


def _from_working_folder(end: Any) -> Any:
    """A file that is typed as an argument is not relative to the spec."""
    return locate(end, Path.cwd()) if isinstance(end, str | os.PathLike) and names_data_file(end) else end


def _as_overrides(options: Mapping[str, Any]) -> dict[str, Any]:
    places = {
        "band": "band",
        "source": "source",
        "method": "solver.method",
        "package": "parts.package",
        "seed": "solver.seed",
        "trials": "solver.trials",
        "maximize": "solver.maximize",
    }
    changes = {place: options[name] for name, place in places.items() if options.get(name) is not None}
    if "source" in changes:
        changes["source"] = _from_working_folder(changes["source"])
    if (goal := options.get("goal")) is not None:
        metric, _, limit = str(goal).rpartition("=")
        changes["goals"] = [goal if isinstance(goal, Mapping) else {metric or "return_loss": limit}]
    return changes


def _keys_of(written: Any) -> dict[str, Any]:
    return {plain_key(key): value for key, value in written.items()} if isinstance(written, Mapping) else {}


def _in_place_of(written: dict[str, Any], load: Any) -> Any:
    """A file given in place of the spec's own is read like it: with its port, delay and columns."""
    is_file = isinstance(load, Path) or is_network(load)
    if not is_file or written.keys().isdisjoint(forms(Measured)):
        return load
    is_table = isinstance(load, Path) and not holds_s_parameters(load)
    return {key: value for key, value in written.items() if is_table or key not in TABLE_KEYS} | {
        "file": load
    }


def _with_search_keys(problem: Problem, keys: Mapping[str, Any]) -> Problem:
    if not keys:
        return problem
    if not of_kind(problem.netlist, Search):
        what = "a count of parts" if "max_parts" in keys else "dc"
        raise InputError(f"{what} is for a search, and this spec has none.")
    changed = rewritten(
        problem.netlist,
        lambda node: isinstance(node, Search),
        lambda search: read_node(Search, replace(search, **keys), Path()),
    )
    changes: dict[str, Any] = {problem.netlist_key: changed}
    return replace(problem, **changes)
