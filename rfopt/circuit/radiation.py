"""An antenna's radiation efficiency: one number, a table, or a file of it over frequency."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rfopt.arrays import Array
from rfopt.errors import InputError, quoted
from rfopt.grammar import Form, Style
from rfopt.measured.exports import in_hertz
from rfopt.measured.files import locate, names_data_file
from rfopt.measured.headings import read_heading
from rfopt.measured.table import read_table
from rfopt.units import engineering, parse_quantity, tidy


@dataclass(frozen=True)
class Efficiency:
    """Shares at rising frequencies, interpolated linearly. With no frequencies, one share holds at all."""

    f: tuple[float, ...]
    shares: tuple[float, ...]

    def at(self, f: Array) -> Array:
        return np.asarray(np.interp(f, self.f or (0.0,), self.shares))

    @property
    def span(self) -> tuple[float, float]:
        return (self.f[0], self.f[-1]) if self.f else (0.0, np.inf)


def read_share(written: object) -> float:
    """From `0.6`, `60%` or `-2.2 dB`."""
    in_db = tidy(written).lower().endswith("db")
    share = 10 ** (min(parse_quantity(written, "dB"), 1) / 10) if in_db else parse_quantity(written, "")
    if not 0 < share <= 1:
        raise InputError(f"{quoted(written)} is not an efficiency. Write it like 60%, 0.6 or -2.2 dB.")
    return share


def _read(written: Any, folder: Path) -> Efficiency:
    if isinstance(written, Efficiency):
        return written
    if isinstance(written, Path) or (isinstance(written, str) and names_data_file(written)):
        written = _rows_of(locate(written, folder))
    if not isinstance(written, Mapping):
        return Efficiency((), (read_share(written),))
    rows = sorted((parse_quantity(f, "Hz"), read_share(share)) for f, share in written.items())
    if not rows:
        raise InputError("the table is empty. Write it like {700 MHz: 40%, 960 MHz: 65%}.")
    f, shares = zip(*rows, strict=True)
    return Efficiency(f, shares)


def _rows_of(path: Path) -> dict[float, str]:
    """A column of frequency, and one of efficiency. Its heading says dB or %; else it is a plain share."""
    table = read_table(path)
    headings = [read_heading(name) for name in table.names]
    first = next((k for k in table.numeric if headings[k].part == "frequency"), None)
    others = [k for k in table.numeric if k != first]
    others = [k for k in others if "rad" in table.names[k].lower()] or others
    if first is None or len(others) != 1:
        raise InputError(
            f"{path.name} needs a header with a frequency and one efficiency, like 'MHz,efficiency (%)'."
        )
    if re.search(r"\btot", table.names[others[0]], re.IGNORECASE):
        raise InputError(
            f"{path.name} holds total efficiency, which has the mismatch in it already. "
            "Export radiation efficiency."
        )
    rows, _ = table.complete_rows([first, *others])
    f, unit = in_hertz(table, first)[rows], _unit_in(table.names[others[0]].lower())
    shares = (f"{share!r} {unit}" for share in table.column(others[0])[rows].tolist())
    return dict(zip(f.tolist(), shares, strict=True))


def _unit_in(heading: str) -> str:
    if "db" in heading:
        return "dB"
    return "%" if "%" in heading or "percent" in heading else ""


def _write(efficiency: Efficiency, style: Style) -> Any:
    rows = zip(efficiency.f, efficiency.shares, strict=False)
    return {engineering(f, "Hz", None): share for f, share in rows} or efficiency.shares[0]


EFFICIENCY = Form(_read, {"type": ["number", "string", "object"]}, _write)
