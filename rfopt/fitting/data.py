"""The data of a fit: named input columns, an output and weights, checked once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from rfopt.arrays import Array
from rfopt.errors import InputError, quoted
from rfopt.measured.table import Table, bare_name

Columns = Mapping[str, Array]

GROUP = "(group)"
LARGEST = 1e100  # squares and their sums stay finite


@dataclass(frozen=True, eq=False)
class Data:
    """A weight multiplies its point's squared error. `labels` are a file's own names for the columns."""

    x: Columns
    y: Array
    weights: Array | None = None
    y_name: str = "y"
    labels: Mapping[str, str] | None = None
    path: Path | None = None
    notes: tuple[str, ...] = ()
    has_sigma: bool = False  # the weights are 1 / sigma^2, and not only in proportion to that
    groups: Sequence[str] = ()  # data sets or S-parameters; the input GROUP holds each point's index in these

    def __len__(self) -> int:
        return len(self.y)

    @property
    def is_complex(self) -> bool:
        return self.y.dtype.kind == "c"

    @property
    def observations(self) -> int:
        """A complex point counts as two."""
        return len(self.y) * (2 if self.is_complex else 1)

    @property
    def total_weight(self) -> float:
        return len(self.y) if self.weights is None else float(self.weights.sum())

    def rows(self, chosen: Array | slice) -> Data:
        weights = None if self.weights is None else self.weights[chosen]
        return replace(
            self, x={name: x[chosen] for name, x in self.x.items()}, y=self.y[chosen], weights=weights
        )

    def thinned(self, most: int) -> Data:
        """A seeded sample, in order. Taking every n-th point could alias."""
        if len(self) <= most:
            return self
        return self.rows(np.sort(np.random.default_rng(0).choice(len(self), most, replace=False)))

    def label(self, name: str) -> str:
        return (self.labels or {}).get(name, name)


def numbers(values: Any, name: str) -> Array:
    try:
        array = np.asarray(values)
        if np.ma.is_masked(values):
            array = np.where(np.ma.getmaskarray(values), np.nan, array)
        return np.atleast_1d(array if array.dtype.kind == "c" else array.astype(float, copy=False))
    except TypeError, ValueError:
        raise InputError(f"{name} must hold numbers. Pass a list or an array of them.") from None


def column_names(x: Any) -> list[str]:
    """Of a mapping or a DataFrame. An array is `x`, or `x1`, `x2` and so on if it has several columns."""
    if _is_mapping(x):
        return [str(name) for name in x]
    shape = numbers(x, "x").shape
    return [f"x{k + 1}" for k in range(shape[1])] if len(shape) == 2 and shape[1] > 1 else ["x"]


def _is_mapping(x: Any) -> bool:
    return isinstance(x, Mapping) or hasattr(x, "columns")


def columns_of(x: Any, wanted: Sequence[str]) -> dict[str, Array]:
    names = column_names(x)
    if _is_mapping(x):
        given = dict(zip(names, (x[name] for name in x), strict=True))
    else:
        array = numbers(x, "x")
        names = list(wanted) if len(names) == len(wanted) else names
        given = dict(zip(names, array.T if len(names) > 1 else [array.ravel()], strict=True))
    if missing := [name for name in wanted if name not in given]:
        raise InputError(
            f"there is no column {quoted(missing[0])}. Pass a mapping with: {', '.join(wanted)}."
        )
    return {name: numbers(given[name], name) for name in wanted}


def from_arrays(x: Any, inputs: Sequence[str], y: Any, weights: Any = None) -> Data:
    """NaN marks an empty cell: its row is left out, and counted."""
    data = Data(
        columns_of(x, inputs), numbers(y, "y"), None if weights is None else numbers(weights, "weights")
    )
    named = {**data.x, "y": data.y} | ({} if data.weights is None else {"weights": data.weights})
    for name, values in named.items():
        if values.shape != (len(data.y),):
            raise InputError(
                f"{name} has the shape {values.shape}, and y has {len(data.y)} points. "
                "Give one value for each."
            )
    if not all(np.isfinite(values).all() for values in named.values()):
        if infinite := [name for name, values in named.items() if np.isinf(values).any()]:
            raise InputError(f"{infinite[0]} holds an infinite value. Remove that row.")
        empty = np.asarray(np.isnan(list(named.values())).any(axis=0))
        data = replace(
            data.rows(~empty),
            notes=(f"{empty.sum()} of {len(empty)} rows hold NaN or are masked, and are left out.",),
        )
    return _checked(data)


def from_table(table: Table, inputs: Mapping[str, int], outputs: Sequence[int], weights: int | None) -> Data:
    """Two `outputs` are a real and an imaginary part."""
    kept, notes = table.complete_rows([*inputs.values(), *outputs, *([] if weights is None else [weights])])
    y = [table.column(index)[kept] for index in outputs]
    data = Data(
        {name: table.column(index)[kept] for name, index in inputs.items()},
        y[0] if len(y) == 1 else y[0] + 1j * y[1],
        None if weights is None else table.column(weights)[kept],
        table.names[outputs[0]] if table.has_header and len(y) == 1 else "y",
        {name: table.names[index] for name, index in inputs.items() if table.has_header},
        table.path,
        tuple(notes),
    )
    return _checked(data)


def _checked(data: Data) -> Data:
    """Refuses values that cannot be fitted, and leaves out the rows that have no weight."""
    for name, values in {**data.x, data.y_name: data.y}.items():
        if len(values) and max(values.real.max(), -values.real.min()) > LARGEST:
            raise InputError(
                f"{name} holds a value past the limit of {LARGEST:g}. Correct it, or scale the column."
            )
    if data.weights is not None:
        if data.weights.dtype.kind == "c" or (data.weights < 0).any():
            raise InputError(
                "a weight or sigma is negative. A weight multiplies its point's squared error, "
                "like 1/sigma^2."
            )
        if unweighted := int((data.weights == 0).sum()):
            note = f"{unweighted} of {len(data)} rows have a weight or sigma of 0, and are left out."
            data = replace(data.rows(data.weights > 0), notes=(*data.notes, note))
    if not len(data):
        raise InputError("there are no points to fit. Check the columns.")
    return data


def input_names(table: Table, index: int) -> list[str]:
    """What a formula may call a column: its name, or that name without its unit, in either case."""
    name = table.names[index]
    return [name, name.split("(")[0].split("[")[0].strip().replace(" ", "_"), bare_name(name)]


def split(data: Data, test_share: float, by_order: bool, seed: int) -> tuple[Data, Data | None]:
    """The points to train on, and those held back to test: the last ones, or a seeded choice."""
    if not test_share:
        return data, None
    held = round(test_share * len(data))
    if not 0 < held < len(data):
        raise InputError(
            f"a test share of {test_share:g} of {len(data)} points leaves one side empty. Try 0.3."
        )
    order = np.arange(len(data)) if by_order else np.random.default_rng(seed).permutation(len(data))
    return data.rows(np.sort(order[:-held])), data.rows(np.sort(order[-held:]))
