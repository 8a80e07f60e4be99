"""What there is to say about the impedance that a design presents."""

from typing import Any

import numpy as np

from rfopt.analysis.presented import Presented
from rfopt.design.result import Match
from rfopt.report.summary.facts import Table
from rfopt.units import engineering, engineering_impedance


def presented_table(match: Match) -> Table:
    states = list(next(iter(match.by_mode.values()), match).problem.states)
    rows = [
        [
            engineering(found.f[k], "Hz", 5) + found.goal.label.removeprefix(found.goal.kind.label),
            state,
            engineering_impedance(complex(z[k]), 3),
            _target_text(found, k),
            ", ".join(
                f"{name} {values[row, k]:.4g}"
                for name, values in found.columns.items()
                if np.isfinite(values[row, k])
            )
            or "outside the measured loads" * bool(found.columns),
        ]
        for found in match.presented
        for row, (state, z) in enumerate(zip(states, found.z, strict=False))
        for k in found.spots
    ]
    return Table("Impedance presented", ["frequency", "state", "presented", "target", "by load-pull"], rows)


def _target_text(found: Presented, k: int) -> str:
    return "" if found.target is None else engineering_impedance(complex(found.target[k]), 3)


def presented_document(match: Match) -> dict[str, Any]:
    """In the first state."""
    rows = [
        {
            "metric": found.goal.metric,
            **({"mode": found.goal.mode} if found.goal.mode else {}),
            "frequency": float(found.f[k]),
            "impedance": [found.z[0, k].real, found.z[0, k].imag],
            **({} if found.target is None else {"target": [found.target[k].real, found.target[k].imag]}),
            **(
                {
                    "columns": {
                        n: float(v[0, k]) if np.isfinite(v[0, k]) else None for n, v in found.columns.items()
                    }
                }
                if found.columns
                else {}
            ),
        }
        for found in match.presented
        for k in found.spots
    ]
    return {"presented": rows} if rows else {}
