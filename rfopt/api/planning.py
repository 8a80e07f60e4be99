"""Which runs a batch has, and what each is called."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from rfopt.errors import InputError
from rfopt.measured.files import is_network, matching_files, names_data_file

SUMMARY_CSV, SUMMARY_JSON = "summary.csv", "summary.json"


class Named(NamedTuple):
    """A spec or a load. `label` is its path as it was typed, if it has one."""

    item: Any
    name: str
    label: str


def is_summary(file: Path) -> bool:
    """Whether an earlier batch wrote it. A later one may have kept it under another name."""
    return bool(re.fullmatch(r"summary(\.previous(-\d+)?)?", file.stem)) and all(
        file.with_name(name).exists() for name in (SUMMARY_CSV, SUMMARY_JSON)
    )


def is_pattern(item: object) -> bool:
    """Whether it stands for any number of files."""
    if not isinstance(item, str | os.PathLike):
        return False
    return os.path.isdir(item) or (not os.path.isfile(item) and any(mark in str(item) for mark in "*?"))  # noqa: PTH112, PTH113


def named(items: Any, what: str) -> list[Named]:
    """One item or several, with patterns expanded, each under its own name. `what` is "spec" or "load"."""
    is_one = isinstance(items, str | Mapping) or not isinstance(items, Iterable) or is_network(items)
    found = [one for item in ([items] if is_one else items) for one in _expanded(item, what)]
    if not found:
        raise InputError(f"there is no {what} to run. Give at least one.")
    names = _distinct([_stem(item) or f"{what}-{index}" for index, item in enumerate(found, 1)])
    labels = [str(item) if isinstance(item, str | os.PathLike) else "" for item in found]
    return list(map(Named, found, names, labels, strict=True))


def _expanded(item: Any, what: str) -> Sequence[Any]:
    if not is_pattern(item):
        return [item]
    files = [
        file
        for file in matching_files(Path(item).expanduser())
        if _is_input(file, item, what) and not is_summary(file)
    ]
    if not files:
        raise InputError(f"{item} matches no {what} file. Check the folder and the pattern.")
    return files


def _is_input(file: Path, pattern: Any, what: str) -> bool:
    """A folder of specs holds their loads too, so there only the specs count."""
    if what == "load":
        return names_data_file(file)
    is_spec = file.suffix.lower() in (".yaml", ".yml", ".json")
    return is_spec or (names_data_file(file) and not Path(pattern).is_dir())


def _stem(item: Any) -> str:
    """A name for its folder; empty if it has none."""
    name = item.name if is_network(item) else ""
    if isinstance(item, str | os.PathLike):
        name = Path(item).stem
    return "".join("_" if c in '/\\:*?"<>|' or not c.isprintable() else c for c in name or "").strip(". ")


def _distinct(names: Sequence[str]) -> list[str]:
    """Numbers repeated names. Letter case is ignored, as some file systems ignore it."""
    reserved, taken, found = {name.lower() for name in names}, {SUMMARY_CSV, SUMMARY_JSON}, []
    for name in names:
        if name.lower() in taken:
            numbered = (f"{name}-{n}" for n in count(2))
            name = next(
                free for free in numbered if free.lower() not in taken and free.lower() not in reserved
            )
        taken.add(name.lower())
        found.append(name)
    return found
