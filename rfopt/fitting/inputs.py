"""From what the user passed as model and data, to a `Model` and its `Data`."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rfopt.errors import InputError, quoted, suggestion
from rfopt.fitting.built_in import BUILT_IN, MOST_DEGREE
from rfopt.fitting.circuits import READY_MADE, rows_in_band
from rfopt.fitting.data import Data, column_names, from_arrays, from_table, input_names
from rfopt.fitting.formula import Formula, parse_formula
from rfopt.fitting.model import Model, function_inputs, function_model
from rfopt.fitting.resonators import RESONATORS
from rfopt.grammar import integer
from rfopt.measured.headings import read_heading
from rfopt.measured.measurement import Measurement
from rfopt.measured.table import Table

Curve = Formula | Callable[..., Any] | str  # the text is a built-in model's name


def read_curve(model: object, degree: int | None) -> tuple[Curve, int | None]:
    """`polynomial 3` carries its own degree."""
    if callable(model):
        return model, None
    if not isinstance(model, str):
        raise InputError("a model is a formula, a built-in model's name, a function or a circuit.")
    if model.strip().lower() in RESONATORS:
        return model.strip().lower(), None
    named = re.fullmatch(r"([a-z]{4,}(?:-rlc)?)(?:[ :=(]*([0-9]+)\)?)?", model.strip().lower())
    if not named or (named[2] and named[1] != "polynomial"):
        return parse_formula(model), None
    if named[1] not in BUILT_IN:
        raise InputError(
            f"{quoted(model)} is not a model. {suggestion(model, [*BUILT_IN, *RESONATORS, *READY_MADE])}"
        )
    degree = integer(0, MOST_DEGREE).read(named[2], Path()) if named[2] else degree
    if (degree is None) == (named[1] == "polynomial"):
        raise InputError("a polynomial, and no other model, needs a degree. Write it like 'polynomial 3'.")
    return named[1], degree


def model_of(curve: Curve, data: Data, degree: int | None, start: Mapping[str, float]) -> Model:
    if isinstance(curve, Formula):
        if data.is_complex and "j" in curve.names and "j" not in (*data.x, *start):
            raise InputError("a bare j is a parameter. Write 1j for the imaginary unit, or give j a start.")
        return curve.model(list(data.x))
    if isinstance(curve, str) and curve in RESONATORS:
        return RESONATORS[curve](data, start)
    if isinstance(curve, str):
        if any(x.dtype.kind == "c" for x in (data.y, *data.x.values())):
            raise InputError(f"the model {curve} is for real data. Write a formula for complex data.")
        return BUILT_IN[curve](data) if degree is None else BUILT_IN[curve](data, degree)
    return function_model(curve, data.x, start)


def array_data(curve: Curve, x: Any, y: Any, weights: Any) -> Data:
    """`y` and `weights` are arrays, or the names of columns of `x`."""
    if y is None:
        raise InputError("there is no y. Pass the values to fit, or the name of their column.")
    columns = column_names(x)
    taken = [name for name in (y, weights) if isinstance(name, str)]
    for name in taken:
        if name not in columns:
            raise InputError(f"there is no column {quoted(name)}. {suggestion(name, columns)}")
    y, weights = (x[value] if isinstance(value, str) else value for value in (y, weights))
    columns = [name for name in columns if name not in taken]
    if not columns:
        raise InputError("there is no input column. Add one to x.")
    if isinstance(curve, Formula):
        inputs = curve.inputs(columns)
    else:
        inputs = columns if isinstance(curve, str) else function_inputs(curve, columns)
    return from_arrays(x if inputs[0] in columns else x[columns[0]], inputs, y, weights)


def touchstone_data(curve: Curve, file: Measurement, y: str | None, band: tuple[float, float] | None) -> Data:
    """The input is `f` in hertz. The output is a formula in the S-parameters, like S21 or abs(S11)."""
    rows, is_reflection = rows_in_band(file, band), file.ports == 1 or curve == "resonator-reflection"
    stated = curve.output if isinstance(curve, Formula) and curve.output != "y" else ""
    if not (y or stated or is_reflection or curve in RESONATORS):
        raise InputError(
            f"{file.name} has {file.ports} ports. Name what to fit, like 'S21 = ...' or --y S21."
        )
    output = parse_formula(y or stated or ("S11" if is_reflection else "S21"))
    entries = {
        f"S{j + 1}{k + 1}": (j, k) for j, k in np.ndindex(file.ports, file.ports) if file.was_measured(j, k)
    }
    columns = {"f": file.f[rows]} | {name: file.s[rows, j, k] for name, (j, k) in entries.items()}
    if unknown := [name for name in output.names if name.upper() not in entries and name != "f"]:
        raise InputError(f"{file.name} has no {quoted(unknown[0])}. It has {', '.join(entries)}.")
    values = output.at(columns | {name.lower(): own for name, own in columns.items()})
    named = [name for name in curve.names if name in columns] if isinstance(curve, Formula) else []
    data = array_data(curve, {name: columns[name] for name in named or ["f"]}, values, None)
    return replace(
        data,
        y_name=output.text,
        labels=dict.fromkeys(("f", "x"), "Frequency (Hz)"),
        path=file.path,
        notes=(*file.notes, *data.notes),
    )


def table_data(curve: Curve, table: Table, x: Sequence[str], y: Sequence[str], weights: str | None) -> Data:
    """By default the output is the last column of numbers, and the inputs are those that the model names."""
    weight = None if weights is None else table.index(weights)
    inputs = dict(_named_input(table, text) for text in x)
    spare = [k for k in table.numeric if k != weight and k not in inputs.values()]
    if not inputs and isinstance(curve, Formula):
        inputs = {name: k for k in spare for name in input_names(table, k) if name in curve.names}
    outputs = [table.index(name) for name in y] or _output(
        curve, table, [k for k in spare if k not in inputs.values()]
    )
    if len(outputs) > 2:
        raise InputError("y is one column, or two for a real and an imaginary part.")
    inputs = inputs or dict(_named_input(table, str(k + 1), k) for k in spare if k not in outputs)
    if not inputs or set(inputs.values()) & set(outputs):
        raise InputError(f"{table.path.name} needs an input column and a different output column. Name both.")
    if isinstance(curve, Formula):
        inputs = _as_the_formula_calls_them(curve, table, inputs)
    data = from_table(table, inputs, outputs, weight)
    return _in_hertz(data) if isinstance(curve, str) and curve in RESONATORS else data


def _in_hertz(data: Data) -> Data:
    """By the unit in each input's heading."""
    scales = {name: read_heading(heading).scale or 1.0 for name, heading in (data.labels or {}).items()}
    x = {name: column * scales.get(name, 1.0) for name, column in data.x.items()}
    return replace(data, x=x, labels=dict.fromkeys(x, "Frequency (Hz)"))


def _named_input(table: Table, text: str, index: int | None = None) -> tuple[str, int]:
    """`t=Time (s)` gives the column a name for the formula."""
    alias, mark, column = text.partition("=")
    if mark and alias.strip().isidentifier() and text not in table.names:
        return alias.strip(), table.index(column)
    index = table.index(text) if index is None else index
    return input_names(table, index)[1] if table.has_header else f"x{index + 1}", index


def _output(curve: Curve, table: Table, spare: list[int]) -> list[int]:
    stated = curve.output if isinstance(curve, Formula) else ""
    if named := [k for k in spare if (stated or "y") in input_names(table, k)]:
        return named[:1]
    if stated not in ("", "y"):
        return [table.index(stated)]
    if len(spare) > 2 and curve not in ("linear", "logistic"):
        names = ", ".join(table.names[k] for k in spare)
        raise InputError(
            f"{table.path.name} has several columns: {names}. Name the input and the output (--x, --y)."
        )
    return spare[-1:]


def _as_the_formula_calls_them(formula: Formula, table: Table, inputs: dict[str, int]) -> dict[str, int]:
    known = {
        name: k
        for own, k in inputs.items()
        for name in (own, *input_names(table, k))
        if name in formula.names
    }
    used = formula.inputs(list(known or inputs))
    return known or dict(zip(used, inputs.values(), strict=True))
