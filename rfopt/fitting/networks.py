"""Any ladder or circuit, fitted to all the S-parameters of a file with as many ports."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import Scale
from rfopt.circuit.junctions import with_junctions
from rfopt.circuit.parts import Throws
from rfopt.circuit.search import Search
from rfopt.circuit.tree import components, map_components, walk
from rfopt.circuit.tuned_values import bind, named, parameter_for
from rfopt.circuit.unfitted import AnyPart
from rfopt.errors import InputError
from rfopt.fitting.data import GROUP, Columns, Data
from rfopt.fitting.model import Model
from rfopt.goals.grids import Terminations
from rfopt.goals.problem import Problem
from rfopt.grammar import known_keys, plain_key, read_node
from rfopt.measured.measurement import REFERENCE, Measurement, require_band

WIDER = 1e3  # a model's parasitics lie far from the system's impedance, unlike a matching network's parts


def is_network_model(written: Any) -> bool:
    return isinstance(written, Mapping) and bool({"network", "circuit"} & set(map(plain_key, written)))


def _read_problem(written: Mapping[str, Any], folder: Path, file: Measurement, f: Array) -> Problem:
    """The file's reference impedances take the place of the model's terminations."""
    keys = known_keys(written, ["network", "circuit", "ports", "substrate", "parts", "board"])
    problem = read_node(
        Problem, {"band": (f[0], f[-1]), **({} if "ports" in keys else {"load": REFERENCE}), **keys}, folder
    )
    if len(problem.terminals) != file.ports:
        raise InputError(f"the model has {len(problem.terminals)} ports, and {file.name} has {file.ports}.")
    if any(walk(problem.netlist, lambda node: isinstance(node, Search | AnyPart | Throws))):
        raise InputError("a fitted network cannot hold a search, a switch or `any`. Write its parts.")
    if problem.substrate is None and any(
        getattr(part, "width", None) for _, part in components(problem.netlist)
    ):
        raise InputError("microstrip needs a substrate. Add one to the model.")
    ends = [complex(z) for z in file.reference]
    if not problem.ports:
        return replace(problem, source=ends[0], load=ends[1])
    ports = zip(problem.ports.items(), ends, strict=True)
    return replace(problem, ports={name: replace(port, impedance=z) for (name, port), z in ports})


def network_fit(
    written: Mapping[str, Any], folder: Path, file: Measurement, rows: Array
) -> tuple[Model, Data]:
    """At these rows of the file. Each S-parameter that was measured is a group of the data."""
    f = file.f[rows]
    problem = _read_problem(written, folder, file, f)
    z = float(np.median(file.reference))
    scale = Scale(2 * np.pi * f[0], 2 * np.pi * f[-1], z / WIDER, z * WIDER, problem.substrate)
    parts = named(map_components(problem.netlist, problem.parts.applied_to))
    tuned, parameters = bind(parts, partial(parameter_for, scale=scale))
    network = with_junctions(tuned)
    for data in problem.measurements():
        require_band(data.name, data.span, f[0], f[-1])
    entries = [(j, k) for j, k in np.ndindex(file.ports, file.ports) if file.was_measured(j, k)]
    terminations = lru_cache(4)(lambda at: Terminations(problem, np.frombuffer(at)))

    def evaluate(x: Columns, batch: Array) -> Array:
        distinct, places = np.unique(x["f"], return_inverse=True)
        response = terminations(distinct.astype(float).tobytes()).respond(network, batch)
        s = np.stack([np.broadcast_to(response.s(*entry), response.shape) for entry in entries], 1)
        return np.asarray(s[:, x[GROUP].astype(int), places])

    x = {"f": np.tile(f, len(entries)), GROUP: np.repeat(np.arange(len(entries), dtype=float), len(f))}
    y = np.concatenate([file.s[rows, j, k] for j, k in entries])
    groups = [f"S{j + 1}{k + 1}" for j, k in entries]
    known = {parameter.name: parameter for parameter in parameters}
    model = Model("the network's S-parameters", list(known), evaluate, known)
    return model, Data(x, y, y_name="S", path=file.path, notes=file.notes, groups=groups)
