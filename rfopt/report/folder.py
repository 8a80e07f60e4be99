"""Writes a result folder. No input is overwritten, and a failure leaves an earlier result whole."""

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from rfopt.errors import InputError

Files = Mapping[str, bytes | str]

# Files that only some runs write. One left by an earlier run would describe another design.
_OCCASIONAL = ("convergence.png", "surface.png", "descent.gif", "matched_state_*.s1p")


def write_folder(folder: Path, files: Files, inputs: Iterable[Path]) -> None:
    try:
        _write(folder, files, [path for path in inputs if path.exists()])
    except OSError as error:
        raise InputError(
            f"cannot write to {folder}: {error.strerror}. Choose another folder with --out."
        ) from None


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
            Path(staging, name).write_bytes(content.encode() if isinstance(content, str) else content)
        for name in files:
            Path(staging, name).replace(folder / name)
    for path in stale:
        if path.name not in files and not is_input(path):
            path.unlink()
