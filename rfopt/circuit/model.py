"""A block whose S-parameters come from a Python function."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.block import Block, Scattering
from rfopt.circuit.component import Batch, DefaultRange, Scale, Sweep
from rfopt.circuit.stages import Stage
from rfopt.errors import InputError
from rfopt.grammar import Form, Style, tunable
from rfopt.measured.measurement import REFERENCE, Measurement, checked
from rfopt.parameters import Tuned, Value

_AS_GIVEN = Form(lambda written, _: written, {})


def _read_values(written: Any, folder: Path) -> dict[str, Value]:
    values = {name: tunable("", "any").read(value, folder) for name, value in dict(written).items()}
    for name, value in values.items():
        if isinstance(value, Tuned) and (value.low is None or value.high is None):
            raise InputError("rfopt cannot guess the range of a function's value. Give it one.", (name,))
    return values


@dataclass(frozen=True, eq=False)
class Model(Scattering):
    """`function(f, **values)` gives S against 50 ohm, as (frequencies, ports, ports). Values may be tuned.

    It holds over the span of `frequencies`, and a saved design has it as a Touchstone file at those.
    """

    function: Annotated[Callable[..., Any], _AS_GIVEN]
    frequencies: Annotated[Any, _AS_GIVEN]
    values: Annotated[Mapping[str, Any], Form(_read_values, {})] = field(default_factory=dict)

    def check(self) -> None:
        if not callable(self.function):
            raise InputError("a model is a Python function of frequency.", ("function",))
        self.measurement  # noqa: B018  (calls the function once, which checks what it returns)

    def tuned(self) -> dict[str, Tuned]:
        return {name: value for name, value in self.values.items() if isinstance(value, Tuned)}

    def with_values(self, changes: Mapping[str, Any]) -> Model:
        return replace(self, values={**self.values, **changes}) if changes else self

    def unit_of(self, key: str) -> str:
        return ""

    def default_range(self, key: str, scale: Scale) -> DefaultRange:
        low, high = self.values[key].low, self.values[key].high
        return DefaultRange((low + high) / 2, low, high, None if low > 0 else (high - low) / 4)

    def _s(self, f: Array, values: Mapping[str, float]) -> Array:
        s = np.asarray(self.function(f, **values), complex)
        s = s.reshape(-1, 1, 1) if s.ndim == 1 else s
        if s.ndim != 3 or s.shape != (len(f), s.shape[1], s.shape[1]):
            raise InputError(f"the function gave the shape {s.shape}. Give S as (frequencies, ports, ports).")
        return s

    @cached_property
    def measurement(self) -> Measurement:
        """At its frequencies, with each tuned value at its start, or else in the middle of its range."""
        tuned = {name: self.values[name] for name in self.tuned()}
        starts = {name: (v.low + v.high) / 2 if v.start is None else v.start for name, v in tuned.items()}
        f = np.atleast_1d(np.asarray(self.frequencies, float))
        s = self._s(f, {**self.values, **starts})
        return checked(
            getattr(self.function, "__name__", "the model"), f, s, np.full(s.shape[:2], REFERENCE, complex)
        )

    def s_matrix(self, batch: Batch, sweep: Sweep) -> Array:
        f, columns = sweep.distinct
        if not (tuned := self.tuned()):
            return sweep.once(self, lambda: self._s(f, self.values)[columns])
        rows = [{name: float(row[v.column]) for name, v in tuned.items()} for row in batch[:, :, 0].T]
        return np.array([self._s(f, {**self.values, **row})[columns] for row in rows])

    def stage(self, batch: Batch, sweep: Sweep) -> Stage:
        return self._abcd(self.s_matrix(batch, sweep))

    def to_grammar(self, style: Style) -> Any:
        return Block(self.measurement, name=self.name).to_grammar(style)
