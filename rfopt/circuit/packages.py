"""Generic parts by package: the values that are sold, and the keys that a package gives a part.

The figures are rfopt's own round ones. docs/models.md lists them, with the series that they stand for.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rfopt.circuit.board import Board
from rfopt.circuit.preferred_values import stock_within
from rfopt.errors import InputError, quoted
from rfopt.grammar import Form
from rfopt.parameters import Uncertain

NH, PF, PS = 1e-9, 1e-12, 1e-12


@dataclass(frozen=True)
class Package:
    """Each mapping is by kind of part: "L", "C" or "R". `footprints` are KiCad's."""

    values: Mapping[str, tuple[float, ...]]
    keys: Mapping[str, Mapping[str, Any]]
    footprints: Mapping[str, str]
    board: Board
    up_to: float  # the highest frequency at which rfopt assumes this package; 0 if it never does


def _sold(low: float, high: float, unit: float) -> tuple[float, ...]:
    """Steps of a tenth below one `unit`, and E24 above."""
    tenths = [float(f"{k * unit / 10:.1e}") for k in range(1, 10)]
    return stock_within((*tenths, *stock_within("E24", unit, high * unit)), low * unit, high * unit)


def _spread(typical: float, spread: float, unit: float = 1.0) -> Uncertain:
    return Uncertain(*(float(f"{number * unit:.3g}") for number in (typical, spread)))


Pair = tuple[float, float]


def _board(via: Pair, pad: Pair, trace: Pair, link: Pair) -> Board:
    return Board(
        via=_spread(*via, NH), pad=_spread(*pad, PF), trace=_spread(*trace, PS), link=_spread(*link, NH)
    )


def _chip(
    size: str, nh: Pair, q: Pair, cp: Pair, pf: Pair, esr: Pair, esl: Pair, board: Board, up_to: float
) -> Package:
    """`nh` and `pf` are the ranges sold. The rest are typical values and their spreads; `q` is at 1 GHz."""
    keys: dict[str, Mapping[str, Any]] = {
        "L": {"q": _spread(*q), "q_at": 1e9, "cp": _spread(*cp, PF), "tolerance": ("3%", "0.1 nH")},
        "C": {"q": 2000.0, "esr": _spread(*esr), "esl": _spread(*esl, NH), "tolerance": ("2%", "0.1 pF")},
        "R": {"tolerance": "1%"},
    }
    libraries = {"L": "Inductor_SMD", "C": "Capacitor_SMD", "R": "Resistor_SMD"}
    footprints = {kind: f"{library}:{kind}_{size}Metric" for kind, library in libraries.items()}
    return Package(
        {"L": _sold(*nh, NH), "C": _sold(*pf, PF), "R": _sold(1, 1e6, 1)}, keys, footprints, board, up_to
    )


# For HF: coils wound on iron-powder toroids, and C0G or mica capacitors with short leads.
_LEADED = Package(
    {"L": _sold(47, 1e7, NH), "C": _sold(2.2, 1e6, PF), "R": _sold(1, 1e6, 1)},
    {
        "L": {"q": _spread(140, 60), "cp": _spread(1.5, 1, PF), "tolerance": "5%"},
        "C": {"q": _spread(1000, 500), "esr": 0.02, "esl": _spread(5, 2, NH), "tolerance": ("5%", "0.25 pF")},
        "R": {"tolerance": "1%"},
    },
    {
        "L": "Inductor_THT:L_Toroid_Vertical_L16.0mm_W8.0mm_P7.62mm",
        "C": "Capacitor_THT:C_Disc_D5.0mm_W2.5mm_P5.00mm",
        "R": "Resistor_THT:R_Axial_DIN0207_L6.3mm_D2.5mm_P10.16mm_Horizontal",
    },
    _board((3, 2), (0.6, 0.4), (60, 30), (6, 3)),
    60e6,
)

# fmt: off
PACKAGES = {  # from the largest to the smallest
    "leaded": _LEADED,
    "1206": _chip("1206_3216", (3.3, 1200), (110, 35), (0.16, 0.07), (0.5, 10_000), (0.12, 0.07), (0.9, 0.3),
                  _board((0.9, 0.5), (0.25, 0.15), (15, 6), (1.0, 0.3)), 0),
    "0805": _chip("0805_2012", (2.7, 820), (90, 30), (0.11, 0.05), (0.5, 4700), (0.15, 0.08), (0.7, 0.25),
                  _board((0.7, 0.4), (0.15, 0.09), (10, 4), (0.8, 0.25)), 200e6),
    "0603": _chip("0603_1608", (1.6, 390), (65, 25), (0.09, 0.04), (0.3, 1000), (0.18, 0.1), (0.5, 0.2),
                  _board((0.55, 0.35), (0.09, 0.05), (7, 3), (0.55, 0.2)), 400e6),
    "0402": _chip("0402_1005", (1, 120), (50, 20), (0.07, 0.03), (0.2, 220), (0.22, 0.12), (0.35, 0.15),
                  _board((0.4, 0.3), (0.05, 0.03), (4.5, 2.5), (0.35, 0.15)), 6e9),
    "0201": _chip("0201_0603", (0.6, 82), (30, 10), (0.05, 0.025), (0.2, 33), (0.22, 0.1), (0.24, 0.08),
                  _board((0.25, 0.15), (0.03, 0.02), (3, 1.5), (0.22, 0.08)), 12e9),
    "01005": _chip("01005_0402", (0.2, 22), (17, 5), (0.04, 0.025), (0.2, 22), (0.16, 0.08), (0.17, 0.05),
                   _board((0.15, 0.1), (0.02, 0.01), (2, 1), (0.15, 0.05)), np.inf),
}
# fmt: on


def package_for(frequency: float) -> str:
    return next(name for name, package in PACKAGES.items() if frequency <= package.up_to)


def _read_package(written: object, _: Path) -> str:
    """A number in Python or JSON has lost its leading zero."""
    text = str(written).strip()
    if text == "1005":
        raise InputError("1005 may be the metric name of 0402, or 01005. Write one of those.")
    if (name := text.lower().zfill(4)) not in PACKAGES:
        raise InputError(f"{quoted(written)} is not a package. Use one of: {', '.join(reversed(PACKAGES))}.")
    return name


PACKAGE = Form(_read_package, {"type": ["string", "integer"]})
