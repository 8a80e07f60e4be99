"""Formulas such as `a*exp(-b*x)`. The text is parsed, never run, and may use only the operations here."""

import ast
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from rfopt import limits
from rfopt.arrays import Array
from rfopt.errors import InputError, quoted, suggestion
from rfopt.fitting.data import Columns
from rfopt.fitting.functions import FUNCTIONS, OPERATORS, Operation
from rfopt.fitting.model import Model

_SPELLINGS = str.maketrans(
    {"^": "**", "−": "-", "×": "*", "·": "*", "π": "pi", "²": "**2", "³": "**3", "\n": " "}
)
_DEEPEST = 200

Slopes = dict[str, Any]  # by parameter; one that a term does not depend on is left out
# From the named values, and the slopes of those that are parameters: the term's value and slopes.
Term = Callable[[Mapping[str, Any], Mapping[str, Slopes]], tuple[Any, Slopes]]
_NONE: Slopes = {}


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

    def at(self, values: Mapping[str, Any]) -> Any:
        return self.term(values, {})[0]

    def model(self, inputs: Sequence[str], **traits: Any) -> Model:
        names = [name for name in self.names if name not in inputs]
        seeds = {name: {name: 1.0} for name in names}

        def named(x: Columns, batch: Array) -> dict[str, Any]:
            """One candidate has scalar values, whose arithmetic is much quicker than that of arrays."""
            return {**x, **dict(zip(names, batch.ravel() if batch.shape[1] == 1 else batch, strict=True))}

        def with_slopes(x: Columns, batch: Array) -> tuple[Any, list[Any]]:
            value, slopes = self.term(named(x, batch), seeds)
            return value, [slopes[name] for name in names]

        return Model(
            self.text, names, lambda x, batch: self.at(named(x, batch)), with_slopes=with_slopes, **traits
        )


@lru_cache(32)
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
    except SyntaxError, RecursionError, MemoryError, UnicodeError:
        raise InputError(
            f"{quoted(text)} is not a formula. Write every * and bracket, like a*exp(-b*x)."
        ) from None
    return Formula(right.strip(), output.strip(), tuple(names), _as_term(term))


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
        name = node.id
        return lambda values, seeds: (values[name], seeds.get(name, _NONE))
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float | complex):
        number = node.value if abs(node.value) < 1e308 else np.inf
        return _finite(np.complex128(number) if isinstance(number, complex) else np.float64(number), node)
    operation, operands = _operation(node)
    terms = [_term(operand, names, depth + 1) for operand in operands]
    if not any(map(callable, terms)):
        try:
            return _finite(operation.function(*terms), node)
        except TypeError:
            return _finite(np.nan, node)
    return _applied(operation, list(map(_as_term, terms)))


def _applied(operation: Operation, terms: Sequence[Term]) -> Term:
    """Forward-mode differentiation: each argument's slopes pass through its rule, and add."""
    (function, rules), places = operation, range(len(terms))

    def term(values: Mapping[str, Any], seeds: Mapping[str, Slopes]) -> tuple[Any, Slopes]:
        found = [own(values, seeds) for own in terms]
        arguments = [value for value, _ in found]
        value = function(*arguments)
        slopes: Slopes = {}
        for k in places:
            for name, change in found[k][1].items():
                slope = rules[k](change, value, *arguments)
                slopes[name] = slopes[name] + slope if name in slopes else slope
        return value, slopes

    return term


def _operation(node: ast.expr) -> tuple[Operation, Sequence[ast.expr]]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow) and getattr(node.left, "id", "") == "e":
        return FUNCTIONS["exp"], [node.right]  # anywhere else, e is a parameter like any other letter
    if isinstance(node, ast.BinOp) and type(node.op) in OPERATORS:
        return OPERATORS[type(node.op)], [node.left, node.right]
    if isinstance(node, ast.UnaryOp) and type(node.op) in OPERATORS:
        return OPERATORS[type(node.op)], [node.operand]
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        if node.func.id not in FUNCTIONS:
            raise InputError(
                f"{quoted(node.func.id)} is not a function of formulas. {suggestion(node.func.id, FUNCTIONS)}"
            )
        if len(node.args) == len(FUNCTIONS[node.func.id].rules) and not node.keywords:
            return FUNCTIONS[node.func.id], node.args
    raise InputError(
        f"{quoted(ast.unparse(node))} is not allowed in a formula. Use + - * / ** and functions like exp(x)."
    )


def _finite(number: Any, node: ast.expr) -> Any:
    if not np.isfinite(number):
        raise InputError(f"{quoted(ast.unparse(node))} in the formula is not a finite number.")
    return number


def _as_term(term: Any) -> Term:
    return term if callable(term) else lambda values, seeds: (term, _NONE)
