"""What a goal can be about. A new metric is one entry in METRICS.

A metric is seen in three ways. Its *ratio* is a cheap ratio that grows as the design gets
worse. Its *figure* is that ratio in the metric's own unit. Its *smooth* form is the ratio as the
solvers see it: free of the plateau that return loss has near 0 dB and of its spikes at nulls.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rfopt.arrays import Array
from rfopt.engine.amplifier import network_mu, noise_factor, stability
from rfopt.engine.flows import overload
from rfopt.engine.ladder import Response

DB_CAP = 300.0
VSWR_CAP = 1e15
_FLOOR = 10 ** (-DB_CAP / 10)


Conversion = Callable[[Any], Any]


@dataclass(frozen=True)
class Metric:
    label: str
    unit: str
    at_least: bool
    ratio: Callable[[Response], Array]
    figure: Conversion  # from ratio
    to_ratio: Conversion  # from a figure
    residual: Conversion  # from ratio
    wave: str = ""  # the S-parameter whose size alone it depends on, if there is one
    db_per_unit: float = 1.0  # what one unit of the figure is worth, in dB of return loss, to the descent
    ideal: float = np.inf  # the figure past which there is nothing to gain
    least_limit: float = 0.0
    is_spread: bool = False  # the ratio counts against its own least over the band

    @property
    def is_reflection(self) -> bool:
        return self.wave in ("s11", "s22")

    @property
    def wants_delivery(self) -> bool:
        return self.ratio is _lost

    @property
    def sense(self) -> int:
        return 1 if self.at_least else -1


def db(ratio: Any) -> Any:
    return 10 * np.log10(np.minimum(np.maximum(ratio, _FLOOR), 1 / _FLOOR))


def minus_db(ratio: Any) -> Any:
    return 0.0 - db(ratio)


def from_db(figure: Any) -> Any:
    return 10.0 ** (figure / 10)


def from_minus_db(figure: Any) -> Any:
    return 10.0 ** (-figure / 10)


def nepers(ratio: Any) -> Any:
    return np.log(ratio + _FLOOR)


def mismatch_loss(reflected: Any, knee: float = 1 - 1e-9) -> Any:
    """-ln(1 - |S|^2), continued along its tangent from `knee`, so that it stays finite."""
    capped = np.minimum(reflected, knee)
    return (reflected - capped) / (1 - knee) - np.log1p(-capped)


def _vswr(reflected: Any) -> Any:
    magnitude = np.sqrt(reflected)
    return np.minimum((1 + magnitude) / np.maximum(1 - magnitude, _FLOOR), VSWR_CAP)


def _from_vswr(vswr: Any) -> Any:
    return (np.maximum(vswr - 1, 0) / (vswr + 1)) ** 2


def _delivered(response: Response) -> Array:
    return response.delivered


def _lost(response: Response) -> Array:
    return 1 / (response.delivered + _FLOOR)


def _reflection(label: str, wave: str, ratio: Callable[[Response], Array]) -> Metric:
    return Metric(label, "dB", True, ratio, minus_db, from_minus_db, mismatch_loss, wave, ideal=120)


_RETURN_LOSS = _reflection("return loss", "s11", lambda response: response.reflected)
_INSERTION_LOSS = Metric("insertion loss", "dB", False, _lost, db, from_db, nepers, "s21", 10, ideal=-DB_CAP)

# Not a goal that a spec can write: rfopt holds it to 0 dB where parts have ratings.
CONSTRAINT_METRICS = {
    "overload": Metric("power over the parts' ratings", "dB", False, overload, db, from_db, nepers, "", 3)
}
METRICS = {
    "return_loss": _RETURN_LOSS,
    "output_return_loss": _reflection(
        "output return loss", "s22", lambda response: response.output_reflected
    ),
    "vswr": replace(
        _RETURN_LOSS,
        label="VSWR",
        unit="",
        at_least=False,
        figure=_vswr,
        to_ratio=_from_vswr,
        db_per_unit=20,
        ideal=1.00001,
        least_limit=1,
    ),
    "insertion_loss": _INSERTION_LOSS,
    "rejection": Metric(
        "rejection", "dB", True, _delivered, minus_db, from_minus_db, nepers, "s21", ideal=290
    ),
    "gain": Metric("gain", "dB", True, _lost, minus_db, from_minus_db, nepers, "s21", 3, 200, -DB_CAP),
    "ripple": Metric("ripple", "dB", False, _delivered, db, from_db, nepers, "", 10, ideal=0, is_spread=True),
    "noise_figure": Metric("noise figure", "dB", False, noise_factor, db, from_db, nepers, "", 10, ideal=0),
    "stability": Metric(
        "stability",
        "",
        True,
        lambda response: -stability(response),
        np.negative,
        np.negative,
        np.positive,
        "",
        20,
        100,
    ),
}
CONSTRAINT_METRICS["mu"] = replace(METRICS["stability"], ratio=lambda response: -network_mu(response))
