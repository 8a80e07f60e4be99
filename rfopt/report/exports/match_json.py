"""A match as the document that `--json` prints."""

from typing import Any

from rfopt.analysis.dc import blocks_dc, dc_state
from rfopt.circuit.elements import components, parts_alone
from rfopt.design.result import Design, Match
from rfopt.goals.metrics import from_minus_db
from rfopt.goals.verification import GoalResult
from rfopt.report.exports.documents import FORMAT
from rfopt.report.summary.board import stress_document, yield_document
from rfopt.report.summary.limit import limit_document
from rfopt.report.summary.model import model_text
from rfopt.spec.writing import network_grammar


def match_document(match: Match) -> dict[str, Any]:
    run, closest = match.run, match.closest_reflection
    return {
        "format": FORMAT,
        **_design(match.design, match.before),
        "alternatives": [_design(design, match.before) for design in match.alternatives],
        **({"microstrip": [strip._asdict() for strip in match.strips]} if match.strips else {}),
        **stress_document(match.stress),
        **limit_document(match.limit if closest and not closest.met else None),
        "solver": {
            "method": run.method,
            "stop": str(run.stop),
            "advice": run.stop.advice,
            "iterations": match.iterations,
            "seconds": run.seconds,
            "seed": match.problem.solver.seed,
        },
        "model": model_text(match),
        "warnings": list(match.all_warnings),
    }


def _goal(before: GoalResult, after: GoalResult, as_built: float) -> dict[str, Any]:
    return {
        "metric": after.goal.metric,
        "limit": after.goal.limit,
        "band": [list(band) for band in after.goal.bands],
        "before": before.figure,
        "after": after.figure,
        "as_built": as_built,
        "worst_at": after.worst_at,
        "met": after.met,
        **({} if "" in after.by_state else {"states": after.by_state}),
    }


def _design(design: Design, before: Design) -> dict[str, Any]:
    goals, written = list(map(_goal, before.shown, design.shown, design.as_built)), len(design.goal_results)
    return {
        "met": design.met,
        "goals": goals[:written],
        "required": goals[written:],
        "network": network_grammar(parts_alone(design.network) if design.pads else design.network),
        "values": design.values,
        "parts": sum(1 for _ in components(design.network)),
        **({} if design.tried_all is None else {"stock": "optimum" if design.tried_all else "wide search"}),
        **yield_document(design.boards),
        "blocks_dc": blocks_dc(design.network),
        "dc": dc_state(design.network),
        **(
            {"pads": [{"pad": kind, "part": name or None} for kind, name in design.pads]}
            if design.pads
            else {}
        ),
        "delivered": {
            "before": from_minus_db(before.delivery.figure),
            "after": from_minus_db(design.delivery.figure),
            "as_built": from_minus_db(design.loss_as_built),
            "worst_at": design.delivery.worst_at,
        },
    }
