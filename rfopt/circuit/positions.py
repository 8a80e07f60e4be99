"""Parts with a few positions, of which each mode picks one: a switch, or a file for each setting."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np

from rfopt import limits
from rfopt.arrays import Array
from rfopt.circuit.component import Batch, number
from rfopt.errors import InputError, inside
from rfopt.grammar import (
    NUMBER_OR_TEXT,
    Form,
    Node,
    Style,
    by_mode,
    integer,
    known_keys,
    named_entries,
    read_word,
)
from rfopt.measured.files import matching_files, read_settings
from rfopt.measured.measurement import Measurement
from rfopt.parameters import ByMode, Tuned, Value

_COUNT = integer(1, limits.STOCK_VALUES)


def _read_position(written: object, folder: Path) -> Value:
    return Tuned() if isinstance(written, Tuned) or written == "tune" else float(_COUNT.read(written, folder))


POSITION = by_mode(
    Form(
        _read_position,
        NUMBER_OR_TEXT,
        lambda position, _: "tune" if isinstance(position, Tuned) else round(position),
    ),
    _COUNT,
)
_SEVERAL_SWEEPS = (".mdf", ".mdif", ".cti", ".citi")


@dataclass(frozen=True)
class Positioned(Node):
    """Its `position` is counted from 1."""

    position: Annotated[Value | None, POSITION] = field(default=None, kw_only=True)

    @property
    def positions(self) -> Sequence[Any]:
        """The name or number of each position."""
        raise NotImplementedError

    def check_position(self) -> None:
        written = self.position.values.values() if isinstance(self.position, ByMode) else [self.position]
        if any(isinstance(own, int | float) and own > len(self.positions) for own in written):
            raise InputError(f"this part has {len(self.positions)} positions, counted from 1.", ("position",))

    def picked(self, table: Array, batch: Batch) -> Array:
        """From a row for each position, a row for each candidate."""
        rows = np.rint(number(self.position or 1.0, batch)).astype(int) - 1
        return np.asarray(table[rows[:, 0] if rows.ndim else rows])


@dataclass(frozen=True, eq=False)
class Settings(Measurement):
    """A measurement for each setting. Its own data is the first one's, over the span that all share."""

    choices: Mapping[str, Measurement] = field(default_factory=dict)


def choices_of(data: Measurement) -> Mapping[str, Measurement]:
    return data.choices if isinstance(data, Settings) else {}


def _natural_order(file: Path) -> str:
    """Sorts `state2` before `state10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), file.name)


def _read_choices(written: Any, folder: Path, single: Form) -> Mapping[str, Any]:
    """Empty, unless several files or sweeps are named."""
    if isinstance(written, Mapping):
        written = known_keys(written, ["settings"]).get("settings")
        if isinstance(written, Mapping):
            with inside("settings"):
                return dict(named_entries(single, limits.STOCK_VALUES, "setting").read(written, folder))
    if not isinstance(written, str | Path):
        return {}
    path = folder / Path(written).expanduser()
    if not path.is_file() and any(mark in str(written) for mark in "*?"):
        files = sorted(matching_files(path), key=_natural_order)
        return {file.stem: single.read(file, folder) for file in files}
    found = read_settings(path) if path.suffix.lower() in _SEVERAL_SWEEPS and path.is_file() else {}
    return {name: single.read(data, folder) for name, data in found.items()} if len(found) > 1 else {}


def _settings_of(choices: Mapping[str, Measurement]) -> Settings:
    first, *others = choices.values()
    for other in others:
        if other.ports != first.ports or (other.reference != first.reference).any():
            raise InputError(f"{other.name} and {first.name} differ in their ports or reference impedance.")
    spans = [data.span for data in choices.values()]
    shared = (first.f >= max(low for low, _ in spans)) & (first.f <= min(high for _, high in spans))
    if not shared.any():
        raise InputError("the settings' files have no frequencies in common.")
    notes = tuple(note for data in choices.values() for note in data.notes)
    return Settings(
        first.name, first.f[shared], first.s[shared], first.reference, first.noise, first.path, notes, choices
    )


def with_settings(single: Form) -> Form:
    """The form of one file, which also takes {settings: {...}}, a pattern, or a file of several sweeps."""

    def read(written: Any, folder: Path) -> Any:
        if isinstance(written, Settings):
            return written
        choices = _read_choices(written, folder, single)
        return _settings_of(choices) if choices else single.read(written, folder)

    def write(data: Measurement, style: Style) -> Any:
        paths = {own.path for own in choices_of(data).values()}
        if not paths or (len(paths) == 1 and data.path and data.path.suffix.lower() in _SEVERAL_SWEEPS):
            return single.write(data, style)
        return {"settings": {name: single.write(own, style) for name, own in choices_of(data).items()}}

    return Form(read, {"type": ["string", "object"]}, write)


@dataclass(frozen=True)
class MeasuredSettings(Positioned):
    """A component whose file, under `file_key`, may be `Settings`. A position may be given by its name."""

    file_key: ClassVar[str]

    @property
    def choices(self) -> Mapping[str, Measurement]:
        return choices_of(getattr(self, self.file_key))

    @property
    def positions(self) -> Sequence[str]:
        return list(self.choices)

    @classmethod
    def with_position(cls, given: dict[str, Any]) -> dict[str, Any]:
        """`given`, whose file is read already, with its position as a number, or tuned if it has none."""
        names, position = list(choices_of(given[cls.file_key])), given.get("position")
        if not names:
            return given
        if position in (None, "tune"):
            return given | {"position": Tuned()}

        def place(written: Any) -> Any:
            if isinstance(written, Mapping):
                return {mode: place(own) for mode, own in written.items()}
            if not isinstance(written, str) or (written.isdigit() and written not in names):
                return written
            return names.index(written if written in names else read_word(written, names)) + 1

        with inside("position"):
            return given | {"position": place(position)}

    def expanded(self) -> Any:
        """In one fixed position, it is the plain part with that setting's file."""
        if type(self.position) is not float:
            return self
        changes: dict[str, Any] = {self.file_key: list(self.choices.values())[round(self.position) - 1]}
        return replace(self, position=None, **changes)

    def with_named_positions(self, written: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(self.position, ByMode):
            return written
        by_name = {mode: self.positions[round(k) - 1] for mode, k in self.position.values.items()}
        return written | {"position": by_name}
