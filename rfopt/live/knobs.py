"""The values of a design that can be moved by hand."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rfopt.circuit.component import Component
from rfopt.circuit.elements import Network
from rfopt.circuit.junctions import with_junctions, without_junctions
from rfopt.circuit.lines import TransmissionLine
from rfopt.circuit.lumped import Lumped
from rfopt.circuit.measured_part import MeasuredPart
from rfopt.circuit.packages import PACKAGES
from rfopt.circuit.positions import Positioned
from rfopt.circuit.preferred_values import stock_within
from rfopt.circuit.switch import Contact
from rfopt.circuit.tree import components, map_components
from rfopt.errors import InputError
from rfopt.goals.problem import Problem
from rfopt.grammar import forms
from rfopt.parameters import ByMode, Parameter, Space, Tuned

_KEYS = ("position", "z0", "degrees", "width", "length", "angle")  # besides a component's main key
SLIDER_RATIO = 10  # a slider reaches this factor either side of its value, where the spec gives no range
FINE_STEP = 1.01


@dataclass(frozen=True)
class Tunables:
    """By each value's name: its range and stock in the spec, and the part that it is the `same_as`."""

    parameters: Mapping[str, Parameter]
    leaders: Mapping[str, str]

    @classmethod
    def of(cls, network: Network, space: Space) -> Tunables:
        tied = {
            part.value_name(key): own.same_as
            for _, part in components(network)
            for key, own in part.tuned().items()
        }
        return cls(
            dict(zip(space.names, space.parameters, strict=True)),
            {name: own for name, own in tied.items() if own},
        )


class Knob(NamedTuple):
    part: Component
    key: str

    @property
    def name(self) -> str:
        return self.part.value_name(self.key)

    @property
    def unit(self) -> str:
        return self.part.unit_of(self.key)

    @property
    def sets_line_impedance(self) -> bool:
        return isinstance(self.part, TransmissionLine) and self.key in ("z0", "width")

    def value(self, mode: str | None) -> float:
        value = getattr(self.part, self.key)
        return float(value.values[mode] if isinstance(value, ByMode) and mode else value)

    def read(self, written: Any) -> float:
        """Raises InputError for a value that the part cannot have."""
        value = forms(type(self.part))[self.key].read(written, Path())
        if type(value) is not float:
            raise InputError("write one value, like 3.3 nH.")
        changed = self.part.with_values({self.key: value})
        changed.check()
        if self.key == "position" and isinstance(changed, Positioned):
            changed.check_position()
        return value

    def stock(self, problem: Problem, tunables: Tunables) -> tuple[float, ...]:
        """Empty, if it may have any value."""
        if self.key == "position" and isinstance(self.part, Positioned):
            return tuple(map(float, range(1, len(self.part.positions) + 1)))
        if (parameter := tunables.parameters.get(self.name)) and parameter.stock:
            return parameter.stock
        if not isinstance(self.part, Lumped):
            return ()
        package, value = PACKAGES.get(self.part.package or ""), self.value(None)
        values = problem.parts.setting(self.part, "values") or (package and package.values[self.key])
        return stock_within(values, value / 1e3, value * 1e3) if values and value else ()

    def stepped(self, value: float, up: bool, stock: tuple[float, ...]) -> float:
        """With no stock, a lumped part steps through E24, and any other value by 1%."""
        if not stock and not (isinstance(self.part, Lumped) and value):
            return float(f"{value * FINE_STEP ** (1 if up else -1):.4g}")
        values = stock or stock_within("E24", value / 2, value * 2)
        if up:
            return min((other for other in values if other > value * (1 + 1e-9)), default=value)
        return max((other for other in values if other < value * (1 - 1e-9)), default=value)


def knobs_of(network: Network, tunables: Tunables) -> dict[str, Knob]:
    """A value that follows another, as a switch's contacts follow its first, has no knob."""
    found = (
        Knob(part, key)
        for _, part in components(network)
        for key in (part.main_key, *_KEYS)
        if isinstance(vars(part).get(key), float) and getattr(part, "throw", 1) == 1
        if not (isinstance(part, MeasuredPart) and key == "z0")
    )
    return {knob.name: knob for knob in found if knob.name not in tunables.leaders}


def _follows(part: Component, knob: Knob, tunables: Tunables) -> bool:
    if isinstance(part, Contact) and isinstance(knob.part, Contact):
        return part.switch_name == knob.part.switch_name
    leader = tunables.leaders.get(part.value_name(knob.key), "")
    return part.name == knob.part.name or leader.lower() == str(knob.part.name).lower()


def with_value(network: Network, knob: Knob, value: float, mode: str | None, tunables: Tunables) -> Network:
    """A setting changes in this mode only."""
    old = getattr(knob.part, knob.key)
    new = ByMode.of({**old.values, mode: value}) if isinstance(old, ByMode) and mode else value
    changed = map_components(
        network, lambda part: part.with_values({knob.key: new}) if _follows(part, knob, tunables) else part
    )
    return with_junctions(changed)


def slider_range(knob: Knob, tunables: Tunables, stock: tuple[float, ...]) -> tuple[float, float]:
    value, parameter = knob.value(None), tunables.parameters.get(knob.name)
    if knob.key == "position":
        return 1, len(stock)
    low, high = sorted((value / SLIDER_RATIO, value * SLIDER_RATIO)) if value else (0.0, 1.0)
    if parameter and (
        parameter.low <= 0 or parameter.high < SLIDER_RATIO**3 * parameter.low or parameter.stock
    ):
        low, high = parameter.low, parameter.high
    return min(low, value), max(high, value)


def with_free_values(problem: Problem, tunables: Tunables, locked: Collection[str]) -> Network:
    """The network for the optimizer: each value that is not locked is tuned, from where it stands."""
    network = without_junctions(problem.netlist)
    knobs = [knob for name, knob in knobs_of(network, tunables).items() if name not in locked]

    def tuned(knob: Knob) -> Tuned:
        value, parameter = knob.value(None), tunables.parameters.get(knob.name)
        if knob.key == "position":
            return Tuned()
        if parameter is None:
            return Tuned(value)
        return Tuned(float(np.clip(value, parameter.low, parameter.high)), parameter.low, parameter.high)

    def freed(part: Component) -> Component:
        changes: dict[str, Any] = {}
        for knob in (knob for knob in knobs if _follows(part, knob, tunables)):
            changes[knob.key] = tuned(knob) if part.name == knob.part.name else Tuned(same_as=knob.part.name)
            if knob.key == part.setting_key and knob.key != "position":
                changes["adjustable"] = True
        return part.with_values(changes)

    return map_components(network, freed)
