"""An entry in the table is all that a new solver needs."""

import numpy as np
import pytest
from helpers import CIRCUITS, run, run_json

import rfopt
from rfopt.solvers.newton import newton
from rfopt.solvers.protocol import Solver
from rfopt.solvers.table import SOLVERS

X = np.linspace(0, 4, 30)
SPEC = CIRCUITS / "low_pass_match.yaml"


class Added(Solver):
    def minimize(self, problem, settings):
        return newton(problem.cost, problem.start, problem.bounds, settings)


@pytest.fixture(autouse=True)
def _added(monkeypatch):
    monkeypatch.setitem(SOLVERS, "added", Added())


@pytest.mark.parametrize(
    "solve",
    [
        lambda: rfopt.match(SPEC, overrides={"solver.method": "added"}),
        lambda: rfopt.fit("a*exp(-b*x)", X, 2 * np.exp(-X), method="added"),
    ],
    ids=["match", "fit"],
)
def test_every_report_names_it(solve):
    result = solve()
    assert "added" in str(result)
    assert result.to_dict()["solver"]["method"] == "added"
    assert set(result.history.method) == {"added"}
    assert result.plot_history().axes[0].get_legend_handles_labels()[1] == ["added"]


def test_the_command_line_accepts_it():
    np.savetxt("line.csv", np.column_stack([X, 3 * X]), delimiter=",", header="x,y", comments="")
    assert run_json("fit", "line.csv", "--model", "a*x", "--method", "added")["solver"]["method"] == "added"
    assert "Solver added" in run("match", SPEC, "--method", "added", "--no-plots").output


def test_a_solver_is_offered_only_for_its_jobs():
    with pytest.raises(rfopt.InputError, match="not a choice"):
        rfopt.match(SPEC, method="newton")
    with pytest.raises(rfopt.InputError, match="not a choice"):
        rfopt.fit("a*x", X, X, method="minimax")
