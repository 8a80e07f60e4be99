"""Quantities as engineers type them (`4n7`, `1,5 pF`, `2400-2484MHz`, `50+j25`), and back to text."""

import math
import re
import unicodedata
from decimal import Decimal
from numbers import Complex, Real

from rfopt.errors import InputError, quoted

_EXPONENTS = {"f": -15, "p": -12, "n": -9, "u": -6, "μ": -6, "k": 3, "meg": 6, "g": 9, "t": 12, "": 0}
_PREFIXES = dict(zip(range(-15, 15, 3), [*"fpnum", "", *"kMGT"], strict=True))

# Units that take a prefix: their spellings in lower case, longest first.
_SPELLINGS = {
    "H": ("henries", "henry", "h"),
    "F": ("farads", "farad", "f"),
    "Hz": ("hertz", "hz"),
    "ohm": ("ohms", "ohm", "ω", "r"),
    "s": ("sec", "s"),
    "m": ("m",),
    "W": ("watts", "watt", "w"),
    "V": ("volts", "volt", "v"),
    "A": ("amps", "amp", "a"),
    "S": ("siemens", "mho", "s"),
}
# Spellings that take no prefix, each with its size in the unit.
_FACTORS: dict[str, dict[str, float]] = {
    "Hz": {"rad/s": 1 / (2 * math.pi)},
    "m": {
        "mm": 1e-3,
        "cm": 1e-2,
        "mil": 25.4e-6,
        "mils": 25.4e-6,
        "in": 0.0254,
        "inch": 0.0254,
        "ft": 0.3048,
    },
    "deg": {"deg": 1, "degree": 1, "degrees": 1, "°": 1},
    "dB": {"db": 1},
    "dB/m": {"db/m": 1, "db/cm": 100, "db/100m": 0.01, "db/ft": 1 / 0.3048, "db/100ft": 1 / 30.48},
    "": {":1": 1, "%": 0.01},
}
_EXAMPLES = {
    "H": "an inductance, like 3.3 nH",
    "F": "a capacitance, like 1.5 pF",
    "Hz": "a frequency, like 868 MHz",
    "ohm": "an impedance, like 50 ohm",
    "s": "a time, like 42 ps",
    "m": "a length, like 1.6 mm or 20 mil",
    "W": "a power, like 20 dBm or 100 W",
    "V": "a voltage, like 500 V",
    "A": "a current, like 2 A",
    "S": "a conductance, like 40 mS",
    "deg": "an angle in degrees, like 90",
    "dB": "a figure in dB, like 20 dB",
    "dB/m": "a loss, like 0.5 dB/m",
    "": "a plain number",
}
_DIGITS = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d{1,3})?"
_QUANTITY = re.compile(rf"([-+]?{_DIGITS}) ?(.*)")
_LETTER_AS_POINT = re.compile(r"(\d*)([fpnuμmkgr])(\d+) ?([^\d.,]*)", re.IGNORECASE)
_RANGE_MARK = re.compile(r" ?\.{2,3} ?| to |(?<=[^eE ]) ?- ?(?=[\d.])")
_IMPEDANCE = re.compile(
    rf"\(?(?:([-+]?{_DIGITS})(?=[-+]))?([-+]?)(?:[ji]\*?({_DIGITS})|({_DIGITS})\*?[ji])\)?(.*)", re.IGNORECASE
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_GROUPING = re.compile(r"(?<=\d)_(?=\d)")  # as in Python: 2_400_000
_LONGEST = 200


def tidy(text: object) -> str:
    """One spelling for the look-alikes that word processors type: micro, ohm, dashes, spaces."""
    plain = unicodedata.normalize("NFKC", str(text)[:_LONGEST])
    return " ".join(re.sub("[−–—]", "-", plain).split())


def parse_quantity(written: object, unit: str) -> float:
    """A finite number in `unit`, from a number or from text. A bare number is in SI units."""
    is_number = isinstance(written, float | Real) and not isinstance(written, bool)
    try:
        value = float(written) if is_number else _from_text(tidy(written), unit)  # type: ignore[arg-type]
    except OverflowError:
        value = None
    if value is None or not math.isfinite(value):
        raise InputError(f"{quoted(written)} is not {_EXAMPLES[unit]}.")
    return value


def _from_text(text: str, unit: str) -> float | None:
    digits, suffix = _split(text)
    if not digits:
        return None
    number = _decimal(digits)
    if unit == "W" and suffix.lower() in ("dbm", "dbw"):
        return math.pow(10, float(number) / 10 - (3 if suffix.lower() == "dbm" else 0))
    if factor := _FACTORS.get(unit, {}).get(suffix.lower()):
        return float(number * Decimal(repr(factor)))
    exponent = _prefix_exponent(suffix, unit)
    return None if exponent is None else float(number.scaleb(exponent))


def _split(text: str) -> tuple[str, str]:
    """The digits and the suffix: `4n7H` is ("4.7", "nH"). An R means ohms only if no unit follows it."""
    text = _GROUPING.sub("", text)
    if found := _LETTER_AS_POINT.fullmatch(text):
        whole, letter, fraction, rest = found.groups()
        return f"{whole or 0}.{fraction}", (rest or letter) if letter in "rR" else letter + rest
    found = _QUANTITY.fullmatch(text)
    return (found[1], found[2].replace(" ", "")) if found else ("", "")


def _decimal(digits: str) -> Decimal:
    if _THOUSANDS.fullmatch(digits):
        readings = f"{digits.replace(',', '')} or {digits.replace(',', '.')}"
        raise InputError(f"the comma in {digits} can be read in two ways. Write {readings}.")
    return Decimal(digits.replace(",", "."))


def _prefix_exponent(suffix: str, unit: str) -> int | None:
    if unit not in _SPELLINGS:
        return None if suffix else 0
    if unit == "Hz" and suffix.lower() == "mhz":
        return -3 if suffix == "mHz" else 6
    if suffix == "f":
        return -15
    if suffix == "F" and unit != "F":
        return None
    spelling = next((name for name in _SPELLINGS[unit] if suffix.lower().endswith(name)), "")
    prefix = suffix[: len(suffix) - len(spelling)]
    return {"m": -3, "M": 6}.get(prefix, _EXPONENTS.get(prefix.lower()))


def is_range(text: str) -> bool:
    return bool(_RANGE_MARK.search(text))


def with_shared_unit(texts: list[str]) -> list[str]:
    """A number with no unit takes that of the other."""
    suffixes = [_split(tidy(text))[1] for text in texts]
    return [text if own else f"{text} {max(suffixes)}" for text, own in zip(texts, suffixes, strict=True)]


def parse_range(written: object, unit: str) -> tuple[float, float]:
    """(low, high) from `1..30 nH`, `900 MHz..1.1 GHz` or a pair. An end with no unit takes the other's."""
    ends = list(written) if isinstance(written, list | tuple) else _RANGE_MARK.split(tidy(written))
    if len(ends) != 2:
        raise InputError(f"{quoted(written)} is not a range. Write it as LOW..HIGH, like 1..30 nH.")
    if all(isinstance(end, str) for end in ends):
        ends = with_shared_unit(ends)
    low, high = (parse_quantity(end, unit) for end in ends)
    if low > high:
        raise InputError(
            f"the range {quoted(written)} runs backwards, from {engineering(low, unit)} to "
            f"{engineering(high, unit)}. Put the low end first."
        )
    return low, high


def parse_impedance(written: object) -> complex:
    """Ohms from `50`, `200-100j ohm` or `50 + j25`."""
    if isinstance(written, Complex) and not isinstance(written, Real):
        value = complex(written)
        return complex(parse_quantity(value.real, "ohm"), parse_quantity(value.imag, "ohm"))
    found = _IMPEDANCE.fullmatch(re.sub(r"(?<!\d) | (?!\d)", "", _GROUPING.sub("", tidy(written))))
    if not found:
        return complex(parse_quantity(written, "ohm"))
    real, sign, after_j, before_j, suffix = found.groups()
    parts = (real or "0", sign + (after_j or before_j))
    return complex(*(parse_quantity(f"{part} {suffix}", "ohm") for part in parts))


def _exponent_for(value: float, unit: str) -> int:
    if unit not in _SPELLINGS or value == 0 or not math.isfinite(value):
        return 0
    largest = 3 if unit == "m" else 12  # Mm would read back as mm
    exponent = min(max(3 * (Decimal(repr(value)).adjusted() // 3), -15), largest)
    # Engineers say 0.5 pF, 0.8 nH, 0.3 ohm and 0.4 mm.
    customary = {"F": -12, "H": -9, "ohm": 0, "m": -3}.get(unit)
    return customary if customary is not None and 0.01 <= abs(value) / 10**customary < 1 else exponent


def engineering(value: float, unit: str, digits: int | None = 4) -> str:
    """`3.3 nH`. With `digits=None`, the text reads back as exactly the same number."""
    rounded = float(value) if digits is None else float(f"{value:.{digits}g}")
    exponent = _exponent_for(rounded, unit)
    number = Decimal(repr(rounded)).scaleb(-exponent).normalize()
    text = f"{number:f}" if number == 0 or 1e-4 <= abs(float(number)) < 1e7 else f"{number:e}"
    return f"{text} {_PREFIXES[exponent]}{unit}".strip()


def engineering_range(low: float, high: float, unit: str, digits: int | None = 6) -> str:
    """`2.4..2.484 GHz`, or one value if the ends are equal."""
    first, last = engineering(low, unit, digits), engineering(high, unit, digits)
    if low == high:
        return first
    number, _, suffix = first.partition(" ")
    last_suffix = last.partition(" ")[2]
    return f"{number}..{last}" if suffix == last_suffix or low == 0 else f"{first}..{last}"


def engineering_impedance(z: complex, digits: int | None = 4) -> str:
    real, imaginary = (engineering(part, "", digits) for part in (z.real, abs(z.imag)))
    return f"{real}{'-' if z.imag < 0 else '+'}{imaginary}j ohm" if z.imag else f"{real} ohm"


def prefix_scale(value: float, unit: str) -> tuple[float, str]:
    """The divisor and unit name for an axis that reaches `value`: (1e6, "MHz")."""
    exponent = _exponent_for(float(value), unit)
    return 10.0**exponent, _PREFIXES[exponent] + unit
