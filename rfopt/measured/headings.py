"""What a table's column holds, by its heading: `Freq (MHz)`, `re:Trc1_S11`, `dB(S(1,1))`, `Xs`."""

import math
import re
from typing import NamedTuple, TypeVar

from rfopt.units import tidy

T = TypeVar("T")


class Trace(NamedTuple):
    """An entry of a matrix: `kind` is "s", "z" or "y", or "reference" for the reference impedance."""

    kind: str
    row: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.kind.upper()}{self.row}{self.column}"


class Heading(NamedTuple):
    """`trace` is None if the heading names none, and `scale` (to hertz, ohms, siemens or radians) if no unit.

    `part` is "frequency", "real", "imaginary", "dB", "loss", "magnitude" or "phase"; or "" for anything else.
    """

    part: str
    trace: Trace | None = None
    scale: float | None = None


S11, Z11, Y11 = Trace("s"), Trace("z"), Trace("y")

_HERTZ = {"hz": 1.0, "khz": 1e3, "mhz": 1e6, "ghz": 1e9, "thz": 1e12}
_ANGLES = {"deg": math.pi / 180, "degree": math.pi / 180, "degrees": math.pi / 180, "°": math.pi / 180}
_ANGLES |= {"grad": math.pi / 180, "rad": 1.0, "radian": 1.0, "radians": 1.0}
_PREFIXES = {"": 1.0, "k": 1e3, "K": 1e3, "M": 1e6, "m": 1e-3, "u": 1e-6, "μ": 1e-6}

# In order: the first that has one of the heading's words counts.
_PARTS = {
    "phase": {"phase", "returnphase", "ph", "ang", "cang", "angle", "arg", "theta", "θ", "φ", "∠", *_ANGLES},
    "real": {"real", "re", "r", "rs", "rin", "resistance", "g", "conductance"},
    "imaginary": {"imag", "imaginary", "im", "x", "xs", "jx", "xin", "reactance", "b", "jb", "susceptance"},
    "loss": {"rl", "returnloss", "loss"},
    "dB": {"db", "logmag", "log"},
    "magnitude": {"mag", "magnitude", "linmag", "lin", "abs", "amplitude", "|"},
}
_TRACES = {
    Trace("reference"): {"ref", "reference", "z0", "zo"},
    Trace("s", 2, 1): {"transmission", "transmissionloss", "transmissionphase", "insertion", "gain"},
    S11: {"s", "gamma", "γ", "rho", "reflection", "refl", "rl", "return", "returnloss", "returnphase"},
    Y11: {"y", "yin", "admittance", "g", "b", "jb", "conductance", "susceptance"},
    Z11: {"z", "zin", "zs", "impedance", "r", "rs", "rin", "x", "xs", "jx", "xin", "resistance", "reactance"},
}
# Columns that look like one of those and are not.
_OTHER = re.compile(r"swr|delay|parallel|norm|/ ?z[0o]|\|(j?xs?|react\w+)\||\b[rx]p\b|\bs[dc]{2}\d", re.I)
_ENTRY = re.compile(r"(?:(?<![a-z])|(?<=re)|(?<=im))([syz]) ?[(\[_]?([1-9]) ?[,_]? ?([1-9])(?!\d)", re.I)
_UNIT = re.compile(r"(?<![a-zA-Z])([kKMmuμ]?)((?i:ohms?|Ω)|(?<=[mu(\[μ])S)(?![a-zA-Z\d(])")


def read_heading(name: str) -> Heading:
    text = tidy(name)
    entry, unit = _ENTRY.search(text), _UNIT.search(text)
    words = _words(_UNIT.sub(" ", _ENTRY.sub(" ", text)))
    if hertz := re.search("[kmgt]?hz", text.lower()):
        return Heading("frequency", scale=_HERTZ[hertz[0]])
    if any(word in ("f", "stimulus") or word.startswith("freq") for word in words):
        return Heading("" if words & {"rad", "angular", "normalized"} else "frequency")
    if _OTHER.search(text):
        return Heading("")
    trace = Trace(entry[1].lower(), int(entry[2]), int(entry[3])) if entry else _first(_TRACES, words)
    trace = trace or (unit and (Y11 if unit[2] == "S" else Z11)) or None
    part = _first(_PARTS, words) or ("magnitude" if trace else "")
    if part == "phase":
        return Heading(part, trace, next((_ANGLES[word] for word in _ANGLES if word in words), None))
    return Heading(part, trace, _PREFIXES[unit[1]] if unit else None)


def _words(text: str) -> set[str]:
    parted = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text)
    return set(re.findall(r"z0|[a-z]+|[γθφ∠°|]", parted.lower()))


def _first(vocabulary: dict[T, set[str]], words: set[str]) -> T | None:
    return next((meaning for meaning, own in vocabulary.items() if own & words), None)
