"""MDIF files: blocks of rows, each under the values of its variables.

A generalized block names its columns with their types, like `S[1,1](complex)`. An older one
names them like `n11x n11y`, and states their format in a Touchstone option line.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rfopt.arrays import Array
from rfopt.errors import InputError
from rfopt.measured.datasets import Dataset, Line, numbers_in
from rfopt.measured.parameters import HERTZ, from_pairs
from rfopt.measured.text import line_error
from rfopt.measured.touchstone_text import Options, read_options

_VARIABLE = re.compile(r"VAR\s+([^\s=(]+)[^=]*=(.*)", re.IGNORECASE)
_COMPLEX = re.compile(r"\((COMPLEX|3)\)$")


def read_mdif(path: Path, lines: list[str]) -> list[Dataset]:
    datasets, notes = [], []
    for setting, block in _blocks(path, lines):
        if block[0][1].upper().split()[1:] == ["NDATA"]:
            notes = [f"The noise data of {path.name} is not read. Export Touchstone to use it."]
        else:
            datasets.append(_dataset(path, setting, block))
    return [replace(dataset, notes=tuple(notes)) for dataset in datasets]


def _blocks(path: Path, lines: list[str]) -> Iterator[tuple[str, list[Line]]]:
    """Each block's setting, and its lines from BEGIN on."""
    variables: dict[str, str] = {}
    block: list[Line] = []
    for number, line in enumerate(lines, 1):
        text = line.partition("!")[0].strip()
        keyword = "".join(text.upper().split()[:1])
        if block and keyword == "END":
            yield ", ".join(f"{name}={value}" for name, value in variables.items()), block
            block = []
        elif keyword == "BEGIN" or (block and keyword not in ("", "REM")):
            block.append((number, text))
        elif found := _VARIABLE.fullmatch(text):
            variables[found[1]] = found[2].strip().strip('"')
    if block:
        raise line_error(
            path, block[0][0], "this block has no END. The file may be cut short: export it again."
        )


def _dataset(path: Path, setting: str, block: list[Line]) -> Dataset:
    (begin, _), *body = block
    names = _column_names(" ".join(text[1:] for _, text in body if text[0] == "%"))
    numbers = numbers_in(path, [line for line in body if line[1][0] not in "%#"])
    if not names or len(numbers) % len(names):
        raise line_error(path, begin, "this block's numbers do not fill its columns. Export it again.")
    columns = dict(zip(names, numbers.reshape(-1, len(names)).T, strict=True))
    frequency = next((name for name in names if re.fullmatch("F|FREQ(UENCY)?", name)), None)
    if frequency is None:
        raise line_error(path, begin, "this block has no column named freq. Export a sweep over frequency.")
    options = _options(path, [line for line in body if line[1][0] == "#"], "N11X" in names)
    f = columns[frequency] * HERTZ[options.unit]
    return Dataset(setting, f, _quantities(path, columns, options.format), options.reference[0].real)


def _column_names(header: str) -> list[str]:
    """A complex column is two, whose names end in X and Y as in an older block."""
    names = []
    for word in header.upper().split():
        name = _COMPLEX.sub("", word)
        names += [f"{name}X", f"{name}Y"] if name != word else [re.sub(r"\(\w+\)$", "", word)]
    return names


def _options(path: Path, lines: list[Line], is_older: bool) -> Options:
    if not lines and is_older:
        raise InputError(f"{path.name} has no option line. Add one to each block, like: # GHz S MA R 50")
    if not lines:
        return Options(unit="hz", format="ri")
    number, text = lines[0]
    options = read_options(path, number, re.sub(r"\bac\b|\bfc\b.*|[#()]", " ", text.lower()))
    if options.parameter != "s" or len(options.reference) > 1 or options.reference[0].imag:
        raise line_error(path, number, "only S-parameters against one resistance are read. Export those.")
    if not is_older and options.format != "ri":
        raise line_error(
            path, number, "complex columns are real and imaginary parts, and this line disagrees."
        )
    return options


def _quantities(path: Path, columns: dict[str, Array], form: str) -> dict[str, Array]:
    names = [name[:-1] for name in columns if name.endswith("X") and f"{name[:-1]}Y" in columns]
    return {
        re.sub(r"^N(?=\d)", "S", name): from_pairs(path, form, columns[f"{name}X"], columns[f"{name}Y"])
        for name in names
    }
