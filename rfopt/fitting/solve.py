"""Fits a model to data: minimizes the cost, and estimates the uncertainty."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.errors import InputError
from rfopt.fitting.data import Columns, Data, split
from rfopt.fitting.minimize import Minimizer, Minimum
from rfopt.fitting.model import Model
from rfopt.fitting.objective import Objective, probability
from rfopt.fitting.result import Fit, Score
from rfopt.fitting.settings import FitSettings, parameters_of
from rfopt.fitting.verdict import explains_nothing, has_structure
from rfopt.parameters import Parameter, Space
from rfopt.solvers.outcome import History, Stop

CAUCHY_WIDTH = 2.385  # in standard deviations: 95% as efficient as least squares on clean data
REWEIGHTINGS = 40
SMALL_MOVE = 0.05  # of a standard error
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
    objective = _objective(solved, train, space, fixed)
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

    predicted = predict(train.x)
    score = Score.of(train.y, predicted, model.is_classifier)
    notes, warnings = _remarks(found, space, errors, settings.method)
    doubt = _doubt(model, train, predicted, score, len(free))
    warnings += [_DOUBTS[doubt]] if doubt else []
    # Each row moves the values by a small share of one standard error, along one independent direction.
    assert found.spectrum
    moves = found.spectrum.directions * found.frame.scale * (SMALL_MOVE * np.sqrt(variance))

    def stderr_of(function: Callable[[Array], Array]) -> Array:
        """Of a function of all the solved values."""
        with np.errstate(all="ignore"):
            above, below = (function(objective.to_values(found.point + side * moves)) for side in (1, -1))
        squares = abs2(above - below).sum(axis=0) / (2 if np.iscomplexobj(above) else 1)
        return np.asarray(np.sqrt(squares) / (2 * SMALL_MOVE))

    values = dict(zip(model.names, with_fixed((to_plain @ own)[None])[0].tolist(), strict=True))
    derived = {name: float(value) for name, value in model.derived(values).items()} if model.derived else {}

    def derived_at(rows: Array) -> Array:
        assert model.derived
        return np.column_stack(list(model.derived(dict(zip(model.names, rows.T, strict=True))).values()))

    def curve_at(x: Columns, rows: Array) -> Array:
        return probability(solved(x, rows)) if model.is_classifier else solved(x, rows)

    if model.is_classifier and (
        score.accuracy == 1 or _log_odds_error(objective, found, variance) > SEPARATED_ERROR
    ):
        errors, warnings = np.full(len(errors), np.inf), [_SEPARABLE, *warnings]
    history = History.of(found.steps, space, [settings.solver_name] * len(found.steps))
    paths = to_plain @ np.array(list(history.values.values()))
    plain = replace(objective, model=model, to_values=with_fixed)
    n, weights = _observations(train), objective.data.weights
    total = len(train) if weights is None else float(weights.sum())
    deviance = total * found.cost * (2 if model.is_classifier else 1)
    misfit = deviance if train.has_sigma or model.is_classifier else n * np.log(deviance / n + 1e-300)
    return Fit(
        hypothesis=model.hypothesis,
        cost_name=_cost_name(model, data, settings),
        method=settings.method,
        stop=found.stop,
        seconds=time.perf_counter() - began,
        values=values | derived,
        stderr=dict.fromkeys(model.names, 0.0)
        | dict(zip(space.names, errors.tolist(), strict=True))
        | (dict(zip(derived, stderr_of(derived_at).tolist(), strict=True)) if derived else {}),
        units={name: known.unit for name, known in model.known.items()},
        notes=dict.fromkeys(fixed, "fixed") | dict.fromkeys(derived, "derived") | notes,
        correlation=correlation,
        train=score,
        test=Score.of(held_out.y, predict(held_out.x), model.is_classifier) if held_out else None,
        history=replace(history, values=dict(zip(space.names, paths, strict=True))),
        warnings=(*data.notes, *warnings),
        data=train,
        held_out=held_out,
        predict=predict,
        cost_at=plain.cost,
        pointwise=model.pointwise,
        chi_square=deviance if train.has_sigma else None,
        aic=float(misfit + 2 * len(free)),
        bic=float(misfit + len(free) * np.log(n)),
        doubt=doubt,
        freedom=np.inf if train.has_sigma or model.is_classifier else n - len(free),
        noise=0.0 if model.is_classifier else float(np.sqrt(variance * total)),
        stderr_at=lambda x: stderr_of(partial(curve_at, x)),
        rise_at=lambda name, value: (
            (_cost_with(model, objective.data, free, values, name, value) - found.cost) / variance
        ),
    )


def _objective(model: Model, data: Data, space: Space, fixed: Mapping[str, float]) -> Objective:
    with_fixed, places = (
        _filler(model.names, fixed),
        np.eye(len(model.names))[[n not in fixed for n in model.names]],
    )
    steps = np.array([parameter.scale or 1.0 for parameter in space.parameters])
    constant = None if space.logarithmic.any() else steps[:, None] * places

    def value_slopes(points: Array) -> Array:
        if constant is not None:
            return np.asarray(constant)
        return np.asarray(np.where(space.logarithmic, space.values(points), steps)[..., None] * places)

    return Objective(model, data, lambda points: with_fixed(space.values(points)), space.bounds, value_slopes)


@np.errstate(all="ignore")
def _cost_with(
    model: Model, data: Data, free: Sequence[Parameter], best: Mapping[str, float], name: str, value: float
) -> float:
    """The least cost with one parameter held at a value. Beyond its bounds, that is infinite."""
    if any(p.name == name and not p.low <= value <= p.high for p in free):
        return np.inf
    space = Space([replace(p, start=best[p.name]) for p in free if p.name != name])
    fixed = {own: best[own] for own in model.names if own not in space.names} | {name: value}
    objective = _objective(model, data, space, fixed)
    if not len(space):
        return float(np.nan_to_num(objective.cost(space.start[None])[0], nan=np.inf))
    return Minimizer(objective, space, FitSettings()).from_start(space.start).cost


_DOUBTS = {
    "explains nothing": "This fit explains no more than a constant would. "
    "Check the model and the columns, or give starts.",
    "leaves structure": "The residuals are not noise: the model misses something, "
    "and the standard errors are too small.",
}


def _doubt(
    model: Model, data: Data, predicted: Array, score: Score, free: int
) -> Literal["explains nothing", "leaves structure"] | None:
    """A model that is linear in its parameters has one optimum, so a flat result is a finding."""
    if model.is_classifier:
        return None
    if not model.is_convex and explains_nothing(score, free):
        return "explains nothing"
    return "leaves structure" if has_structure(data, predicted) else None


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
    if data.has_sigma and data.weights is not None:
        return 1 / float(data.weights.sum())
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


def _remarks(found: Minimum, space: Space, errors: Array, method: str) -> tuple[dict[str, str], list[str]]:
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
        warnings.append(f"The fit stopped as {found.stop}, short of the optimum. {found.stop.advice(method)}")
    return notes, warnings


def _cost_name(model: Model, data: Data, settings: FitSettings) -> str:
    name = "log loss" if model.is_classifier else "Cauchy loss" if settings.robust else "mean squared error"
    return name if data.weights is None else f"weighted {name}"
