"""Network parameters in the forms that files use: pairs of numbers, and Z, Y, G or H matrices."""

from pathlib import Path

import numpy as np

from rfopt.arrays import Array
from rfopt.errors import InputError

HERTZ = {"hz": 1.0, "khz": 1e3, "mhz": 1e6, "ghz": 1e9, "thz": 1e12}

# For each port, +1 if the matrix gives its voltage and -1 if its current.
_GIVES_VOLTAGE = {"z": (1,), "y": (-1,), "h": (1, -1), "g": (-1, 1)}


@np.errstate(all="ignore")
def from_pairs(path: Path, form: str, first: Array, second: Array) -> Array:
    """`form` is "ri", or "ma" or "db" with the angle in degrees."""
    if form == "ri":
        return np.asarray(first + 1j * second)
    if form == "ma" and (first < 0).any():
        raise InputError(
            f"{path.name} has a negative magnitude at point {np.argwhere(first < 0)[0, 0] + 1}, so its "
            "numbers may be real and imaginary parts, or dB. Correct the format that its header states."
        )
    return np.asarray((first if form == "ma" else 10 ** (first / 20)) * np.exp(1j * np.radians(second)))


def scattering(path: Path, parameter: str, matrix: Array, z0: Array | None) -> Array:
    """S from Z, Y, G or H, which with no `z0` are normalized already.

    Normalized, each is S = sign (M + 1)^-1 (M - 1), row by row.
    """
    ports = matrix.shape[1]
    if parameter in "gh" and ports != 2:
        raise InputError(f"{path.name} has {parameter.upper()}-parameters, which need two ports.")
    sign = np.resize(_GIVES_VOLTAGE[parameter], ports)
    if z0 is not None:
        scale = z0 ** (-sign / 2)
        matrix = matrix * scale[:, :, None] * scale[:, None, :]
    identity = np.eye(ports)
    try:
        s: Array = sign[:, None] * np.linalg.solve(matrix + identity, matrix - identity)
    except np.linalg.LinAlgError:
        raise InputError(f"{path.name} has a point with no S-parameters. Export S-parameters.") from None
    return s
