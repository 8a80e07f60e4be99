"""Fits a model to data: minimizes the cost, and estimates the uncertainty."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.errors import InputError
from rfopt.fitting.data import Columns, Data, split
from rfopt.fitting.minimize import Minimizer, Minimum
from rfopt.fitting.model import Model
from rfopt.fitting.objective import Objective, probability
from rfopt.fitting.result import Fit, Score
from rfopt.fitting.settings import FitSettings, parameters_of
from rfopt.parameters import Parameter, Space
from rfopt.solvers.outcome import History, Stop

CAUCHY_WIDTH = 2.385  # in standard deviations: 95% as efficient as least squares on clean data
REWEIGHTINGS = 40
SEPARATED_ERROR = 100.0  # a standard error in log odds past which the classes count as separated


@np.errstate(all="ignore")
def solve(
    model: Model,
    data: Data,
    settings: FitSettings,
    start: Mapping[str, float],
    bounds: Mapping[str, Any],
    fixed: Mapping[str, float],
) -> Fit:
    began = time.perf_counter()
    train, held_out = split(data, settings.test, settings.split == "order", settings.seed)
    free = parameters_of(model, start, bounds, fixed)
    _check(model, train, free, settings)
    with_fixed = _filler(model.names, fixed)
    solved, to_plain, space = _conditioned(model, free, plain=bool(bounds or fixed or settings.learning_rate))
    objective = Objective(solved, train, lambda points: with_fixed(space.values(points)), space.bounds)
    found = Minimizer(objective, space, settings).run(space.start)
    if found.spectrum is None:
        raise InputError("the model or its slope is not finite on this data. Give other starts, or bounds.")
    variance = _variance(objective, found)
    if settings.robust:
        found, objective, variance = _robust(objective, space, settings, found)
    own = space.final_values(found.point)
    errors, correlation = _uncertainty(found, space, own, to_plain, variance)

    def predict(x: Columns) -> Array:
        with np.errstate(all="ignore"):
            predicted = np.array(solved(x, with_fixed(own[None]))[0])
        return probability(predicted) if model.is_classifier else predicted

    scores = [
        Score.of(part.y, predict(part.x), model.is_classifier) if part else None for part in (train, held_out)
    ]
    assert scores[0]
    notes, warnings = _remarks(found, space, errors)
    if model.is_classifier and (
        scores[0].accuracy == 1 or _log_odds_error(objective, found, variance) > SEPARATED_ERROR
    ):
        errors, warnings = np.full(len(errors), np.inf), [_SEPARABLE, *warnings]
    history = History.of(found.steps, space, [settings.solver_name] * len(found.steps))
    paths = to_plain @ np.array(list(history.values.values()))
    plain = replace(objective, model=model, to_values=with_fixed)
    return Fit(
        hypothesis=model.hypothesis,
        cost_name=_cost_name(model, data, settings),
        method=settings.method,
        stop=found.stop,
        seconds=time.perf_counter() - began,
        values=dict(zip(model.names, with_fixed((to_plain @ own)[None])[0].tolist(), strict=True)),
        stderr=dict.fromkeys(model.names, 0.0) | dict(zip(space.names, errors.tolist(), strict=True)),
        units={name: known.unit for name, known in model.known.items()},
        notes=dict.fromkeys(fixed, "fixed") | notes,
        correlation=correlation,
        train=scores[0],
        test=scores[1],
        history=replace(history, values=dict(zip(space.names, paths, strict=True))),
        warnings=(*data.notes, *warnings),
        data=train,
        held_out=held_out,
        predict=predict,
        cost_at=plain.cost,
        pointwise=model.pointwise,
    )


def _check(model: Model, train: Data, free: Sequence[Parameter], settings: FitSettings) -> None:
    if _observations(train) < len(free):
        raise InputError(
            f"{len(train)} points cannot determine {len(free)} parameters. Add data, or fix some."
        )
    if model.is_classifier and settings.robust:
        raise InputError("a logistic model uses the log loss, which has no robust form. Leave robust out.")


def _observations(data: Data) -> int:
    return len(data) * (2 if data.y.dtype.kind == "c" else 1)


def _filler(names: Sequence[str], fixed: Mapping[str, float]) -> Callable[[Array], Array]:
    """From a batch of the free values to a batch of all."""
    if not fixed:
        return lambda values: values
    row, free = [fixed.get(name, 0.0) for name in names], [name not in fixed for name in names]

    def fill(values: Array) -> Array:
        whole = np.tile(row, (len(values), 1))
        whole[:, free] = values
        return whole

    return fill


def _conditioned(model: Model, free: list[Parameter], plain: bool) -> tuple[Model, Array, Space]:
    """The model to solve, the matrix from its values to the user's, and its space."""
    if plain or model.conditioned is None:
        return model, np.eye(len(free)), Space(free)
    conditioned, to_plain = model.conditioned
    starts = np.linalg.solve(to_plain, [parameter.start for parameter in free])
    return (
        conditioned,
        to_plain,
        Space([replace(p, start=start) for p, start in zip(free, starts, strict=True)]),
    )


def _variance(objective: Objective, found: Minimum) -> float:
    """The factor that turns the inverse of half the Hessian into the covariance."""
    data = objective.data
    if objective.model.is_classifier:
        return 0.5 / (len(data) if data.weights is None else float(data.weights.sum()))
    spare = _observations(data) - len(found.point)
    return found.cost / spare if spare else np.inf


def _robust(
    objective: Objective, space: Space, settings: FitSettings, found: Minimum
) -> tuple[Minimum, Objective, float]:
    """The Cauchy loss, by reweighting, with its width from the median error."""
    data, steps = objective.data, found.steps
    given = np.ones(len(data)) if data.weights is None else data.weights
    is_complex = data.y.dtype.kind == "c"
    for _ in range(REWEIGHTINGS):
        squares = given * abs2(objective.model(data.x, objective.to_values(found.point[None]))[0] - data.y)
        # The median of a squared normal error is 0.455 variances; of a complex one, 1.386.
        variance = max(
            float(np.median(squares)) / (1.386 if is_complex else 0.455), 1e-30 * squares.max(), 1e-300
        )
        weights = given / (1 + squares / (CAUCHY_WIDTH**2 * variance))
        objective = objective.on(replace(data, weights=weights))
        last, found = found, Minimizer(objective, space, settings).from_start(found.point)
        steps = steps + found.steps[1:]
        if abs(found.cost - last.cost) <= 1e-5 * found.cost:
            break
    return replace(found, steps=steps), objective, variance / float(weights.sum())


def _uncertainty(
    found: Minimum, space: Space, values: Array, to_plain: Array, variance: float
) -> tuple[Array, Array]:
    """Standard errors and correlations of the user's parameters."""
    assert found.spectrum
    slopes = found.frame.scale * np.where(space.logarithmic, values, [p.scale or 1 for p in space.parameters])
    directions = (found.spectrum.directions * slopes) @ to_plain.T
    sizes = np.sqrt(np.vecdot(directions.T, directions.T))
    units = directions / sizes
    correlation, errors = units.T @ units, sizes * np.sqrt(variance)
    if len(found.spectrum.null_space):
        undetermined = np.abs(to_plain) @ found.spectrum.undetermined > 0
        errors[undetermined], correlation[undetermined], correlation[:, undetermined] = np.inf, np.nan, np.nan
    return np.where(np.isnan(errors), np.inf, errors), correlation


_SEPARABLE = (
    "The classes are perfectly separable, or nearly so: the weights grow without limit, and only their "
    "ratios mean anything. Add data, or give bounds."
)


def _log_odds_error(objective: Objective, found: Minimum, variance: float) -> float:
    """The most that one standard error moves any point's log odds."""
    assert found.spectrum
    moves = found.spectrum.directions * found.frame.scale * np.sqrt(variance)
    points = np.vstack([found.point, found.point + moves])
    log_odds = objective.model(objective.data.thinned(2000).x, objective.to_values(points))
    return float(np.abs(log_odds - log_odds[0]).max())


def _remarks(found: Minimum, space: Space, errors: Array) -> tuple[dict[str, str], list[str]]:
    """A short note on each doubtful parameter, and the warnings."""
    notes: dict[str, str] = {}
    warnings = []
    assert found.spectrum

    if len(found.spectrum.null_space):
        unknown = [name for name, error in zip(space.names, errors, strict=True) if error == np.inf]
        notes |= dict.fromkeys(unknown, "not determined")
        warnings.append(
            f"The data cannot determine {', '.join(unknown)}: other values fit as well. "
            "Fix one, or simplify the model."
        )
    elif np.isinf(errors).any():
        warnings.append(
            "There are as many parameters as points, so the fit is exact and its errors are unknown."
        )
    if not space.bounds.is_open:
        for name, side in zip(
            space.names, space.on_bounds(found.point, 1e-9 * found.frame.scale), strict=True
        ):
            if side:
                notes[name] = f"on its {'upper' if side > 0 else 'lower'} bound"
                warnings.append(f"{name} sits {notes[name]}, so its standard error is only a guide.")
    if found.stop is not Stop.CONVERGED:
        warnings.append(f"The fit stopped as {found.stop}, short of the optimum. {found.stop.advice}")
    return notes, warnings


def _cost_name(model: Model, data: Data, settings: FitSettings) -> str:
    name = "log loss" if model.is_classifier else "Cauchy loss" if settings.robust else "mean squared error"
    return name if data.weights is None else f"weighted {name}"
