"""The summary of a match: its sections in order, with those on the goals and the solver."""

from collections.abc import Sequence
from functools import partial

from rfopt.analysis.layout import layout_of, overlap_warnings
from rfopt.circuit.tree import is_active
from rfopt.design.recommending import HALF, PART_MUST_BUY_DB
from rfopt.design.result import Design, Match
from rfopt.goals.goal import Constraint, merged
from rfopt.goals.metrics import DB_CAP, from_minus_db
from rfopt.goals.verification import GoalResult
from rfopt.report.summary.alternatives import alternatives_table
from rfopt.report.summary.board import stress_blocks, yield_blocks
from rfopt.report.summary.builds import round_advice, round_tables, round_warnings
from rfopt.report.summary.facts import Facts, Schematic, Table, counted, percent
from rfopt.report.summary.labels import figure_text, goal_text, outcome
from rfopt.report.summary.limit import bands_text, limit_lines
from rfopt.report.summary.model import model_text
from rfopt.report.summary.network import network_blocks
from rfopt.report.summary.power import power_blocks
from rfopt.report.summary.presented import presented_table
from rfopt.report.summary.verdict import verdict
from rfopt.solvers.outcome import Stop
from rfopt.units import engineering

MATCH_COST = "Cost (dB² short of the goal)"


def match_facts(match: Match) -> Facts:
    design, closest = match.design, match.closest_reflection
    reached = closest.goal.as_return_loss(closest.figure) if closest else None
    sections: dict[str, Sequence[Table | Schematic | str]] = {
        "Goals": [
            *(round_advice(match.round) if match.round else ()),
            _choice(match),
            _assumed(match),
            model_text(match),
            _goals(match),
            _states(design),
            presented_table(match),
        ],
        "Network": network_blocks(match),
        "Layout": [],  # an empty section holds only a picture, in the report
        "Response": [*limit_lines(match.limit, reached), _stability(match)],
        "Builds": round_tables(match.round) if match.round else [],
        "What each part does": [],
        "Delivered power": power_blocks(match),
        "Alternatives": [alternatives_table(match)],
        "Yield": [] if match.round else yield_blocks(design.boards, design.met),
        "Stress": stress_blocks(match.stress),
        "Convergence": [] if match.round else [_solver(match)],
    }
    return Facts(verdict(match), match.met, sections, warnings_of(match))


def warnings_of(match: Match) -> list[str]:
    overlaps = overlap_warnings(layout_of(match.built))
    return [*(round_warnings(match.round) if match.round else ()), *match.all_warnings, *overlaps]


def _choice(match: Match) -> str:
    """Why the design is not the one with the best return loss."""
    if not (match.by_delivery and match.is_recommended) or match.design.yield_fraction >= HALF:
        return ""
    if any(design.met and design.yield_fraction >= HALF for design in match.alternatives):
        cause = "A network that meets the default goal would lose more power than it saves"
    else:
        cause = "No design found meets the goal on half of the built boards"
    buys = f" A further part has to buy {PART_MUST_BUY_DB} dB." if match.alternatives else ""
    return f"{cause}, so this is the choice that delivers the most power on 9 boards in 10.{buys}"


def _goals(match: Match) -> Table:
    design = match.design
    final = "worst" if match.before is design else "after"
    columns = ["goal", "band", "weight", "before", "typical" if design.boards else final, "9 in 10", "at", ""]
    rows = map(partial(_goal_row, match), match.before.shown, design.shown, design.as_built, strict=True)
    return Table("Goals", columns, list(rows))


def _goal_row(match: Match, before: GoalResult, after: GoalResult, as_built: float) -> list[str]:
    goal = after.goal
    on_boards = figure_text(goal, as_built) + (" (all)" if goal.metric == "stability" else "")
    is_unsure = match.design.met and not match.met  # a next build that is less likely to pass than to fail
    return [
        goal_text(goal) + (" (required)" if isinstance(goal, Constraint) else ""),
        bands_text(goal.bands),
        "" if goal.weight == 1 else f"{goal.weight:g}",
        figure_text(goal, before.figure) if match.shows_before and before.figure > -DB_CAP else "",
        figure_text(goal, after.figure),
        on_boards if match.design.boards else "",
        engineering(after.worst_at, "Hz", 5),
        "unsure" if is_unsure else outcome(after.met),
    ]


def _states(design: Design) -> Table:
    states = [state for state in design.delivery.by_state if state and not design.modes]
    rows = [
        [
            state,
            *(figure_text(goal_result.goal, goal_result.by_state[state]) for goal_result in design.shown),
            "" if is_active(design.network) else percent(from_minus_db(design.delivery.by_state[state])),
            outcome(all(goal_result.met_in(state) for goal_result in design.shown)),
        ]
        for state in states
    ]
    return Table("States", ["state", *(r.goal.label for r in design.shown), "delivered", ""], rows)


def _assumed(match: Match) -> str:
    if not match.is_assumed:
        return ""
    if match.round:
        return (
            "Assumed: a file measured through links on these pads. Add each further build to the saved spec."
        )
    size = f"up to {counted(match.alternatives[-1].size, 'part')}, and " if match.alternatives else ""
    return (
        f"Assumed: {size}a load that was measured just beyond the last pad. "
        "If it was measured through links on the pads, give --pads. To change the parts, edit the saved spec."
    )


def _stability(match: Match) -> str:
    if not is_active(match.design.network):
        return ""
    checked = [band for r in match.design.shown if r.goal.metric == "stability" for band in r.goal.bands]
    return f"Stability was checked over {bands_text(merged(checked))}. Nothing is known outside that range."


def _solver(match: Match) -> str:
    run = match.run
    if run.stop is Stop.EVALUATED:
        return "Evaluated as written."
    steps = f"{counted(match.iterations, 'iteration')}, " if match.iterations else ""
    effort = f"{steps}{run.seconds:.2f} s"
    return f"Solver {run.method}: {run.stop} after {effort}. {run.stop.advice(run.method)}"
