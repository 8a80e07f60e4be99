"""What every component shares: a name, values that may be tuned, and a sweep to be evaluated on."""

import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import cached_property
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.board import Board
from rfopt.circuit.cards import Cards, Pins
from rfopt.circuit.catalogue import spread_of
from rfopt.circuit.deviations import TYPICAL, Deviations, Quantity
from rfopt.circuit.microstrip import Substrate
from rfopt.circuit.packages import PACKAGES
from rfopt.circuit.reels import Reel
from rfopt.grammar import NAME, Node, Style, forms
from rfopt.measured.interpolation import Interpolant
from rfopt.measured.measurement import Measurement
from rfopt.measured.parts import Nominal
from rfopt.parameters import ByMode, Tuned, Uncertain, Value
from rfopt.units import engineering, engineering_range

# Tuned values as (columns, candidates, 1), so that one column broadcasts against a sweep.
Batch = Array
NO_VALUES: Batch = np.empty((0, 1, 1))


def as_batch(values: Array) -> Batch:
    """From (candidates, columns)."""
    return values.T[:, :, None]


def number(value: Value, batch: Batch) -> Any:
    return batch[value.column] if isinstance(value, Tuned) else value


def is_same(first: object, second: object) -> bool:
    """`Uncertain` numbers compare by their typical values alone, so this compares their spreads too."""
    return first == second and getattr(first, "spread", 0) == getattr(second, "spread", 0)


class Sweep:
    """Frequencies, with whatever is worth computing once for them.

    With `deviations`, `f` holds the same frequencies once for each built board, one board after another.
    """

    def __init__(
        self,
        f: Array,
        substrate: Substrate | None = None,
        board: Board | None = None,
        deviations: Deviations | None = None,
    ) -> None:
        self.f, self.substrate, self.board, self.deviations = f, substrate, board, deviations
        self.has_dc = bool(f.min() == 0)
        # 0 Hz is taken as its limit. This close to it, the error is below rounding.
        self.w = 2 * np.pi * (np.where(f > 0, f, 1e-20 * (f.max() or 1)) if self.has_dc else f)
        self.jw = 1j * self.w
        self.over_jw = 1 / self.jw
        self._known: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.f)

    def once[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = compute()
        result: T = self._known[key]
        return result

    def deviation(self, quantity: Quantity) -> Array:
        """At each point, the share of the quantity's spread by which that point's board is off."""
        boards = self.deviations or TYPICAL
        return self.once(quantity, lambda: np.repeat(boards.of(quantity), len(self) // boards.count))

    def actual(self, value: Any, quantity: Quantity) -> Any:
        """The value on each point's board."""
        if self.deviations is None or not isinstance(value, Uncertain):
            return value
        return value + value.spread * self.deviation(quantity)

    @cached_property
    def distinct(self) -> tuple[Array, Array]:
        """Each frequency once, and the place of each point among them."""
        return np.unique(self.f, return_inverse=True)

    @property
    def first_board(self) -> Sweep:
        """The points of one board, with nothing off its typical value. A sweep of one board is itself."""
        count = (self.deviations or TYPICAL).count
        return self if count == 1 else Sweep(self.f[: len(self) // count], self.substrate, self.board)

    def measured(self, curve: Interpolant) -> Array:
        """The curve at each point, moved by the deviations' multiple of its error of interpolation."""
        values = curve.at(self.f)
        shift = self.deviations.data_error if self.deviations else 0
        return values + shift * curve.error(self.f) if shift else values

    def of_board(self, key: str) -> Any:
        value = getattr(self.board, key, None)
        return 0.0 if value is None else self.actual(value, ("board", key))


class Scale(NamedTuple):
    """The sizes of a problem, from which the start and range of a bare `tune` follow."""

    w_low: float
    w_high: float
    z_low: float
    z_high: float
    substrate: Substrate | None = None

    @property
    def w(self) -> float:
        return float(np.sqrt(self.w_low * self.w_high))

    @property
    def z(self) -> float:
        return float(np.sqrt(self.z_low * self.z_high))


class DefaultRange(NamedTuple):
    """A start and range. With a `step`, the value is tuned linearly in such steps, else as a logarithm."""

    start: float
    low: float
    high: float
    step: float | None = None


UNIT_SLIP = 1e5  # a reactance this many times above or below the system's impedance has a wrong unit
BARE_NUMBER = 0.01  # henries or farads from here up look like a number that lost its prefix
LEAST_SHARE = 1e-3  # of its nominal value, for a part whose tolerance reaches zero
REACH = 100  # a part this many times below or above the system's impedance is a wire or an open
BOX = "M-20-8h40v16h-40z"


class SpiceBand(NamedTuple):
    """Where a SPICE stand-in has to be right. With `keeps_q`, loss may depend on frequency."""

    middle: Sweep
    f: Array
    keeps_q: bool


@dataclass(frozen=True)
class Component(Node):
    """A leaf of a network: a thing with a designator."""

    letter: ClassVar[str]  # of its designator
    main_key: ClassVar[str] = ""  # the value that goes by the component's own name
    has_spice_cards: ClassVar[bool] = False
    name: Annotated[str | None, NAME] = field(default=None, kw_only=True)

    @property
    def designator(self) -> str:
        """What its name starts with, if rfopt has to name it."""
        return self.letter

    @property
    def is_lossy(self) -> bool:
        return False

    @property
    def is_active(self) -> bool:
        return False

    @property
    def measurement(self) -> Measurement | None:
        return None

    @property
    def nominal(self) -> Nominal:
        """The value that it is sold by."""
        return Nominal(getattr(self, self.main_key), self.unit_of(self.main_key))

    @property
    def package_keys(self) -> dict[str, Any]:
        """Those of its keys that are as its package gives them."""
        package = PACKAGES.get(getattr(self, "package", None) or "")
        typical = package.keys[self.designator] if package else {}
        same = {key: value for key, value in typical.items() if is_same(getattr(self, key, None), value)}
        return {key: value for key, value in same.items() if key != "q_at" or "q" in same}

    def to_grammar(self, style: Style) -> Any:
        omitted = self.package_keys if style.omits_package_keys else {}
        return Node.to_grammar(replace(self, **dict.fromkeys(omitted)), style)

    def with_values(self, changes: Mapping[str, Any]) -> Component:
        return replace(self, **changes) if changes else self

    def value_name(self, key: str) -> str:
        return f"{self.name}" if key == self.main_key else f"{self.name}.{key}"

    def unit_of(self, key: str) -> str:
        return forms(type(self))[key].unit

    def tuned(self) -> dict[str, Tuned]:
        """Its tuned values by key, the main one first."""
        found = {key: value for key, value in vars(self).items() if isinstance(value, Tuned)}
        return dict(sorted(found.items(), key=lambda item: item[0] != self.main_key))

    def actual(self, key: str, batch: Batch, sweep: Sweep) -> Any:
        """A key's value for each candidate on each board of the sweep; 0 if it has none."""
        value = number(getattr(self, key) or 0.0, batch)
        if key == self.main_key:
            return self.within_tolerance(value, sweep)
        return sweep.actual(value, (self.letter, key))

    def within_tolerance(self, nominal: Any, sweep: Sweep) -> Any:
        """The value on each board: that of its reel if this is known, and else within its tolerance."""
        value = nominal
        if sweep.deviations is not None and (tolerance := getattr(self, "tolerance", None)) is not None:
            share = sweep.deviation((str(self.name), "value"))
            error = spread_of(tolerance, nominal, self.nominal.unit) * share
            value = np.maximum(nominal + error, LEAST_SHARE * nominal)
        for reel in getattr(self, "reels", None) or ():
            if np.any(is_from_reel := reel.holds(nominal)):
                value = np.where(is_from_reel, sweep.actual(reel.actual, reel.quantity), value)
        return value

    @property
    def reel(self) -> Reel | None:
        if self.main_key in self.tuned():
            return None
        reels = getattr(self, "reels", None) or ()
        return next((reel for reel in reels if reel.holds(self.nominal.value)), None)

    def hard_limits(self, key: str, scale: Scale) -> tuple[float, float]:
        """What physics and the model allow a tuned value."""
        largest = {"H": scale.z_low, "F": 1 / scale.z_high}.get(self.unit_of(key), np.inf)
        return -np.inf, 0.99 * max(BARE_NUMBER, UNIT_SLIP * largest / scale.w_low)

    def default_range(self, key: str, scale: Scale) -> DefaultRange:
        low, high = scale.z_low / REACH, scale.z_high * REACH
        return {
            "H": DefaultRange(scale.z / scale.w, low / scale.w_high, high / scale.w_low),
            "F": DefaultRange(1 / (scale.z * scale.w), 1 / (high * scale.w_high), 1 / (low * scale.w_low)),
            "ohm": DefaultRange(scale.z, low / 10, high * 10),
            "Hz": DefaultRange(scale.w / (2 * np.pi), scale.w_low / 100, scale.w_high * 10),
            "S": DefaultRange(1 / scale.z, 0.1 / high, 10 / low),
            "s": DefaultRange(0.1 / scale.w, 0, np.pi / scale.w, 1 / scale.w),
            "deg": DefaultRange(45, 0, 180, np.degrees(1)),
        }.get(self.unit_of(key), DefaultRange(1, 0.02, 50))

    @property
    def description(self) -> str:
        """Its kind, in the parts list. By default, the words of its class's name."""
        return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(self).__name__).lower()

    @property
    def symbol(self) -> str:
        """An SVG path from (-20, 0) to (20, 0)."""
        return BOX

    def key_text(self, key: str, digits: int) -> str:
        if isinstance(value := getattr(self, key), ByMode):
            settings = value.values.values()
            return engineering_range(min(settings), max(settings), self.unit_of(key), digits)
        return engineering(value, self.unit_of(key), digits)

    @property
    def setting_key(self) -> str | None:
        """The key that each mode sets for itself, if it has one."""
        if getattr(self, "position", None) is not None:
            return "position"
        is_by_mode = isinstance(vars(self).get(self.main_key), ByMode)
        return self.main_key if is_by_mode or getattr(self, "adjustable", False) else None

    def value_text(self, digits: int) -> str:
        """Its main value, then each other required number by its key."""
        required = [f.name for f in fields(self) if f.default is MISSING and f.name != self.main_key]
        numbers = [key for key in required if isinstance(getattr(self, key), int | float)]
        main = [self.key_text(self.main_key, digits)] if self.main_key else []
        return ", ".join([*main, *(f"{key} {self.key_text(key, digits)}" for key in numbers)])

    def spice_stand_in(self, band: SpiceBand) -> Component | None:
        """A component with SPICE cards, to be written in its place. None asks for a mid-band equivalent."""
        return self if self.has_spice_cards else None

    def spice_note(self, at: str) -> str:
        """How its own stand-in differs from it. `at` is the mid-band frequency."""
        return f"it is an equivalent circuit, right at {at}"

    def spice_cards(self, cards: Cards, pins: Pins) -> None:
        raise NotImplementedError
