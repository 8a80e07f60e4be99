"""What a goal can be about. A new metric is one class, and one line in METRICS.

A metric has three forms. Its *ratio* is cheap to compute, and grows as the design gets worse. Its *figure*
is that ratio in the metric's own unit. Its *residual* is the ratio as the solvers see it: free of the
plateau that return loss has near 0 dB, and of its spikes at nulls.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import Sweep
from rfopt.circuit.radiation import read_share
from rfopt.circuit.terminations import TERMINATION, impedance
from rfopt.engine.flows import overload
from rfopt.engine.response import Response
from rfopt.engine.stability import network_mu, stability
from rfopt.errors import InputError
from rfopt.goals.contours import Contours
from rfopt.grammar import Form, Style, node, write_value
from rfopt.measured.measurement import REFERENCE, reflection_of
from rfopt.units import parse_quantity, tidy
lazy from rfopt.goals.goal import Goal

DB_CAP = 300.0
VSWR_CAP = 1e15
REACTIVE_FROM = 0.97  # the size of a reflection
_FLOOR = 10 ** (-DB_CAP / 10)


def db(ratio: Any) -> Any:
    return 10 * np.log10(np.minimum(np.maximum(ratio, _FLOOR), 1 / _FLOOR))


def minus_db(ratio: Any) -> Any:
    return 0.0 - db(ratio)


def from_db(figure: Any) -> Any:
    return 10.0 ** (figure / 10)


def from_minus_db(figure: Any) -> Any:
    return 10.0 ** (-figure / 10)


def mismatch_loss(reflected: Any, knee: float = 1 - 1e-9) -> Any:
    """-ln(1 - |S|^2), continued along its tangent from `knee`, so that it stays finite."""
    capped = np.minimum(reflected, knee)
    return (reflected - capped) / (1 - knee) - np.log1p(-capped)


class Metric:
    """By default the ratio is one of powers, and the figure is that in dB."""

    label: str
    unit = "dB"
    at_least = True
    db_per_unit = 1.0  # what one unit of the figure is worth, in dB of return loss, to the solvers
    ideal = np.inf  # the figure past which there is nothing to gain
    least_limit = 0.0
    default_port = 0
    has_two_ports = True  # `from` and `to`; else `port`
    target: Form | None = None  # with one, the metric's own key holds the target, and `within` the limit
    panel = ""  # the metric on whose plot it is drawn, if not its own
    is_drawn_downward = False  # as an analyzer draws a loss
    is_reflection = False  # its ratio is |S|^2 at its port
    wants_delivery = False  # its ratio is the inverse of a share of power that should get through
    is_matching = False  # it is at its best where its port reflects nothing
    is_passband = True  # power is meant to get through in its band
    is_spread = False  # its ratio counts against its own least over the band
    is_s_parameter = False  # its ratio is |S|^2 or the inverse, which the fast paths of a ladder can use

    is_presented = False  # it is about the impedance presented to a port, whatever that port's own
    may_reflect = False  # with `port`, it is about the wave that is reflected there
    has_window = True  # its limit may be LOW..HIGH
    fixed_within: float | None = None  # the limit, if a target has no `within` of its own
    si_per_unit = 1.0

    def ratio(self, response: Response, goal: Goal) -> Array:
        raise NotImplementedError

    def passes_power(self, goal: Goal) -> bool:
        return self.is_passband

    def write_limit(self, limit: float, style: Style) -> float | str:
        return write_value(limit, self.unit, style)

    def figure(self, ratio: Any) -> Any:
        return minus_db(ratio) if self.at_least else db(ratio)

    def to_ratio(self, figure: Any) -> Any:
        return from_minus_db(figure) if self.at_least else from_db(figure)

    def residual(self, ratio: Any) -> Any:
        return np.log(ratio + _FLOOR)

    def read_limit(self, written: object) -> float:
        return parse_quantity(written, self.unit)

    @property
    def sense(self) -> int:
        return 1 if self.at_least else -1


class LinearMetric(Metric):
    """One whose figure is its ratio itself, or the negative of that if more is better."""

    unit, least_limit = "", -np.inf

    def figure(self, ratio: Any) -> Any:
        return -self.sense * ratio

    def to_ratio(self, figure: Any) -> Any:
        return -self.sense * figure

    def residual(self, ratio: Any) -> Any:
        return ratio


class ReturnLoss(Metric):
    label, ideal, is_matching = "return loss", 120.0, True
    has_two_ports, is_reflection, is_s_parameter, is_drawn_downward = False, True, True, True

    def ratio(self, response: Response, goal: Goal) -> Array:
        return response.s_power(goal.driven, goal.driven)

    def residual(self, ratio: Any) -> Any:
        return mismatch_loss(ratio)


class OutputReturnLoss(ReturnLoss):
    label, default_port = "output return loss", 1


class Vswr(ReturnLoss):
    label, unit, at_least = "VSWR", "", False
    db_per_unit, ideal, least_limit = 20, 1.00001, 1

    def figure(self, ratio: Any) -> Any:
        magnitude = np.sqrt(ratio)
        return np.minimum((1 + magnitude) / np.maximum(1 - magnitude, _FLOOR), VSWR_CAP)

    def to_ratio(self, figure: Any) -> Any:
        return (np.maximum(figure - 1, 0) / (figure + 1)) ** 2


class InsertionLoss(Metric):
    label, at_least, db_per_unit, ideal = "insertion loss", False, 10, -DB_CAP
    wants_delivery, is_matching, is_s_parameter, is_drawn_downward = True, True, True, True

    def ratio(self, response: Response, goal: Goal) -> Array:
        return 1 / (response.s_power(goal.receiving, goal.driven) + _FLOOR)


class Gain(InsertionLoss):
    label, at_least, db_per_unit, ideal, least_limit = "gain", True, 3, 200, -DB_CAP
    is_drawn_downward, is_matching = False, False


class Rejection(Metric):
    label, ideal, panel = "rejection", 290, "insertion_loss"
    is_passband, is_s_parameter = False, True

    def ratio(self, response: Response, goal: Goal) -> Array:
        return response.s_power(goal.receiving, goal.driven)


class Isolation(Rejection):
    label, panel, is_drawn_downward = "isolation", "", True


class Ripple(Rejection):
    label, at_least, db_per_unit, ideal, panel = "ripple", False, 10, 0, "gain"
    is_passband, is_spread, is_s_parameter, has_window = True, True, False, False


class TotalEfficiency(Metric):
    label, db_per_unit, ideal, least_limit = "efficiency", 10, 200, -DB_CAP
    has_two_ports, wants_delivery, is_matching = False, True, True

    def ratio(self, response: Response, goal: Goal) -> Array:
        return 1 / (np.maximum(response.useful(goal.receiving, goal.driven, True), 0) + _FLOOR)

    def read_limit(self, written: object) -> float:
        """A bare number below zero is in dB, and one from zero to 1 a share."""
        is_bare_db = not tidy(written).endswith("%") and parse_quantity(written, "dB") < 0
        return parse_quantity(written, "dB") if is_bare_db else float(db(read_share(written)))


class CommonModeRejection(Metric):
    label, ideal = "common-mode rejection", 120

    def ratio(self, response: Response, goal: Goal) -> Array:
        return response.common_mode(goal.receiving, goal.driven)


class NoiseFigure(Metric):
    label, at_least, db_per_unit, ideal = "noise figure", False, 10, 0

    def ratio(self, response: Response, goal: Goal) -> Array:
        return response.noise_factor(goal.receiving, goal.driven)


class Mu(LinearMetric):
    label, db_per_unit, ideal, least_limit, is_passband = "stability", 20, 100, 0, False
    has_window = False

    def ratio(self, response: Response, goal: Goal) -> Array:
        return -network_mu(response, self._pairs(response, goal))

    def _pairs(self, response: Response, goal: Goal) -> list[tuple[int, int]]:
        """The goal's own if it names any, and else every pair."""
        every = list(combinations(range(len(response.ports.pairs)), 2))
        return every if every and not (goal.from_ or goal.to) else [(goal.driven, goal.receiving)]


class Stability(Mu):
    def ratio(self, response: Response, goal: Goal) -> Array:
        return -stability(response, self._pairs(response, goal))


class Phase(LinearMetric):
    """Within half a turn of the middle of its window."""

    label, unit, db_per_unit, ideal, may_reflect = "phase", "deg", 0.5, 1e4, True

    def ratio(self, response: Response, goal: Goal) -> Array:
        middle = (goal.limit + (goal.other_limit or 0.0)) / 2
        turned = response.s(goal.receiving, goal.driven) * np.exp(-1j * np.radians(middle))
        return np.asarray(-middle - np.angle(turned, deg=True))


class GroupDelay(LinearMetric):
    """In nanoseconds, so that its margin is of the size of other goals' margins."""

    label, unit, at_least, db_per_unit, ideal = "group delay", "ns", False, 5, -1e9
    may_reflect, si_per_unit = True, 1e-9

    def ratio(self, response: Response, goal: Goal) -> Array:
        return response.group_delay(goal.receiving, goal.driven) / self.si_per_unit

    def read_limit(self, written: object) -> float:
        return float(f"{parse_quantity(written, 's') / self.si_per_unit:.12g}")

    def write_limit(self, limit: float, style: Style) -> float | str:
        return write_value(float(f"{limit * self.si_per_unit:.12g}"), "s", style)


class Impedance(LinearMetric):
    """The distance from a target on the Smith chart."""

    label, at_least, db_per_unit, ideal, least_limit = "impedance", False, 50, 1e-6, 0
    target, has_two_ports, is_presented, has_window = TERMINATION, False, True, False

    def wanted(self, goal: Goal, sweep: Sweep) -> Array:
        return reflection_of(impedance(goal.target, Sweep(sweep.f)), goal.z0 or REFERENCE)

    def ratio(self, response: Response, goal: Goal) -> Array:
        wanted = response.sweep.once((goal.target, goal.z0), lambda: self.wanted(goal, response.sweep))
        presented = reflection_of(response.impedance_into(goal.driven), goal.z0 or REFERENCE)
        return np.asarray(np.abs(presented - wanted))

    def passes_power(self, goal: Goal) -> bool:
        """A target on the rim of the chart is a harmonic's termination."""
        return bool(np.abs(self.wanted(goal, Sweep(np.mean(goal.bands, axis=1)))).min() < REACTIVE_FROM)


class LoadPullMargin(LinearMetric):
    label, db_per_unit, ideal, fixed_within = "load-pull margin", 50, 1, 0.0
    target, has_two_ports, is_presented, has_window = node(Contours), False, True, False

    def ratio(self, response: Response, goal: Goal) -> Array:
        f, (low, high) = response.sweep.f, goal.target.data.span
        known = np.any([(f >= a) & (f <= b) for a, b in goal.bands or [(low, high)]], axis=0)
        z = np.broadcast_to(response.impedance_into(goal.driven), response.shape)[:, known]
        ratio = np.full(response.shape, np.nan)
        if known.any():
            ratio[:, known] = -goal.target.margin(
                f[known], np.nan_to_num(reflection_of(z, goal.target.z0), nan=1)
            )
        return ratio


@dataclass(frozen=True)
class OtherSide(LinearMetric):
    """The far side of a window: the same figure, for which the other direction is better."""

    base: Metric

    def __post_init__(self) -> None:
        same = (
            "label",
            "unit",
            "db_per_unit",
            "default_port",
            "has_two_ports",
            "is_passband",
            "may_reflect",
            "si_per_unit",
        )
        own = {
            "at_least": not self.base.at_least,
            "ideal": -self.base.sense * 250.0 * (1 if self.base.unit == "dB" else 4e6),
        }
        vars(self).update({key: getattr(self.base, key) for key in same} | own)

    def ratio(self, response: Response, goal: Goal) -> Array:
        return np.asarray(self.to_ratio(self.base.figure(self.base.ratio(response, goal))))

    def write_limit(self, limit: float, style: Style) -> float | str:
        return self.base.write_limit(limit, style)


class Overload(Metric):
    label, at_least, db_per_unit, has_two_ports = "power over the parts' ratings", False, 3, False

    def ratio(self, response: Response, goal: Goal) -> Array:
        return overload(response, goal.driven)


class Throughput(InsertionLoss):
    """The loss to all other ports and antennas together."""

    is_s_parameter = False

    def ratio(self, response: Response, goal: Goal) -> Array:
        radiated = response.into_antennas(goal.driven, False)
        total = response.into_other_ports(goal.driven) + (0 if radiated is None else radiated)
        return np.asarray(1 / (np.maximum(total, 0) + _FLOOR) + np.zeros(len(response.sweep)))


class Delivery(Throughput):
    """The loss to the antennas; with none, to the other ports, less what their files pass on elsewhere."""

    def ratio(self, response: Response, goal: Goal) -> Array:
        others = [port for port in range(len(response.ports.pairs)) if port != goal.driven]
        radiated = response.into_antennas(goal.driven, False)
        total = (
            sum(response.useful(port, goal.driven, False) for port in others)
            if radiated is None
            else radiated
        )
        return np.asarray(1 / (np.maximum(total, 0) + _FLOOR) + np.zeros(len(response.sweep)))


class Figure(LinearMetric):
    """A goal of your own: `function(f, s)` gives a figure at each frequency, which is to be at least the
    goal's limit, or at most. `s` is (..., frequencies, ports, ports), against the ports' terminations.
    """

    def __init__(
        self, function: Callable[[Array, Array], Any], *, at_least: bool, name: str = "", unit: str = ""
    ) -> None:
        self.function, self.at_least, self.unit = function, at_least, unit
        self.label = name or str(getattr(function, "__name__", "figure"))
        self.ideal = self.sense * 1e9

    def read_limit(self, written: object) -> float:
        return parse_quantity(written, "")

    def ratio(self, response: Response, goal: Goal) -> Array:
        figures = np.asarray(self.function(response.sweep.f, response.s_matrix()))
        if figures.shape != response.shape or np.iscomplexobj(figures):
            raise InputError(
                f"{self.label} has to give one real number for each matrix, like abs(s[..., 1, 0])."
            )
        return np.asarray(self.to_ratio(figures))


METRICS: dict[str, Metric] = {
    "return_loss": ReturnLoss(),
    "output_return_loss": OutputReturnLoss(),
    "vswr": Vswr(),
    "insertion_loss": InsertionLoss(),
    "rejection": Rejection(),
    "gain": Gain(),
    "ripple": Ripple(),
    "noise_figure": NoiseFigure(),
    "stability": Stability(),
    "isolation": Isolation(),
    "efficiency": TotalEfficiency(),
    "common_mode_rejection": CommonModeRejection(),
    "impedance": Impedance(),
    "load_pull": LoadPullMargin(),
    "phase": Phase(),
    "group_delay": GroupDelay(),
}
# The same names for a type checker, which cannot read a table.
MetricName = Literal[
    "return_loss", "output_return_loss", "vswr", "insertion_loss", "rejection", "gain", "ripple",
    "noise_figure", "stability", "isolation", "efficiency", "common_mode_rejection",
    "impedance", "load_pull", "phase", "group_delay",
]  # fmt: skip

# Those that rfopt uses itself, and that a spec cannot write.
INTERNAL_METRICS: dict[str, Metric] = {
    "overload": Overload(),
    "mu": Mu(),
    "throughput": Throughput(),
    "delivery": Delivery(),
}
