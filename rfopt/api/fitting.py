"""The public `fit`, and its result."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rfopt.api.shown import Solved, SolverHistory
from rfopt.arrays import Array
from rfopt.circuit.lumped import TwoTerminal
from rfopt.circuit.measured_part import MeasuredPart
from rfopt.circuit.parts import read_part
from rfopt.circuit.tuned_values import filled
from rfopt.errors import InputError
from rfopt.fitting.circuits import READY_MADE, Circuit, circuit_fit
from rfopt.fitting.data import Data, columns_of
from rfopt.fitting.inputs import Curve, array_data, model_of, read_curve, table_data
from rfopt.fitting.result import Fit, Score
from rfopt.fitting.settings import FitSettings, read_numbers
from rfopt.fitting.solve import solve
from rfopt.grammar import read_node, span
from rfopt.measured.files import holds_s_parameters, is_network
from rfopt.measured.measurement import impedance_of
from rfopt.measured.table import read_table
from rfopt.report.exports.documents import json_text
from rfopt.report.folder import Files
from rfopt.report.summary.facts import Facts
from rfopt.report.summary.fit import call_text, correlations, fit_document, fit_facts, hypothesis, load_text
from rfopt.solvers.outcome import History, Stop
from rfopt.spec.document import Document, read_document
from rfopt.spec.writing import PLAIN

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FilePath = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class FitResult(Solved):
    """What `fit` returns. `details` holds everything as plain data."""

    details: Fit
    _arguments: Mapping[str, Any]
    _circuit: Circuit | None = None
    _model_path: Path | None = None

    @property
    def values(self) -> dict[str, float]:
        return self.details.values

    @property
    def stderr(self) -> dict[str, float]:
        """0 for a fixed parameter, and infinite for one that the data does not determine."""
        return self.details.stderr

    @property
    def correlation(self) -> dict[str, dict[str, float]]:
        return correlations(self.details)

    @property
    def rms(self) -> float:
        return self.details.train.rms

    @property
    def r_squared(self) -> float:
        return self.details.train.r_squared

    @property
    def train(self) -> Score:
        return self.details.train

    @property
    def test(self) -> Score | None:
        return self.details.test

    @property
    def converged(self) -> bool:
        return self.details.stop is Stop.CONVERGED

    @property
    def history(self) -> History:
        return self.details.history

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.details.warnings

    @property
    def circuit(self) -> TwoTerminal | None:
        """The fitted equivalent circuit, ready to be the load of a `Problem`."""
        return filled(self._circuit.part, np.array(list(self.values.values()))) if self._circuit else None

    def predict(self, x: Any) -> Array:
        """The model at `x`. A logistic one gives a probability, and a circuit its impedance at x hertz."""
        columns = columns_of(x, list(self.details.data.x))
        predicted = self.details.predict(
            dict(zip(columns, np.broadcast_arrays(*columns.values()), strict=True))
        )
        predicted = impedance_of(predicted, self._circuit.reference) if self._circuit else predicted
        return predicted[0] if np.isscalar(x) else predicted

    def facts(self) -> Facts:
        return fit_facts(self.details, self.circuit)

    def to_dict(self) -> dict[str, Any]:
        return fit_document(self.details) | (
            {"circuit": self.circuit.to_grammar(PLAIN)} if self.circuit else {}
        )

    def plot(self) -> "Figure":
        """The data with the fit and its residuals, or a logistic fit's decision boundary."""
        from rfopt.report.plots.figures import drawn

        return drawn(self._drawing(), on_screen=True)

    def _drawing(self) -> Callable[["Figure"], None]:
        from rfopt.report.plots.fit import draw_fit

        title = f"{hypothesis(self.details)[:200]}\n{self.facts().verdict}"
        return partial(draw_fit, self.details, title, self._circuit.reference if self._circuit else None)

    def _run(self) -> SolverHistory:
        fit = self.details
        return SolverHistory(
            fit.history, fit.cost_at, fit.values, fit.units, fit.cost_name.capitalize(), bool(self._circuit)
        )

    def _files(self, folder: Path, plots: bool) -> Files:
        load = {"circuit.yaml": load_text(self.circuit)} if self.circuit else {}
        return {**(self._pictures(folder) if plots else {}), **load, "result.json": json_text(self.to_dict())}

    def _pictures(self, folder: Path) -> Files:
        from rfopt.report.html import report_page
        from rfopt.report.plots.figures import png

        pictures = {"Fit": png(self._drawing()), "Convergence": png(self._history_drawing())}
        path = self.details.data.path
        title, recipe = (
            path.name if path else "Data from Python",
            call_text(self._arguments, folder),
        )
        page = report_page(self.facts(), title, pictures, recipe, int(self._arguments.get("seed") or 0))
        return {"fit.png": pictures["Fit"], "convergence.png": pictures["Convergence"], "report.html": page}

    def _inputs(self) -> Iterable[Path | None]:
        return [self.details.data.path, self._model_path]


def fit(
    model: FilePath | Callable[..., Any] | Mapping[str, Any] | TwoTerminal,
    x: Any,
    y: Any = None,
    *,
    start: Mapping[str, Any] | None = None,
    bounds: Mapping[str, Any] | None = None,
    fixed: Mapping[str, Any] | None = None,
    weights: Any = None,
    inputs: Sequence[str] = (),
    band: Any = None,
    fixture: str | None = None,
    columns: Sequence[str] | None = None,
    method: str | None = None,
    learning_rate: float | str | None = None,
    max_iterations: int | None = None,
    batch_size: int | None = None,
    seed: int | None = None,
    robust: bool | None = None,
    test: float | None = None,
    split: str | None = None,
    degree: int | None = None,
) -> FitResult:
    """Fits a formula, a built-in model, a function `f(x, a, b)` or an equivalent circuit.

    `x` is an array, a mapping of named columns or the path of a table; `y` and `weights` are arrays
    or column names, and `inputs` chooses a table's input columns. For a circuit, `x` is a
    measurement (a path or a `skrf.Network`), with an optional `band`, `fixture` and `columns`.
    `test` is the share of points held back, chosen by `split`: "random" or "order".
    """
    options = {
        "method": method,
        "learning_rate": learning_rate,
        "max_iterations": max_iterations,
        "seed": seed,
    }
    options |= {"batch_size": batch_size, "robust": robust, "test": test, "split": split, "degree": degree}
    with Document(options).placing_errors():
        settings = read_node(FitSettings, {k: v for k, v in options.items() if v is not None}, Path())
    arguments = {"model": model, "x": x, "y": y, "start": start, "bounds": bounds, "fixed": fixed}
    arguments |= {
        "weights": weights,
        "inputs": inputs,
        "band": band,
        "fixture": fixture,
        "columns": columns,
    } | options
    starts, held = read_numbers(start, "start"), read_numbers(fixed, "fixed")
    if _is_circuit(model):
        if y is not None or weights is not None or inputs:
            raise InputError("a circuit is fitted to a measurement alone. Leave out y, inputs and weights.")
        circuit, path = _read_circuit(model, {"file": x, "fixture": fixture, "columns": columns}, band)
        return FitResult(
            solve(circuit.model, circuit.data, settings, starts, bounds or {}, held), arguments, circuit, path
        )
    if band is not None or fixture is not None or columns is not None:
        raise InputError("band, fixture and columns are for an equivalent circuit. Leave them out.")
    curve, degree = read_curve(model, settings.degree)
    data = _read_data(curve, x, y, weights, inputs)
    return FitResult(
        solve(model_of(curve, data, degree, starts | held), data, settings, starts, bounds or {}, held),
        arguments,
    )


def _is_circuit(model: object) -> bool:
    if isinstance(model, str):
        return model.strip().lower() in READY_MADE or model.lower().endswith((".yaml", ".yml"))
    return isinstance(model, Mapping | TwoTerminal | os.PathLike)


def _read_circuit(model: Any, data: Mapping[str, Any], band: Any) -> tuple[Circuit, Path | None]:
    measured = read_node(MeasuredPart, data, Path.cwd())
    limits = None if band is None else span("Hz").read(band, Path())
    if isinstance(model, str) and model.strip().lower() in READY_MADE:
        return circuit_fit(model.strip().lower(), measured, limits), None
    document = read_document(Path(model)) if isinstance(model, str | os.PathLike) else Document(model)
    with document.placing_errors():
        return circuit_fit(read_part(document.data, document.folder), measured, limits), document.path


def _read_data(curve: Curve, x: Any, y: Any, weights: Any, inputs: Sequence[str]) -> Data:
    is_path = isinstance(x, str | os.PathLike)
    if is_network(x) or (is_path and holds_s_parameters(Path(x))):
        raise InputError(
            f"S-parameters are fitted by a circuit: a YAML file, or one of {', '.join(READY_MADE)}."
        )
    inputs = [inputs] if isinstance(inputs, str) else inputs
    if not is_path:
        kept = [*inputs, *(name for name in (y, weights) if isinstance(name, str))]
        return array_data(curve, columns_of(x, kept) if inputs else x, y, weights)
    outputs = [] if y is None else [str(y)] if isinstance(y, str | int) else y
    return table_data(curve, read_table(Path(x)), inputs, outputs, weights)
