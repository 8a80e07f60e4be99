"""Which pictures a match has."""

from functools import partial

from rfopt.analysis.layout import Layout
from rfopt.circuit.elements import parts_alone
from rfopt.design.result import Match
from rfopt.report.plots.figures import Drawing, png
from rfopt.report.plots.history import draw_history
from rfopt.report.plots.match import draw_match
from rfopt.report.plots.path import draw_paths
from rfopt.report.summary.match import MATCH_COST
lazy from rfopt.report.plots.builds import draw_builds
lazy from rfopt.report.plots.layout import draw_layout
lazy from rfopt.report.plots.modes import draw_modes


def response_drawing(match: Match, title: str) -> Drawing:
    if match.by_mode:
        return partial(draw_modes, match, title)
    return partial(draw_match, match, title)


def match_pictures(match: Match, layout: Layout | None, title: str) -> dict[str, bytes]:
    """PNG files, by their section in the report."""
    drawings = {"Response": response_drawing(match, title)}
    if layout:
        drawings["Layout"] = partial(draw_layout, layout)
    if match.round:
        drawings["Builds"] = partial(draw_builds, match.round)
    if parts_alone(match.design.network) and not (match.problem.circuit or match.by_mode):
        drawings["What each part does"] = partial(draw_paths, match)
    if len(match.history) > 1:
        drawings["Convergence"] = partial(draw_history, match.history, MATCH_COST, True)
    return {section: png(drawing) for section, drawing in drawings.items()}
