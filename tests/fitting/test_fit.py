import math
import tracemalloc

import numpy as np
import pytest
from helpers import DATA, needs_data
from scipy.optimize import curve_fit

import rfopt
from rfopt.solvers.table import methods

X = np.linspace(0, 10, 120)
NOISE = np.random.default_rng(0).standard_normal(len(X))
DECAY = 3 * np.exp(-0.4 * X) + 0.05 * NOISE
START = {"a": 1, "b": 0.1}


def decay(x, a, b):
    return a * np.exp(-b * x)


def numbers(mapping):
    return np.array(list(mapping.values()))


@pytest.mark.parametrize("method", methods("fit"))
def test_every_method_agrees_with_scipy(method):
    expected, covariance = curve_fit(decay, X, DECAY)
    fit = rfopt.fit("a*exp(-b*x)", X, DECAY, start=START, method=method)
    assert fit.converged
    assert numbers(fit.values) == pytest.approx(expected, rel=2e-3 if "stochastic" in method else 1e-5)
    assert numbers(fit.stderr) == pytest.approx(np.sqrt(np.diag(covariance)), rel=5e-3)
    assert fit.correlation["a"]["b"] == pytest.approx(
        covariance[0, 1] / np.sqrt(np.diag(covariance).prod()), rel=5e-3
    )
    assert fit.history.cost.min() == pytest.approx(fit.rms**2)


@pytest.mark.parametrize("method", ["gradient-descent", "stochastic-gradient-descent"])
def test_a_rate_that_is_too_large_is_caught(method):
    fit = rfopt.fit("a*exp(-b*x)", X, DECAY, start=START, method=method, learning_rate=100)
    assert (fit.details.stop, fit.values) == ("diverged", START)


def test_weights_agree_with_scipy():
    sigma = 0.02 + X / 50
    expected, covariance = curve_fit(decay, X, DECAY, sigma=sigma)
    fit = rfopt.fit(decay, X, DECAY, weights=sigma**-2)
    assert numbers(fit.values) == pytest.approx(expected, rel=1e-5)
    assert numbers(fit.stderr) == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-3)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, a, b: a * np.exp(-float(b) * x),
        lambda x, a, b: a * math.exp(-b * x),
        lambda x, a, b: np.array([a * np.exp(-b * point) for point in x]),
        lambda x, a, b: np.max(a) * np.exp(-b * x),  # takes a batch without an error, and gets it wrong
    ],
)
def test_a_function_that_cannot_take_a_batch(function):
    assert rfopt.fit(function, X, DECAY, start=START).values == pytest.approx(
        rfopt.fit(decay, X, DECAY).values, rel=1e-6
    )


def test_a_function_that_needs_all_of_its_input_at_once():
    x = np.linspace(1, 2, 9000)
    assert rfopt.fit(lambda x, a: a * np.cumsum(x), x, 0.3 * np.cumsum(x)).values["a"] == pytest.approx(0.3)


@pytest.mark.parametrize("method", ["auto", "gradient-descent", "newton"])
@pytest.mark.parametrize("bounds", ["10..90 fF", (10e-15, 90e-15)])
def test_femtofarads_fit_as_well_as_ones(method, bounds):
    f = np.linspace(1e9, 90e9, 50)
    y = 1 / (1 + 2j * np.pi * f * 50 * 42e-15)
    fit = rfopt.fit("1/(1 + 2j*pi*f*50*c)", {"f": f}, y, bounds={"c": bounds}, method=method)
    assert fit.values["c"] == pytest.approx(42e-15, rel=1e-6, abs=0)
    assert not fit.warnings


def test_a_value_on_its_bound_and_a_fixed_one_are_reported():
    fit = rfopt.fit("a*exp(-b*x) + c", X, DECAY, bounds={"b": (0, 0.3)}, fixed={"c": 0})
    shape = np.exp(-0.3 * X)
    assert fit.values == pytest.approx({"a": shape @ DECAY / (shape @ shape), "b": 0.3, "c": 0})
    assert fit.details.notes == {"c": "fixed", "b": "on its upper bound"}


@pytest.mark.parametrize("formula", ["a*b*x + c", "(a + b)*x + c"])
def test_parameters_that_the_data_cannot_tell_apart(formula):
    fit = rfopt.fit(formula, X, 2 * X + 1 + NOISE)
    assert "cannot determine a, b" in fit.warnings[0]
    assert fit.to_dict()["stderr"]["a"] is None
    assert fit.stderr["c"] == pytest.approx(
        rfopt.fit("line", X, 2 * X + 1 + NOISE).stderr["intercept"], rel=0.02
    )


@pytest.mark.parametrize("y", [[0, 0, 0, 1, 1, 1], [0, 0, 1, 0, 1, 1]])
def test_separable_classes_are_reported(y):
    assert "separable" in rfopt.fit("logistic", [1, 2, 3, 3 + y[3], 5, 6], y).warnings[0]


def test_a_robust_fit_ignores_outliers():
    y = 2 * X + 1 + 0.1 * NOISE
    clean = rfopt.fit("line", X, y)
    y[-25::2] += 40
    robust = rfopt.fit("line", X, y, robust=True)
    assert abs(rfopt.fit("line", X, y).values["slope"] - 2) > 1
    assert robust.values == pytest.approx(clean.values, abs=0.02)
    assert robust.stderr == pytest.approx(clean.stderr, rel=0.5)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("model", ["gaussian", "lorentzian", "exponential"])
def test_built_in_models_start_themselves_at_any_scale(model, seed):
    random = np.random.default_rng(seed)
    unit, height = 10.0 ** random.integers(-9, 9), random.choice([-1, 1]) * 10 ** random.uniform(-6, 6)
    shift = 0 if model == "exponential" else random.choice([0, 1e5])
    centre, width = random.uniform(2, 8), random.uniform(0.3, 2)
    shape = {
        "gaussian": np.exp(-0.5 * ((X - centre) / width) ** 2),
        "lorentzian": 1 / (1 + (2 * (X - centre) / width) ** 2),
        "exponential": np.exp(-X / centre),
    }[model]
    fit = rfopt.fit(model, (X + shift) * unit, height * (shape + 3 + 0.01 * NOISE))
    truth = (
        [height, -1 / centre / unit]
        if model == "exponential"
        else [height, (centre + shift) * unit, width * unit]
    )
    assert (np.abs(numbers(fit.values) - [*truth, 3 * height]) < 4 * numbers(fit.stderr)).all()
    assert fit.rms == pytest.approx(0.01 * abs(height), rel=0.1)


@pytest.mark.parametrize("model", ["polynomial 3", "c0 + c1*x + c2*x^2 + c3*x^3"])
def test_a_polynomial_far_from_zero(model):
    years, y = 2000 + 3 * X, np.sin(X / 2) + 0.1 * NOISE
    assert rfopt.fit(model, years, y).predict(years) == pytest.approx(
        np.polynomial.Polynomial.fit(years, y, 3)(years), abs=1e-4
    )


def test_polynomial_coefficients_and_errors_agree_with_numpy():
    expected, covariance = np.polyfit(X, DECAY, 4, cov=True)
    fit = rfopt.fit("polynomial", X, DECAY, degree=4)
    assert numbers(fit.values)[::-1] == pytest.approx(expected)
    assert numbers(fit.stderr)[::-1] == pytest.approx(np.sqrt(np.diag(covariance)))


def test_auto_needs_no_start():
    fit = rfopt.fit("a*exp(-((x - c)/w)^2)", 100 * X, 500 * np.exp(-(((X - 7) / 0.6) ** 2)) + NOISE)
    assert np.abs(numbers(fit.values)) == pytest.approx([500, 700, 60], rel=0.01)


def test_a_split_by_order_tests_on_the_last_points():
    fit = rfopt.fit("line", X, DECAY, test=0.25, split="order")
    errors = np.polyval(np.polyfit(X[:90], DECAY[:90], 1), X[90:]) - DECAY[90:]
    assert fit.test.rms == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_rows_with_nan_are_counted():
    fit = rfopt.fit("line", [1, 2, 3, 4], [2, np.nan, 6, 8])
    assert (fit.train.points, fit.warnings[0][:6]) == (3, "1 of 4")


def test_a_million_points_need_little_more_memory_than_the_data():
    x = np.linspace(0, 10, 1_000_000)
    y = decay(x, 3, 0.4) + np.random.default_rng(0).normal(0, 0.1, len(x))
    tracemalloc.start()
    fit = rfopt.fit("a*exp(-b*x) + c", x, y, start=START)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert numbers(fit.values) == pytest.approx([3, 0.4, 0], abs=2e-3)
    assert peak < 6 * y.nbytes


@pytest.mark.parametrize(
    "formula",
    [
        '__import__("os")',
        "9**9**9**9",
        "a*x + 9**9**9**9",
        "x.real*a",
        "[a for a in x]",
        "a*x[0]",
        "lambda: x",
        "a x",
        "a*x" + "+1" * 999,
        "exp(x, a)",
        "a*x + 'b'",
    ],
)
def test_formulas_outside_the_allow_list_are_refused(formula):
    with pytest.raises(rfopt.InputError):
        rfopt.fit(formula, X, DECAY)


def test_e_is_eulers_number_only_as_a_base():
    assert rfopt.fit("y = e*e^(-b*x)", X, decay(X, 3, 0.4)).values == pytest.approx({"e": 3, "b": 0.4})


@needs_data
@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("MGH10", "b1*exp(b2/(x + b3))"),
        ("BoxBOD", "b1*(1 - exp(-b2*x))"),
        ("MGH09", "b1*(x^2 + x*b2)/(x^2 + x*b3 + b4)"),
        ("Bennett5", "b1*(b2 + x)^(-1/b3)"),
        ("Rat43", "b1/(1 + exp(b2 - b3*x))^(1/b4)"),
    ],
)
def test_nists_hard_problems_from_their_far_start(name, formula):
    lines = (DATA / "nist" / f"{name}.dat").read_text().splitlines()
    rows = {
        line.split()[0]: list(map(float, line.split()[2:]))
        for line in lines[40:50]
        if " = " in line and line.split()[0][0] == "b"
    }
    y, x = np.loadtxt(lines[60:]).T
    fit = rfopt.fit(formula, x, y, start={key: row[0] for key, row in rows.items()})
    assert fit.values == pytest.approx({key: row[2] for key, row in rows.items()}, rel=1e-4)
    assert fit.stderr == pytest.approx({key: row[3] for key, row in rows.items()}, rel=1e-2)
