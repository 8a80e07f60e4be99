"""Each worked example, against an answer found another way."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT
from PIL import Image
from scipy.optimize import minimize

import rfopt


def example(name):
    return runpy.run_path(str(ROOT / "docs/examples" / f"{name}.py"))


def test_straight_line():
    fit = example("straight_line")["fit"]
    train = fit.details.data
    expected = np.linalg.lstsq(np.column_stack([train.x["x"], np.ones(70)]), train.y)[0]
    assert list(fit.values.values()) == pytest.approx(expected, rel=1e-5)
    assert (fit.train.points, fit.test.points) == (70, 30)
    assert Image.open("results/straight_line/descent.gif").n_frames > 5


def test_machining_cost():
    found = example("machining_cost")
    assert found["fit"].values == pytest.approx({"holes": 1375, "volume": -60, "bias": -3375})
    expected = np.linalg.lstsq(np.array([[3, 10], [5, 50], [4, 25]]), [150, 500, 625])[0]
    assert list(found["no_bias"].values.values()) == pytest.approx([*expected, 0], rel=1e-4)
    assert Path("results/machining_cost/surface.png").exists()


def test_logistic_regression():
    found = example("logistic_regression")
    features = np.column_stack([*found["boards"].values(), np.ones(200)])
    expected = minimize(
        lambda w: np.logaddexp(0, (1 - 2 * found["passed"]) * (features @ w)).sum(), np.zeros(3)
    ).x
    chance = 1 / (1 + np.exp(-features @ expected))
    errors = np.sqrt(np.diag(np.linalg.inv(features.T * chance * (1 - chance) @ features)))
    for fit in (found["descent"], found["newton"], rfopt.fit("logistic", found["boards"], found["passed"])):
        assert list(fit.values.values()) == pytest.approx(expected, rel=1e-4)
        assert list(fit.stderr.values()) == pytest.approx(errors, rel=1e-3)
    assert 3 * len(found["newton"].history) < len(found["descent"].history)
    assert found["fixed"].details.stop == "diverged"


def test_local_minimum():
    found = example("local_minimum")
    assert np.sort(found["CURVE"].deriv().roots())[::2] == pytest.approx([-4.17, 0.04, 4.25], abs=0.01)
    assert np.median(found["plain_ends"]) == pytest.approx(4.25, abs=0.02)
    assert found["blown_up"] == 0
    assert found["escaped"].mean() > 0.7
    assert found["stayed"].mean() > 0.51


def test_twenty_unknowns():
    found = example("twenty_unknowns")
    fit, truth = found["fit"], found["truth"]
    pulls = np.array([(fit.values[name] - truth[name]) / fit.stderr[name] for name in truth])
    assert len(pulls) == 20
    assert np.abs(pulls).max() < 3.5
    assert 0.5 < pulls.std() < 1.5
