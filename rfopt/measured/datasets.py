"""Named complex quantities over frequency, as CITI and MDIF files hold them, as a measurement."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rfopt import limits
from rfopt.arrays import Array
from rfopt.errors import InputError, quoted
from rfopt.measured.measurement import REFERENCE, Measurement, checked
from rfopt.measured.parameters import scattering
from rfopt.measured.text import line_error

Line = tuple[int, str]  # a line's number, and its text

_ENTRY = re.compile(r"([SZY])(?:[\[(]?(\d)(\d)[\])]?|[\[(](\d{1,4}),(\d{1,4})[\])])?")


@dataclass(frozen=True, eq=False)
class Dataset:
    """One sweep. `setting` is the values of the other variables, like `bias=1`. Names are in upper case."""

    setting: str
    f: Array
    quantities: dict[str, Array]
    reference: float = REFERENCE
    notes: tuple[str, ...] = ()


def numbers_in(path: Path, lines: list[Line]) -> Array:
    numbers: list[float] = []
    for number, text in lines:
        try:
            numbers += map(float, text.replace(",", " ").split())
        except ValueError:
            raise line_error(
                path, number, f"{quoted(text)} is not a row of numbers. Export it again."
            ) from None
    return np.array(numbers)


@np.errstate(all="ignore")
def measurement_of(path: Path, dataset: Dataset) -> Measurement:
    """From its S-parameters, else from its Z- or Y-parameters."""
    kind, entries = _entries(path, dataset)
    ports = sorted({port for entry in entries for port in entry})
    if len(ports) > limits.PORTS:
        raise InputError(f"{path.name} is past the limit of {limits.PORTS} ports. Export the ports needed.")
    if kind != "S" and len(entries) < len(ports) ** 2:
        raise InputError(f"{path.name} holds only some of its {kind}-parameters. Export S-parameters.")
    matrix = np.zeros((len(dataset.f), len(ports), len(ports)), complex)
    for (row, column), values in entries.items():
        matrix[:, ports.index(row), ports.index(column)] = values
    z0 = np.full(matrix.shape[:2], dataset.reference, complex)
    if kind == "S":
        for index, port in enumerate(ports):
            for name in (f"PORTZ[{port}]", f"PORTZ({port})", "Z0"):
                if name in dataset.quantities:
                    z0[:, index] = dataset.quantities[name]
                    break
    else:
        matrix = scattering(path, kind.lower(), matrix, z0)
    return checked(path.name, dataset.f, matrix, z0, path=path, notes=dataset.notes)


def _entries(path: Path, dataset: Dataset) -> tuple[str, dict[tuple[int, int], Array]]:
    matrices: dict[str, dict[tuple[int, int], Array]] = {}
    for name, values in dataset.quantities.items():
        if found := _ENTRY.fullmatch(name):
            row, column = [int(port) for port in found.groups()[1:] if port] or (1, 1)
            matrices.setdefault(found[1], {})[row, column] = values
    for kind in "SZY":
        if any(row == column for row, column in matrices.get(kind, ())):
            return kind, matrices[kind]
    raise InputError(
        f"{path.name} holds {quoted(', '.join(dataset.quantities))} and no reflection. Export S-parameters."
    )
