"""The keys that describe a part as it is sold: stock values, kits, tolerances and ratings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from rfopt import limits
from rfopt.circuit.packages import PACKAGE
from rfopt.circuit.preferred_values import E_SERIES, Values
from rfopt.circuit.reels import REELS, Reel
from rfopt.errors import InputError, inside, quoted
from rfopt.grammar import Form, Node, Style, is_list, list_of, quantity, read_word
from rfopt.measured.kits import open_kit
from rfopt.units import parse_quantity, tidy

Tolerance = str | Sequence[str]  # as written; of several, the largest holds


def values_form(unit: str) -> Form:
    listed = list_of(quantity(unit), limits.STOCK_VALUES)

    def read(written: Any, folder: Path) -> Any:
        is_series = isinstance(written, str) and written.strip()[:1].isalpha()
        return read_word(written.replace("-", ""), E_SERIES) if is_series else listed.read(written, folder)

    def write(values: Values, style: Style) -> Any:
        return values if isinstance(values, str) else listed.write(values, style)

    return Form(read, listed.schema, write)


def kit_form(unit: str) -> Form:
    return Form(
        lambda written, folder: open_kit(written, folder, unit),
        {"type": "string"},
        lambda kit, style: style.file_name(kit),
    )


@cache
def _share_and_amount(text: str, unit: str) -> tuple[float, float]:
    """A tolerance as (relative, absolute), of which one is zero."""
    size = tidy(text).removeprefix("±").removeprefix("+/-").removeprefix("+-").strip()
    is_share = size.endswith("%")
    if not (is_share or any(character.isalpha() and character not in "eE" for character in size)):
        raise InputError(f"the tolerance {quoted(text)} needs % or a unit. Write it like 5% or 0.1 pF.")
    number = parse_quantity(size, "" if is_share else unit)
    if number < 0 or (is_share and number >= 1):
        raise InputError(f"the tolerance {quoted(text)} must be from 0 to below 100%.")
    return (number, 0.0) if is_share else (0.0, number)


def spread_of(tolerance: Tolerance, value: Any, unit: str) -> Any:
    """How far the value, or each of an array of values, may lie to either side."""
    texts = [tolerance] if isinstance(tolerance, str) else tolerance
    sizes = (_share_and_amount(text, unit) for text in texts)
    return reduce(np.maximum, [share * value + amount for share, amount in sizes])


def _read_tolerance(written: Any, folder: Path) -> Tolerance:
    return _TEXTS.read(written, folder) if is_list(written) else str(written).strip()


_TEXTS = list_of(Form(lambda written, _: str(written).strip(), {"type": "string"}), 4)
TOLERANCE = Form(
    _read_tolerance, _TEXTS.schema, lambda texts, _: texts if isinstance(texts, str) else list(texts)
)


@dataclass(frozen=True, kw_only=True)
class PartSpec(Node):
    """`max_voltage` is a peak value, `max_current` an rms value, and `max_power` the heat in the part."""

    package: Annotated[str | None, PACKAGE] = None
    tolerance: Annotated[Tolerance | None, TOLERANCE] = None
    reels: Annotated[Sequence[Reel] | None, REELS] = None
    max_voltage: Annotated[float | None, quantity("V")] = None
    max_current: Annotated[float | None, quantity("A")] = None
    max_power: Annotated[float | None, quantity("W")] = None

    @property
    def is_rated(self) -> bool:
        return bool(self.max_voltage or self.max_current or self.max_power)

    def check_tolerance(self, unit: str) -> None:
        if wrong := [reel.name for reel in self.reels or () if reel.nominal.unit != unit]:
            raise InputError(f"{wrong[0]} is another kind of part. Move it to its own kind.", ("reels",))
        if self.tolerance is not None:
            with inside("tolerance"):
                spread_of(self.tolerance, 1.0, unit)
