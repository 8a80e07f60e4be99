"""The keys that describe a part as it is sold: stock values, kits, tolerances and ratings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from rfopt import limits
from rfopt.errors import InputError, inside, quoted
from rfopt.grammar import Form, Node, Style, is_list, list_of, quantity, read_word
from rfopt.measured.kits import open_kit
from rfopt.units import parse_quantity, tidy

# IEC 60063. The shorter series take every second or fourth value of the longer ones.
_E24 = (10, 11, 12, 13, 15, 16, 18, 20, 22, 24, 27, 30, 33, 36, 39, 43, 47, 51, 56, 62, 68, 75, 82, 91)
_E96 = tuple(round(100 * 10 ** (k / 96)) for k in range(96))
E_SERIES = {"E3": _E24[::8], "E6": _E24[::4], "E12": _E24[::2], "E24": _E24, "E48": _E96[::2], "E96": _E96}

Values = str | Sequence[float]  # the name of a series, or what is in the drawer
Tolerance = str | Sequence[str]  # as written; of several, the largest holds


@cache
def stock_within(values: Values, low: float, high: float) -> tuple[float, ...]:
    if isinstance(values, str):
        decades = range(math.floor(math.log10(low)) - 3, math.floor(math.log10(high)) + 1)
        values = [float(f"{digits}e{decade}") for decade in decades for digits in E_SERIES[values]]
    return tuple(sorted({value for value in values if low * (1 - 1e-9) <= value <= high * (1 + 1e-9)}))


def values_form(unit: str) -> Form:
    drawer = list_of(quantity(unit), limits.STOCK_VALUES)

    def read(written: Any, folder: Path) -> Any:
        is_series = isinstance(written, str) and written.strip()[:1].isalpha()
        return read_word(written.replace("-", ""), E_SERIES) if is_series else drawer.read(written, folder)

    def write(values: Values, style: Style) -> Any:
        return values if isinstance(values, str) else drawer.write(values, style)

    return Form(read, drawer.schema, write)


def kit_form(unit: str) -> Form:
    return Form(
        lambda written, folder: open_kit(written, folder, unit),
        {"type": "string"},
        lambda kit, style: style.file_name(kit),
    )


@cache
def _share_and_amount(text: str, unit: str) -> tuple[float, float]:
    size = tidy(text).removeprefix("±").removeprefix("+/-").removeprefix("+-").strip()
    is_share = size.endswith("%")
    if not (is_share or any(character.isalpha() and character not in "eE" for character in size)):
        raise InputError(f"the tolerance {quoted(text)} needs % or a unit. Write it like 5% or 0.1 pF.")
    number = parse_quantity(size, "" if is_share else unit)
    if number < 0 or (is_share and number >= 1):
        raise InputError(f"the tolerance {quoted(text)} must be from 0 to below 100%.")
    return (number, 0.0) if is_share else (0.0, number)


def spread_of(tolerance: Tolerance, value: float, unit: str) -> float:
    """How far the value may lie to either side."""
    texts = [tolerance] if isinstance(tolerance, str) else tolerance
    return max(share * value + amount for share, amount in (_share_and_amount(text, unit) for text in texts))


def _read_tolerance(written: Any, folder: Path) -> Tolerance:
    return _TEXTS.read(written, folder) if is_list(written) else str(written).strip()


_TEXTS = list_of(Form(lambda written, _: str(written).strip(), {"type": "string"}), 4)
TOLERANCE = Form(
    _read_tolerance, _TEXTS.schema, lambda texts, _: texts if isinstance(texts, str) else list(texts)
)


@dataclass(frozen=True, kw_only=True)
class Sold(Node):
    """`max_voltage` is a peak value, `max_current` an rms value, and `max_power` the heat in the part."""

    tolerance: Annotated[Tolerance | None, TOLERANCE] = None
    max_voltage: Annotated[float | None, quantity("V")] = None
    max_current: Annotated[float | None, quantity("A")] = None
    max_power: Annotated[float | None, quantity("W")] = None

    @property
    def is_rated(self) -> bool:
        return bool(self.max_voltage or self.max_current or self.max_power)

    def check_tolerance(self, unit: str) -> None:
        if self.tolerance is not None:
            with inside("tolerance"):
                spread_of(self.tolerance, 1.0, unit)
