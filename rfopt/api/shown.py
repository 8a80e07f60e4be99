"""What every public result can do: print, show in a notebook, and save."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

lazy from matplotlib.figure import Figure

from rfopt.errors import InputError
from rfopt.report.folder import Files, add_files, write_folder
from rfopt.report.summary.facts import Facts
from rfopt.solvers.outcome import Cost, History
from rfopt.solvers.surface import Surface, surface
lazy from rfopt.report.html import notebook_view
lazy from rfopt.report.plots.figures import drawn, png
lazy from rfopt.report.plots.history import draw_history
lazy from rfopt.report.summary.terminal import as_text
lazy from rfopt.report.surface_plot import animation, draw_surface

SAVE_OPTIONS = ("plots", "surface", "animate")  # the keywords of `Solved.save`


class Shown:
    def facts(self) -> Facts:
        """The verdict, tables and notes that every view of this result shows."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        raise NotImplementedError

    @property
    def warnings(self) -> Sequence[str]:
        return self.facts().warnings

    def _files(self, folder: Path, plots: bool) -> Files:
        raise NotImplementedError

    def inputs(self) -> list[Path]:
        """The files that it was made from."""
        return [path for path in self._inputs() if path]

    def _inputs(self) -> Iterable[Path | None]:
        raise NotImplementedError

    def save(self, folder: str | os.PathLike[str], *, plots: bool = True) -> Path:
        """Writes the result folder, and returns its path. `plots` are the pictures and the report."""
        return self._write(Path(folder), self._files(Path(folder).resolve(), plots))

    def _write(self, folder: Path, files: Files) -> Path:
        write_folder(folder, files, self.inputs())
        return folder

    def __repr__(self) -> str:
        return as_text(self.facts())

    def _repr_html_(self) -> str:
        return notebook_view(self.facts())


class SolverHistory(NamedTuple):
    """A solver's run, as its plots need it. `cost` takes a batch of values."""

    history: History
    cost: Cost | None
    best: dict[str, float]
    units: dict[str, str]
    cost_label: str
    is_circuit: bool


class Solved(Shown):
    """A result that a solver reached, with the pictures of how it got there."""

    def _run(self) -> SolverHistory:
        raise NotImplementedError

    def _surface(self, names: Sequence[str]) -> Surface:
        run = self._run()
        if run.cost is None:
            raise InputError("nothing was tuned, so there is no cost surface.")
        return surface(run.cost, run.history, run.best, names, positive=run.is_circuit)

    def plot_history(self) -> Figure:
        """Cost, learning rate and values by iteration."""
        return drawn(self._history_drawing(), on_screen=True)

    def _history_drawing(self) -> Callable[[Figure], None]:
        run = self._run()
        return partial(draw_history, run.history, run.cost_label, run.is_circuit)

    def plot_surface(self, *names: str) -> Figure:
        """The cost over two values, by default the first two, with the solver's path on it."""
        return drawn(self._surface_drawing(names), on_screen=True)

    def _surface_drawing(self, names: Sequence[str]) -> Callable[[Figure], Any]:
        run = self._run()
        return partial(draw_surface, self._surface(names), run.units, run.cost_label)

    def animate(self, path: str | os.PathLike[str], *names: str) -> Path:
        """Writes an animated GIF of the solver's path over the cost surface."""
        file = Path(path)
        add_files(file.parent, {file.name: self._animation(names)}, self.inputs())
        return file

    def _animation(self, names: Sequence[str]) -> bytes:
        run = self._run()
        return animation(self._surface(names), run.units, run.cost_label)

    def _all_files(
        self, folder: Path, plots: bool = True, surface: Sequence[str] | None = None, animate: bool = False
    ) -> Files:
        files = dict(self._files(folder, plots))
        if surface is not None:
            files["surface.png"] = png(self._surface_drawing(surface))
        return files | ({"descent.gif": self._animation(surface or ())} if animate else {})

    def save(
        self,
        folder: str | os.PathLike[str],
        *,
        plots: bool = True,
        surface: Sequence[str] | None = None,
        animate: bool = False,
    ) -> Path:
        """Writes the result folder. `surface` (two names) adds surface.png, and `animate` descent.gif."""
        return self._write(Path(folder), self._all_files(Path(folder).resolve(), plots, surface, animate))
