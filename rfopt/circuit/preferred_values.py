"""The series of preferred values."""

import math
from collections.abc import Sequence
from functools import cache

# IEC 60063. The shorter series take every second or fourth value of the longer ones.
_E24 = (10, 11, 12, 13, 15, 16, 18, 20, 22, 24, 27, 30, 33, 36, 39, 43, 47, 51, 56, 62, 68, 75, 82, 91)
_E96 = tuple(round(100 * 10 ** (k / 96)) for k in range(96))
E_SERIES = {"E3": _E24[::8], "E6": _E24[::4], "E12": _E24[::2], "E24": _E24, "E48": _E96[::2], "E96": _E96}

Values = str | Sequence[float]  # the name of a series, or a list of the values in stock


@cache
def stock_within(values: Values, low: float, high: float) -> tuple[float, ...]:
    if isinstance(values, str):
        decades = range(math.floor(math.log10(low)) - 3, math.floor(math.log10(high)) + 1)
        values = [float(f"{digits}e{decade}") for decade in decades for digits in E_SERIES[values]]
    return tuple(sorted({value for value in values if low * (1 - 1e-9) <= value <= high * (1 + 1e-9)}))
