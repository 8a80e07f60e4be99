"""The options of a fit, and the parameters that follow from them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple

import numpy as np

from rfopt import limits
from rfopt.errors import InputError, quoted, suggestion
from rfopt.fitting.built_in import MOST_DEGREE
from rfopt.fitting.model import Model
from rfopt.grammar import FLAG, LEARNING_RATE, Form, Node, choice, integer, quantity, read_word
from rfopt.parameters import Parameter
from rfopt.solvers.table import SOLVERS, methods
from rfopt.units import parse_quantity, parse_range

METHOD = Form(lambda written, _: read_word(written, methods("fit")), {"enum": methods("fit")})
_UNITS = ("", "F", "H", "Hz", "ohm", "s", "m", "V", "A", "W")


@dataclass(frozen=True, kw_only=True)
class FitSettings(Node):
    method: Annotated[str, METHOD] = "auto"
    learning_rate: Annotated[float | None, LEARNING_RATE] = None
    max_iterations: Annotated[int | None, integer(1, limits.ITERATIONS)] = None
    batch_size: Annotated[int, integer(1, limits.POINTS)] = 32
    seed: Annotated[int, integer(0, 2**64 - 1)] = 0
    robust: Annotated[bool, FLAG] = False
    test: Annotated[float, quantity("", "not negative")] = 0.0
    split: Annotated[str, choice("random", "order")] = "random"
    degree: Annotated[int | None, integer(0, MOST_DEGREE)] = None

    @property
    def solver_name(self) -> str:
        return "levenberg-marquardt" if self.method == "auto" else self.method

    def check(self) -> None:
        if self.learning_rate and not SOLVERS[self.solver_name].has_learning_rate:
            raise InputError(
                f"the method {self.method} has no learning rate. "
                "Choose gradient-descent, or leave the rate out."
            )


class Given(NamedTuple):
    """What the user says of the parameters, by name. The bounds are as they were written."""

    start: Mapping[str, float]
    bounds: Mapping[str, Any]
    fixed: Mapping[str, float]


def _in_any_unit(parse: Any, written: object) -> Any:
    """A formula's parameters have no declared unit, so `20 fF` is simply 2e-14."""
    first_error = None
    for unit in _UNITS:
        try:
            return parse(written, unit)
        except InputError as error:
            first_error = first_error or error
    raise first_error or InputError("")


def read_numbers(written: Mapping[str, Any] | None, what: str) -> dict[str, float]:
    if not written:
        return {}
    if not isinstance(written, Mapping):
        raise InputError(f"{what} must map each parameter's name to a number, like {{'a': 1}}.")
    return {name: _in_any_unit(parse_quantity, value) for name, value in written.items()}


def read_bounds(name: str, written: Any) -> tuple[float, float]:
    """`10..90 fF`, or a pair in which None or an infinity leaves that side open."""
    if isinstance(written, str):
        first, mark, last = (text.strip() for text in written.partition(".."))
        if not mark or (first and last):
            return tuple(_in_any_unit(parse_range, written))
        written = (first or None, last or None)
    if not isinstance(written, tuple | list) or len(written) != 2:
        raise InputError(f"the bounds of {name} must be a pair (low, high), or text like '10..90 fF'.")
    low, high = (
        open_end if end is None or end == open_end else _in_any_unit(parse_quantity, end)
        for end, open_end in zip(written, (-math.inf, math.inf), strict=True)
    )
    if low > high:
        raise InputError(f"the bounds of {name} run backwards. Put the low end first.")
    return low, high


def parameters_of(model: Model, given: Given) -> list[Parameter]:
    """The free parameters. A start that nobody gave is 1, or the middle of its bounds."""
    start, bounds, fixed = given
    for name in (*start, *bounds, *fixed):
        if name not in model.names:
            raise InputError(f"the model has no parameter {quoted(name)}. {suggestion(name, model.names)}")
    free = []
    for name in model.names:
        if name in fixed:
            continue
        parameter = model.known.get(name) or Parameter(
            name, start.get(name, 1.0), scale=1, start_given=name in start
        )
        if name in bounds:
            low, high = read_bounds(name, bounds[name])
            parameter = replace(parameter, low=max(low, 0) if parameter.scale is None else low, high=high)
        free.append(_started(parameter, start.get(name)))
    if not free:
        raise InputError("the model has no free parameter. Name one in it, or fix fewer.")
    return free


def _started(parameter: Parameter, start: float | None) -> Parameter:
    low, high = parameter.low, parameter.high
    if start is not None:
        if not low <= start <= high or (parameter.scale is None and start <= 0):
            raise InputError(
                f"the start of {parameter.name}, {start:g}, is outside its bounds {low:g}..{high:g}."
            )
        is_set = parameter.start_given and parameter.start == start
        return parameter if is_set else replace(parameter, start=start, start_given=True)
    if low <= parameter.start <= high and (
        parameter.start_given or not np.isfinite(high - low) or parameter.unit
    ):
        return parameter
    if np.isfinite(high - low):
        return replace(
            parameter, start=float(np.sqrt(low * high)) if low > 0 else (low + high) / 2, start_given=False
        )
    edge, inward = (low, 1) if np.isfinite(low) else (high, -1)
    return replace(parameter, start=edge + inward * (abs(edge) / 2 or 1), start_given=False)
