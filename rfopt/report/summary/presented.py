"""The summary of the impedance that a design presents."""

from typing import Any

import numpy as np

from rfopt.analysis.presented import Presented
from rfopt.design.result import Match
from rfopt.report.exports.documents import finite_or_none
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
            _load_pull_text(found, row, k),
        ]
        for found in match.presented
        for row, (state, z) in enumerate(zip(states, found.z, strict=False))
        for k in found.spots
    ]
    return Table("Impedance presented", ["frequency", "state", "presented", "target", "by load-pull"], rows)


def _target_text(found: Presented, k: int) -> str:
    return "" if found.target is None else engineering_impedance(complex(found.target[k]), 3)


def _load_pull_text(found: Presented, state: int, k: int) -> str:
    if not found.columns:
        return ""
    at = {name: values[state, k] for name, values in found.columns.items()}
    known = [f"{name} {value:.4g}" for name, value in at.items() if np.isfinite(value)]
    return ", ".join(known) or "outside the measured loads"


def presented_document(match: Match) -> dict[str, Any]:
    rows = [_entry(found, k) for found in match.presented for k in found.spots]
    return {"presented": rows} if rows else {}


def _entry(found: Presented, k: int) -> dict[str, Any]:
    """At the k-th frequency, in the first state."""
    entry: dict[str, Any] = {"metric": found.goal.metric}
    if found.goal.mode:
        entry["mode"] = found.goal.mode
    entry |= {"frequency": float(found.f[k]), "impedance": [found.z[0, k].real, found.z[0, k].imag]}
    if found.target is not None:
        entry["target"] = [found.target[k].real, found.target[k].imag]
    if found.columns:
        entry["columns"] = {name: finite_or_none(values[0, k]) for name, values in found.columns.items()}
    return entry
