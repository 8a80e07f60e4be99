"""The loads that a device's load-pull data allows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from rfopt import limits
from rfopt.arrays import Array
from rfopt.errors import InputError, inside
from rfopt.grammar import Form, Node, Style, named_entries, quantity
from rfopt.measured.files import locate
from rfopt.measured.load_pull import LoadPull, read_load_pull
from rfopt.measured.measurement import REFERENCE

_LIMITS = named_entries(quantity("", "any"), limits.GOALS, "column")
_FILE = Form(lambda written, folder: locate(written, folder), {"type": "string"})


@dataclass(frozen=True, kw_only=True)
class Contours(Node):
    """A table of load points, and limits on its columns in their own units.

    `z0` is its reflections' reference.
    """

    file: Annotated[Path, _FILE]
    at_least: Annotated[Mapping[str, float] | None, _LIMITS] = None
    at_most: Annotated[Mapping[str, float] | None, _LIMITS] = None
    z0: Annotated[float, quantity("ohm")] = REFERENCE
    _data: LoadPull | None = field(default=None, repr=False)

    def expanded(self) -> Contours:
        if not self.limits:
            raise InputError("name a column and its limit, like 'at_least: {PAE: 60}'.")
        with inside("file"):
            return replace(
                self, _data=read_load_pull(self.file, [name for name, _, _ in self.limits], self.z0)
            )

    def to_grammar(self, style: Style) -> Any:
        return {**super().to_grammar(style), "file": style.file_name(self.data)}

    @property
    def data(self) -> LoadPull:
        assert self._data
        return self._data

    @property
    def limits(self) -> list[tuple[str, int, float]]:
        """Each column's name, its sense (1 for at least), and its limit."""
        both = ((1, self.at_least), (-1, self.at_most))
        return [(name, sense, limit) for sense, own in both for name, limit in (own or {}).items()]

    def margin(self, f: Array, reflection: Array) -> Array:
        """The least of each column's margin, as a share of its range, and the depth inside the measured
        points.

        Outside them it is negative whatever the columns, and the nearest point's value only guides the
        solver.
        """
        used = [(w, own) for w, own in zip(self.data.weights(f), self.data.points, strict=True) if w.any()]
        depth = np.min([np.where(w > 0, own.depth(reflection), np.inf) for w, own in used], axis=0)
        margins = []
        for name, sense, limit in self.limits:
            value = self.data.at(name, f, reflection)
            if (is_outside := np.isnan(value)).any():
                value = np.where(is_outside, sum(w * own.nearest(name, reflection) for w, own in used), value)
            extent = np.ptp(np.concatenate([own.columns[name] for own in self.data.points])) or 1.0
            margins.append(sense * (value - limit) / extent)
        least = np.min(margins, axis=0)
        return np.asarray(np.where(depth < 0, depth + np.minimum(least, 0), np.minimum(least, depth)))
