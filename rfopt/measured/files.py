"""Opens measured data by its name, or takes it from scikit-rf."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

from rfopt.errors import InputError, quoted
from rfopt.measured.citi import read_citi
from rfopt.measured.datasets import Dataset, measurement_of
from rfopt.measured.exports import read_export
from rfopt.measured.formats import TOUCHSTONE_NAME, format_of, is_mostly_numbers
from rfopt.measured.mdif import read_mdif
from rfopt.measured.measurement import Measurement, from_skrf
from rfopt.measured.text import first_lines, read_lines
from rfopt.measured.touchstone import read_touchstone

MOST_NAMED_SETTINGS = 8
_DATA = re.compile(r"\.(csv|tsv|txt|dat|prn|tab|ci?ti|mdi?f)$", re.IGNORECASE)
_SPEC_OR_NUMBER = re.compile(r".*\.(ya?ml|json)|[-+.\d]+", re.IGNORECASE)
_WORKBOOK = re.compile(r"\.(xls[xmb]?|ods)$", re.IGNORECASE)


def names_data_file(name: object) -> bool:
    """By its extension, or else by the content of the file, if there is one from the working folder."""
    text = str(name).strip()
    if any(kind.search(text) for kind in (TOUCHSTONE_NAME, _DATA, _WORKBOOK)):
        return True
    if not isinstance(name, str | os.PathLike) or not text.isprintable() or _SPEC_OR_NUMBER.fullmatch(text):
        return False
    path = locate(text, Path.cwd())
    lines = first_lines(path)
    return format_of(path, lines) != "table" or is_mostly_numbers(lines)


def holds_s_parameters(path: Path) -> bool:
    """Whether it states its own parameters and reference, as CITI and MDIF files do too."""
    return format_of(path, first_lines(path)) != "table"


def is_network(value: object) -> bool:
    """Whether it is a `skrf.Network`, without the cost of importing scikit-rf."""
    return all(hasattr(type(value), name) for name in ("s", "z0", "frequency"))


def locate(written: object, folder: Path) -> Path:
    """The absolute path of a name in a spec, which may use either kind of slash."""
    if not isinstance(written, str | os.PathLike) or not str(written).isprintable():
        raise InputError(
            f"{quoted(written)} is not a file name. Write a Windows path with no quotes, or in single quotes."
        )
    text = os.fspath(written).replace("\\", "/")
    return Path(os.path.realpath(folder / os.path.expanduser(text)))  # noqa: PTH111


def open_measurement(
    written: object, folder: Path, columns: Sequence[str] | None = None, z0: float | None = None
) -> Measurement:
    """`columns` and `z0` say what a table leaves unsaid."""
    if isinstance(written, Measurement):
        return written
    if is_network(written):
        return from_skrf(written)
    path = locate(written, folder)
    if _WORKBOOK.search(path.name):
        raise InputError(f"{path.name} is a workbook. Save its sheet as CSV.")
    settings = read_settings(path, columns, z0)
    if len(settings) > 1:
        names = "; ".join(list(settings)[:MOST_NAMED_SETTINGS])
        more = "; ..." if len(settings) > MOST_NAMED_SETTINGS else ""
        raise InputError(f"{path.name} holds {len(settings)} sweeps ({names}{more}). Export the one to use.")
    return next(iter(settings.values()))


def read_settings(
    path: Path, columns: Sequence[str] | None = None, z0: float | None = None
) -> dict[str, Measurement]:
    """Each sweep in a file, by the values of its variables, like `bias=1, state=on`, or "" if it has none."""
    lines = read_lines(path)
    kind = format_of(path, lines)
    if kind == "table" or (kind == "touchstone" and columns and not TOUCHSTONE_NAME.search(path.name)):
        return {"": read_export(path, lines, columns, z0)}
    if columns or z0:
        raise InputError(f"{path.name} names its own columns and reference. Leave out columns and z0.")
    if kind == "touchstone":
        return {"": read_touchstone(path, lines)}
    return _by_setting(path, read_citi(path, lines) if kind == "citi" else read_mdif(path, lines))


def _by_setting(path: Path, datasets: list[Dataset]) -> dict[str, Measurement]:
    if not datasets:
        raise InputError(f"{path.name} has no data. Export it again.")
    names = [dataset.setting for dataset in datasets]
    if len(set(names)) < len(names):
        names = [f"block {k} {name}".strip() for k, name in enumerate(names, 1)]
    return {name: measurement_of(path, dataset) for name, dataset in zip(names, datasets, strict=True)}


def matching_files(path: Path) -> list[Path]:
    """The file itself, the files in a folder, or those that a pattern with * or ? matches."""
    if path.is_file():
        return [path]
    # Brackets are common in folder names and rare in patterns, so they stand for themselves.
    pattern = str(path / "*" if path.is_dir() else path).replace("[", "[[]")
    return sorted(file for file in map(Path, glob.glob(pattern, recursive=True)) if file.is_file())  # noqa: PTH207
