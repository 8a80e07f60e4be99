"""An analyzer's or a simulator's table as a measurement. Whatever its headings leave open is refused."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from rfopt.arrays import Array
from rfopt.errors import InputError, quoted
from rfopt.measured.dialects import as_plain_table
from rfopt.measured.headings import REFERENCE_COLUMN, S11, Trace, read_heading, read_headings
from rfopt.measured.measurement import REFERENCE, REPEAT_NOISE, Measurement, checked, reflection_of
from rfopt.measured.signs import is_mirrored, turns_back_at_axis, unsigned_error
from rfopt.measured.table import Table, table_of
from rfopt.units import parse_quantity

SKIPPED = ("skip", "-")
LEAST_BARE_HERTZ = 1e5  # a sweep with no unit that ends below this could as well be in kHz, MHz or GHz
MOST_BARE_REFLECTION = 1.2  # values above this, with nothing to say what they are, may be ohms
_PAIRS = (("real", "imaginary"), ("dB", "phase"), ("loss", "phase"), ("magnitude", "phase"))
_NUMBER = r"(\d+(?:[.,]\d+)?(?:e[-+]?\d+)?(?: ?k(?=ohm|Ω))?)"
_STATED_REFERENCE = re.compile(
    rf"(?:\bz_?(?:[0o]|ref)\b|\bimp(?:edance|\.)|\b(?:ri|ma|db) r\b)(?:[^\w\n]|ohms?|Ω)+{_NUMBER}", re.I
)
_ANY_OHMS = re.compile(rf"{_NUMBER}[ ,;\t-]?(?:ohm|Ω)", re.I)
_NAME_THEM = "Name its columns, like 'columns: [MHz, R, X]' or --columns Hz,real,imag; `skip` leaves one out."


@dataclass
class _Columns:
    """A trace's columns by part. `unnamed` are those that belong to it only for standing beside it."""

    parts: dict[str, int] = field(default_factory=dict)
    unnamed: set[str] = field(default_factory=set)

    @property
    def pair(self) -> tuple[str, str] | None:
        return next((pair for pair in _PAIRS if set(pair) <= set(self.parts)), None)


def read_export(path: Path, lines: list[str], columns: Sequence[str] | None, z0: float | None) -> Measurement:
    """`columns` take the place of the header. `z0` is the reference of any S-parameters."""
    return _Export(table_of(path, as_plain_table(path, lines)), columns).measurement(z0)


class _Export:
    def __init__(self, table: Table, given: Sequence[str] | None) -> None:
        self.table, self.names = table, list(given or table.names)
        self.is_named_by_user = bool(given)
        if len(table.numeric) < 3:
            raise self._no_phase()
        if not given and not table.has_header:
            raise self._refusal("has no header, so what its columns hold is unknown")
        self.headings = read_headings(self.names)
        if given:
            self._check_given()
        self.traces = self._complete_traces()
        self.frequencies = [k for k, heading in enumerate(self.headings) if heading.part == "frequency"]
        if not self.frequencies:
            raise self._refusal("has no column that is named as the frequency")
        used = [own.parts[part] for own in self.traces.values() for part in own.pair or ()]
        self.rows, self.notes = table.complete_rows([self.frequencies[0], *used])
        if not self.rows.any():
            raise InputError(f"{table.path.name} has no data: every row has an empty cell. Export it again.")

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self.table.path.name} {cause}. {_NAME_THEM}")

    def _no_phase(self) -> InputError:
        return InputError(
            f"{self.table.path.name} has no phase, and magnitude alone cannot define a load. "
            "Export a Touchstone file, or real and imaginary parts, dB and phase, or R and X, each in "
            "its own column."
        )

    def _check_given(self) -> None:
        if len(self.names) > len(self.table.names):
            raise self._refusal(f"has {len(self.table.names)} columns, and {len(self.names)} are named")
        for name, heading in zip(self.names, self.headings, strict=True):
            if not heading.part and name.lower() not in SKIPPED:
                raise self._refusal(f"cannot have a column named {quoted(name)}")

    def _complete_traces(self) -> dict[Trace, _Columns]:
        found = self._traces()
        complete = {trace: own for trace, own in found.items() if own.pair}
        named = {trace: own for trace, own in complete.items() if own.unnamed.isdisjoint(own.pair or ())}
        if any(map(_is_reflection, named)):
            return named
        if any(map(_is_reflection, complete)):
            if any(_is_reflection(trace) and not own.pair for trace, own in found.items()):
                raise self._refusal("does not say which quantity its phase belongs to")
            return complete
        if complete:
            raise self._refusal(f"holds {', '.join(map(str, complete))} and no complete reflection")
        if found and not any(own.parts.keys() & {"real", "imaginary", "phase"} for own in found.values()):
            raise self._no_phase()
        raise self._refusal(f"has no pair of columns that gives a load: {quoted(', '.join(self.names))}")

    def _traces(self) -> dict[Trace, _Columns]:
        """A column that names no trace goes with the one before it."""
        found: dict[Trace, _Columns] = {}
        named = [heading.trace for heading in self.headings if heading.trace]
        trace = next((trace for trace in named if trace != REFERENCE_COLUMN), S11)
        for index, heading in enumerate(self.headings):
            is_value = heading.part not in ("", "frequency") and heading.trace != REFERENCE_COLUMN
            if is_value and index in self.table.numeric:
                trace = heading.trace or trace
                own = found.setdefault(trace, _Columns())
                first = own.parts.setdefault(heading.part, index)
                if first != index and heading.part != "swr" and not self._are_variants(first, index):
                    both = f"{quoted(self.names[first])} and {quoted(self.names[index])}"
                    raise self._refusal(f"has several traces, {both}, and only one can be the load")
                if heading.trace is None:
                    own.unnamed.add(heading.part)
        return found

    def _are_variants(self, first: int, second: int) -> bool:
        """One trace shown twice, like `S11_Phase` and `S11_Unwrapped Phase`."""
        one, other = self.headings[first], self.headings[second]
        shorter, longer = sorted(
            (set(re.findall(r"[^\W_]+", self.names[k])) for k in (first, second)), key=len
        )
        return one.variant != other.variant and shorter < longer and len(longer - shorter) == 1

    def _column(self, index: int) -> Array:
        heading = self.headings[index]
        values: Array = self.table.column(index)[self.rows] * (heading.sign * (heading.scale or 1))
        return values

    def _frequency(self) -> Array:
        first, *others = self.frequencies
        f = self._column(first)
        if self.headings[first].scale is None and f.max() < LEAST_BARE_HERTZ:
            raise self._refusal("gives no unit of frequency")
        if not all(np.allclose(self._column(index), f, rtol=1e-4, atol=0) for index in others):
            raise self._refusal("has several columns of frequency that differ")
        return f

    def _phase(self, index: int) -> Array:
        angles = self._column(index)
        if self.headings[index].scale:
            return angles
        if np.abs(angles).max() < 2 * np.pi + 0.01:
            raise self._refusal(f"does not say whether {quoted(self.names[index])} is in deg or rad")
        return np.radians(angles)

    def _values(self, trace: Trace) -> Array:
        own = self.traces[trace]
        kind, other = own.pair or ("", "")
        if kind == "real":
            values: Array = self._column(own.parts[kind]) + 1j * self._column(own.parts[other])
        else:
            values = self._magnitude(trace, kind) * np.exp(1j * self._phase(own.parts[other]))
        if not any(heading.trace for heading in self.headings):
            if np.abs(values).max() > MOST_BARE_REFLECTION:
                raise self._refusal("does not say whether it holds a reflection or an impedance")
            self.notes.append(f"{self.table.path.name} does not name its trace; it is taken as S11.")
        if _is_reflection(trace):
            self._require_sign(
                values if trace.kind == "s" else reflection_of(values, np.median(np.abs(values)))
            )
        return values

    def _magnitude(self, trace: Trace, kind: str) -> Array:
        index = self.traces[trace].parts[kind]
        column = self._column(index)
        if kind == "loss" and np.median(column) > 0:  # return loss is written with either sign
            column = -column
        if kind != "magnitude" or (trace.kind == "s" and index in self._magnitudes_in_db()):
            return np.asarray(10 ** (column / 20))
        if (column < 0).any():
            raise self._refusal(
                f"has a negative magnitude in {quoted(self.names[index])}, which may be in dB"
            )
        return column

    def _magnitudes_in_db(self) -> list[int]:
        """Magnitudes of S that state no scale share one. It is dB if any lies mostly below zero."""
        columns = [
            own.parts["magnitude"]
            for trace, own in self.traces.items()
            if trace.kind == "s" and own.pair == ("magnitude", "phase")
        ]
        unstated = [k for k in columns if self.headings[k].variant != "linear"]
        return unstated if any(np.median(self._column(k)) < 0 for k in unstated) else []

    def _require_sign(self, s: Array) -> None:
        f = self._frequency()
        if turns_back_at_axis(f, s):
            raise unsigned_error(self.table.path.name)
        if is_mirrored(f, s) and not self.is_named_by_user:
            raise InputError(
                f"the phase or reactance in {self.table.path.name} seems to have no sign: it is never "
                "negative, and turns against the direction of a passive load. If the sign is right, "
                "name the columns, like 'columns: [MHz, R, X]' or --columns MHz,R,X."
            )

    def _reference(self, given: float | None) -> Array:
        """Of the S-parameters. An impedance needs none, and is kept against 50 ohm."""
        has_s = any(trace.kind == "s" for trace in self.traces)
        columns = [k for k, heading in enumerate(self.headings) if heading.trace == REFERENCE_COLUMN]
        if given is None and has_s and columns:
            units = {k: 1j if self.headings[k].part == "imaginary" else 1 + 0j for k in columns[:2]}
            return np.asarray(sum(unit * self._column(k) for k, unit in units.items()))
        ohms = given or (self._reference_in_title() if has_s else REFERENCE)
        return np.full(self.rows.sum(), ohms, complex)

    def _reference_in_title(self) -> float:
        name, title = self.table.path.name, unicodedata.normalize("NFKC", self.table.title)
        stated, mentioned = (
            {parse_quantity(text, "ohm") for text in pattern.findall(title)}
            for pattern in (_STATED_REFERENCE, _ANY_OHMS)
        )
        if len(stated) > 1 or (not stated and mentioned - {REFERENCE}):
            ohms = " and ".join(f"{value:g}" for value in sorted(stated or mentioned))
            raise InputError(
                f"{name} mentions {ohms} ohm, so the reference of its S-parameters is unclear. "
                "Give it, like 'z0: 50 ohm' beside the file's name, or --set load.z0=50."
            )
        if (reference := min(stated, default=REFERENCE)) != REFERENCE:
            self.notes.append(f"{name} states a reference of {reference:g} ohm, which is used.")
        return reference

    @np.errstate(all="ignore")
    def measurement(self, z0: float | None) -> Measurement:
        f, reference = self._frequency(), self._reference(z0)
        entries = {trace: self._values(trace) for trace in self.traces if trace.kind == "s"}
        s = self._matrix(entries) if any(map(_is_reflection, entries)) else None
        for trace in (trace for trace in self.traces if trace.kind in "zy"):
            if trace[1:] != (1, 1):
                raise self._refusal(f"holds {trace}; of several ports, only S-parameters are read")
            z = self._values(trace) if trace.kind == "z" else 1 / self._values(trace)
            own = ((z - reference.conj()) / (z + reference)).reshape(-1, 1, 1)
            if s is not None and np.median(np.abs(own[:, 0, 0] - s[:, 0, 0])) > REPEAT_NOISE:
                raise self._refusal(f"holds {trace} and a reflection that disagree")
            s = own if s is None else s
        assert s is not None
        references, path = np.tile(reference[:, None], s.shape[1]), self.table.path
        return checked(path.name, f, s, references, path=path, notes=tuple(self.notes))

    def _matrix(self, entries: dict[Trace, Array]) -> Array:
        """A lone reflection is a one-port. What was not exported is zero, as in a Touchstone file."""
        ports = sorted({port for trace in entries for port in (trace.row, trace.column)})
        ports = ports if len(ports) == 1 else list(range(1, ports[-1] + 1))
        s = np.zeros((self.rows.sum(), len(ports), len(ports)), complex)
        for trace, values in entries.items():
            s[:, ports.index(trace.row), ports.index(trace.column)] = values
        return s


def _is_reflection(trace: Trace) -> bool:
    return trace.row == trace.column


def in_hertz(table: Table, column: int) -> Array:
    """A column of frequency, by the unit in its heading."""
    f, scale = table.column(column), read_heading(table.names[column]).scale
    if scale is None and np.nanmax(f) < LEAST_BARE_HERTZ:
        raise InputError(
            f"{table.path.name} gives no unit of frequency. Put it in the heading, like 'Frequency (MHz)'."
        )
    return np.asarray(f * (scale or 1))
