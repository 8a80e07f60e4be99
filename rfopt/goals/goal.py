"""A goal: a metric, its limit, where it holds and how much it counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from rfopt import limits
from rfopt.arrays import Array
from rfopt.errors import InputError, inside, quoted
from rfopt.goals.metrics import CONSTRAINT_METRICS, DB_CAP, METRICS, VSWR_CAP, Metric
from rfopt.grammar import (
    NUMBER_OR_TEXT,
    Form,
    Node,
    Style,
    is_list,
    known_keys,
    list_of,
    quantity,
    read_node,
    read_word,
    span,
    write_value,
)
from rfopt.units import parse_quantity

Band = tuple[float, float]

_BAND_LIST = list_of(span("Hz", single=True), limits.BANDS)


def _read_bands(written: Any, folder: Path) -> Any:
    """In Python a tuple of two numbers is one band, and a list is several."""
    is_pair = isinstance(written, tuple) and len(written) == 2 and not any(map(is_list, written))
    is_pair = is_pair and not any(isinstance(end, str) for end in written)
    bands = _BAND_LIST.read([written] if is_pair else written, folder)
    if is_list(written) and not is_pair:
        _require_units(written, bands)
    return bands


def _require_units(entries: Sequence[Any], bands: Sequence[Band]) -> None:
    """In `[863, 870 MHz]`, the first is 863 Hz."""
    doubtful_below = min(1e4, 1e-4 * max(high for _, high in bands))
    for entry, (_, high) in zip(entries, bands, strict=True):
        if 0 < high < doubtful_below and "z" not in str(entry).lower():
            raise InputError(
                f"{quoted(entry)} has no unit, so it is in Hz. "
                "Give each entry its unit; one band is LOW..HIGH."
            )


def _write_bands(bands: Sequence[Band], style: Style) -> Any:
    written = _BAND_LIST.write(bands, style)
    return written[0] if len(written) == 1 else written


BANDS = Form(_read_bands, _BAND_LIST.schema, _write_bands)
_METRIC = Form(lambda written, _: read_word(written, METRICS), {"type": "string"})


@dataclass(frozen=True)
class Goal(Node):
    """`Goal("return_loss", 30)`. With no `band`, it takes the problem's."""

    metric: Annotated[str, _METRIC]
    limit: Annotated[float, Form(lambda written, _: written, NUMBER_OR_TEXT)]
    band: Annotated[Sequence[Band] | None, BANDS] = None
    weight: Annotated[float, quantity("")] = 1.0

    @property
    def kind(self) -> Metric:
        return METRICS.get(self.metric) or CONSTRAINT_METRICS[self.metric]

    @property
    def bands(self) -> Sequence[Band]:
        return self.band or ()

    def margin(self, figure: Any) -> Any:
        """The weighted distance from the limit: a shortfall counts `weight` times, a surplus 1 / weight."""
        plain = self.kind.sense * (figure - self.limit)
        return plain if self.weight == 1 else np.where(plain < 0, plain * self.weight, plain / self.weight)

    def figure_at(self, margin: float) -> float:
        """The inverse of `margin`."""
        return self.limit + self.kind.sense * (margin / self.weight if margin < 0 else margin * self.weight)

    def as_return_loss(self, figure: float) -> float:
        """A figure of a goal on reflection, in dB even if the goal is a VSWR."""
        return figure if self.kind.unit else float(METRICS["return_loss"].figure(self.kind.to_ratio(figure)))

    def to_grammar(self, style: Style) -> Any:
        written = super().to_grammar(style)
        del written["metric"], written["limit"]
        return {self.metric: write_value(self.limit, self.kind.unit, style), **written}


@dataclass(frozen=True)
class Constraint(Goal):
    """A goal of rfopt's own that is not traded against the others: a design has to keep it."""

    clearance: float = 1e-3  # the solvers aim this far inside, so that it also holds between their points


DEFAULT_GOAL = Goal("return_loss", 30.0)  # known by its identity from the same goal when a user writes it


def read_goal(written: object, folder: Path) -> Goal:
    if written is DEFAULT_GOAL:
        return DEFAULT_GOAL
    if isinstance(written, Goal):
        metric = _METRIC.read(written.metric, folder)
        written = {metric: written.limit, "band": written.band, "weight": written.weight}
    given = known_keys(written, [*METRICS, "band", "weight"])
    named = [key for key in given if key in METRICS]
    if len(named) != 1:
        raise InputError(
            "a goal is one metric and its limit, each in its own entry, like '- return_loss: 20 dB'."
        )
    with inside(named[0]):
        limit = _read_limit(given.pop(named[0]), METRICS[named[0]])
    return read_node(Goal, {"metric": named[0], "limit": limit, **given}, folder)


def _read_limit(written: object, metric: Metric) -> float:
    limit = parse_quantity(written, metric.unit)
    if limit <= metric.least_limit:
        least = f"above {metric.least_limit:g}" if metric.least_limit else "positive"
        hint = f" Write {-limit:g} dB." if limit < 0 and metric.unit else ""
        raise InputError(f"a limit on {metric.label} must be {least}.{hint}")
    if limit >= (DB_CAP if metric.unit else VSWR_CAP):
        raise InputError(
            f"a limit of {limit:g} on {metric.label} is beyond any real circuit. Check the number."
        )
    return limit


def _goal_schema() -> Mapping[str, Any]:
    keys = dict.fromkeys([*METRICS, "weight"], NUMBER_OR_TEXT) | {"band": BANDS.schema}
    one_metric = [{"required": [name]} for name in METRICS]
    return {"type": "object", "properties": keys, "additionalProperties": False, "oneOf": one_metric}


GOAL = Form(read_goal, dict(_goal_schema()))


def merged(bands: Sequence[Band]) -> list[Band]:
    """In order, with those that touch joined."""
    joined: list[Band] = []
    for low, high in sorted(bands):
        if joined and low <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(high, joined[-1][1]))
        else:
            joined.append((low, high))
    return joined


def in_bands(f: Array, bands: Sequence[Band]) -> Array:
    inside: Array = np.any([(low <= f) & (f <= high) for low, high in bands], axis=0)
    return inside
