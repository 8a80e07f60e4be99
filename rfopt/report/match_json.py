"""A match as the document that `--json` prints."""

from typing import Any

from rfopt.circuit.dc import blocks_dc
from rfopt.circuit.elements import components
from rfopt.matching.metrics import from_minus_db
from rfopt.matching.result import Design, Match
from rfopt.report.limit_facts import limit_document
from rfopt.spec.writing import network_grammar

FORMAT = 1


def match_document(match: Match) -> dict[str, Any]:
    run = match.run
    return {
        "format": FORMAT,
        **_design(match.design, match.before),
        "alternatives": [_design(design, match.before) for design in match.alternatives],
        **limit_document(match.limit),
        "solver": {
            "method": run.method,
            "stop": str(run.stop),
            "advice": run.stop.advice,
            "iterations": match.iterations,
            "seconds": run.seconds,
            "seed": match.problem.solver.seed,
        },
        "warnings": list(match.all_warnings),
    }


def _design(design: Design, before: Design) -> dict[str, Any]:
    goals = [
        {
            "metric": after.goal.metric,
            "limit": after.goal.limit,
            "band": [list(band) for band in after.goal.bands],
            "before": start.figure,
            "after": after.figure,
            "worst_at": after.worst_at,
            "met": after.met,
        }
        for start, after in zip(before.readings, design.readings, strict=True)
    ]
    return {
        "met": design.met,
        "goals": goals,
        "network": network_grammar(design.network),
        "values": design.values,
        "parts": sum(1 for _ in components(design.network)),
        "blocks_dc": blocks_dc(design.network),
        **(
            {"pads": [{"pad": kind, "part": name or None} for kind, name in design.pads]}
            if design.pads
            else {}
        ),
        "delivered": {
            "before": from_minus_db(before.delivery.figure),
            "after": from_minus_db(design.delivery.figure),
            "worst_at": design.delivery.worst_at,
        },
    }
