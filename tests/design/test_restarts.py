"""The least-squares model that restarts use, and the designs that they reach."""

import numpy as np
import pytest
from helpers import ladder, problem_of

import rfopt
from rfopt.circuit.component import as_batch
from rfopt.design.setup import set_up
from rfopt.goals.grids import Grids
from rfopt.goals.objective import Objective, hinges


def objective_of(spec):
    setup = set_up(problem_of(spec))
    grid = Grids.of(setup.problem, setup.problem.banded_goals, len(setup.space)).coarse
    return Objective(setup.network, setup.space.values, grid), setup.space


def test_the_model_has_the_cost_of_moving_a_reflection_sideways():
    """An L-section at one frequency. Near the match, the cost is |S11|^8 = (x^2 + y^2)^4."""
    spec = {"load": 200, "band": "1 GHz", "network": ladder("sL pC")}
    objective, space = objective_of(spec)
    point = space.points(np.array(list(rfopt.match(spec).values.values()))) + np.array([0.004, 0.003])
    model = objective.linearize(point[None], space.bounds, hinges(objective.goals, 0), 4)

    def reflection(at):
        return objective.grid.respond(objective.network, as_batch(space.values(at[None]))).s(0, 0).item()

    s = reflection(point)
    slopes = np.array([(reflection(point + 1e-7 * step) - s) / 1e-7 for step in np.eye(2)]) * abs(s) / s
    sideways = np.linalg.solve([slopes.real, slopes.imag], [0, 1])
    assert sideways @ model.hessian[0] @ sideways == pytest.approx(8 * abs(s) ** 6, rel=0.03)


def test_probes_that_share_their_stages_give_what_they_give_apart():
    network = [
        {"microstrip": {"width": "0.3..3 mm", "length": "2..20 mm"}},
        {"shunt": {"stub": "open", "width": "0.3..3 mm", "length": "2..9 mm"}},
        {"series": {"L": "tune", "name": "L1"}},
        {"shunt": {"C": "1 pF"}},
        {"series": {"L": "same as L1"}},
    ]
    spec = {"load": 80, "band": "2..3 GHz", "network": network, "parts": {"package": "0402"}}
    objective, space = objective_of(spec | {"substrate": {"er": 4.4, "height": "0.8 mm"}})
    centres = np.random.default_rng(0).uniform(space.bounds.low, space.bounds.high, (7, 1, 5))
    batch = as_batch(space.values((centres + 1e-3 * np.eye(6, 5, -1)).reshape(-1, 5)))
    shared, apart = (objective.grid.respond(objective.network, batch, probes).s_matrix() for probes in (6, 1))
    assert shared == pytest.approx(apart, abs=1e-12)


@pytest.mark.parametrize(("sections", "band"), [(2, (0.8, 1.2)), (5, (0.5, 1.5)), (8, (0.35, 1.65))])
def test_a_low_pass_transformer_reaches_chebyshevs_ripple(sections, band):
    """Matthaei, Proc. IEEE 52, 1964."""
    (low, high), ratio = band, 10
    spec = {
        "source": 5,
        "load": 5 * ratio,
        "band": (low * 1e9, high * 1e9),
        "network": ladder("sL pC " * sections),
    }
    chebyshev = np.cosh(sections * np.arccosh((high**2 + low**2) / (high**2 - low**2)))
    ripple2 = (ratio - 1) ** 2 / (4 * ratio) / chebyshev**2
    found = rfopt.match(spec).to_dict()["goals"][0]["after"]
    assert found == pytest.approx(10 * np.log10(1 + 1 / ripple2), abs=0.02)


@pytest.mark.parametrize("band", ["1 GHz", "999.99..1000.01 MHz"])
def test_of_many_exact_designs_every_seed_gives_the_same_moderate_one(band):
    spec = {"load": "20-35j", "band": band, "network": ladder("sC pL sC pL")}
    first, second = (rfopt.match(spec, seed=seed).values for seed in (0, 1))
    assert first == second
    reactances = [(2e9 * np.pi * value) ** (1 if name[0] == "L" else -1) for name, value in first.items()]
    assert min(reactances) > 15
    assert max(reactances) < 150
