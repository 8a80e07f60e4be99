"""Load-pull data: what a device gives at each of many loads, interpolated only between them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
lazy from scipy.interpolate import LinearNDInterpolator
lazy from scipy.spatial import ConvexHull, Delaunay

from rfopt.arrays import Array
from rfopt.errors import InputError, quoted, suggestion
from rfopt.measured.exports import in_hertz
from rfopt.measured.headings import read_heading
from rfopt.measured.measurement import CALIBRATION_NOISE, reflection_of
from rfopt.measured.table import Table, bare_name, read_table

# Each way to give the load, with the names that its two columns may have.
_LOAD_COLUMNS = {
    "impedance": (
        ("r", "rl", "rload", "resistance", "zre", "rez"),
        ("x", "xl", "xload", "reactance", "zim", "imz"),
    ),
    "rectangular": (("gammare", "regamma", "gammareal"), ("gammaim", "imgamma", "gammaimag")),
    "polar": (
        ("gamma", "gammamag", "mag", "magnitude"),
        ("gammaphase", "gammaangle", "gammaang", "phase", "angle", "ang"),
    ),
}
_KILOHMS = re.compile(r"\bk ?(ohm|Ω)", re.IGNORECASE)
_RADIANS = re.compile(r"\brad", re.IGNORECASE)  # and not Grad, which is German for degrees


@dataclass(frozen=True, eq=False)
class LoadPoints:
    """At one frequency: the loads' reflections against the data's `z0`, and each column's value there."""

    reflections: Array
    columns: Mapping[str, Array]

    @cached_property
    def _triangles(self) -> Any:
        return Delaunay(np.column_stack([self.reflections.real, self.reflections.imag]))

    @cached_property
    def _edges(self) -> Array:
        """Each side of the points' convex hull, as its outward normal and offset."""
        return np.asarray(ConvexHull(self._triangles.points).equations)

    def depth(self, reflection: Array) -> Array:
        """How far inside the measured points it lies on the Smith chart; negative outside them."""
        x, y, offset = self._edges.T
        return np.asarray(
            -(reflection.real[..., None] * x + reflection.imag[..., None] * y + offset).max(axis=-1)
        )

    def at(self, name: str, reflection: Array) -> Array:
        """Linear on each triangle of points, and NaN outside them all."""
        return np.asarray(
            LinearNDInterpolator(self._triangles, self.columns[name])(reflection.real, reflection.imag)
        )

    def nearest(self, name: str, reflection: Array) -> Array:
        return np.asarray(
            self.columns[name][np.abs(reflection[..., None] - self.reflections).argmin(axis=-1)]
        )


@dataclass(frozen=True, eq=False)
class LoadPull:
    """`f` is empty if the table names no frequency. It then holds over the goal's band."""

    path: Path
    f: Array
    points: Sequence[LoadPoints]

    @property
    def span(self) -> tuple[float, float]:
        return (float(self.f[0]), float(self.f[-1])) if len(self.f) else (0.0, np.inf)

    def weights(self, f: Array) -> Array:
        """Of each measured frequency, for linear interpolation, as (measured, frequencies)."""
        return np.array(
            [np.interp(f, self.f if len(self.f) else [0.0], row) for row in np.eye(len(self.points))]
        )

    def at(self, name: str, f: Array, reflection: Array) -> Array:
        """NaN where a load lies outside the points of a frequency that it is interpolated from."""
        pairs = zip(self.weights(f), self.points, strict=True)
        return np.asarray(
            sum(np.where(w > 0, w * own.at(name, reflection), 0) for w, own in pairs if w.any())
        )


def column_key(name: str) -> str:
    """`Pout (dBm)` is `pout`."""
    return bare_name(name).replace("_", "")


def read_load_pull(path: Path, names: Sequence[str], z0: float) -> LoadPull:
    table = read_table(path)
    places = {column_key(table.names[k]): k for k in table.numeric}
    if len(places) < len(table.numeric):
        raise InputError(f"{path.name} has two columns of one name. Rename one.")
    if missing := [name for name in names if column_key(name) not in places]:
        raise InputError(
            f"{path.name} has no column {quoted(missing[0])}. {suggestion(missing[0], table.names)}"
        )
    frequency = [k for k in table.numeric if read_heading(table.names[k]).part == "frequency"][:1]
    form, pair = _load_columns(path, places)
    rows, _ = table.complete_rows([*frequency, *pair, *(places[column_key(name)] for name in names)])
    if not rows.any():
        raise InputError(f"{path.name} has no data: every row has an empty cell. Export it again.")
    reflections = _reflections(table, form, pair, rows, z0)
    f = in_hertz(table, frequency[0])[rows] if frequency else np.zeros(len(reflections))
    columns = {name: table.column(places[column_key(name)])[rows] for name in names}
    points = [
        _points(path, reflections[f == own], {n: v[f == own] for n, v in columns.items()})
        for own in np.unique(f)
    ]
    return LoadPull(path, np.unique(f) if frequency else np.empty(0), points)


def _reflections(table: Table, form: str, pair: Sequence[int], rows: Array, z0: float) -> Array:
    first, second = (table.column(k)[rows] for k in pair)
    if form == "impedance":
        ohms = [1e3 if _KILOHMS.search(table.names[k]) else 1.0 for k in pair]
        reflections = reflection_of(first * ohms[0] + 1j * second * ohms[1], z0)
    elif form == "rectangular":
        reflections = first + 1j * second
    else:
        angle = second if _RADIANS.search(table.names[pair[1]]) else np.radians(second)
        reflections = first * np.exp(1j * angle)
    if np.abs(reflections).max() > 1 + CALIBRATION_NOISE or (form == "polar" and first.min() < 0):
        raise InputError(f"{table.path.name} has loads that are not passive. Check what its columns hold.")
    return reflections


def _load_columns(path: Path, places: Mapping[str, int]) -> tuple[str, list[int]]:
    for form, spellings in _LOAD_COLUMNS.items():
        found = [[places[key] for key in own if key in places] for own in spellings]
        if all(found):
            return form, [own[0] for own in found]
    raise InputError(
        f"{path.name} needs a header that names the load: R and X, gamma_mag and gamma_phase, "
        "or gamma_re and gamma_im."
    )


def _points(path: Path, reflections: Array, columns: Mapping[str, Array]) -> LoadPoints:
    if len(np.unique(reflections.round(9))) < len(reflections):
        raise InputError(f"{path.name} has one load twice at a frequency. Keep one drive level.")
    spread = reflections - reflections.mean()
    if len(reflections) < 3 or np.linalg.matrix_rank(np.array([spread.real, spread.imag]), 1e-6) < 2:
        raise InputError(f"{path.name} needs at least three loads at each frequency, not all on one line.")
    return LoadPoints(reflections, columns)
