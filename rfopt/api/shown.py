"""What every public result can do: print, show in a notebook, and save."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rfopt.report.facts import Facts
from rfopt.report.folder import Files, write_folder


class Shown:
    def facts(self) -> Facts:
        """The verdict, tables and notes that every view of this result shows."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        raise NotImplementedError

    def _files(self, folder: Path) -> Files:
        raise NotImplementedError

    def _inputs(self) -> Iterable[Path | None]:
        raise NotImplementedError

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Writes the result folder, and returns its path."""
        path = Path(folder)
        write_folder(path, self._files(path), filter(None, self._inputs()))
        return path

    def __repr__(self) -> str:
        from rfopt.report.terminal import as_text

        return as_text(self.facts())

    def _repr_html_(self) -> str:
        from rfopt.report.html import notebook_view

        return notebook_view(self.facts())
