"""Writes a result folder: one whole run at a time, and with no loss of a file that is not rfopt's own.

A file is rfopt's own while it has the hash that the folder's manifest lists for it.
"""

import hashlib
import json
import logging
import os
import re
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

lazy from filelock import FileLock, Timeout

from rfopt.errors import InputError

Files = Mapping[str, bytes | str]

MANIFEST, LOCK = ".rfopt-files.json", ".rfopt.lock"
EDITED_SPEC = "spec.yaml"  # users are told to edit it and run it, so an edited one keeps its name

# Where there is no manifest, as after version 0.1.0, a run's files are known only by their names.
_NAMES_BY_DOCUMENT = {
    "result.json": (
        *("design.yaml", "schematic.svg", "network.cir", "network.s2p", "bom.csv", "circuit.yaml"),
        *("report.html", "match.png", "fit.png", "convergence.png", "surface.png", "descent.gif"),
        *("matched.s1p", "matched_state_*[0-9].s1p"),
    ),
    "inspect.json": ("inspect.png",),
}

_log = logging.getLogger("rfopt")


class _Manifest(NamedTuple):
    """Hashes by file name. `separate` files were added beside the run, and outlast it."""

    run: dict[str, str]
    separate: dict[str, str]


def write_folder(folder: Path, files: Files, inputs: Iterable[Path], keep_earlier: bool = False) -> None:
    """Puts a run in the place of the earlier one, whose files `keep_earlier` renames rather than deletes."""
    input_ids = _identities(inputs)
    with locked(folder):
        earlier = _read_manifest(folder)
        own = set() if keep_earlier else _unchanged(folder, earlier)
        new = _beside_edited_spec(folder, _encoded(files), own)
        stale = [
            name
            for name in _earlier_run(folder, earlier)
            if _identity(folder / name) not in input_ids and (name in own or name != EDITED_SPEC)
        ]
        separate = {name: digest for name, digest in earlier.separate.items() if name not in new}
        _refuse(folder, new, input_ids)
        _replace(folder, new, stale, own, _Manifest(_hashes(new), separate))


def add_files(folder: Path, files: Files, inputs: Iterable[Path]) -> None:
    """Leaves any run in the folder as it is."""
    new = _encoded(files)
    refuse_to_overwrite(folder, new, inputs)
    with locked(folder):
        earlier = _read_manifest(folder)
        run = {name: digest for name, digest in earlier.run.items() if name not in new}
        manifest = _Manifest(run, earlier.separate | _hashes(new))
        _replace(folder, new, [], _unchanged(folder, earlier), manifest)


def mark_as_failed(folder: Path, document: str, inputs: Iterable[Path]) -> None:
    """So that an earlier run's result is not taken for this one's. That is kept under other names."""
    result = folder / "result.json"
    if result.is_file():
        write_folder(folder, {result.name: document}, inputs, keep_earlier=b'"goals"' in result.read_bytes())


def refuse_to_overwrite(folder: Path, names: Iterable[str], inputs: Iterable[Path]) -> None:
    _refuse(folder, names, _identities(inputs))


@contextmanager
def locked(folder: Path, lock: str = LOCK) -> Iterator[None]:
    """Makes the folder, and waits until no other run holds this lock on it."""
    held = FileLock(folder / lock)
    with ExitStack() as stack:
        with _reporting_failure(folder):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(held.acquire(timeout=2))
            except Timeout:
                _log.warning("Waiting for another run to finish with %s.", folder)
                stack.enter_context(held.acquire())
        yield


@contextmanager
def _reporting_failure(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        file = f" ({Path(error.filename).name})" if error.filename else ""
        raise InputError(
            f"cannot write to {folder}: {error.strerror}{file}. "
            "Close any program that holds its files, or choose another folder with --out."
        ) from None


def _identity(path: Path) -> tuple[int, int] | None:
    """Device and inode, which are the same under every name of one file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _identities(inputs: Iterable[Path]) -> set[tuple[int, int]]:
    """With the folders above them, since to rename one of those would move the input."""
    paths = {path for file in inputs for path in (file, *file.absolute().parents)}
    return set(filter(None, map(_identity, paths)))


def _refuse(folder: Path, names: Iterable[str], input_ids: Collection[tuple[int, int]]) -> None:
    for name in names:
        if _identity(folder / name) in input_ids:
            raise InputError(
                f"writing {folder / name} would overwrite an input. Choose another folder with --out."
            )


def _encoded(files: Files) -> dict[str, bytes]:
    return {
        name: content.encode(errors="replace") if isinstance(content, str) else content
        for name, content in files.items()
    }


def _hashes(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def _content(file: Path) -> bytes | None:
    """None for anything but a plain, readable file."""
    try:
        return file.read_bytes() if file.is_file() and not file.is_symlink() else None
    except OSError:
        return None


def _read_manifest(folder: Path) -> _Manifest:
    """A damaged one claims nothing, and none can claim a file outside its folder."""
    try:
        listed = json.loads(_content(folder / MANIFEST) or b"")
        present = [path.name for path in folder.iterdir()]
        parts = (listed[part] for part in _Manifest._fields)
        return _Manifest(*({name: part[name] for name in present if name in part} for part in parts))
    except OSError, ValueError, LookupError, TypeError:
        return _Manifest({}, {})


def _unchanged(folder: Path, manifest: _Manifest) -> set[str]:
    listed = manifest.run | manifest.separate
    found = {name: content for name in listed if (content := _content(folder / name)) is not None}
    return {name for name, digest in _hashes(found).items() if digest == listed[name]}


def _earlier_run(folder: Path, manifest: _Manifest) -> list[str]:
    return list(manifest.run) or [
        path.name
        for document, patterns in _NAMES_BY_DOCUMENT.items()
        if re.search(rb'"(format|met)":', _content(folder / document) or b"")
        for pattern in (document, *patterns)
        for path in folder.glob(pattern)
    ]


def _beside_edited_spec(folder: Path, files: dict[str, bytes], own: Collection[str]) -> dict[str, bytes]:
    if EDITED_SPEC not in files:
        return files
    free = next(
        name
        for name in (EDITED_SPEC if n == 1 else f"spec-{n}.yaml" for n in count(1))
        if name in own or not os.path.lexists(folder / name) or _content(folder / name) == files[EDITED_SPEC]
    )
    if free != EDITED_SPEC:
        _log.warning("%s is left as it is. This run's spec is %s.", folder / EDITED_SPEC, free)
    return {free if name == EDITED_SPEC else name: content for name, content in files.items()}


def _previous_name(file: Path) -> str:
    names = (f"{file.stem}.previous{'' if n == 1 else f'-{n}'}{file.suffix}" for n in count(1))
    return next(name for name in names if not os.path.lexists(file.with_name(name)))


def _replace(
    folder: Path, new: Mapping[str, bytes], stale: Iterable[str], own: Collection[str], manifest: _Manifest
) -> None:
    """Every old file leaves before a new one comes, so that even a killed run leaves no mixture."""
    old = [name for name in dict.fromkeys([*stale, *new, MANIFEST]) if os.path.lexists(folder / name)]
    kept = {
        name: _previous_name(folder / name)
        for name in old
        if name not in (*own, MANIFEST) and not (name in new and _content(folder / name) == new[name])
    }
    new = {MANIFEST: json.dumps(manifest._asdict(), indent=1).encode(), **new}
    with (
        _reporting_failure(folder),
        tempfile.TemporaryDirectory(dir=folder, prefix=".writing-", ignore_cleanup_errors=True) as staging,
    ):
        for name, content in new.items():
            Path(staging, name).write_bytes(content)
        places = {
            name: folder / kept[name] if name in kept else Path(staging, f".old-{name}") for name in old
        }
        leaving = [(folder / name, place) for name, place in places.items()]
        _move_all_or_none([*leaving, *((Path(staging, name), folder / name) for name in new)])
    if kept:
        renamed = ", ".join(f"{name} as {previous}" for name, previous in kept.items())
        _log.warning("In %s, kept %s.", folder, renamed)


def _move_all_or_none(moves: Iterable[tuple[Path, Path]]) -> None:
    with ExitStack() as undo:
        for source, target in moves:
            undo.callback(_move_back, source, target)  # first, since Ctrl-C may come just after the move
            source.replace(target)
        undo.pop_all()


def _move_back(source: Path, target: Path) -> None:
    if not os.path.lexists(source):
        target.replace(source)
