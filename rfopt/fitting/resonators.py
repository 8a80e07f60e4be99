"""A resonator behind a cable, from its complex reflection or transmission near one resonance.

The forms are those of Gregory, NPL Report MAT 58, 2021, and of Khalil and others, J. Appl. Phys. 111, 2012.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.errors import InputError
from rfopt.fitting.built_in import from_formula
from rfopt.fitting.data import Data
from rfopt.fitting.model import Model
from rfopt.grammar import quantity
from rfopt.parameters import Parameter

_DETUNED = "(1 + 2j*Q*(x - f0)/f0)"
_CABLE = "exp(1j*(phase - 2*pi*(x - f0)*delay))"
_DIP = f"scale*{_CABLE}*(1 - diameter*exp(1j*asymmetry)/{_DETUNED})"
_PEAK = f"{_CABLE}*(diameter/{_DETUNED} + leak_real + 1j*leak_imag)"
WEAKLY_COUPLED = 0.05  # a peak's size, below which 1 dB of cable moves the unloaded Q by under 1%
DELAYS, DELAY_POINTS = 161, 200


def _circle(t: Array, y: Array) -> tuple[Array, Array]:
    """For each row of y = (a + b t) / (1 + c t): (a, b, c) by reweighted linear fits, and the error."""
    terms, weights = np.stack([np.ones_like(y), t + 0 * y, -t * y], -1), np.ones(y.shape)
    for _ in range(4):
        weighted = (terms * weights[..., None]).conj().mT
        found = np.linalg.solve(weighted @ terms + 1e-14 * np.eye(3), weighted @ y[..., None])[..., 0]
        below = 1 + found[:, 2:] * t
        weights = 1 / (abs2(below) + 1e-9)
    return found, np.nan_to_num(abs2((found[:, :1] + found[:, 1:2] * t) / below - y).sum(axis=1), nan=np.inf)


def _best_circle(t: Array, y: Array) -> tuple[float, Array]:
    """The cable's turn in radians for a unit of t, and the circle that is left without it."""
    turn = -float(np.median(np.angle(y[1:] * y[:-1].conj()) / np.diff(t)))
    sample = np.unique(np.linspace(0, len(t) - 1, DELAY_POINTS).astype(int))
    for reach in (2 * np.pi + abs(turn), 0.15, 0.005):
        turns = turn + np.linspace(-reach, reach, DELAYS if reach > 1 else 31)
        _, errors = _circle(t[sample], y[sample] * np.exp(1j * turns[:, None] * t[sample]))
        turn = float(turns[errors.argmin()])
    return turn, _circle(t, (y * np.exp(1j * turn * t))[None])[0][0]


def resonator(kind: str, data: Data, given: Mapping[str, float]) -> Model:
    """A transmission has the parameter `through`, the size of S21 without the resonator, if that is
    `given`.
    """
    if not data.is_complex or len(data.x) != 1:
        raise InputError(
            "a resonator is fitted to complex S against frequency. Give both parts, or a Touchstone file."
        )
    f, first = np.unique(next(iter(data.x.values())), return_index=True)
    if len(f) < 5:
        raise InputError("a resonator needs at least five frequencies. Widen the band.")
    middle, half, size = (f[0] + f[-1]) / 2, (f[-1] - f[0]) / 2, np.abs(data.y).max() or 1.0
    turn, (a, b, c) = _best_circle((f - middle) / half, data.y[first] / size)
    pole = -1 / (c + 1e-30)  # at f0 + j f0 / 2Q
    cable, width = size * np.exp(-1j * turn * pole.real), abs(pole.imag) + 1e-9
    far, across = cable * b / (c + 1e-30), cable * (a + b * pole) / (c + 1e-30) * 1j / width
    f0 = middle + half * pole.real
    starts = {"f0": f0, "Q": abs(f0) / (2 * half * width), "delay": turn / (2 * np.pi * half)}
    formula = _PEAK if kind == "transmission" else _DIP
    if kind == "transmission":
        if "through" in given:
            starts["through"] = through = quantity("").read(given["through"], Path())
            formula, far, across = f"through*{_PEAK}", far / through, across / through
        leak = far * np.exp(-1j * np.angle(across))
        starts |= {
            "diameter": abs(across),
            "phase": np.angle(across),
            "leak_real": leak.real,
            "leak_imag": leak.imag,
        }
    else:
        starts |= {
            "scale": abs(far),
            "phase": np.angle(far),
            "diameter": abs(across / far),
            "asymmetry": np.angle(-across / far),
        }
    units = {"f0": "Hz", "delay": "s"}
    known = [
        Parameter(name, float(start), unit=units.get(name, ""), scale=1) for name, start in starts.items()
    ]
    model = from_formula(formula, data, known)
    return replace(model, derived=partial(_unloaded, kind), cautions=partial(_cautions, kind))


def _cautions(kind: str, values: Mapping[str, float]) -> list[str]:
    if np.isnan(values["unloaded_Q"]):
        return [
            "unloaded_Q and coupling cannot be given: the circle is too large for a passive resonator. "
            "Check the kind of resonator, and the calibration."
        ]
    if kind == "transmission" and "through" not in values and abs(values["diameter"]) > WEAKLY_COUPLED:
        return [
            "unloaded_Q and coupling take a through without the resonator to be 1. "
            "Give its measured size, like --fix through=0.89."
        ]
    return []


def _unloaded(kind: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """In transmission, the two couplings are taken to be equal."""
    diameter = values["diameter"] * np.cos(values.get("asymmetry", 0.0))
    external = np.abs(diameter) / (2 if kind == "reflection" else 1)  # the share of the loss that is coupling
    internal = np.where(external < 1, 1 - external, np.nan)  # no passive resonator has less than none
    return {"unloaded_Q": values["Q"] / internal, "coupling": external / internal}


RESONATORS = {
    f"resonator-{kind}": partial(resonator, kind) for kind in ("reflection", "transmission", "notch")
}
