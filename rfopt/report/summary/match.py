"""What there is to say about a match."""

from collections.abc import Sequence
from itertools import takewhile

from rfopt.analysis.dc import dc_state, shorts_dc
from rfopt.analysis.layout import layout_of, overlap_warnings
from rfopt.circuit.block import Antenna, Block
from rfopt.circuit.elements import Network, parts_alone
from rfopt.circuit.tree import components, is_active, of_kind
from rfopt.design.recommending import HALF, PART_MUST_BUY_DB
from rfopt.design.result import Design, Match
from rfopt.goals.goal import Constraint, merged
from rfopt.goals.metrics import DB_CAP, from_minus_db
from rfopt.goals.verification import GoalResult
from rfopt.report.exports.parts_list import order_table
from rfopt.report.summary.board import stress_blocks, yield_blocks
from rfopt.report.summary.builds import round_advice, round_tables, round_verdict, round_warnings
from rfopt.report.summary.facts import Facts, Schematic, Table, counted, percent
from rfopt.report.summary.labels import figure_text, goal_text, limit_text, outcome
from rfopt.report.summary.limit import bands_text, limit_lines
from rfopt.report.summary.model import model_text
from rfopt.report.summary.modes import tuning_table
from rfopt.report.summary.presented import presented_table
from rfopt.report.summary.text_schematic import one_line
from rfopt.solvers.outcome import Stop
from rfopt.units import engineering

MATCH_COST = "Cost (dB² short of the goal)"
MIL = 25.4e-6


def match_facts(match: Match) -> Facts:
    design, closest = match.design, match.closest_reflection
    reached = closest.goal.as_return_loss(closest.figure) if closest else None
    drawn = Schematic(design.printed, match.built.terminals) if parts_alone(design.network) else ""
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
        "Network": [
            drawn,
            _values(design),
            tuning_table(match),
            order_table(match.built, design),
            _pads(design),
            _strips(match),
            _stock(match),
            *_bias(design.network),
        ],
        "Layout": [],
        "Response": [*limit_lines(match.limit, reached), _stability(match)],
        "Builds": round_tables(match.round) if match.round else [],
        "What each part does": [],
        "Delivered power": [_delivery(match), _budgets(match)] if match.has_source else [],
        "Alternatives": [_alternatives(match)],
        "Yield": [] if match.round else yield_blocks(design.boards, design.met),
        "Stress": stress_blocks(match.stress),
        "Convergence": [] if match.round else [_solver(match)],
    }
    return Facts(verdict(match), match.met, sections, warnings_of(match))


def warnings_of(match: Match) -> list[str]:
    overlaps = overlap_warnings(layout_of(match.built))
    return [*(round_warnings(match.round) if match.round else ()), *match.all_warnings, *overlaps]


def closest_goal(design: Design) -> str:
    worst = min(
        design.goal_results, key=lambda goal_result: goal_result.margin * goal_result.goal.kind.db_per_unit
    )
    worst = next((constraint for constraint in design.constraints if not constraint.met), worst)
    goal, where = worst.goal, "at worst"
    if design.boards and worst in design.shown:
        as_built = figure_text(goal, design.as_built[design.shown.index(worst)])
        where = (
            f"on the typical board and {as_built} on "
            f"{'every one' if goal.metric == 'stability' else '9 in 10'}"
        )
    return f"{goal.label} {figure_text(goal, worst.figure)} {where}, against {limit_text(goal)[3:]}"


def verdict(match: Match) -> str:
    if match.round:
        return round_verdict(match.round, match.design)
    design, found = match.design, closest_goal(match.design)
    if not parts_alone(design.network) and design.met:
        return f"No network needed: {found}."
    if not parts_alone(design.network) and match.is_recommended and len(match.alternatives) > 1:
        return f"No network helps: {found}."
    if len(design.goal_results) == 1 or not design.met:
        return f"Goal {'met' if design.met else 'missed'}: {found}."
    return f"All {len(design.goal_results)} goals met. The closest is {found}."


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

    def row(before: GoalResult, after: GoalResult, as_built: float) -> list[str]:
        goal = after.goal
        weight = "" if goal.weight == 1 else f"{goal.weight:g}"
        start = figure_text(goal, before.figure) if match.shows_before and before.figure > -DB_CAP else ""
        built = figure_text(goal, as_built) + " (all)" * (goal.metric == "stability") if design.boards else ""
        figures = [start, figure_text(goal, after.figure), built, engineering(after.worst_at, "Hz", 5)]
        return [
            goal_text(goal) + (" (required)" if isinstance(goal, Constraint) else ""),
            bands_text(goal.bands),
            weight,
            *figures,
            "unsure" if after.met and design.met and not match.met else outcome(after.met),
        ]

    columns = [
        "goal",
        "band",
        "weight",
        "before",
        "typical" if design.boards else "worst" if match.before is design else "after",
        "9 in 10",
        "at",
        "",
    ]
    return Table("Goals", columns, list(map(row, match.before.shown, design.shown, design.as_built)))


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


def _stock(match: Match) -> str:
    if match.design.tried_all is None:
        return ""
    if not match.design.tried_all and match.design.boards:
        return ""
    if not match.design.tried_all:
        return "Stock values: the best of a wide search, which did not try every combination."
    ladders = f" in every plain ladder of {counted(match.design.size, 'part')}" if match.design.size else ""
    return f"Stock values: the true optimum. No other combination{ladders} does better."


def _values(design: Design) -> Table:
    rows = [
        [
            c.name,
            "" if c.start is None else engineering(c.start, c.unit),
            engineering(c.final, c.unit, design.digits),
            c.note,
        ]
        for c in design.changes
    ]
    is_in_order_table = all(getattr(part, "package", None) for _, part in components(design.network))
    adds_nothing = is_in_order_table and not any(start or note for _, start, _, note in rows)
    return Table("Values", ["part", "start", "final", "note"], [] if adds_nothing else rows)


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


def _pads(design: Design) -> Table:
    spare = {"series": "zero-ohm link", "shunt": "leave empty"}
    rows = [[str(index), kind, name or spare[kind]] for index, (kind, name) in enumerate(design.pads, 1)]
    return Table("Pads", ["pad", "kind", "fit"], rows)


def _strips(match: Match) -> Table:
    decimals = match.design.digits - 1

    def size(metres: float | None) -> str:
        return (
            "out of reach"
            if metres is None
            else f"{metres * 1e3:.{decimals}f} mm ({metres / MIL:.{decimals - 2}f} mil)"
        )

    rows = [
        [
            s.name,
            size(s.width),
            size(s.length),
            f"{s.z0:.1f} ohm",
            f"{s.degrees:.1f} deg at {engineering(s.at, 'Hz')}",
        ]
        for s in match.strips
    ]
    return Table("Microstrip", ["line", "width", "length", "impedance", "electrical length"], rows)


def _bias(network: Network) -> list[str]:
    return [
        f"At DC, the {port} of {block.name} is shorted to ground. To bias it, feed it through the shunt part "
        "and bypass that part's cold end, or add a DC block."
        for k, block in enumerate(network)
        if isinstance(block, Block) and block.is_active
        for port, side in (("input", network[:k][::-1]), ("output", network[k + 1 :]))
        if shorts_dc(list(takewhile(lambda element: not isinstance(element, Block), side)))
    ]


def _stability(match: Match) -> str:
    checked = [band for r in match.design.shown if r.goal.metric == "stability" for band in r.goal.bands]
    if not is_active(match.design.network):
        return ""
    return f"Stability was checked over {bands_text(merged(checked))}. Nothing is known outside that range."


def _alternatives(match: Match) -> Table:
    def row(design: Design) -> list[str]:
        figures = (
            [closest_goal(design)]
            if design.modes
            else [
                figure_text(goal_result.goal, goal_result.figure)
                + (f" / {figure_text(goal_result.goal, built)}" if design.boards else "")
                for goal_result, built in zip(design.goal_results, design.as_built, strict=False)
            ]
        )
        losses = [design.delivery.figure, *([design.loss_as_built] if design.boards else [])]
        wastes = all(goal_result.met for goal_result in design.shown) and not design.met
        return [
            f"{design.size}{' *' if design is match.design else ''}",
            *figures,
            "" if is_active(design.network) else " / ".join(percent(from_minus_db(loss)) for loss in losses),
            percent(design.yield_fraction) if shows_yield else "",
            dc_state(design.network) or "",
            "wasteful" if wastes else outcome(design.met),
            one_line(design.printed),
        ]

    has_more = any(sum(1 for _ in components(d.network)) > d.size for d in match.alternatives)
    both = " (typical / 9 in 10)" if any(design.boards for design in match.alternatives) else ""
    shows_yield = any(design.boards and design.boards.fraction for design in match.alternatives)
    labels = (
        ["closest goal"]
        if match.design.modes
        else [
            goal_result.goal.label + both * (not k) for k, goal_result in enumerate(match.design.goal_results)
        ]
    )
    columns = [
        "parts found" if has_more else "parts",
        *labels,
        "delivered",
        "yield",
        "DC",
        "",
        "parts" if match.problem.circuit else "network, from the source",
    ]
    return Table(
        "The best design for each count of parts (* is shown above)",
        columns,
        list(map(row, match.alternatives)),
    )


def delivered_text(design: Design, loss: float) -> str:
    if is_active(design.network):
        return f"{-loss:.2f} dB"
    return f"{percent(from_minus_db(loss))} ({-loss + 0.0 if abs(loss) >= 0.005 else 0:.2f} dB)"


def _delivery(match: Match) -> str:
    design, start = match.design, match.before
    if design.delivery.figure >= DB_CAP and match.problem.circuit:
        return ""
    before = f"; before, {delivered_text(start, start.delivery.figure)}" if match.shows_before else ""
    built = (
        f" on the typical board and {delivered_text(design, design.loss_as_built)} on 9 in 10"
        if design.boards
        else ""
    )
    first, *others = match.problem.terminals
    outlets = "the antenna" if of_kind(design.network, Antenna) else " and ".join(others)
    what = (
        f"Power delivered from {first} to {outlets}"
        if match.problem.circuit
        else "Power delivered to the load"
    )
    what = "Gain" if is_active(design.network) else what
    return f"{what}, at worst: {delivered_text(design, design.delivery.figure)}{built}{before}."


def _budgets(match: Match) -> Table | str:
    """A ladder needs no table, unless its load passes power on to other ports."""
    first = match.budgets[0]
    if not match.problem.circuit:
        passed_on = first.other_ports - first.delivered
        return (
            f"A further {percent(passed_on)} enters the load and leaves by the other ports of its file."
            * (passed_on > 1e-3)
        )

    def share(value: float | None) -> str:
        return "" if value is None else percent(value if abs(value) > 1e-6 else 0.0)

    rows = [
        [
            budget.port,
            engineering(budget.at, "Hz", 5),
            *map(
                share,
                (
                    budget.reflected,
                    budget.heat,
                    budget.other_ports if len(match.problem.terminals) > 1 else None,
                ),
            ),
            share((budget.antennas and budget.antennas - (budget.radiated or 0.0)) or None),
            share(budget.radiated),
        ]
        for budget in match.budgets
    ]
    columns = ["power from", "at", "reflected", "heat", "other ports", "lost in the antenna", "radiated"]
    return Table(
        "Where the power goes, where the least is delivered",
        columns,
        [] if is_active(match.design.network) else rows,
    )


def _solver(match: Match) -> str:
    run = match.run
    if run.stop is Stop.EVALUATED:
        return "Evaluated as written."
    steps = f"{counted(match.iterations, 'iteration')}, " if match.iterations else ""
    effort = f"{steps}{run.seconds:.2f} s"
    return f"Solver {run.method}: {run.stop} after {effort}. {run.stop.advice(run.method)}"
