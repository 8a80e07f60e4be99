"""CITI files: packages of variables, and of data arrays in which the last variable changes fastest."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product, takewhile
from pathlib import Path

import numpy as np

from rfopt import limits
from rfopt.arrays import Array
from rfopt.errors import InputError, quoted
from rfopt.measured.datasets import Dataset, Line, numbers_in
from rfopt.measured.parameters import from_pairs

_FORMS = {"RI": "ri", "MA": "ma", "MAGANGLE": "ma", "DB": "db", "DBANGLE": "db"}
_END = re.compile(r"(\w+_)?END", re.IGNORECASE)


@dataclass
class _Package:
    """`values` has a list for each of `variables`, and `arrays` the numbers of each of `data`."""

    name: str = ""
    variables: list[tuple[str, str]] = field(default_factory=list)  # name and count
    data: list[tuple[str, str]] = field(default_factory=list)  # name and format
    values: list[Array] = field(default_factory=list)
    arrays: list[Array] = field(default_factory=list)


def read_citi(path: Path, lines: list[str]) -> list[Dataset]:
    packages = [package for package in _packages(path, lines) if package.data]
    return [dataset for package in packages for dataset in _datasets(path, package, len(packages) > 1)]


def _packages(path: Path, lines: list[str]) -> list[_Package]:
    packages = [_Package()]
    rest = ((k, text) for k, line in enumerate(lines, 1) if (text := line.strip()) and text[0] not in "#!")
    for _, text in rest:
        keyword, *words = text.split()
        package = packages[-1]
        match keyword.upper():
            case "CITIFILE":
                packages.append(_Package())
            case "NAME":
                package.name = " ".join(words)
            case "VAR" if words:
                package.variables.append((words[0], words[-1]))
            case "DATA" if words:
                package.data.append(("".join(words[:-1]).upper(), words[-1].upper()))
            case "VAR_LIST_BEGIN":
                package.values.append(numbers_in(path, _section(rest)))
            case "SEG_LIST_BEGIN":
                package.values.append(_segments(path, _section(rest)))
            case "BEGIN":
                package.arrays.append(numbers_in(path, _section(rest)))
    return packages


def _section(rest: Iterator[Line]) -> list[Line]:
    return list(takewhile(lambda line: not _END.fullmatch(line[1]), rest))


def _segments(path: Path, lines: list[Line]) -> Array:
    """Each line is `SEG start stop count`."""
    numbers = numbers_in(path, [(number, text[len("SEG") :]) for number, text in lines])
    counts = numbers[2::3]
    if not lines or len(numbers) != 3 * len(lines) or not (counts >= 1).all() or counts.sum() > limits.POINTS:
        raise InputError(f"{path.name} has a list of segments that is not valid CITI. Export it again.")
    return np.concatenate([np.linspace(start, stop, int(n)) for start, stop, n in numbers.reshape(-1, 3)])


def _datasets(path: Path, package: _Package, is_named: bool) -> Iterator[Dataset]:
    names, shape = [name for name, _ in package.variables], _shape(path, package)
    axis = next((k for k, name in enumerate(names) if name.lower().startswith("freq")), None)
    if axis is None:
        raise InputError(f"{path.name} has no variable named FREQ. Export a sweep over frequency.")
    quantities = {
        name: np.moveaxis(from_pairs(path, _FORMS[form], own[::2], own[1::2]).reshape(shape), axis, -1)
        for (name, form), own in zip(package.data, package.arrays, strict=True)
    }
    others = [k for k in range(len(names)) if k != axis]
    for index in product(*(range(shape[k]) for k in others)):
        setting = [f"{names[k]}={package.values[k][at]:.12g}" for k, at in zip(others, index, strict=True)]
        yield Dataset(
            ", ".join([package.name, *setting] if is_named else setting),
            package.values[axis],
            {name: values[index] for name, values in quantities.items()},
        )


def _shape(path: Path, package: _Package) -> list[int]:
    """The count of each variable, once the data is known to fill it."""
    for name, form in package.data:
        if form not in _FORMS:
            raise InputError(f"{path.name} gives {quoted(name)} as {quoted(form)}. Export it as RI.")
    shape = [len(values) for values in package.values]
    is_listed = list(map(str, shape)) == [count for _, count in package.variables]
    is_full = [len(array) for array in package.arrays] == [2 * math.prod(shape)] * len(package.data)
    if not (is_listed and is_full):
        raise InputError(
            f"{path.name} does not hold the {'data' if is_listed else 'frequencies or other values'} that "
            "its VAR and DATA lines state. The file may be cut short: export it again."
        )
    return shape
