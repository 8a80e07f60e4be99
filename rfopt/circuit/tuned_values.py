"""Names a network's components, turns its tuned values into parameters, and puts the answers back."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import Component, DefaultRange, Scale
from rfopt.circuit.lumped import Capacitor, Inductor
from rfopt.circuit.measured_part import MeasuredPart
from rfopt.circuit.tree import Tree, components, map_components
from rfopt.errors import InputError, quoted, suggestion
from rfopt.parameters import ByMode, Parameter, Tuned
from rfopt.units import engineering, engineering_range

PRINTED_KEYS = ("z0", "degrees", "at", "width", "length")  # besides a component's main key
ZERO_BOUND = 1e-6  # a logarithmic range written from 0 starts at this share of its top


def named[T: Tree](tree: T) -> T:
    """Gives each component with no name the next free designator: L1, C1, L2."""
    taken = set()
    for where, component in components(tree):
        if component.name and component.name.lower() in taken:
            raise InputError(f"two parts are named {quoted(component.name)}. Rename one.", (*where, "name"))
        taken.add((component.name or "").lower())

    def name(component: Component) -> Component:
        if component.name:
            return component
        free = next(name for n in count(1) if (name := f"{component.designator}{n}").lower() not in taken)
        taken.add(free.lower())
        return replace(component, name=free)

    return map_components(tree, name)


# A component, one of its keys and the tuned value there, to a parameter.
Settle = Callable[[Component, str, Tuned], Parameter]


def bind[T: Tree](tree: T, settle: Settle) -> tuple[T, list[Parameter]]:
    """Gives each tuned value of a named tree its column in a batch. Tied values share one."""
    parameters: list[Parameter] = []
    columns: dict[tuple[str, str], int] = {}

    def lead(component: Component) -> Component:
        for key, tuned in component.tuned().items():
            if not tuned.same_as:
                columns[str(component.name).lower(), key] = len(parameters)
                parameters.append(settle(component, key, tuned))
        return component

    def follow(component: Component) -> Component:
        changes: dict[str, Any] = {}
        for key, tuned in component.tuned().items():
            leader = _leader(tree, tuned.same_as, key) if tuned.same_as else component
            column = columns.get((str(leader.name).lower(), key))
            if key == component.main_key and hasattr(leader, "kit"):
                changes["kit"] = leader.kit
            if column is None:
                changes[key] = getattr(leader, key)
            else:
                changes[key] = replace(
                    tuned, low=parameters[column].low, high=parameters[column].high, column=column
                )
        return component.with_values(changes)

    return map_components(map_components(tree, lead), follow), parameters


def _leader(tree: Tree, name: str, key: str) -> Component:
    by_name = {str(component.name).lower(): component for _, component in components(tree)}
    if name.lower() not in by_name:
        names = [str(component.name) for component in by_name.values()]
        raise InputError(f"no part is named {quoted(name)}. {suggestion(name, names)}", (key,))
    leader = by_name[name.lower()]
    value = getattr(leader, key, None)
    if value is None or (isinstance(value, Tuned) and value.same_as):
        raise InputError(f"{leader.name} has no {key} of its own to follow. Name a part that has.", (key,))
    return leader


def parameter_for(
    component: Component, key: str, tuned: Tuned, scale: Scale, limits: Sequence[float] | None = None
) -> Parameter:
    """Settles what a tuned value leaves open: from `limits` if given, else from the problem's scale."""
    usual, unit = component.default_range(key, scale), component.unit_of(key)
    low, high = limits or _open_range(tuned, usual, component.hard_limits(key, scale))
    low = low if tuned.low is None else tuned.low
    high = high if tuned.high is None else tuned.high
    if tuned.start is not None and not low <= tuned.start <= high:
        raise InputError(
            f"the start {engineering(tuned.start, unit)} is outside the range "
            f"{engineering_range(low, high, unit)} that applies to it. Move the start, or widen the range.",
            (key,),
        )
    step = usual.step or (scale.z if tuned.start == 0 or high == 0 else None)
    if step is None and low == 0:
        low = min(high * ZERO_BOUND, tuned.start or np.inf)
    middle = (low + high) / 2 if step else float(np.sqrt(low * high))
    picked = usual.start if low < usual.start < high else middle
    start = picked if tuned.start is None else tuned.start
    return Parameter(
        component.value_name(key), start, low, high, unit, step, start_given=tuned.start is not None
    )


def _open_range(tuned: Tuned, usual: DefaultRange, hard_limits: tuple[float, float]) -> tuple[float, float]:
    """The usual range, widened around the numbers that are written. Only those may pass a hard limit."""
    given = [value for value in (tuned.start, tuned.low, tuned.high) if value is not None]
    margin = 1 if usual.step else 10
    low = min([usual.low, *(value / margin for value in given)])
    high = max([usual.high, *(value * margin for value in given)])
    least, most = hard_limits
    return max(low, min([least, *given])), min(high, max([most, *given]))


def filled[T: Tree](tree: T, values: Array) -> T:
    """The bound tree with every tuned value fixed. A value from a kit becomes the kit's part."""

    def fill(component: Component) -> Component:
        changes: dict[str, Any] = {
            key: float(values[tuned.column]) for key, tuned in component.tuned().items()
        }
        if isinstance(component, Inductor | Capacitor) and component.kit:
            return MeasuredPart.in_place_of(component, component.kit.nearest(changes[component.main_key]))
        return component.with_values(changes)

    return map_components(tree, fill)


def in_mode[T: Tree](tree: T, mode: str) -> T:
    """With each setting that is written by mode at its value in this one."""

    def set_for_mode(component: Component) -> Component:
        key = component.setting_key
        if key is None or not isinstance(value := getattr(component, key), ByMode):
            return component
        if mode not in value.values:
            raise InputError(
                f"there is no value for the mode {quoted(mode)}. Give one for each mode.", (key,)
            )
        marks = {"adjustable": True} if hasattr(component, "adjustable") else {}
        part: Component = component.with_values({key: float(value.values[mode])} | marks).expanded()
        return part

    return map_components(tree, set_for_mode)


def rounded[T: Tree](tree: T, digits: int) -> T:
    """With the values that are printed cut to this many significant digits."""

    def cut(component: Component) -> Component:
        keys = [
            key for key in (component.main_key, *PRINTED_KEYS) if isinstance(vars(component).get(key), float)
        ]
        changes: dict[str, Any] = {key: shortened(vars(component)[key]) for key in keys}
        return replace(component, **changes)

    def shortened(value: float) -> float:
        if isinstance(value, ByMode):
            return ByMode.of({mode: shortened(own) for mode, own in value.values.items()})
        return float(f"{value:.{digits}g}")

    return map_components(tree, cut)
