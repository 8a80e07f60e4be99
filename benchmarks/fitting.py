"""Curve fits beside lmfit, both at their defaults.

The data is simulated, unless a folder of NIST's StRD nonlinear regression files is given:
run.py fitting FOLDER. A fit of those is right with 4 digits of each value and 2 of each standard error.
"""

import re
import warnings
from pathlib import Path

import lmfit
import numpy as np
from common import report, timed

import rfopt


def nist_problems(folder):
    """The formula, the inputs, y, the start and the certified table of each problem, from each start."""
    for path in sorted(Path(folder).glob("*.dat")):
        header, _, data = path.read_text().rpartition("Data:")
        left, formula = re.search(r"^ *(y|log\[y\]) *=(.*?)\+ +e\s", header, re.M | re.S).groups()
        formula = " ".join(formula.replace("[", "(").replace("]", ")").split())
        names, rows = zip(*re.findall(r"^ *(b\d+) *=(.*)", header, re.M), strict=True)
        columns, table = np.genfromtxt(data.splitlines(), names=True), np.loadtxt(rows)
        inputs = {name: columns[name].copy() for name in columns.dtype.names if name != "y"}
        y = columns["y"].copy() if left == "y" else np.log(columns["y"])
        for start in table[:, :2].T:
            yield formula, inputs, y, dict(zip(names, start, strict=True)), table


def simulated(points):
    x = np.linspace(0, 10, points)
    y = 3 * np.exp(-0.4 * x) * np.cos(2 * x) + 1 + np.random.default_rng(0).normal(0, 0.05, points)
    return "a*exp(-b*x)*cos(w*x) + c", {"x": x}, y, {"a": 2, "b": 0.3, "w": 1.9, "c": 0.5}


def by_rfopt(formula, x, y, start):
    fit = rfopt.fit(formula, x, y, start=start)
    return [(fit.values[name], fit.stderr[name]) for name in start]


def by_lmfit(formula, x, y, start):
    code, names = compile(formula, "<formula>", "eval"), vars(np) | x
    try:
        fit = lmfit.minimize(lambda p: eval(code, names, p.valuesdict()) - y, lmfit.create_params(**start))
    except ValueError:
        return [(np.nan, np.nan)]
    return [(value.value, value.stderr or np.nan) for value in fit.params.values()]


def on_nist(solve, problems):
    """The median time, and the count that are right."""
    runs = [timed(lambda problem=problem: solve(*problem[:4]), 3) for problem in problems]
    errors = [abs(found / problem[4][:, 2:] - 1) for (_, found), problem in zip(runs, problems, strict=True)]
    return np.median([seconds for seconds, _ in runs]), sum((error < [1e-4, 1e-2]).all() for error in errors)


def main(folder=None):
    warnings.simplefilter("ignore")
    if folder:
        problems = list(nist_problems(folder))
        (ours, right), (theirs, also) = (on_nist(solve, problems) for solve in (by_rfopt, by_lmfit))
        report("NIST, median fit", ours, theirs, "lmfit", f"{right} against {also} right, of {len(problems)}")
    for points in (100, 10_000, 1_000_000):
        problem = simulated(points)
        (ours, found), (theirs, known) = (
            timed(lambda f=f, p=problem: f(*p), 5) for f in (by_rfopt, by_lmfit)
        )
        apart = np.abs(np.divide(found, known)[:, 0] - 1).max()
        report(f"a damped cosine, {points:,} points", ours, theirs, "lmfit", f"{apart:.0e} apart")
