"""The public `fit`, and its result."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
lazy from matplotlib.figure import Figure

from rfopt.api.shown import Solved, SolverHistory
from rfopt.arrays import Array
from rfopt.circuit.lumped import TwoTerminal
from rfopt.circuit.measured_part import MeasuredPart
from rfopt.circuit.parts import read_part
from rfopt.circuit.tuned_values import filled
from rfopt.errors import InputError
from rfopt.fitting.circuits import READY_MADE, Circuit, circuit_fit, rows_in_band
from rfopt.fitting.data import GROUP, Data, columns_of
from rfopt.fitting.dates import in_days
from rfopt.fitting.inputs import model_of, read_curve
from rfopt.fitting.intervals import half_width, profile_interval
from rfopt.fitting.model import Model
from rfopt.fitting.networks import is_network_model, network_fit
from rfopt.fitting.result import Fit, Score
from rfopt.fitting.sets import solve_sets
from rfopt.fitting.settings import FitSettings, Given, read_numbers
from rfopt.fitting.solve import solve
from rfopt.fitting.sources import DataReader, with_sigma
from rfopt.grammar import forms, read_node, span
from rfopt.measured.files import open_measurement
from rfopt.measured.measurement import impedance_of
from rfopt.report.exports.documents import json_text
from rfopt.report.folder import Files
from rfopt.report.summary.facts import Facts
from rfopt.report.summary.fit import call_text, correlations, fit_document, fit_facts, hypothesis, load_text
from rfopt.solvers.outcome import History
from rfopt.spec.document import Document, read_document
from rfopt.spec.writing import PLAIN
lazy from rfopt.report.html import report_page
lazy from rfopt.report.plots.figures import drawn, png
lazy from rfopt.report.plots.fit import draw_fit

FilePath = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class FitResult(Solved):
    """What `fit` returns. `details` holds everything as plain data."""

    details: Fit
    _arguments: Mapping[str, Any]
    _circuit: Circuit | None = None
    _model_path: Path | None = None
    _origins: Mapping[str, np.datetime64] = field(default_factory=dict)  # day 0 of each column of dates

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
        """Whether it reached an optimum that explains something of the data."""
        return self.details.is_success

    @property
    def chi_square(self) -> float | None:
        """With `sigma`."""
        return self.details.chi_square

    @property
    def aic(self) -> float:
        return self.details.aic

    @property
    def bic(self) -> float:
        return self.details.bic

    def interval(self, name: str, level: float = 0.95) -> tuple[float, float]:
        """From the profile of the cost, so it holds where the model is far from linear in the parameter."""
        return profile_interval(self.details, name, level)

    def band(
        self, x: Any, level: float = 0.95, prediction: bool = False, group: int = 1
    ) -> tuple[Array, Array]:
        """Where the true curve lies at `x`; or, as a `prediction`, a new point.

        Of a circuit, its reflection.
        """
        columns = self._columns(x, group)
        middle, half = self.details.predict(columns), half_width(self.details, columns, level, prediction)
        half = half * (1 + 1j) if np.iscomplexobj(middle) else half
        return middle - half, middle + half

    def _columns(self, x: Any, group: int) -> dict[str, Array]:
        data = self.details.data
        if not 1 <= group <= max(len(data.groups), 1):
            raise InputError(f"there is no group {group}. They count from 1.")
        columns = columns_of(in_days(x, dict(self._origins)), [name for name in data.x if name != GROUP])
        columns |= {GROUP: np.array([group - 1.0])} if data.groups else {}
        return dict(zip(columns, np.broadcast_arrays(*columns.values()), strict=True))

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

    def predict(self, x: Any, group: int = 1) -> Array:
        """The model at `x`. A logistic one gives a probability, and a circuit its impedance at x hertz.

        `group` counts the data sets, or a network's measured S-parameters row by row.
        """
        predicted = self.details.predict(self._columns(x, group))
        predicted = impedance_of(predicted, self._circuit.reference) if self._circuit else predicted
        return predicted[0] if np.isscalar(x) else predicted

    def facts(self) -> Facts:
        return fit_facts(self.details, self.circuit)

    def to_dict(self) -> dict[str, Any]:
        return fit_document(self.details) | (
            {"circuit": self.circuit.to_grammar(PLAIN)} if self.circuit else {}
        )

    def plot(self) -> Figure:
        """The data with the fit and its residuals, or a logistic fit's decision boundary."""
        return drawn(self._drawing(), on_screen=True)

    def _drawing(self) -> Callable[[Figure], None]:
        title = f"{hypothesis(self.details)[:200]}\n{self.facts().verdict}"
        return partial(draw_fit, self.details, title, self._circuit.reference if self._circuit else None)

    def _run(self) -> SolverHistory:
        fit = self.details
        return SolverHistory(
            fit.history,
            fit.estimate.cost_at,
            fit.values,
            fit.units,
            fit.cost_name.capitalize(),
            bool(self._circuit),
        )

    def _files(self, folder: Path, plots: bool) -> Files:
        load = {"circuit.yaml": load_text(self.circuit)} if self.circuit else {}
        return {**(self._pictures(folder) if plots else {}), **load, "result.json": json_text(self.to_dict())}

    def _pictures(self, folder: Path) -> Files:
        pictures = {"Fit": png(self._drawing()), "Convergence": png(self._history_drawing())}
        path = self.details.data.path
        title, recipe = path.name if path else "Data from Python", call_text(self._arguments, folder)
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
    sigma: Any = None,
    shared: Sequence[str] | None = None,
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
    `sigma` gives known errors. With `shared`, `x` and `y` are lists of data sets that share those parameters.
    `test` is the share of points held back, chosen by `split`: "random" or "order".
    """
    arguments = dict(locals())
    settings = _read_settings(arguments)
    given = Given(read_numbers(start, "start"), bounds or {}, read_numbers(fixed, "fixed"))
    limits = None if band is None else span("Hz").read(band, Path())
    if weights is not None and sigma is not None:
        raise InputError("weights and sigma cannot both be given. Keep one.")
    if _is_circuit(model):
        if y is not None or weights is not None or inputs or shared is not None:
            raise InputError(
                "a circuit is fitted to a measurement alone. Leave out y, inputs, weights and shared."
            )
        measurement = {"file": x, "fixture": fixture, "columns": columns}
        whole, data, circuit, path = _read_circuit(model, measurement, limits)
        found = solve(whole, data if sigma is None else with_sigma(data, sigma), settings, given)
        return FitResult(found, arguments, circuit, path)
    if fixture is not None or columns is not None:
        raise InputError("fixture and columns are for an equivalent circuit. Leave them out.")
    curve, degree = read_curve(model, settings.degree)
    reader = DataReader(curve, _as_names(inputs), limits)
    sets = [reader.read(x, y, weights, sigma)] if shared is None else reader.read_sets(x, y, weights, sigma)
    models = [model_of(curve, data, degree, {**given.start, **given.fixed}) for data in sets]
    if shared is None:
        found = solve(models[0], sets[0], settings, given)
    else:
        found = solve_sets(models, sets, _as_names(shared), settings, given)
    return FitResult(found, arguments, _origins=reader.origins)


def _as_names(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _read_settings(arguments: Mapping[str, Any]) -> FitSettings:
    options = {key: arguments[key] for key in forms(FitSettings) if arguments[key] is not None}
    if not options:
        return FitSettings()
    with Document(options).placing_errors():
        return read_node(FitSettings, options, Path())


def _is_circuit(model: object) -> bool:
    if isinstance(model, str):
        return model.strip().lower() in READY_MADE or model.lower().endswith((".yaml", ".yml"))
    return isinstance(model, Mapping | TwoTerminal | os.PathLike)


def _read_circuit(
    model: Any, keys: Mapping[str, Any], band: tuple[float, float] | None
) -> tuple[Model, Data, Circuit | None, Path | None]:
    is_named = isinstance(model, str) and model.strip().lower() in READY_MADE
    document = (
        read_document(Path(model))
        if isinstance(model, str | os.PathLike) and not is_named
        else Document(model)
    )
    if is_network_model(document.data):
        file = open_measurement(keys["file"], Path.cwd())
        rows = rows_in_band(file, band)
        with document.placing_errors():
            return *network_fit(document.data, document.folder, file, rows), None, document.path
    measured = read_node(MeasuredPart, keys, Path.cwd())
    if is_named:
        circuit = circuit_fit(model.strip().lower(), measured, band)
    else:
        with document.placing_errors():
            circuit = circuit_fit(read_part(document.data, document.folder), measured, band)
    return circuit.model, circuit.data, circuit, document.path
