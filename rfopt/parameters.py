"""Values that a solver may change, and the well-scaled coordinates in which it changes them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rfopt.arrays import Array
from rfopt.errors import InputError
from rfopt.units import engineering, engineering_range, is_range, parse_quantity, parse_range, tidy


@dataclass(frozen=True)
class Tuned:
    """A value for rfopt to find, in SI units. It picks whatever is left out.

    `same_as` names another part whose value this one follows. `column` is set by rfopt: the
    value's place in a batch.
    """

    start: float | None = None
    low: float | None = None
    high: float | None = None
    same_as: str | None = None
    column: int = field(default=-1, repr=False)


Value = float | Tuned


class Uncertain(float):
    """A typical value. On any one board it lies uniformly within `spread` to either side."""

    spread: float

    def __new__(cls, typical: float, spread: float = 0.0) -> Uncertain:
        number = super().__new__(cls, typical)
        number.spread = spread
        return number


class ByMode(float):
    """A setting's value in each mode. As a number, it is that of the first."""

    values: Mapping[str, float]

    def __new__(cls, first: float, values: Mapping[str, float] | None = None) -> ByMode:
        number = super().__new__(cls, first)
        number.values = values or {}
        return number

    @classmethod
    def of(cls, values: Mapping[str, float]) -> ByMode:
        return cls(next(iter(values.values())), values)


def parse_value(written: object, unit: str) -> Value:
    """`3.3 nH`, `tune`, `tune 3.3 nH`, `1..30 nH`, `3.3 nH in 1..30 nH` or `same as L1`."""
    if isinstance(written, Tuned):
        given = (written.start, written.low, written.high)
        start, low, high = (None if number is None else parse_quantity(number, unit) for number in given)
        return _checked(Tuned(start, low, high, written.same_as), unit)
    if not isinstance(written, str):
        return parse_quantity(written, unit)
    if tie := re.fullmatch(r"same as (.+)", written.strip(), re.IGNORECASE):
        return Tuned(same_as=tie[1].strip())
    text, marked = re.subn(r"^tuned?\b ?", "", tidy(written), flags=re.IGNORECASE)
    if is_range(text):
        both = re.fullmatch(r"(?:(.*) )?in (?=[-+.\d])(.+)", text, re.IGNORECASE)
        start_text, limits = both.groups() if both and is_range(both[2]) else (None, text)
        start = parse_quantity(start_text, unit) if start_text else None
        return _checked(Tuned(start, *parse_range(limits, unit)), unit)
    if marked:
        return Tuned(parse_quantity(text, unit) if text else None)
    return parse_quantity(written, unit)


def _checked(tuned: Tuned, unit: str) -> Tuned:
    low = -np.inf if tuned.low is None else tuned.low
    high = np.inf if tuned.high is None else tuned.high
    if low > high:
        raise InputError("the range runs backwards. Put the low end first.")
    if tuned.start is not None and not low <= tuned.start <= high:
        raise InputError(
            f"the start {engineering(tuned.start, unit)} is outside the range "
            f"{engineering_range(low, high, unit)}. Move the start, or widen the range."
        )
    return tuned


@dataclass(frozen=True)
class Parameter:
    """One tuned value, with everything settled.

    A solver sees log(value) where `scale` is None, else (value - origin) / scale. In farads and
    henries, solvers' steps and tolerances would be meaningless.
    """

    name: str
    start: float
    low: float = -np.inf
    high: float = np.inf
    unit: str = ""
    scale: float | None = None
    origin: float = 0.0
    start_given: bool = True
    stock: tuple[float, ...] = ()
    resolution: float = 0.0  # its final value is a multiple of this


@dataclass(frozen=True)
class Bounds:
    """Limits on a solver's coordinates: one row for all runs, or a row for each."""

    low: Array
    high: Array

    @cached_property
    def is_open(self) -> bool:
        return not (np.isfinite(self.low).any() or np.isfinite(self.high).any())

    def clip(self, points: Array) -> Array:
        clipped: Array = np.minimum(np.maximum(points, self.low), self.high)
        return clipped

    def rows(self, runs: Array | slice) -> Bounds:
        return self if self.low.ndim == 1 else Bounds(self.low[runs], self.high[runs])


class Space:
    """Converts between values and a solver's coordinates, called points. The last axis is the parameter."""

    def __init__(self, parameters: Sequence[Parameter]) -> None:
        self.parameters = tuple(parameters)
        self.names = [p.name for p in parameters]
        self.logarithmic = np.array([p.scale is None for p in parameters], bool)
        table = np.array([(p.scale or 1, p.origin, p.low, p.high, p.start) for p in parameters], float)
        self._scale, self._origin, low, high, start = table.reshape(-1, 5).T
        self._is_plain = all(p.scale == 1 and not p.origin for p in parameters)
        self._all_log = all(p.scale is None for p in parameters)
        self._limits = Bounds(low, high)
        self.bounds = Bounds(self.points(low), self.points(high))
        self.start = self.points(start)

    def __len__(self) -> int:
        return len(self.parameters)

    def points(self, values: Array) -> Array:
        if self._is_plain:
            return values
        linear: Array = (values - self._origin) / self._scale
        return np.where(self.logarithmic, np.log(np.maximum(values, 1e-300)), linear)

    def values(self, points: Array) -> Array:
        result: Array
        if self._is_plain:
            result = points
        elif self._all_log:
            result = np.exp(points)
        else:
            result = self._origin + points * self._scale
            np.exp(points, out=result, where=self.logarithmic)
        return result

    def final_values(self, point: Array) -> Array:
        """Values free of the conversion's rounding: a bound or a stock value is given exactly."""
        values = self._limits.clip(self.values(point))
        if self._is_plain and self.bounds.is_open:
            return values
        for k, parameter in enumerate(self.parameters):
            if grain := parameter.resolution:
                values[k] = float(f"{np.rint(values[k] / grain) * grain:.12g}")
            for exact in (parameter.low, parameter.high, parameter.start, *parameter.stock):
                if abs(values[k] - exact) <= 1e-14 * abs(values[k]):
                    values[k] = exact
        return values

    def on_bounds(self, point: Array, within: Array | float = 1e-4) -> Array:
        """-1 where a value sits on its low bound, 1 on its high bound, else 0."""
        sides: Array = (self.bounds.high - point <= within).astype(int) - (point - self.bounds.low <= within)
        return sides
