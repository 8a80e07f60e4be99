"""Fits a model to data: minimizes the cost, estimates the uncertainty, and judges the result."""

import time

import numpy as np

from rfopt.errors import InputError
from rfopt.fitting.data import Data, split
from rfopt.fitting.estimate import Estimate
from rfopt.fitting.minimize import Minimizer
from rfopt.fitting.model import Model
from rfopt.fitting.result import Fit, Score
from rfopt.fitting.robust import robust_estimate
from rfopt.fitting.settings import FitSettings, Given, parameters_of
from rfopt.fitting.unknowns import Unknowns
from rfopt.fitting.verdict import verdict_on


@np.errstate(all="ignore")
def solve(model: Model, data: Data, settings: FitSettings, given: Given) -> Fit:
    began = time.perf_counter()
    train, held_out = split(data, settings.test, settings.split == "order", settings.seed)
    # Bounds, fixed values and a learning rate refer to the parameters as the user wrote them.
    may_condition = not (given.bounds or given.fixed or settings.learning_rate)
    unknowns = Unknowns(model, parameters_of(model, given), given.fixed, may_condition)
    _check(unknowns, train, settings)
    minimizer = Minimizer(unknowns.objective(train), unknowns.space, settings)
    estimate = _estimate(unknowns, minimizer)
    residuals = minimizer.residuals(estimate.solved_values)
    score = Score.of(train.y, residuals.predicted, model.is_classifier)
    verdict = verdict_on(estimate, residuals, score, settings.method)
    stderr = dict(zip(unknowns.space.names, verdict.stderr.tolist(), strict=True))
    derived, derived_stderr = estimate.derived
    return Fit(
        estimate=estimate,
        settings=settings,
        values=estimate.values | derived,
        stderr=dict.fromkeys(model.names, 0.0) | stderr | derived_stderr,
        notes=dict.fromkeys(given.fixed, "fixed") | dict.fromkeys(derived, "derived") | verdict.notes,
        warnings=(*data.notes, *verdict.warnings),
        doubt=verdict.doubt,
        data=train,
        train=score,
        held_out=held_out,
        test=Score.of(held_out.y, estimate.predict(held_out.x), model.is_classifier) if held_out else None,
        seconds=time.perf_counter() - began,
    )


def _check(unknowns: Unknowns, train: Data, settings: FitSettings) -> None:
    if train.observations < (free := len(unknowns.free)):
        raise InputError(f"{len(train)} points cannot determine {free} parameters. Add data, or fix some.")
    if unknowns.model.is_classifier and settings.robust:
        raise InputError("a logistic model uses the log loss, which has no robust form. Leave robust out.")


def _estimate(unknowns: Unknowns, minimizer: Minimizer) -> Estimate:
    found, objective, settings = minimizer.run(unknowns.space.start), minimizer.objective, minimizer.settings
    if found.spectrum is None:
        raise InputError("the model or its slope is not finite on this data. Give other starts, or bounds.")
    estimate = Estimate(unknowns, objective, found, _variance(unknowns, objective.data, found.cost))
    return robust_estimate(estimate, settings) if settings.robust else estimate


def _variance(unknowns: Unknowns, data: Data, cost: float) -> float:
    """The factor that turns the inverse of half the cost's Hessian into the covariance."""
    if unknowns.model.is_classifier:
        return 0.5 / data.total_weight
    if data.has_sigma:
        return 1 / data.total_weight
    freedom = data.observations - len(unknowns.free)
    return cost / freedom if freedom else np.inf
