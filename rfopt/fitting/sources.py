"""Reads a fit's data sets from arrays, tables or S-parameters, with their weights and dates."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from rfopt.errors import InputError
from rfopt.fitting.data import Data, columns_of
from rfopt.fitting.dates import in_days, read_dated_table
from rfopt.fitting.inputs import Curve, array_data, table_data, touchstone_data
from rfopt.grammar import quantity
from rfopt.measured.files import holds_s_parameters, is_network, open_measurement


@dataclass(frozen=True)
class DataReader:
    """`origins` gains day 0 of each column of dates. All data sets count from that of the first."""

    curve: Curve
    inputs: Sequence[str]
    band: tuple[float, float] | None
    origins: dict[str, np.datetime64] = field(default_factory=dict)

    def read_sets(self, x: Any, *others: Any) -> list[Data]:
        """`others` are y, weights and sigma. A name or a number stands for every set."""
        if not isinstance(x, list | tuple) or not x:
            raise InputError("with `shared`, x is a list of data sets: arrays, mappings or files.")
        by_set = [[own] * len(x) if own is None or np.isscalar(own) else list(own) for own in others]
        if any(len(own) != len(x) for own in by_set):
            raise InputError(f"there are {len(x)} data sets. Give y, and any weights or sigma, for each.")
        return list(map(self.read, x, *by_set, strict=True))

    def read(self, x: Any, y: Any, weights: Any, sigma: Any) -> Data:
        if sigma is None:
            return self._read(x, y, weights)
        if np.ndim(sigma) == 0 and (not isinstance(sigma, str) or sigma[:1] in "0123456789."):
            return with_sigma(self._read(x, y, None), sigma)
        return _sigma_to_weights(self._read(x, y, sigma))

    def _read(self, x: Any, y: Any, weights: Any) -> Data:
        is_path = isinstance(x, str | os.PathLike)
        if is_network(x) or (is_path and holds_s_parameters(Path(x))):
            return self._from_s_parameters(x, y, weights)
        if self.band:
            raise InputError("band is for a measurement's file or an equivalent circuit. Leave it out.")
        known = set(self.origins.values())
        data = self._from_table(Path(x), y, weights) if is_path else self._from_arrays(x, y, weights)
        for day in sorted(set(self.origins.values()) - known):
            note = f"Dates count in days from {np.datetime_as_string(day, 'auto')}."
            data = replace(data, notes=(*data.notes, note))
        return data

    def _from_s_parameters(self, x: Any, y: Any, weights: Any) -> Data:
        if weights is not None or self.inputs:
            raise InputError("S-parameters take one number as sigma, and no weights or inputs.")
        output = y if y is None or isinstance(y, str) else y[0]
        return touchstone_data(self.curve, open_measurement(x, Path.cwd()), output, self.band)

    def _from_table(self, path: Path, y: Any, weights: Any) -> Data:
        table, origin = read_dated_table(path, next(iter(self.origins.values()), None))
        outputs = [str(y)] if isinstance(y, str | int) else y
        data = table_data(self.curve, table, self.inputs, [] if y is None else outputs, weights)
        if origin is not None:
            self.origins.update(dict.fromkeys(data.x, origin))
        return data

    def _from_arrays(self, x: Any, y: Any, weights: Any) -> Data:
        x = in_days(x, self.origins)
        if self.inputs:
            x = columns_of(x, [*self.inputs, *(name for name in (y, weights) if isinstance(name, str))])
        return array_data(self.curve, x, y, weights)


def with_sigma(data: Data, sigma: Any) -> Data:
    """With one known error for every point."""
    return _sigma_to_weights(replace(data, weights=np.full(len(data), quantity("").read(sigma, Path()))))


def _sigma_to_weights(data: Data) -> Data:
    """From data whose weights hold each point's sigma."""
    assert data.weights is not None
    return replace(data, weights=data.weights**-2.0, has_sigma=True)
