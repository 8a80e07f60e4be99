"""Parts of one nominal value come from one reel, and so share their error."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from rfopt.circuit.deviations import Quantity
from rfopt.errors import InputError, inside, quoted
from rfopt.grammar import Form, quantity, uncertain, write_value
from rfopt.measured.parts import Nominal
from rfopt.units import engineering, parse_quantity

LETTERS = {"H": "L", "F": "C", "ohm": "R"}
SAME_VALUE = 1e-5  # relative; more than the steps by which `Kit.values` parts equal values


class Reel(NamedTuple):
    """`actual` is what its parts really have, and may be `Uncertain`."""

    nominal: Nominal
    actual: float

    @property
    def name(self) -> str:
        return engineering(*self.nominal, None)

    @property
    def quantity(self) -> Quantity:
        return self.name, "reel"

    def holds(self, value: Any) -> Any:
        return abs(value / self.nominal.value - 1) < SAME_VALUE


def read_nominal(written: object) -> Nominal:
    """A value whose unit says what kind of part it is."""
    found = []
    for unit in LETTERS:
        with suppress(InputError):
            found.append(Nominal(parse_quantity(written, unit), unit))
    if len(found) != 1 or found[0].value < 0:
        raise InputError(f"{quoted(written)} does not say what part it is. Write it like 3.3 nH or 1.2 pF.")
    return found[0]


def _read_reels(written: Any, folder: Path) -> tuple[Reel, ...]:
    if isinstance(written, tuple) and all(isinstance(reel, Reel) for reel in written):
        return written
    if not isinstance(written, Mapping):
        raise InputError("write each reel as its nominal and its true value, like {3.3 nH: 3.38 nH}.")
    reels = []
    for key, actual in written.items():
        with inside(str(key)):
            nominal = read_nominal(key)
            quantity(nominal.unit).read(nominal.value, folder)  # refuses zero
            reels.append(Reel(nominal, uncertain(quantity(nominal.unit)).read(actual, folder)))
    return tuple(reels)


REELS = Form(
    _read_reels,
    {"type": "object"},
    lambda reels, style: {reel.name: write_value(reel.actual, reel.nominal.unit, style) for reel in reels},
)
