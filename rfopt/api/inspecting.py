"""`inspect`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

lazy from matplotlib.figure import Figure

from rfopt.analysis import inspection
from rfopt.analysis.inspection import Inspection
from rfopt.api.shown import Shown
from rfopt.circuit.terminations import Measured
from rfopt.goals.goal import BANDS, read_goal
from rfopt.grammar import read_node
from rfopt.report.exports.documents import json_text
from rfopt.report.folder import Files
from rfopt.report.summary.facts import Facts
from rfopt.report.summary.inspection import inspection_document, inspection_facts
lazy from rfopt.report.plots.figures import drawn, png
lazy from rfopt.report.plots.inspection import draw_inspection


@dataclass(frozen=True, repr=False)
class InspectResult(Shown):
    """What `inspect` returns. `details` holds everything as plain data."""

    details: Inspection

    @property
    def limit(self) -> float | None:
        """The best return loss in dB that a lossless network could give over the band, if there is one."""
        return self.details.limit.figure if self.details.limit else None

    def facts(self) -> Facts:
        return inspection_facts(self.details)

    def to_dict(self) -> dict[str, Any]:
        return inspection_document(self.details)

    def plot(self) -> Figure:
        return drawn(partial(draw_inspection, self.details), on_screen=True)

    def _files(self, folder: Path, plots: bool) -> Files:
        picture = {"inspect.png": png(partial(draw_inspection, self.details))} if plots else {}
        return {**picture, "inspect.json": json_text(self.to_dict())}

    def _inputs(self) -> Iterable[Path | None]:
        return [self.details.file.path]


def inspect(
    file: Any,
    band: Any = None,
    *,
    goal: float | str | None = None,
    port: int = 1,
    delay: float | str | None = None,
    columns: Sequence[str] | None = None,
    z0: float | str | None = None,
) -> InspectResult:
    """What a file or a `skrf.Network` holds; with a band, also the best match that physics allows there."""
    keys = {"file": file, "port": port, "delay": delay, "columns": columns, "z0": z0}
    bands = [] if band is None else BANDS.read(band, Path())
    limit = None if goal is None else read_goal({"return_loss": goal}, Path()).limit
    return InspectResult(inspection.inspect(read_node(Measured, keys, Path.cwd()), bands, limit))
