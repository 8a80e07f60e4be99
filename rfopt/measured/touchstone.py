"""Touchstone 1 and 2: one tidying step, scikit-rf's reader, one check.

scikit-rf is handed text and never a path, since `Network(path)` tries to unpickle the file first.
It is told that every file holds S-parameters, since it scales version 1 Y, G and H wrongly.
"""

import io
from pathlib import Path

import numpy as np

from rfopt.arrays import Array
from rfopt.errors import InputError
from rfopt.measured.measurement import Measurement, Noise, checked, impedance_of, reflection_of
from rfopt.measured.text import read_lines
from rfopt.measured.touchstone_text import TidyFile, require_numbers, tidy

# For each port, +1 if the matrix gives its voltage and -1 if its current.
_GIVES_VOLTAGE = {"z": (1,), "y": (-1,), "h": (1, -1), "g": (-1, 1)}


@np.errstate(all="ignore")
def read_touchstone(path: Path) -> Measurement:
    from skrf.io.touchstone import Touchstone

    file = tidy(path, read_lines(path))
    text = io.StringIO(file.text())
    text.name = "tidy.ts"
    try:
        read, noise = Touchstone(text), np.array(file.noise, float)
    except ValueError:
        require_numbers(path, file.rows)  # finds the line, at the cost of reading each number again
        raise
    z0 = (
        file.port_impedances
        if file.port_impedances is not None
        else np.tile(file.reference, (len(read.f), 1))
    )
    return checked(
        path.name,
        read.f,
        read.s if file.parameter == "s" else _scattering(read.s, z0, file, path),
        z0,
        wave_definition=file.wave_definition if file.parameter == "s" else "traveling",
        noise=_noise(file, noise, read.frequency_mult, path),
        path=path,
        notes=tuple(file.notes),
    )


def _scattering(matrix: Array, z0: Array, file: TidyFile, path: Path) -> Array:
    """S from Z, Y, G or H. Normalized, each is S = sign (M + 1)^-1 (M - 1), row by row."""
    if file.parameter in "gh" and file.ports != 2:
        raise InputError(f"{path.name} has {file.parameter.upper()}-parameters, which need two ports.")
    sign = np.resize(_GIVES_VOLTAGE[file.parameter], file.ports)
    if file.version_2:  # version 1 data is normalized already
        scale = z0 ** (-sign / 2)
        matrix = matrix * scale[:, :, None] * scale[:, None, :]
    identity = np.eye(file.ports)
    try:
        s: Array = sign[:, None] * np.linalg.solve(matrix + identity, matrix - identity)
    except np.linalg.LinAlgError:
        raise InputError(f"{path.name} has a point with no S-parameters. Export S-parameters.") from None
    return s


def _noise(file: TidyFile, rows: Array, hertz: float, path: Path) -> Noise | None:
    if not file.noise:
        return None
    f, least_db, magnitude, degrees, resistance = np.unique(rows, axis=0).T
    if not (np.abs(least_db) < 100).all() or not ((np.abs(magnitude) < 1) & (resistance >= 0)).all():
        raise InputError(
            f"{path.name} has rows of five numbers that are not noise parameters (frequency, Fmin in dB, "
            "magnitude and angle of the optimum reflection, Rn). Export it again."
        )
    reference = file.reference[0].real
    optimum = reflection_of(impedance_of(magnitude * np.exp(1j * np.radians(degrees)), reference))
    return Noise(f * hertz, 10 ** (least_db / 10), optimum, resistance * (1 if file.version_2 else reference))
