"""The table of a search's best design for each count of parts."""

from rfopt.analysis.dc import dc_state
from rfopt.circuit.tree import components, is_active
from rfopt.design.result import Design, Match
from rfopt.goals.metrics import from_minus_db
from rfopt.report.summary.facts import Table, percent
from rfopt.report.summary.labels import figure_text, outcome
from rfopt.report.summary.text_schematic import one_line
from rfopt.report.summary.verdict import closest_goal


def alternatives_table(match: Match) -> Table:
    designs = match.alternatives
    has_written_parts = any(len(list(components(design.network))) > design.size for design in designs)
    shows_yield = any(design.boards and design.boards.fraction for design in designs)
    columns = [
        "parts found" if has_written_parts else "parts",
        *_goal_headings(match),
        *("delivered", "yield", "DC", ""),
        "parts" if match.problem.circuit else "network, from the source",
    ]
    rows = [
        [
            f"{design.size} *" if design is match.design else str(design.size),
            *_figures(design),
            _delivered(design),
            percent(design.yield_fraction) if shows_yield else "",
            dc_state(design.network) or "",
            _outcome(design),
            one_line(design.printed),
        ]
        for design in designs
    ]
    return Table("The best design for each count of parts (* is shown above)", columns, rows)


def _goal_headings(match: Match) -> list[str]:
    if match.design.modes:
        return ["closest goal"]
    headings = [result.goal.label for result in match.design.goal_results]
    if any(design.boards for design in match.alternatives):
        headings[0] += " (typical / 9 in 10)"
    return headings


def _figures(design: Design) -> list[str]:
    if design.modes:
        return [closest_goal(design)]
    cells = []
    for result, as_built in zip(design.goal_results, design.as_built, strict=False):
        figures = [result.figure, as_built] if design.boards else [result.figure]
        cells.append(" / ".join(figure_text(result.goal, figure) for figure in figures))
    return cells


def _delivered(design: Design) -> str:
    if is_active(design.network):
        return ""
    losses = [design.delivery.figure, design.loss_as_built] if design.boards else [design.delivery.figure]
    return " / ".join(percent(from_minus_db(loss)) for loss in losses)


def _outcome(design: Design) -> str:
    """The only constraint that `shown` leaves out is that on heat."""
    if not design.met and all(result.met for result in design.shown):
        return "wasteful"
    return outcome(design.met)
