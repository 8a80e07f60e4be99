"""A match as the document that `--json` prints."""

from collections.abc import Sequence
from typing import Any

from rfopt.analysis.dc import blocks_dc, dc_state
from rfopt.circuit.elements import is_spare_pad, parts_alone
from rfopt.circuit.netlist import is_circuit
from rfopt.circuit.search import Search
from rfopt.circuit.stages import Element
from rfopt.circuit.tree import components, of_kind, rewritten
from rfopt.design.result import Design, Match
from rfopt.goals.metrics import from_minus_db
from rfopt.goals.verification import GoalResult
from rfopt.report.exports.documents import FORMAT
from rfopt.report.summary.board import stress_document, yield_document
from rfopt.report.summary.builds import round_document
from rfopt.report.summary.limit import limit_document
from rfopt.report.summary.match import warnings_of
from rfopt.report.summary.model import model_text
from rfopt.report.summary.modes import tuning_document
from rfopt.report.summary.presented import presented_document
from rfopt.spec.writing import PLAIN, network_grammar


def match_document(match: Match) -> dict[str, Any]:
    run, closest = match.run, match.closest_reflection
    return {
        "format": FORMAT,
        **_design(match, match.design),
        "met": match.met,
        **round_document(match.round),
        "alternatives": [_design(match, design) for design in match.alternatives],
        **({"microstrip": [strip._asdict() for strip in match.strips]} if match.strips else {}),
        **presented_document(match),
        "power": [budget._asdict() for budget in match.budgets],
        **stress_document(match.stress),
        **limit_document(match.limit if closest and not closest.met else None),
        "solver": {
            "method": run.method,
            "stop": str(run.stop),
            "advice": run.stop.advice(run.method),
            "iterations": match.iterations,
            "seconds": run.seconds,
            "seed": match.problem.solver.seed,
        },
        "model": model_text(match),
        "warnings": warnings_of(match),
    }


def _goal(before: GoalResult | None, after: GoalResult, as_built: float) -> dict[str, Any]:
    goal, unit = after.goal, after.goal.kind.si_per_unit
    written = goal.to_grammar(PLAIN)
    entry: dict[str, Any] = {"metric": goal.metric, "limit": goal.limit * unit}
    if goal.other_limit is not None:
        entry["side"] = "low" if goal.kind.at_least else "high"
    if goal.mode:
        entry["mode"] = goal.mode
    entry |= {key: value for key, value in written.items() if key in ("port", "from", "to")}
    if goal.kind.target:
        entry["target"] = written[goal.metric]
    entry |= {
        "band": [list(band) for band in goal.bands],
        "before": before.figure * unit if before else None,
        "after": after.figure * unit,
        "as_built": as_built * unit,
        "worst_at": after.worst_at,
        "met": after.met,
    }
    if "" not in after.by_state:
        entry["states"] = {state: figure * unit for state, figure in after.by_state.items()}
    return entry


def _entries(written: Sequence[Element], design: Design) -> list[Any]:
    """The spare pads of a search are in `pads`. Those that `any` chose, or that were written, stay."""
    if is_circuit(written):
        pairs = zip(written, design.network, strict=True)
        return [_entry(entry, built) for entry, built in pairs]
    has_pads = any(search.pads for search in of_kind(written, Search))
    return network_grammar(parts_alone(design.network) if has_pads else design.network)


def _entry(written: Element, built: Element) -> Any:
    if any(search.pads for search in of_kind(written, Search)):
        built = rewritten(built, is_spare_pad, lambda _: [])
    return built.to_grammar(PLAIN)


def _design(match: Match, design: Design) -> dict[str, Any]:
    problem = match.problem
    before = match.before if match.shows_before or match.before is match.design else None
    pads = [{"pad": kind, "part": name or None} for kind, name in design.pads]
    starts = before.shown if before else [None] * len(design.shown)
    goals = list(map(_goal, starts, design.shown, design.as_built, strict=True))
    written = len(design.goal_results)
    return {
        "met": design.met,
        "goals": goals[:written],
        "required": goals[written:],
        problem.netlist_key: _entries(match.spec.netlist, design),
        "values": design.values,
        **tuning_document(problem, design),
        "parts": sum(getattr(part, "throw", 1) == 1 for _, part in components(design.network)),
        **({} if design.tried_all is None else {"stock": "optimum" if design.tried_all else "wide search"}),
        **yield_document(design.boards),
        "blocks_dc": None if problem.circuit else blocks_dc(design.network),
        "dc": dc_state(design.network),
        **({"pads": pads} if pads else {}),
        "delivered": {
            "before": from_minus_db(before.delivery.figure) if before else None,
            "after": from_minus_db(design.delivery.figure),
            "as_built": from_minus_db(design.loss_as_built),
            "worst_at": design.delivery.worst_at,
        },
    }
