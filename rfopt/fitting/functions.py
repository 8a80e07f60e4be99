"""The operations that a formula may use, each with its exact partial derivatives."""

import ast
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
lazy from scipy import special

# From a change d of one argument, the result y and the arguments, the change of the result.
Rule = Callable[..., Any]
ROOT_PI, ROOT_2 = np.pi**0.5, 2**0.5


class Operation(NamedTuple):
    """It has one rule for each argument."""

    function: Callable[..., Any]
    rules: tuple[Rule, ...]


def _lambertw(x: Any) -> Any:
    """The principal branch; of a real argument, real or else NaN."""
    w = special.lambertw(x)
    return w if np.iscomplexobj(x) else np.where(w.imag == 0, w.real, np.nan)


def _voigt_slopes(y: Any, x: Any, sigma: Any, gamma: Any) -> tuple[Any, Any, Any]:
    """From the Faddeeva function, whose slope is w' = 2j / sqrt(pi) - 2 z w."""
    z = (x + 1j * np.abs(gamma)) / (np.abs(sigma) * ROOT_2)
    slope = (2j / ROOT_PI - 2 * z * special.wofz(z)) / (2 * ROOT_PI * sigma**2)
    return slope.real, -y / sigma - ROOT_2 * (slope * z).real * np.sign(sigma), -slope.imag * np.sign(gamma)


def _sinc_slope(d: Any, y: Any, x: Any) -> Any:
    return d * np.where(np.abs(x) < 1e-5, -(np.pi**2) * x / 3, (np.cos(np.pi * x) - y) / x)


def _power_slope(d: Any, y: Any, base: Any, exponent: Any) -> Any:
    return d * (2 * base if np.ndim(exponent) == 0 and exponent == 2 else exponent * base ** (exponent - 1))


_OF_ONE: dict[str, Rule] = {
    "exp": lambda d, y, x: d * y,
    "expm1": lambda d, y, x: d * (y + 1),
    "log": lambda d, y, x: d / x,
    "log2": lambda d, y, x: d / (x * np.log(2)),
    "log10": lambda d, y, x: d / (x * np.log(10)),
    "log1p": lambda d, y, x: d / (1 + x),
    "sqrt": lambda d, y, x: d / (2 * y),
    "cbrt": lambda d, y, x: d / (3 * y * y),
    "abs": lambda d, y, x: np.real(d * np.conj(np.sign(x))),
    "sign": lambda d, y, x: 1j * y * np.imag(d / x) if np.iscomplexobj(x) else 0 * d,
    "sin": lambda d, y, x: d * np.cos(x),
    "cos": lambda d, y, x: -d * np.sin(x),
    "tan": lambda d, y, x: d * (1 + y * y),
    "arcsin": lambda d, y, x: d / np.cos(y),
    "arccos": lambda d, y, x: -d / np.sin(y),
    "arctan": lambda d, y, x: d / (1 + x * x),
    "sinh": lambda d, y, x: d * np.cosh(x),
    "cosh": lambda d, y, x: d * np.sinh(x),
    "tanh": lambda d, y, x: d * (1 - y * y),
    "arcsinh": lambda d, y, x: d / np.cosh(y),
    "arccosh": lambda d, y, x: d / np.sinh(y),
    "arctanh": lambda d, y, x: d / (1 - x * x),
    "sinc": _sinc_slope,
    "real": lambda d, y, x: np.real(d),
    "imag": lambda d, y, x: np.imag(d),
    "conj": lambda d, y, x: np.conj(d),
    "angle": lambda d, y, x: np.imag(d / x),
    "radians": lambda d, y, x: np.radians(d),
    "degrees": lambda d, y, x: np.degrees(d),
}
_OF_TWO: dict[str, tuple[Rule, Rule]] = {
    "arctan2": (lambda d, y, a, b: d * b / (a * a + b * b), lambda d, y, a, b: -d * a / (a * a + b * b)),
    "hypot": (lambda d, y, a, b: d * a / y, lambda d, y, a, b: d * b / y),
    "minimum": (lambda d, y, a, b: d * (a <= b), lambda d, y, a, b: d * (a > b)),
    "maximum": (lambda d, y, a, b: d * (a >= b), lambda d, y, a, b: d * (a < b)),
}
FUNCTIONS: dict[str, Operation] = {
    **{name: Operation(getattr(np, name), (rule,)) for name, rule in _OF_ONE.items()},
    **{name: Operation(getattr(np, name), rules) for name, rules in _OF_TWO.items()},
    # A bare `special.erf` would load SciPy's special functions for every formula.
    "erf": Operation(lambda x: special.erf(x), (lambda d, y, x: d * 2 / ROOT_PI * np.exp(-x * x),)),
    "lambertw": Operation(_lambertw, (lambda d, y, x: d / (np.exp(y) + x),)),
    "voigt": Operation(
        lambda x, sigma, gamma: special.voigt_profile(x, np.abs(sigma), np.abs(gamma)),
        tuple(lambda d, *values, k=k: d * _voigt_slopes(*values)[k] for k in range(3)),
    ),
}
FUNCTIONS |= {
    "ln": FUNCTIONS["log"],
    **{f"a{name}": FUNCTIONS[f"arc{name}"] for name in ("sin", "cos", "tan")},
}
OPERATORS: dict[type[ast.AST], Operation] = {
    ast.Add: Operation(operator.add, (lambda d, y, a, b: d, lambda d, y, a, b: d)),
    ast.Sub: Operation(operator.sub, (lambda d, y, a, b: d, lambda d, y, a, b: -d)),
    ast.Mult: Operation(operator.mul, (lambda d, y, a, b: d * b, lambda d, y, a, b: d * a)),
    ast.Div: Operation(operator.truediv, (lambda d, y, a, b: d / b, lambda d, y, a, b: y * (-d / b))),
    ast.Pow: Operation(
        operator.pow, (_power_slope, lambda d, y, a, b: d * y * np.log(np.where(a == 0, 1, a)))
    ),
    ast.USub: Operation(operator.neg, (lambda d, y, x: -d,)),
    ast.UAdd: Operation(operator.pos, (lambda d, y, x: d,)),
}
