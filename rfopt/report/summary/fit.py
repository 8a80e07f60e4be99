"""The summary of a fit, and the document that `--json` prints."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import Any

from rfopt.circuit.lumped import TwoTerminal
from rfopt.fitting.result import Fit, Score
from rfopt.report.exports.documents import FORMAT, finite_or_none
from rfopt.report.summary.facts import Block, Facts, Table, counted, percent
from rfopt.solvers.outcome import Stop
from rfopt.spec.writing import WITH_UNITS, path_from, yaml_text
from rfopt.units import engineering

STRONG = 0.9
MOST_CORRELATIONS = 6


def fit_facts(fit: Fit, circuit: TwoTerminal | None) -> Facts:
    score = fit.train
    quality = (
        f"accuracy {percent(score.accuracy)}" if score.accuracy is not None else f"rms error {score.rms:.4g}"
    )
    effort = f"{counted(len(fit.history) - 1, 'iteration')}, {fit.seconds:.2f} s"
    sections: dict[str, list[Block]] = {
        "Model": [
            f"Hypothesis: {hypothesis(fit)}",
            _parameters(fit),
            _correlations(fit),
            f"To use it in a spec:\n{load_text(circuit).strip()}" if circuit else "",
        ],
        "Fit": [_scores(fit), _criteria(fit)],
        "Convergence": [f"Cost: {fit.cost_name}", f"Optimizer: {optimizer(fit)}; {fit.stop} after {effort}."],
    }
    return Facts(
        f"{_outcome(fit)}: {quality} on {counted(score.points, 'point')}.",
        fit.is_success,
        sections,
        fit.warnings,
    )


def _outcome(fit: Fit) -> str:
    if fit.stop is not Stop.CONVERGED:
        return "Not converged"
    return f"The fit {fit.doubt}" if fit.doubt else "Fitted"


def _criteria(fit: Fit) -> str:
    criteria = f"AIC {fit.aic:.1f}, BIC {fit.bic:.1f}."
    if fit.chi_square is None:
        return criteria
    numbers_per_point = 2 if fit.data.y.dtype.kind == "c" else 1
    freedom = fit.train.points * numbers_per_point - len(fit.history.values)
    return f"Chi-square {fit.chi_square:.4g} for {freedom:,} degrees of freedom. {criteria}"


def load_text(circuit: TwoTerminal) -> str:
    return yaml_text({"load": circuit.to_grammar(WITH_UNITS)})


def hypothesis(fit: Fit) -> str:
    if fit.data.y_name == "reflection" and "f" in fit.data.x:
        return fit.hypothesis
    output = f"P({fit.data.y_name} = 1)" if fit.is_classifier else fit.data.y_name
    return f"{output} = {fit.hypothesis}"


def optimizer(fit: Fit) -> str:
    return "auto (levenberg-marquardt, restarted if in doubt)" if fit.method == "auto" else fit.method


def _parameters(fit: Fit) -> Table:
    def row(name: str) -> list[str]:
        value, error, unit = fit.values[name], fit.stderr[name], fit.units.get(name, "")
        digits, shown_error = 6, "unknown" if error else ""
        if 0 < error < math.inf:  # the value is shown to a few digits beyond its error
            digits = min(max(6, 3 + int(math.log10(abs(value) / error + 1))), 12)
            shown_error = engineering(error, unit, 2)
        return [name, engineering(value, unit, digits), shown_error, fit.notes.get(name, "")]

    return Table("Parameters", ["parameter", "value", "standard error", "note"], list(map(row, fit.values)))


def _scores(fit: Fit) -> Table:
    def row(name: str, score: Score) -> list[str]:
        if score.accuracy is not None:
            return [name, f"{score.points:,}", "", "", f"{score.log_loss:.4g}", percent(score.accuracy)]
        return [name, f"{score.points:,}", f"{score.rms:.4g}", f"{score.r_squared:.6f}", "", ""]

    rows = [row("train", fit.train), row("test", fit.test)] if fit.test else [row("", fit.train)]
    return Table("Error", ["set", "points", "rms", "R squared", "log loss", "accuracy"], rows)


def _correlations(fit: Fit) -> str:
    names = list(fit.history.values)
    pairs = [(fit.correlation[i, j], names[i], names[j]) for i, j in combinations(range(len(names)), 2)]
    strong = sorted((pair for pair in pairs if abs(pair[0]) > STRONG), key=lambda pair: -abs(pair[0]))
    listed = "; ".join(
        f"{first} and {second} {value:+.3f}" for value, first, second in strong[:MOST_CORRELATIONS]
    )
    return f"Strong correlations: {listed}." if strong else ""


def _finite(value: Any) -> Any:
    """JSON has no infinity: what is unknown is null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    return finite_or_none(value) if isinstance(value, float) else value


def correlations(fit: Fit) -> dict[str, dict[str, float]]:
    names = list(fit.history.values)
    return {
        name: dict(zip(names, row, strict=True))
        for name, row in zip(names, fit.correlation.tolist(), strict=True)
    }


def fit_document(fit: Fit) -> dict[str, Any]:
    def score(found: Score) -> dict[str, Any]:
        return {key: value for key, value in asdict(found).items() if value is not None}

    document = {
        "format": FORMAT,
        "values": fit.values,
        "stderr": fit.stderr,
        "correlation": correlations(fit),
        **score(fit.train),
        **({"test": score(fit.test)} if fit.test else {}),
        "chi_square": fit.chi_square,
        "aic": fit.aic,
        "bic": fit.bic,
        "doubt": fit.doubt,
        "hypothesis": hypothesis(fit),
        "cost": fit.cost_name,
        "solver": {
            "method": fit.method,
            "stop": str(fit.stop),
            "iterations": len(fit.history) - 1,
            "seconds": fit.seconds,
        },
        "warnings": list(fit.warnings),
    }
    return dict(_finite(document))


def call_text(arguments: Mapping[str, Any], folder: Path) -> str:
    """The call of `fit` in Python, from `folder`. Data that was passed as arrays is named by its type."""

    def text(name: str, value: Any) -> str:
        if isinstance(value, Path) or (name == "x" and isinstance(value, str)):
            return repr(path_from(folder, Path(value).resolve()))
        is_data = (
            name in ("x", "y", "weights", "sigma")
            and not isinstance(value, float)
            and not _names_columns(value)
        )
        return f"<{type(value).__name__}>" if is_data else getattr(value, "__name__", repr(value))

    given = {name: value for name, value in arguments.items() if not (value is None or value is False)}
    lines = [
        f"    {name}={shown}," for name in given if (shown := text(name, given[name])) not in ("{}", "()")
    ]
    return "\n".join(["rfopt.fit(", *lines, ")"])


def _names_columns(value: Any) -> bool:
    return isinstance(value, str | int) or (isinstance(value, list | tuple) and isinstance(value[0], str))
