"""Which values a tuned part may take."""

from dataclasses import replace
from functools import lru_cache

from rfopt import limits
from rfopt.circuit.component import Component, Scale
from rfopt.circuit.lumped import Capacitor, Inductor
from rfopt.circuit.packages import PACKAGES
from rfopt.circuit.preferred_values import stock_within
from rfopt.circuit.tree import components
from rfopt.errors import InputError, inside
from rfopt.goals.goal import Band
from rfopt.goals.problem import Problem
from rfopt.measured.kits import Kit
from rfopt.measured.measurement import covers
from rfopt.parameters import Parameter
from rfopt.units import engineering_range

MOST_NAMED = 3
RESONANCE_CLEARANCE = 1.2  # the least self-resonance of a chosen inductor, over the top of the matched bands


@lru_cache(maxsize=8)
def _covering(kit: Kit, band: Band) -> Kit:
    short = [part.file.name for part in kit.parts if not covers(part.file.span, *band)]
    if not short:
        return kit
    bands = engineering_range(*band, "Hz")
    if len(short) == len(kit.parts):
        raise InputError(f"no part of the kit {kit.path} has data over {bands}. Check the band and its unit.")
    names = ", ".join(short[:MOST_NAMED]) + (
        f" and {len(short) - MOST_NAMED} more" if short[MOST_NAMED:] else ""
    )
    kept = tuple(part for part in kit.parts if covers(part.file.span, *band))
    return Kit(kit.path, kept, (*kit.notes, f"Left out of the kit, for want of data over {bands}: {names}."))


def usable_kit(problem: Problem, kit: Kit) -> Kit:
    """Without the parts whose data does not cover the bands."""
    bands = problem.bands
    return _covering(kit, (bands[0][0], bands[-1][1]))


def with_usable_kit(problem: Problem, part: Component) -> Component:
    if (
        isinstance(part, Inductor | Capacitor)
        and part.kit
        and (kit := usable_kit(problem, part.kit)) is not part.kit
    ):
        return replace(part, kit=kit)
    return part


def kits_of(problem: Problem) -> list[Kit]:
    holders = {("parts", "L"): problem.parts.L, ("parts", "C"): problem.parts.C}
    found = []
    for where, holder in [*holders.items(), *components(problem.netlist, (problem.netlist_key,))]:
        if kit := getattr(holder, "kit", None):
            with inside(*where, "kit"):
                found.append(usable_kit(problem, kit))
    return found


def kit_notes(problem: Problem) -> list[str]:
    fixed = [
        f"A fixed {part.main_key} is modelled by its own keys, and is not taken from the kit. "
        "To place a part of the kit, write {file: ...}."
        for _, part in components(problem.netlist)
        if problem.parts.setting(part, "kit") and part.main_key not in part.tuned()
    ]
    return list(dict.fromkeys([*(note for kit in kits_of(problem) for note in kit.notes), *fixed]))


def listed_values(problem: Problem, part: Component) -> str | tuple[float, ...] | None:
    """The name of a series, or the values of a drawer or kit."""
    kit: Kit | None = getattr(part, "kit", None)
    return tuple(kit.values.tolist()) if kit else problem.parts.setting(part, "values")


def sold_values(part: Component, scale: Scale) -> tuple[float, ...]:
    """Of the part's package, those that are neither a wire nor an open here, nor near self-resonance."""
    values = PACKAGES[getattr(part, "package")].values[part.main_key]  # noqa: B009
    usual = part.default_range(part.main_key, scale)
    highest = usual.high
    if isinstance(part, Inductor) and isinstance(part.cp, float) and part.cp:
        most_cp = part.cp + getattr(part.cp, "spread", 0.0)
        highest = min(highest, 1 / ((RESONANCE_CLEARANCE * scale.w_high) ** 2 * most_cp))
    return stock_within(values, min(usual.low, values[-1]), max(highest, values[0])) or values[:1]


def stocked(parameter: Parameter, values: str | tuple[float, ...]) -> Parameter:
    """With the stock in its range, and the range drawn in to that stock and a written start."""
    high = parameter.high
    stock = stock_within(values, parameter.low or high * 1e-6, high) if high else ()
    limits_text = engineering_range(parameter.low, high, parameter.unit)
    if not stock:
        raise InputError(f"{parameter.name} has no stock value in {limits_text}. Widen the range.")
    if len(stock) > limits.STOCK_VALUES:
        raise InputError(
            f"{limits_text} is past the limit of {limits.STOCK_VALUES:,} stock values. Narrow it."
        )
    start = parameter.start if parameter.start_given else min(max(parameter.start, stock[0]), stock[-1])
    return replace(parameter, stock=stock, start=start, low=min(stock[0], start), high=max(stock[-1], start))
