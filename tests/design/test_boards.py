"""Yield, stress and states."""

import tracemalloc

import numpy as np
import pytest
from helpers import CIRCUITS, after, ladder, needs_ngspice, ngspice, problem_of, write_part

import rfopt
from rfopt.analysis.boards import board_figures
from rfopt.analysis.yields import wilson_interval
from rfopt.circuit.deviations import Deviations
from rfopt.goals.grids import dense_grid

W = 2 * np.pi * 1e9
ANTENNA = CIRCUITS / "data/antenna_868.s1p"


def resonator(inductor, **capacitor):
    network = [{"series": inductor}, {"series": {"C": 1 / (W**2 * 10e-9), **capacitor}}]
    return {"load": 50, "band": 1e9, "network": network}


def exact_yield():
    """|S11| = X / sqrt(X^2 + 100^2), and X is uniform within 10% of the inductor's reactance."""
    rho = 10 ** (-30 / 20)
    return 100 * rho / np.sqrt(1 - rho**2) / (0.1 * W * 10e-9)


@pytest.mark.parametrize("tolerance", ["10%", "±1 nH", ["2 %", "1nH"]])
def test_yield_agrees_with_the_closed_form(tolerance):
    found = rfopt.check(resonator({"L": "10 nH", "tolerance": tolerance}), trials=200_000).to_dict()["yield"]
    assert exact_yield() == pytest.approx(0.504, abs=5e-4)
    assert found["fraction"] == pytest.approx(exact_yield(), abs=0.004)  # 3.5 standard errors
    assert found["goals"][0]["worst_corner"] == pytest.approx(
        -20 * np.log10(6.2832 / abs(100 + 6.2832j)), abs=1e-3
    )


def test_the_interval_holds_the_true_yield_nineteen_times_in_twenty():
    spec = resonator({"L": "10 nH", "tolerance": "10%"})
    intervals = [
        rfopt.check(spec, seed=seed, trials=500).to_dict()["yield"]["interval"] for seed in range(100)
    ]
    assert 89 <= sum(low < exact_yield() < high for low, high in intervals) < 100


def test_a_measured_part_strays_like_an_ideal_one(tmp_path):
    f = np.linspace(0.5e9, 1.5e9, 101)
    coil = write_part(tmp_path / "coil.s2p", f, 2j * np.pi * f * 10e-9)
    assert rfopt.check(resonator({"file": coil, "tolerance": "10%"})).yield_fraction == pytest.approx(
        exact_yield(), abs=0.015
    )


def test_shares_go_as_the_squares_of_the_tolerances():
    spec = resonator(
        {"L": "14 nH", "tolerance": "0.2 nH"}, tolerance="1%"
    )  # 0.2 nH is 2% of the resonant value
    found = rfopt.check(spec).to_dict()["yield"]
    assert found["shares"] == pytest.approx({"L1": 0.8, "C1": 0.2}, abs=0.04)
    assert found["worst_corner"]["L1"] == pytest.approx(14.2e-9)


def test_the_interval_is_wilsons():
    assert wilson_interval(81 / 263, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)  # Newcombe, 1998
    assert wilson_interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)


def test_the_few_frequencies_of_the_trials_give_the_yield_of_a_dense_sweep():
    parts = {"L": {"tolerance": "2%"}, "C": {"tolerance": "2%"}}
    spec = {"load": 200, "band": "0.6..1.4 GHz", "goals": [{"return_loss": 17.5}], "parts": parts}
    result = rfopt.match(spec | {"network": ladder("sL pC sL pC sL pC")}, maximize="margin")
    problem = result.details.built
    margins = (
        board_figures(dense_grid(problem, problem.banded_goals), result.network, Deviations.random(4000, 5))
        - 17.5
    )
    assert 0.1 < result.yield_fraction < 0.9
    assert result.yield_fraction == pytest.approx((margins >= 0).mean(), abs=0.025)


def test_the_worst_corner_of_many_parts_is_found():
    network = [{"series": {"L": "0.1 nH", "tolerance": "10%"}}] * 14
    corner = rfopt.check({"load": 50, "band": 1e9, "network": network}).to_dict()["yield"]["worst_corner"]
    assert list(corner.values()) == pytest.approx([0.11e-9] * 14)


def test_a_million_trials_take_little_memory():
    rfopt.check(resonator({"L": "10 nH", "tolerance": "10%"}))  # its imports do not count
    tracemalloc.start()
    rfopt.check(resonator({"L": "10 nH", "tolerance": "10%"}), trials=1_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6  # one column of all trials would be 8 MB


@pytest.mark.parametrize("values", [None, "E24"])
def test_maximizing_yield_passes_more_boards(values):
    parts = {"L": {"tolerance": "5%", "values": values}, "C": {"tolerance": "5%", "values": values}}
    goals = [{"return_loss": 22}, {"rejection": 12, "band": "2 GHz"}]
    spec = {"load": "12-4j", "band": "950..1050 MHz", "goals": goals, "parts": parts}
    spec["network"] = ladder("pC sL pC sL")
    nominal, centred = rfopt.match(spec, maximize="margin"), rfopt.match(spec, maximize="yield")
    assert centred.met
    assert centred.yield_fraction > nominal.yield_fraction + 0.05


def test_more_parts_are_recommended_only_if_they_buy_yield():
    def sizes(tolerance):
        parts = {"L": {"tolerance": tolerance}, "C": {"tolerance": tolerance}}
        spec = {"load": 250, "band": "0.93..1.07 GHz", "goals": [{"return_loss": 17.5}], "parts": parts}
        result = rfopt.match(spec, max_parts=4)
        return result.details.design.size, min(r.details.design.size for r in result.alternatives if r.met)

    assert sizes("0.01%") == (2, 2)
    assert sizes("2%")[0] > 2


@pytest.mark.parametrize(
    ("written", "cause"), [(5, "needs % or a unit"), ("150%", "below 100%"), ("1 pF", "inductance")]
)
def test_a_tolerance_that_cannot_be_meant_is_refused(written, cause):
    with pytest.raises(rfopt.InputError, match=cause):
        problem_of(resonator({"L": "10 nH", "tolerance": written}))


TUNER = {
    "load": {"series": [{"R": 12}, {"C": "150 pF"}]},
    "band": "7.1 MHz",
    "power": "100 W",
    "network": [
        {"shunt": {"C": "800 pF", "esr": 0.05}},
        {"series": {"parallel": [{"L": "3.5 uH", "esr": 0.9}, {"C": "10 pF"}]}},
    ],
}


@needs_ngspice
def test_stress_agrees_with_ngspice():
    # 100 W available behind 50 ohm is 200 V peak.
    netlist = "V1 s 0 ac 200\nRs s a 50\nC1 a a1 800p\nR1 a1 0 0.05\n"
    netlist += "L1 a m 3.5u\nR2 m b 0.9\nC2 a b 10p\nRl b c 12\nCl c 0 150p"
    a, a1, m, b, c = (v[0] for v in ngspice(netlist, 7.1e6, 7.1e6, 1, ["a", "a1", "m", "b", "c"])[1:])
    stress = rfopt.check(TUNER).to_dict()["stress"]
    found = {name: [peak["value"] for peak in part.values()] for name, part in stress["parts"].items()}
    assert found["C1"] == pytest.approx([abs(a), abs(a1) / 0.05 / 2**0.5, abs(a1) ** 2 / 0.05 / 2], rel=1e-6)
    assert found["L1"] == pytest.approx(
        [abs(a - b), abs(m - b) / 0.9 / 2**0.5, abs(m - b) ** 2 / 0.9 / 2], rel=1e-6
    )
    assert stress["budget"]["delivered"] == pytest.approx(abs(b - c) ** 2 / 12 / 2 / 100, rel=1e-6)


def test_the_shares_of_power_sum_to_one():
    line = {"line": {"z0": 75, "length": "20 m", "velocity_factor": 0.66, "loss": 0.03}}
    budget = rfopt.check(
        TUNER | {"band": "7..7.3 MHz", "network": [*TUNER["network"], line]}
    ).details.stress.budget
    assert budget.reflected + budget.heat + budget.delivered == pytest.approx(1, abs=1e-12)
    assert budget.heat > 0.01


def test_ratings_exclude_the_designs_that_exceed_them():
    spec = {"load": "400-300j", "band": "7..7.2 MHz", "goals": [{"return_loss": 12}], "power": "100 W"}
    spec["network"] = ladder("sC pL sC")

    def highest(result):
        return max(part.voltage.value for part in result.details.stress.parts if part.name[0] == "C")

    free = rfopt.match(spec, goal=12, overrides={"parts.C.range": "20..300 pF"})
    rating = 0.9 * highest(free)
    held = rfopt.match(spec, overrides={"parts.C": {"range": "20..300 pF", "max_voltage": rating}})
    assert highest(held) <= rating
    assert after(held) < after(free)
    over = rfopt.check(spec | {"network": free.network, "parts": {"C": {"max_voltage": rating}}})
    assert not over.met
    assert "OVER" in repr(over)


def test_a_search_keeps_to_ratings_that_bind():
    spec = {"load": "12-150j", "band": "7.1 MHz", "goals": [{"return_loss": 20}], "power": "100 W"}
    result = rfopt.match(spec | {"parts": {"C": {"max_current": "0.5 A"}}}, max_parts=2)
    assert result.met
    assert all(part.current.value <= 0.5 for part in result.details.stress.parts if part.name[0] == "C")


def test_ratings_need_a_power():
    with pytest.raises(rfopt.InputError, match="power"):
        rfopt.match({"load": 20, "band": 1e9, "parts": {"C": {"max_voltage": "50 V"}}})


def test_one_network_serves_every_state():
    states = {"free": ANTENNA, "hand": CIRCUITS / "data/antenna_868_hand.s1p"}
    spec = {"band": "863..870 MHz", "network": ladder("pC sL")}
    both = rfopt.match(spec | {"load": {"states": states}})
    alone = {
        name: after(rfopt.check(spec | {"load": file, "network": both.network}))
        for name, file in states.items()
    }
    assert both.to_dict()["goals"][0]["states"] == pytest.approx(alone, abs=1e-3)
    assert after(both) == pytest.approx(min(alone.values()), abs=1e-3)
    for_free = rfopt.match(spec | {"load": ANTENNA}).network
    assert after(both) > after(rfopt.check(spec | {"load": {"states": states}, "network": for_free})) + 1


def test_a_delay_takes_a_line_out_of_the_measurement():
    spec = {"band": "863..870 MHz", "network": [{"shunt": {"C": "3.9 pF"}}, {"series": {"L": "5.6 nH"}}]}
    line = {"line": {"z0": 50, "degrees": 360 * 42e-12 * 1e9, "at": 1e9}}
    extended = spec | {"load": {"file": ANTENNA, "delay": "42 ps"}, "network": [*spec["network"], line]}
    assert after(rfopt.check(extended)) == pytest.approx(
        after(rfopt.check(spec | {"load": ANTENNA})), abs=1e-9
    )


def test_each_goal_has_its_own_worst_corner():
    goals = [{"insertion_loss": 3}, {"rejection": 1, "band": "3 GHz"}]
    network = [{"series": {"L": "10 nH", "tolerance": "10%"}}]
    found = rfopt.check({"load": 50, "band": "1 GHz", "goals": goals, "network": network}).to_dict()
    losses = [10 * np.log10(1 + (2 * np.pi * henry_hertz / 100) ** 2) for henry_hertz in (11, 27)]
    assert [goal["worst_corner"] for goal in found["yield"]["goals"]] == pytest.approx(losses)
