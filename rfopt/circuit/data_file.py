"""The keys that name measured data in a spec."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from rfopt import limits
from rfopt.errors import inside
from rfopt.grammar import NAME, Form, Node, list_of, quantity, read_keys
from rfopt.measured.files import open_measurement
from rfopt.measured.measurement import Measurement

FILE = Form(open_measurement, {"type": "string"}, lambda measurement, style: style.file_name(measurement))

_NAMES = list_of(NAME, limits.COLUMNS)
_COLUMNS = Form(
    lambda written, folder: _NAMES.read(written.split(",") if isinstance(written, str) else written, folder),
    _NAMES.schema,
    _NAMES.write,
)
TABLE_KEYS = ("columns", "z0")


@dataclass(frozen=True)
class DataFile(Node):
    """For a table, `columns` take the place of its header, and `z0` is the reference of its S-parameters."""

    file: Annotated[Measurement, FILE]
    columns: Annotated[Sequence[str] | None, _COLUMNS] = field(default=None, kw_only=True)
    z0: Annotated[float | None, quantity("ohm")] = field(default=None, kw_only=True)

    @classmethod
    def prepared(cls, given: dict[str, Any], folder: Path) -> dict[str, Any]:
        layout = read_keys(cls, given, TABLE_KEYS, folder)
        with inside("file"):
            return given | {"file": open_measurement(given["file"], folder, **layout)}
