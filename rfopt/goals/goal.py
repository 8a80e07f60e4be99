"""A goal: a metric, its limit, where it holds and how much it counts."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from rfopt import limits
from rfopt.arrays import Array
from rfopt.engine.ladder import LADDER_NODES
from rfopt.errors import InputError, inside, quoted, suggestion
from rfopt.goals.metrics import DB_CAP, INTERNAL_METRICS, METRICS, VSWR_CAP, Metric, OtherSide
from rfopt.grammar import (
    NAME,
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
)
from rfopt.units import is_range, tidy, with_shared_unit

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
_AS_GIVEN = Form(lambda written, _: written, NUMBER_OR_TEXT)
_COMMON_KEYS = {"band": "band", "weight": "weight", "z0": "z0"}
_PORT_KEYS = {"port": "port", "from": "from_", "to": "to"}  # as a spec writes them, and as fields


@dataclass(frozen=True)
class Goal(Node):
    """`Goal("return_loss", 30)`. With no `band`, it takes the problem's.

    `port` or `from_` names the driven port, by default the first, and `to` the other, by default the second.
    """

    metric: Annotated[str, _AS_GIVEN]
    limit: Annotated[float, _AS_GIVEN]
    band: Annotated[Sequence[Band] | None, BANDS] = None
    weight: Annotated[float, quantity("")] = 1.0
    _: KW_ONLY
    port: Annotated[str | None, NAME] = None
    from_: Annotated[str | None, NAME] = None
    to: Annotated[str | None, NAME] = None
    target: Annotated[Any, _AS_GIVEN] = None
    z0: Annotated[float | None, quantity("ohm")] = None
    other_limit: Annotated[float | None, _AS_GIVEN] = None  # the far side of a window
    # Set by rfopt: the two ports' places among the problem's, and a metric that is not in the table.
    driven: Annotated[int, _AS_GIVEN] = field(default=0, repr=False)
    receiving: Annotated[int, _AS_GIVEN] = field(default=1, repr=False)
    place: Annotated[str, _AS_GIVEN] = field(
        default="", repr=False
    )  # its ports in words, if they need saying
    mode: Annotated[str | None, _AS_GIVEN] = field(default=None, repr=False)
    # Whether its limits are in the metric's own unit already, such as ns, and no longer in SI units.
    is_read: Annotated[bool, _AS_GIVEN] = field(default=False, repr=False, compare=False)
    own_metric: Annotated[Metric | None, _AS_GIVEN] = field(default=None, repr=False)

    @property
    def kind(self) -> Metric:
        return self.own_metric or METRICS.get(self.metric) or INTERNAL_METRICS[self.metric]

    @property
    def wave(self) -> str:
        """The S-parameter of a ladder whose size alone it depends on, if there is one."""
        if not self.kind.is_s_parameter:
            return ""
        return ("s11", "s22")[self.driven > 0] if self.kind.is_reflection else "" if self.driven else "s21"

    def among(self, names: Sequence[str]) -> Goal:
        """With its ports' places among these."""

        def index(key: str, default: int) -> int:
            name = getattr(self, _PORT_KEYS[key])
            found = [k for k, own in enumerate(names) if own.lower() == str(name).lower()]
            if name is not None and not found:
                raise InputError(f"no port is named {quoted(name)}. {suggestion(name, names)}", (key,))
            return default if name is None else found[0]

        driven = index("port", index("from", self.kind.default_port))
        receiving = index("to", min(int(driven != 1), len(names) - 1))
        is_reflected = self.kind.may_reflect and not self.to and bool(self.port or len(names) == 1)
        receiving = driven if is_reflected else receiving
        needs_two = self.kind.has_two_ports and not (
            self.own_metric or self.metric == "stability" or is_reflected
        )
        if driven >= len(names) or (needs_two and driven == receiving):
            raise InputError(f"{self.kind.label} needs two different ports. Name them with `from` and `to`.")
        is_implied = len(names) == 1 or (
            (tuple(names) == LADDER_NODES or self.metric == "stability")
            and not (self.port or self.from_ or self.to)
        )
        text = (
            f" from {names[driven]} to {names[receiving]}"
            if self.kind.has_two_ports and not is_reflected
            else f" at {names[driven]}"
        )
        return replace(self, driven=driven, receiving=receiving, place="" if is_implied else text)

    @property
    def sides(self) -> tuple[Goal, ...]:
        """A window is two goals: first its own side, and then the other."""
        if self.other_limit is None:
            return (self,)
        return self, replace(
            self, limit=self.other_limit, other_limit=self.limit, own_metric=OtherSide(self.kind)
        )

    @property
    def is_passband(self) -> bool:
        return self.kind.passes_power(self)

    @property
    def label(self) -> str:
        return self.kind.label + self.place + (f" in {self.mode}" if self.mode else "")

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
        written, limit = super().to_grammar(style), self.kind.write_limit(self.limit, style)
        if self.other_limit is not None:
            ends = sorted((self.limit, self.other_limit))
            limit = "..".join(
                str(self.kind.write_limit(end, replace(style, with_units=True))) for end in ends
            )
        keys = {key: written[name] for key, name in (_PORT_KEYS | _COMMON_KEYS).items() if name in written}
        if form := self.kind.target:
            within = {"within": limit} if self.kind.fixed_within is None else {}
            return {self.metric: form.write(self.target, style), **within, **keys}
        return {self.metric: limit, **keys}


@dataclass(frozen=True)
class Constraint(Goal):
    """A goal of rfopt's own that is not traded against the others: a design has to keep it."""

    # The solvers aim this far inside, so that it also holds between their points.
    clearance: Annotated[float, _AS_GIVEN] = 1e-3


DEFAULT_GOAL = Goal("return_loss", 30.0)  # known by its identity from the same goal when a user writes it


def read_goal(written: object, folder: Path) -> Goal:
    if written is DEFAULT_GOAL:
        return DEFAULT_GOAL
    metrics, own = METRICS, None
    if isinstance(written, Goal):
        own = written.metric if isinstance(written.metric, Metric) else written.own_metric  # type: ignore[unreachable,unused-ignore]
        name = own.label if own else read_word(written.metric, METRICS)
        metrics = {name: own} if own else METRICS
        keys = {key: getattr(written, field) for key, field in (_PORT_KEYS | _COMMON_KEYS).items()}
        written = keys | _metric_keys(written, name, metrics[name])
    given = known_keys(written, [*metrics, *_COMMON_KEYS, *_PORT_KEYS, "within"])
    named = [key for key in given if key in metrics]
    if len(named) != 1:
        raise InputError(
            "a goal is one metric and its limit, each in its own entry, like '- return_loss: 20 dB'."
        )
    name, metric = named[0], metrics[named[0]]
    _check_keys(given, name, metric)
    with inside(name):
        target = metric.target.read(given[name], folder) if metric.target else None
    with inside("within" if metric.target else name):
        if metric.fixed_within is None:
            limit, other_limit = _read_window(given.get("within", given[name]), name, metric)
        else:
            limit, other_limit = metric.fixed_within, None
    fields = {field: given[key] for key, field in (_PORT_KEYS | _COMMON_KEYS).items() if key in given}
    return read_node(
        Goal,
        {
            "metric": name,
            "limit": limit,
            "other_limit": other_limit,
            "target": target,
            "own_metric": own,
            "is_read": True,
            **fields,
        },
        folder,
    )


def _metric_keys(goal: Goal, name: str, metric: Metric) -> dict[str, Any]:
    """A goal that was made in Python has its limits in SI units, as a spec would."""
    limit = goal.limit if goal.other_limit is None else sorted((goal.limit, goal.other_limit))
    if goal.is_read:
        limit = np.multiply(limit, metric.si_per_unit).tolist()
    if metric.target:
        return {name: goal.target, "within": limit if metric.fixed_within is None else None}
    return {name: limit}


def _read_window(written: Any, name: str, metric: Metric) -> tuple[float, float | None]:
    """The limit on the metric's own side, and that on the other if there is one."""
    is_text = isinstance(written, str) and is_range(tidy(written))
    if not (is_text or is_list(written)):
        if name == "phase":
            raise InputError("a phase lies in a window. Write it like 85..95 deg.")
        return _read_limit(written, metric), None
    ends = with_shared_unit(tidy(written).split("..")) if is_text else written
    if not metric.has_window or len(ends) != 2:
        raise InputError(
            f"{metric.label} takes "
            f"{'one limit, or LOW..HIGH' if metric.has_window else 'one limit, and no window'}."
        )
    low, high = map(metric.read_limit, ends)
    if not low < high or (name == "phase" and high - low >= 360):
        raise InputError(
            "a window is LOW..HIGH, with the low end first; one of phase spans less than 360 deg."
        )
    _read_limit(ends[not metric.at_least], metric)
    return (low, high) if metric.at_least else (high, low)


def _check_keys(given: Mapping[str, Any], name: str, metric: Metric) -> None:
    if "port" in given and "from" in given:
        raise InputError("port and from both name the driven port. Keep one.", ("from",))
    if "z0" in given and name != "impedance":
        raise InputError("z0 is the reference of an impedance goal's Smith chart.", ("z0",))
    if "to" in given and (metric.is_reflection or metric.is_presented):
        raise InputError(f"{metric.label} is that of one port. Name it with `port`.", ("to",))
    has_within = metric.target and metric.fixed_within is None
    if has_within and "within" not in given:
        raise InputError(f"{name} is a target. Say how near is enough, like 'within: 0.1'.")
    if "within" in given and not has_within:
        raise InputError(f"{name} has a limit, and no target to be `within`.", ("within",))


def _read_limit(written: object, metric: Metric) -> float:
    limit = metric.read_limit(written)
    if limit <= metric.least_limit:
        least = f"above {metric.least_limit:g}" if metric.least_limit else "positive"
        hint = f" Write {-limit:g} dB." if limit < 0 and metric.unit else ""
        raise InputError(f"a limit on {metric.label} must be {least}.{hint}")
    if limit >= (DB_CAP if metric.unit == "dB" else VSWR_CAP):
        raise InputError(
            f"a limit of {limit:g} on {metric.label} is beyond any real circuit. Check the number."
        )
    return limit


def _goal_schema() -> Mapping[str, Any]:
    keys = dict.fromkeys([*METRICS, *_PORT_KEYS, "weight", "within", "z0"], NUMBER_OR_TEXT) | {
        "band": BANDS.schema
    }
    keys |= {name: metric.target.schema for name, metric in METRICS.items() if metric.target}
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
