import numpy as np
import pytest
from helpers import CIRCUITS, L_SECTION, after, ladder, one_port, problem_of

import rfopt
from rfopt.design.setup import set_up
from rfopt.design.tuning import Tuner
from rfopt.goals.grids import Grids
from rfopt.solvers.differences import finite_difference
from rfopt.solvers.table import methods

STUB = {
    "load": "60-80j",
    "band": "2 GHz",
    "network": [
        {"shunt": {"stub": "short", "z0": 50, "degrees": "80 in 1..179", "at": "2 GHz"}},
        {"line": {"z0": 50, "degrees": "10 in 1..179", "at": "2 GHz"}},
    ],
}
CHIP = {
    "load": CIRCUITS / "data/chip_2g4.s1p",
    "band": "2400..2484 MHz",
    "network": ladder("sC sL pC sL"),
    "parts": {"L": {"range": "0.3..30 nH", "q": 50}, "C": {"range": "0.1..30 pF", "q": 200}},
}


def test_l_section_agrees_with_the_closed_form():
    r, x, z0, w = 200, -100, 100, 2 * np.pi * 500e6
    susceptance = (x + np.sqrt(r / z0 * (r * r + x * x - z0 * r))) / (r * r + x * x)
    reactance = 1 / susceptance + x * z0 / r - z0 / (susceptance * r)
    assert rfopt.match(L_SECTION).values == pytest.approx(
        {"L1": reactance / w, "C1": susceptance / w}, rel=1e-3, abs=0
    )


def test_quarter_wave_transformer():
    line = {"line": {"z0": "tune", "degrees": "tune", "at": "1 GHz"}}
    result = rfopt.match({"load": 200, "band": "0.9..1.1 GHz", "network": [line]})
    assert result.values == pytest.approx({"TL1.z0": 100, "TL1.degrees": 90}, rel=1e-3)


@pytest.mark.parametrize("sections", [2, 3, 4])
def test_chebyshev_transformer_reaches_the_closed_form_ripple(sections):
    line = {"line": {"z0": "tune", "degrees": 90, "at": "1 GHz"}}
    result = rfopt.match({"load": 300, "band": "0.6..1.4 GHz", "network": [line] * sections})
    ripple = (
        (300 - 50) ** 2 / (4 * 300 * 50) / np.cosh(sections * np.arccosh(1 / np.cos(np.radians(54)))) ** 2
    )
    assert after(result) == pytest.approx(-10 * np.log10(ripple / (1 + ripple)), abs=0.005)


def test_the_descents_gradient_agrees_with_the_exact_derivative():
    setup = set_up(problem_of({"load": 20, "band": "1 GHz", "network": [{"series": {"L": "tune 5 nH"}}]}))
    objective = Tuner(setup, Grids.of(setup.problem, setup.problem.banded_goals, 1), print).start.objective
    x2 = (2 * np.pi * 5) ** 2
    shortfall = 31 + 10 * np.log10((30**2 + x2) / (70**2 + x2))
    by_log_l = 10 / np.log(10) * 2 * x2 * (1 / (30**2 + x2) - 1 / (70**2 + x2))
    found = finite_difference(objective.cost, setup.space.start, setup.space.bounds)
    assert found == pytest.approx([2 * shortfall * by_log_l], rel=1e-7)


@pytest.mark.parametrize("spec", [L_SECTION, STUB])
def test_descent_alone_passes_30_db_in_under_100_iterations(spec):
    result = rfopt.match(spec, method="gradient-descent")
    history = result.history
    assert after(result) > 30
    assert len(history) < 100
    assert np.isfinite([history.cost[1:], history.rate[1:], history.gradient_norm[1:]]).all()
    assert len(set(history.rate[1:])) > 1
    assert {name: path[history.cost.argmin()] for name, path in history.values.items()} == pytest.approx(
        result.values
    )


@pytest.mark.parametrize("method", methods("match"))
def test_each_method_works_alone(method):
    assert rfopt.match(L_SECTION, method=method).met


def test_a_far_too_large_fixed_rate_is_caught():
    found = rfopt.match(
        L_SECTION | {"solver": {"method": "gradient-descent", "learning_rate": 1e3}}
    ).to_dict()
    assert found["solver"]["stop"] == "diverged"
    assert found["goals"][0]["after"] >= found["goals"][0]["before"] - 1e-9


def test_the_same_seed_gives_the_same_result():
    assert rfopt.match(CHIP, seed=5).values == rfopt.match(CHIP, seed=5).values


def test_a_value_on_its_bound_is_exact_and_reported():
    result = rfopt.match({"load": "50-100j", "band": "1 GHz", "network": [{"series": {"L": "1..10 nH"}}]})
    assert result.values == {"L1": 10e-9}
    assert "upper bound" in result.warnings[0]


def test_a_needless_part_is_kept_and_called_needless():
    result = rfopt.match({"load": "50-100j", "band": "0.99..1.01 GHz", "network": ladder("sL sR")})
    assert len(result.network) == 2
    assert [warning[:2] for warning in result.warnings if "Omit" in warning] == ["R1"]


def test_weights_set_the_trade_between_goals():
    goals = [{"return_loss": 30, "band": "1 GHz", "weight": 3}, {"return_loss": 30, "band": "2 GHz"}]
    result = rfopt.match(
        {"load": {"series": [{"R": 50}, {"C": "3 pF"}]}, "goals": goals, "network": ladder("sL")}
    )
    assert 3 * (30 - after(result, 0)) == pytest.approx(30 - after(result, 1), abs=0.01)


def test_vswr_and_output_return_loss_say_the_same_of_a_lossless_network():
    spec = {"load": 200, "band": "0.9..1.1 GHz", "network": ladder("sL pC")}
    reflection = 10 ** (-after(rfopt.match(spec)) / 20)
    vswr = after(rfopt.match(spec | {"goals": [{"vswr": 1.1}]}))
    assert vswr == pytest.approx((1 + reflection) / (1 - reflection), abs=1e-3)
    assert 10 ** (-after(rfopt.match(spec | {"goals": [{"output_return_loss": 9}]})) / 20) == pytest.approx(
        reflection, abs=1e-3
    )


@pytest.mark.parametrize("method", methods("match"))
def test_heat_is_not_a_match(method):
    least_loss = after(rfopt.match(CHIP | {"goals": [{"insertion_loss": 0.1}]}))
    assert rfopt.match(CHIP, method=method).details.design.delivery.figure <= least_loss + 0.501


def test_the_heat_rule_says_when_it_binds_and_yields_to_a_loss_goal():
    held = rfopt.match(CHIP)
    free = rfopt.match(CHIP | {"goals": [{"return_loss": 30}, {"insertion_loss": 10}]})
    assert any("Heat is not a match" in warning for warning in held.warnings)
    assert after(free) > after(held) + 1


def test_a_spike_at_one_measured_point_is_reported():
    f = np.linspace(1e9, 2e9, 20001)
    z = np.where(np.arange(len(f)) == 7777, 150.0, 50.0)
    found = rfopt.check({"load": one_port(f, z), "band": "1..2 GHz", "network": []}).to_dict()["goals"][0]
    assert (found["after"], found["worst_at"]) == pytest.approx((6.0206, f[7777]), rel=1e-5)


def test_a_notch_narrower_than_any_grid_is_found():
    trap = {"shunt": {"series": [{"L": "10 mH"}, {"C": 1 / (1e-2 * (2 * np.pi * 1.2345678e8) ** 2)}]}}
    network = [{"series": {"L": "20 nH"}}, trap]
    found = rfopt.check({"load": 50, "band": "100..200 MHz", "network": network}).to_dict()["goals"][0]
    assert found["after"] < 0.01
    assert found["worst_at"] == pytest.approx(1.2345678e8, rel=1e-5)


def test_before_is_the_start_or_else_the_bare_load():
    z = 1 / (1 / (200 - 100j) + 2j * np.pi * 5e8 * 1e-12) + 2j * np.pi * 5e8 * 1e-8
    for network, seen in ((L_SECTION["network"], z), (ladder("sL pC"), 200 - 100j)):
        before = rfopt.match(L_SECTION | {"network": network}).to_dict()["goals"][0]["before"]
        assert before == pytest.approx(-20 * np.log10(abs((seen - 100) / (seen + 100))))


def test_an_elements_own_key_wins_over_parts():
    network = [{"series": {"L": "5 nH", "q": 10, "cp": "0.1 pF"}}, {"shunt": {"L": "9 nH"}}]
    found = rfopt.check(L_SECTION | {"network": network, "parts": {"L": {"q": 50, "srf": "6 GHz"}}}).to_dict()
    assert found["network"] == [
        {"series": {"L": 5e-9, "q": 10, "cp": 1e-13, "name": "L1"}},
        {"shunt": {"L": 9e-9, "q": 50, "srf": 6e9, "name": "L2"}},
    ]
