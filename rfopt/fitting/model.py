"""A model: a function of named inputs and a batch of named parameters."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rfopt.arrays import Array
from rfopt.errors import InputError
from rfopt.fitting.data import Columns
from rfopt.parameters import Parameter

# Inputs, and parameters as (names, candidates, 1). Gives what broadcasts to (candidates, points).
Evaluate = Callable[[Columns, Array], Any]


@dataclass(frozen=True, eq=False)
class Model:
    """`known` holds what the model knows of its own parameters: start, range and unit.

    `conditioned` is the same model in better-conditioned parameters, with the matrix that takes those
    to these. A model that is not `pointwise` must always see all of its inputs at once.
    """

    hypothesis: str
    names: Sequence[str]
    evaluate: Evaluate
    known: Mapping[str, Parameter] = field(default_factory=dict)
    conditioned: tuple[Model, Array] | None = None
    is_classifier: bool = False
    is_convex: bool = False
    pointwise: bool = True
    with_slopes: Callable[[Columns, Array], tuple[Any, Sequence[Any]]] | None = None  # exact, by parameter
    derived: Callable[[Mapping[str, Any]], Mapping[str, Any]] | None = None  # further figures, by name
    cautions: Callable[[Mapping[str, float]], list[str]] | None = None  # from the values, derived ones too

    def __call__(self, x: Columns, values: Array) -> Array:
        """(candidates, points) from (candidates, names)."""
        found = np.asarray(self.evaluate(x, values.T[:, :, None]))
        shape = (len(values), len(next(iter(x.values()))))
        found = found[None] if found.ndim == 1 else found
        return found if found.shape == shape else np.broadcast_to(found, shape)

    def output(self, x: Columns, values: Array) -> Array:
        """What is compared with the data: for a classifier the probability, and not the log odds."""
        return probability(self(x, values)) if self.is_classifier else self(x, values)


def probability(log_odds: Array) -> Array:
    chance: Array = np.exp(-np.logaddexp(0, -log_odds))
    return chance


def renamed_input(model: Model, own: str, given: str) -> Model:
    slopes = model.with_slopes
    return replace(
        model,
        evaluate=lambda x, batch: model.evaluate({own: x[given]}, batch),
        with_slopes=slopes and (lambda x, batch: slopes({own: x[given]}, batch)),
    )


def function_inputs(function: Callable[..., Any], columns: Sequence[str]) -> list[str]:
    """The columns that a function names as arguments, else all of them, which its first argument gets."""
    return [name for name in _arguments(function) if name in columns] or list(columns)


def _arguments(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    arguments = dict(inspect.signature(function).parameters)
    if any(a.kind in (a.VAR_POSITIONAL, a.POSITIONAL_ONLY) for a in arguments.values()) or len(arguments) < 2:
        raise InputError("a model function must name its input and each parameter, like f(x, a, b).")
    return {name: a for name, a in arguments.items() if a.kind is not a.VAR_KEYWORD}


def function_model(function: Callable[..., Any], x: Columns, start: Mapping[str, float]) -> Model:
    """`f(x, a, b)`. A default that is a number is that parameter's start."""
    arguments = _arguments(function)
    inputs = [name for name in arguments if name in x]
    first = next(iter(arguments))
    defaults = {name: a.default for name, a in arguments.items() if name not in (inputs or [first])}
    known = {name: Parameter(name, d, scale=1) for name, d in defaults.items() if type(d) in (int, float)}
    names = [name for name, d in defaults.items() if d is inspect.Parameter.empty or name in (*known, *start)]

    def call(columns: Mapping[str, Any], values: Any) -> Any:
        whole = dict(columns) if len(columns) > 1 else next(iter(columns.values()))
        given = {name: columns[name] for name in inputs} or {first: whole}
        return function(**given, **dict(zip(names, values, strict=True)))

    trial = np.array([start.get(name, known[name].start if name in known else 1.0) for name in names])
    evaluate, pointwise = _fastest_call(call, x, trial)
    hypothesis = f"{getattr(function, '__name__', 'f')}({', '.join(arguments)})"
    return Model(hypothesis, names, evaluate, known, pointwise=pointwise)


@np.errstate(all="ignore")
def _fastest_call(call: Evaluate, x: Columns, trial: Array) -> tuple[Evaluate, bool]:
    """Tries calls on a batch and on part of the data, and uses each only if its result agrees."""

    def by_point(columns: Columns, values: Array) -> Array:
        rows = zip(*columns.values(), strict=True)
        return np.array([call(dict(zip(columns, row, strict=True)), values) for row in rows])

    count = len(next(iter(x.values())))
    try:
        single, expected = call, np.asarray(call(x, trial))
    except TypeError, ValueError:  # written with `math` or `if`, for one point at a time
        single, expected = by_point, by_point(x, trial)
    if expected.shape not in ((), (count,)) or expected.dtype.kind not in "fciub":
        raise InputError(
            f"the model function gives the shape {expected.shape} for {count} points. "
            "Return one number for each."
        )
    one_by_one = _one_by_one(single)
    batch = np.stack([trial, trial * 1.01 + 1e-30, trial * 0.98], axis=1)[:, :, None]
    takes_batch = _agrees(lambda: call(x, batch), one_by_one(x, batch))
    half = {name: values[count // 2 :] for name, values in x.items()}
    pointwise = _agrees(lambda: single(half, trial), np.broadcast_to(expected, count)[count // 2 :])
    return call if takes_batch else one_by_one, pointwise and bool(np.ptp(np.abs(expected)) > 0)


def _one_by_one(single: Evaluate) -> Evaluate:
    def one(columns: Columns, values: Array) -> Array:
        try:
            found = single(columns, values)
        except ArithmeticError, ValueError:  # `math` raises where NumPy gives NaN; the solver backs off
            found = np.nan
        return np.broadcast_to(found, len(next(iter(columns.values()))))

    return lambda columns, batch: np.array([one(columns, values) for values in batch[:, :, 0].T])


def _agrees(attempt: Callable[[], Any], expected: Array) -> bool:
    try:
        found = np.asarray(attempt())
        return found.shape == expected.shape and np.allclose(
            found, expected, rtol=1e-10, atol=0, equal_nan=True
        )
    except Exception:  # whatever a user's function raises, it cannot be called this way
        return False
