"""Writes a result folder. No input is overwritten, and a failure leaves an earlier result whole."""

import tempfile
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path

from rfopt.errors import InputError

Files = Mapping[str, bytes | str]

# Files that only some runs write. One left by an earlier run would describe another design.
_OCCASIONAL = (
    *("report.html", "match.png", "fit.png", "convergence.png", "surface.png", "descent.gif"),
    "matched_state_*.s1p",
    "result.previous.json",
)
EDITED_SPEC = "spec.yaml"  # users are told to edit it, so a different one is saved beside it


def write_folder(folder: Path, files: Files, inputs: Iterable[Path]) -> None:
    try:
        _write(folder, _sparing_edits(folder, files), [path for path in inputs if path.exists()])
    except OSError as error:
        raise InputError(
            f"cannot write to {folder}: {error.strerror}. Choose another folder with --out."
        ) from None


def _sparing_edits(folder: Path, files: Files) -> Files:
    if EDITED_SPEC not in files:
        return files
    paths = (folder / (EDITED_SPEC if n == 1 else f"spec-{n}.yaml") for n in count(1))
    free = next(
        path for path in paths if not path.exists() or path.read_bytes() == _bytes(files[EDITED_SPEC])
    )
    return {free.name if name == EDITED_SPEC else name: content for name, content in files.items()}


def _bytes(content: bytes | str) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content


def _write(folder: Path, files: Files, inputs: list[Path]) -> None:
    def is_input(path: Path) -> bool:
        return path.exists() and any(path.samefile(other) for other in inputs)

    for name in files:
        if is_input(folder / name) or (folder / name).is_dir():
            raise InputError(
                f"writing {folder / name} would overwrite an input. Choose another folder with --out."
            )
    held_a_result = "result.json" in files and (folder / "result.json").exists()
    stale = [path for pattern in _OCCASIONAL for path in folder.glob(pattern) if held_a_result]
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".writing-") as staging:
        for name, content in files.items():
            Path(staging, name).write_bytes(_bytes(content))
        for name in files:
            Path(staging, name).replace(folder / name)
    for path in stale:
        if path.name not in files and not is_input(path):
            path.unlink()


def mark_as_failed(folder: Path, document: str) -> None:
    """So that an earlier run's result is not taken for this one's. That is kept under another name."""
    result = folder / "result.json"
    if result.exists() and b'"goals"' in result.read_bytes():
        result.replace(folder / "result.previous.json")
        result.write_bytes(_bytes(document))
