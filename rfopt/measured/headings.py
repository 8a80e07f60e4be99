"""What a table's column holds, by its heading: `Freq (MHz)`, `re:Trc1_S11`, `dB(S(1,1))`, `Xs`."""

import math
import re
from collections import Counter
from typing import NamedTuple

from rfopt.measured.parameters import HERTZ
from rfopt.units import tidy


class Trace(NamedTuple):
    """An entry of a matrix: `kind` is "s", "z" or "y", or "reference" for the reference impedance."""

    kind: str
    row: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.kind.upper()}{self.row}{self.column}"


class Heading(NamedTuple):
    """`trace` is None if the heading names none, and `scale` (to hertz, ohms, siemens or radians) if no unit.

    `part` is "frequency", "real", "imaginary", "dB", "loss", "magnitude", "swr" or "phase". It is "" for
    any other column, and for one whose meaning is not certain.
    """

    part: str
    trace: Trace | None = None
    scale: float | None = None
    sign: int = 1
    labels: frozenset[str] = frozenset()  # unknown words beside an S-parameter
    variant: str = ""  # "linear" or "unwrapped"


S11, S21, Z11, Y11 = Trace("s"), Trace("s", 2, 1), Trace("z"), Trace("y")
REFERENCE_COLUMN = Trace("reference")

_ANGLES = dict.fromkeys(["deg", "degree", "degrees", "grad", "°"], math.pi / 180)
_ANGLES |= dict.fromkeys(["rad", "radian", "radians"], 1.0)
_PREFIXES = {"": 1.0, "k": 1e3, "K": 1e3, "M": 1e6, "meg": 1e6, "m": 1e-3, "u": 1e-6, "μ": 1e-6}

# fmt: off
# In order: the first that has one of the heading's words counts.
_PARTS = {
    "phase": {"phase", "returnphase", "ph", "phz", "ang", "cang", "angle", "arg", "theta", "θ", "φ", "∠",
              *_ANGLES},
    "real": {"real", "re", "r", "rs", "rin", "resistance", "g", "conductance"},
    "imaginary": {"imag", "imaginary", "im", "i", "x", "xs", "jx", "xin", "reactance", "b", "jb",
                  "susceptance"},
    "swr": {"swr", "vswr"},
    "loss": {"rl", "returnloss", "loss"},
    "dB": {"db", "logmag", "log"},
    "magnitude": {"mag", "magnitude", "linmag", "lin", "linear", "abs", "absolute", "mod", "modulus",
                  "amplitude", "|"},
}
_TRACES = {
    REFERENCE_COLUMN: {"ref", "reference", "z0", "zo", "zref"},
    Y11: {"y", "yin", "admittance", "g", "b", "jb", "conductance", "susceptance"},
    Z11: {"z", "zin", "zs", "impedance", "rs", "rin", "x", "xs", "jx", "xin", "resistance", "reactance"},
    S21: {"transmission", "transmissionloss", "transmissionphase", "insertion", "gain"},
    S11: {"s", "gamma", "γ", "rho", "reflection", "refl", "swr", "vswr", "rl", "return", "returnloss",
          "returnphase"},
}
# Any other word beside an impedance may be a unit, or make it a parallel or a normalized one.
_HARMLESS = {"trc", "trace", "tr", "mem", "ch", "data", "in", "input", "series", "load", "port", "part",
             "imp", "measured", "simulated", "formatted", "value", "unwrapped", "coefficient", "coeff", "of"}
# fmt: on
_KNOWN = _HARMLESS.union(*_PARTS.values(), *_TRACES.values())
_VARIANTS = {"linear": {"lin", "linear", "linmag"}, "unwrapped": {"unwrapped"}}
_SPELLINGS = (
    (r" - \w+ ?=.*?(?=( real| imag)?$)", ""),  # a simulator's sweep settings
    (r"^([szy](?:\d\d|in))\((?:i\d+|v(?!swr)\w*)\)", r"\1"),  # LTspice names the source
    (r"\b([zy]) ?(?:['\u2019\u2032]{2}|[\"\u201d])(?: ?\(b\))?", r"\1 imag "),
    (r"\b([zy]) ?['\u2019\u2032](?: ?\(a\))?", r"\1 real "),
    (r"\b([zy])(real|re|imag|im|mod|phz)\b", r"\1 \2"),
)

_OTHER = re.compile(
    r"delay|mismatch|error|uncertain|deviation|quality|norm|/ ?z[0o]|\b[rx]p\b|\bs[dc]{2}\d"
    r"|^[a-dr]\d?,\d",  # an analyzer's receiver, like B,1
    re.I,
)
_ENTRY = re.compile(
    r"(?:(?<![a-z])|(?<=re)|(?<=im))([syz])(?: ?[(\[_]?([1-9]) ?[,_]? ?([1-9])(?!\d)"
    r"|t?\(([\w:.]+), ?([\w:.]+)\))",
    re.I,
)
_UNIT = re.compile(
    r"(?<![a-zA-Z])(meg|[kKMmuμ]?) ?"
    r"(?:((?i:ohms?|Ω))|(?i:siemens|sie|mho)|(?<=[mu(\[/μ])S)(?![a-zA-Z\d(])"
)


def read_heading(name: str) -> Heading:
    text = _respelled(name)
    entry, rest = _ENTRY.search(text), _ENTRY.sub(" ", text)
    unit, words = _UNIT.search(rest), _words(_UNIT.sub(" ", rest))
    if not entry and (hertz := re.search("[kmgt]?hz", text.lower())):
        return Heading("frequency", scale=HERTZ[hertz[0]])
    if words[:1] == ["f"] or any(word.startswith(("freq", "stimulus")) for word in words):
        return Heading("" if {"rad", "angular", "normalized"} & set(words) else "frequency")
    trace = _trace(entry, unit, words)
    part = _first(_PARTS, words) or ("magnitude" if trace else "")
    is_unsigned = part in ("real", "imaginary") and not _PARTS["magnitude"].isdisjoint(words)
    # Words before S11 are the name of the trace. Any other unknown word may change what a column means.
    own = _words(_UNIT.sub(" ", text[entry.end() :])) if entry and trace and trace.kind == "s" else words
    labels = frozenset(own) - _KNOWN - ({"u"} if entry else set())  # Rohde & Schwarz's unit of a ratio
    if is_unsigned or _OTHER.search(text) or (labels and (trace is None or trace.kind != "s")):
        return Heading("")
    if part == "phase":
        scale = next((_ANGLES[word] for word in reversed(words) if word in _ANGLES), None)
    else:
        scale = _PREFIXES[unit[1]] if unit else None
    variant = _first(_VARIANTS, words) or ""
    return Heading(part, trace, scale, -1 if text.startswith("-") else 1, labels, variant)


def read_headings(names: list[str]) -> list[Heading]:
    """Unknown words are only a label if the other column of a pair has them too."""
    headings = list(map(read_heading, names))
    kinds = {(heading.trace, heading.labels, heading.part) for heading in headings}
    parts = Counter((trace, labels) for trace, labels, _ in kinds)
    return [Heading("") if own.labels and parts[own.trace, own.labels] < 2 else own for own in headings]


def _respelled(name: str) -> str:
    text = tidy(name)
    for pattern, plain in _SPELLINGS:
        text = re.sub(pattern, plain, text, flags=re.IGNORECASE)
    return text


def _trace(entry: re.Match[str] | None, unit: re.Match[str] | None, words: list[str]) -> Trace | None:
    """An analyzer calls a trace S11 even when it shows it in ohms, so words and units come first."""
    named = _first(_TRACES, words)
    if unit and named not in (REFERENCE_COLUMN, Y11, Z11):
        named = Z11 if unit[2] else Y11
    if entry is None:
        return named or (Z11 if "r" in words else None)
    by_name = (1, 1) if entry[4] == entry[5] else (2, 1)  # for ports with names, as in S(in,out)
    ports = (int(entry[2]), int(entry[3])) if entry[2] else by_name
    if named in (REFERENCE_COLUMN, Y11, Z11) and entry[1] in "sS" and ports[0] == ports[1]:
        return named
    return Trace(entry[1].lower(), *ports)


def _words(text: str) -> list[str]:
    parted = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text)
    return re.findall(r"z0|[a-z]+|[^\x00-\x7f]|\|", parted.lower().replace("z_0", "z0"))


def _first[T](vocabulary: dict[T, set[str]], words: list[str]) -> T | None:
    return next((meaning for meaning, own in vocabulary.items() if not own.isdisjoint(words)), None)
