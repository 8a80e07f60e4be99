"""Formulas such as `a*exp(-b*x)`. The text is parsed, never run, and may use only the operations here."""

import ast
import operator
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rfopt import limits
from rfopt.errors import InputError, quoted, suggestion
from rfopt.fitting.model import Model

_ONE_ARGUMENT = (
    "exp expm1 log log2 log10 log1p sqrt cbrt abs sign sin cos tan arcsin arccos arctan "
    "sinh cosh tanh arcsinh arccosh arctanh sinc real imag conj angle radians degrees"
)


def _erf(x: Any) -> Any:
    from scipy.special import erf

    return erf(x)


# Each with its count of arguments.
FUNCTIONS: dict[str, tuple[Callable[..., Any], int]] = {
    **{name: (getattr(np, name), 1) for name in _ONE_ARGUMENT.split()},
    **{name: (getattr(np, name), 2) for name in ("arctan2", "hypot", "minimum", "maximum")},
    **{short: (getattr(np, f"arc{short[1:]}"), 1) for short in ("asin", "acos", "atan")},
    "ln": (np.log, 1),
    "erf": (_erf, 1),
}
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_SPELLINGS = str.maketrans(
    {"^": "**", "−": "-", "×": "*", "·": "*", "π": "pi", "²": "**2", "³": "**3", "\n": " "}
)
_DEEPEST = 200

Term = Callable[[Mapping[str, Any]], Any]


@dataclass(frozen=True)
class Formula:
    """`output` is what stood left of an equals sign. `names` are inputs and parameters, as they appear."""

    text: str
    output: str
    names: Sequence[str]
    term: Term

    def inputs(self, columns: Sequence[str]) -> list[str]:
        """The names that are columns. A lone column may also be called `x`."""
        found = [name for name in self.names if name in columns]
        if not found and not (len(columns) == 1 and "x" in self.names):
            raise InputError(
                f"the formula {quoted(self.text)} uses no input. The inputs are: {', '.join(columns)}."
            )
        return found or ["x"]

    def model(self, inputs: Sequence[str], **traits: Any) -> Model:
        names, term = [name for name in self.names if name not in inputs], self.term
        return Model(
            self.text, names, lambda x, batch: term({**x, **dict(zip(names, batch, strict=True))}), **traits
        )


def parse_formula(text: str) -> Formula:
    if len(text) > limits.FORMULA_CHARACTERS:
        raise InputError(f"the formula is past the limit of {limits.FORMULA_CHARACTERS:,} characters.")
    output, _, right = text.rpartition("=")
    names: dict[str, None] = {}
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            if "#" in right or any(mark in output for mark in "=<>!"):
                raise SyntaxError
            term = _term(ast.parse(right.translate(_SPELLINGS).strip(), mode="eval").body, names, 0)
    except (SyntaxError, RecursionError, MemoryError, UnicodeError):
        raise InputError(
            f"{quoted(text)} is not a formula. Write every * and bracket, like a*exp(-b*x)."
        ) from None
    return Formula(right.strip(), output.strip(), list(names), _as_term(term))


def _term(node: ast.expr, names: dict[str, None], depth: int) -> Any:
    """A function of the named values, or a NumPy number if the node holds no name."""
    if depth > _DEEPEST:
        raise InputError(f"the formula is past the limit of {_DEEPEST} nested terms.")
    if isinstance(node, ast.Name):
        if node.id == "pi":
            return np.float64(np.pi)
        if node.id in FUNCTIONS or node.id.startswith("__"):
            raise InputError(f"{quoted(node.id)} cannot be a parameter. Choose another name.")
        names[node.id] = None
        return operator.itemgetter(node.id)
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float | complex):
        return _finite(
            np.array(node.value if abs(node.value) < 1e308 else np.inf, type(node.value * 0 + 0.0))[()], node
        )
    function, operands = _operation(node)
    terms = [_term(operand, names, depth + 1) for operand in operands]
    if not any(map(callable, terms)):
        try:
            return _finite(function(*terms), node)
        except TypeError:
            return _finite(np.nan, node)
    first, last = _as_term(terms[0]), _as_term(terms[-1])
    if len(terms) == 1:
        return lambda values: function(first(values))
    return lambda values: function(first(values), last(values))


def _operation(node: ast.expr) -> tuple[Callable[..., Any], Sequence[ast.expr]]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow) and getattr(node.left, "id", "") == "e":
        return np.exp, [node.right]  # anywhere else, e is a parameter like any other letter
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        return _OPERATORS[type(node.op)], [node.left, node.right]
    if isinstance(node, ast.UnaryOp) and type(node.op) in _OPERATORS:
        return _OPERATORS[type(node.op)], [node.operand]
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        if node.func.id not in FUNCTIONS:
            raise InputError(
                f"{quoted(node.func.id)} is not a function of formulas. {suggestion(node.func.id, FUNCTIONS)}"
            )
        function, count = FUNCTIONS[node.func.id]
        if len(node.args) == count and not node.keywords:
            return function, node.args
    raise InputError(
        f"{quoted(ast.unparse(node))} is not allowed in a formula. Use + - * / ** and functions like exp(x)."
    )


def _finite(number: Any, node: ast.expr) -> Any:
    if not np.isfinite(number):
        raise InputError(f"{quoted(ast.unparse(node))} in the formula is not a finite number.")
    return number


def _as_term(term: Any) -> Term:
    return term if callable(term) else lambda _: term
