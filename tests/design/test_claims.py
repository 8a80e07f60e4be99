"""What a summary claims has to be so."""

import csv

import numpy as np
import pytest
from helpers import CIRCUITS, DATA, after, epigraph, ladder, needs_data, one_port, respond, write_part

import rfopt
from rfopt.circuit.microstrip import Substrate
from rfopt.parameters import Bounds
from rfopt.solvers.minimax import minimax
from rfopt.units import parse_quantity

FET = CIRCUITS / "data/fet.s2p"
SEARCH = {"search": {"max_parts": 2}}


def resonant(f, r=20, inductance=60e-9, capacitance=2e-12):
    return r + 2j * np.pi * f * inductance + 1 / (2j * np.pi * f * capacitance)


def behind_a_cable(f, delay):
    load = one_port(f, resonant(f))
    load.s = load.s * np.exp(-4j * np.pi * f * delay)[:, None, None]
    return load


def test_a_sweep_too_coarse_for_the_verdict_is_refused_and_the_advised_one_is_enough():
    spec = {"band": "452..456 MHz", "goals": [{"return_loss": 14}], "network": [SEARCH]}
    coarse = np.linspace(50e6, 900e6, 11)
    with pytest.raises(rfopt.InputError, match=r"too few.*Measure 367\.\.541 MHz with at least 101 points"):
        rfopt.match(spec | {"load": one_port(coarse, resonant(coarse))})
    advised = np.linspace(367e6, 541e6, 101)
    result = rfopt.match(spec | {"load": one_port(advised, resonant(advised))})
    exact = {"series": [{"R": 20}, {"L": 60e-9}, {"C": 2e-12}]}
    assert after(result) == pytest.approx(
        after(rfopt.check(spec | {"load": exact, "network": result.network})), abs=0.1
    )
    assert not result.warnings


def test_noise_in_a_dense_sweep_is_not_taken_for_coarseness():
    f = np.linspace(400e6, 500e6, 401)
    load = one_port(f, resonant(f))
    load.s = load.s + np.random.default_rng(0).normal(0, 0.003, (401, 1, 1, 2)) @ [1, 1j]
    spec = {"load": load, "band": "458..460 MHz", "network": []}
    limit = after(rfopt.check(spec)) - 1e-6
    assert rfopt.check(spec, goal=limit).met


@pytest.mark.parametrize("is_taken_out", [True, False])
def test_a_long_cable_does_not_spoil_interpolation(is_taken_out):
    f, at = np.linspace(50e6, 900e6, 101), 436.7e6
    load = {"file": behind_a_cable(f, 10e-9), "delay": 10e-9 * is_taken_out}
    z = behind_a_cable(np.array([at]), 10e-9 * (not is_taken_out)).z[0, 0, 0]
    assert (
        after(rfopt.check({"source": z.conjugate(), "load": load, "band": at, "network": []}, goal=20)) > 35
    )


@pytest.mark.parametrize(
    "keys",
    [
        {"goals": [{"gain": 5}, {"stability": 0.2}]},
        {"goals": [{"gain": 5}, {"stability": 1.0001}]},
        {"load": {"table": {"7.8 GHz": 50, "8 GHz": 50}}, "goals": [{"gain": 5}]},
    ],
)
def test_stability_is_judged_over_all_of_the_devices_data(keys):
    network = [{"block": FET}, {"series": {"R": 5}}]
    result = rfopt.check({"load": 50, "band": "7.8..8 GHz", "network": network} | keys)
    (rule,) = result.to_dict()["required"]
    assert rule["band"][0][0] == 200e6
    assert rule["after"] < 0.5
    assert not result.met
    assert "fails the mu test" in " ".join(result.warnings)


def test_a_limit_below_one_relaxes_its_own_band():
    goals = [{"gain": 5}, {"stability": 0.01, "band": "0.2..8 GHz"}]
    assert rfopt.check({"load": 50, "band": "2.4 GHz", "goals": goals, "network": [{"block": FET}]}).met


@pytest.mark.parametrize("seed", range(12))
def test_nyquists_test_agrees_with_the_poles(seed):
    """A unilateral stage whose input is a negative resistance with a series resonance that has poles of its
    own.
    """
    random, f = np.random.default_rng(seed), np.geomspace(1e7, 1e11, 801)
    negative, source = random.uniform(10, 40), random.uniform(1, 45)
    s = 2j * np.pi * f
    # The negative resistance is shunted by a resonator, so the device is passive far from 1 GHz.
    z = 2 - negative / (1 + s * 1e-9 * 0.8 + 1 / (s * 1e-9 * 0.8) * 25.3)
    device = np.zeros((len(f), 2, 2), complex)
    device[:, 0, 0], device[:, 1, 0], device[:, 0, 1], device[:, 1, 1] = (z - 50) / (z + 50), 2, 1e-6, 0.1
    block = pytest.importorskip("skrf").Network(f=f, f_unit="Hz", s=device)
    result = rfopt.check(
        {"source": source, "load": 50, "band": 1e9, "goals": [{"gain": 1}], "network": [{"block": block}]}
    )
    is_unstable = (
        np.roots([0.8e-9 * (source + 2), source + 2 - negative, 25.3 / 0.8e-9 * (source + 2)]).real.max() > 0
    )
    assert ("Nyquist" in " ".join(result.warnings)) == is_unstable


@needs_data
def test_a_stable_amplifier_is_not_said_to_oscillate():
    device = {"block": DATA / "transistors/BFP640_2V5_10mA_noise.s2p"}
    network = [
        {"series": {"C": "47.721 pF"}},
        {"shunt": {"L": "2.177 nH"}},
        {"series": {"L": "0.5 nH"}},
        device,
    ]
    network += [
        {"shunt": {"series": [{"L": "1.275 nH"}, {"R": 1.938}]}},
        {"series": {"R": 19.021}},
        {"series": {"C": "3.544 pF"}},
    ]
    parts = {"L": {"q": 60}, "C": {"esr": 0.25}}
    assert rfopt.check(
        {"load": 50, "band": "2.4 GHz", "goals": [{"gain": 10}], "network": network, "parts": parts}
    ).met


@pytest.mark.parametrize(
    ("parts", "cause"), [({}, "no lossless network"), ({"L": {"q": 500}}, "both stable and has gain")]
)
def test_a_device_that_cannot_be_stabilized_is_not_shorted(parts, cause):
    network = [*ladder("sL"), {"block": FET}, *ladder("pL")]
    with pytest.raises(rfopt.InputError, match=cause):
        rfopt.match(
            {"load": 50, "band": "2.4 GHz", "goals": [{"gain": 5}], "network": network, "parts": parts}
        )


@pytest.mark.parametrize("resistor", [{"series": {"R": 0.05}}, {"shunt": {"R": "100 kohm"}}])
def test_a_fixed_resistor_does_not_make_heat_a_match(resistor):
    spec = {
        "load": {"series": [{"R": 3}, {"C": "1 pF"}]},
        "band": "820..920 MHz",
        "goals": [{"return_loss": 7}],
    }
    spec["parts"] = {"L": {"q": 30}, "C": {"q": 100}}
    plain, beside = (
        rfopt.match(spec | {"network": [*extra, SEARCH]}).to_dict()["delivered"]["after"]
        for extra in ([], [resistor])
    )
    assert beside == pytest.approx(plain, rel=0.05)


def test_the_limit_allows_for_states_and_for_fixed_parts():
    states = rfopt.match({"load": {"states": {"a": 10, "b": 250}}, "band": "868 MHz", "network": [SEARCH]})
    assert (
        states.to_dict()["limit"]
        == pytest.approx(20 * np.log10(1.5))
        == pytest.approx(after(states), abs=1e-3)
    )
    behind = rfopt.match(
        {"load": 50, "band": "500..1200 MHz", "network": [SEARCH, {"shunt": {"C": "20 pF"}}]}
    )
    bode_fano = 20 / np.log(10) * np.pi / (50 * 20e-12 * 2 * np.pi * 700e6)
    assert behind.to_dict()["limit"] == pytest.approx(bode_fano, abs=0.05)
    between = rfopt.match(
        {
            "load": 50,
            "band": "500..1200 MHz",
            "network": [*ladder("sL"), {"shunt": {"C": "20 pF"}}, *ladder("sL")],
        }
    )
    assert "no obstacle" not in repr(between)


@pytest.mark.parametrize(
    ("network", "dc"),
    [
        ([{"series": {"R": 0.05}}, {"shunt": {"L": "8 nH"}}], "shorts"),
        ([{"series": {"C": "8 pF"}}, {"shunt": {"L": "8 nH"}}], "blocks"),
        ([{"shunt": {"stub": "short", "z0": 50, "degrees": 80, "at": 1e9}}], "shorts"),
        ([{"shunt": {"stub": "open", "z0": 50, "degrees": 10, "at": 1e9}}], "passes"),
        ([{"series": {"stub": "open", "z0": 50, "degrees": 80, "at": 1e9}}], "blocks"),
        ([{"shunt": {"R": "1 kohm"}}], "passes"),
        ([{"block": FET}], None),
    ],
)
def test_what_happens_at_dc(network, dc):
    assert rfopt.check({"load": 50, "band": "1 GHz", "network": network}).to_dict()["dc"] == dc


def test_a_limit_or_a_failure_is_not_called_converged():
    spec = {"load": 200, "band": "0.6..1.4 GHz", "network": ladder("sL pC sL pC")}
    limited = rfopt.match(spec | {"solver": {"method": "minimax", "max_iterations": 2}})
    assert limited.to_dict()["solver"]["stop"] == "max-iterations"
    bounds = Bounds(np.array([-1.0]), np.array([1.0]))
    infeasible = epigraph(lambda x: np.hstack([x, 5 + x**2]), lambda t: np.array([-t, 0]), bounds, (0, 9))
    assert minimax(infeasible, np.array([0.5]), bounds, 100)[2] == "stalled"


@pytest.mark.parametrize(
    "element",
    [
        {"line": {"z0": 100, "length": "100 mm", "velocity_factor": "tune 0.9"}},
        {"microstrip": {"width": "tune 0.03 mm", "length": "tune 0.4 m"}},
        {"shunt": {"stub": "open", "width": "tune 50 mm", "length": "tune"}},
    ],
)
@pytest.mark.parametrize(("load", "band"), [(200, "1 GHz"), (2000, "14 MHz"), ("0.3+40j", "7 MHz")])
def test_check_accepts_what_match_writes(element, load, band):
    result = rfopt.match(
        {"load": load, "band": band, "network": [element], "substrate": {"er": 4.4, "height": "1 mm"}}
    )
    assert after(rfopt.check(result.save("out", plots=False) / "design.yaml")) == pytest.approx(after(result))


def test_listed_values_carry_the_digits_that_the_goal_needs():
    spec = {"load": {"series": [{"R": 0.05}, {"L": "2.5 uH"}]}, "band": "7.074 MHz"}
    result = rfopt.match(spec | {"network": ladder("pC sC")})
    first, second = (
        row["value"] for row in csv.DictReader((result.save("out", plots=False) / "bom.csv").open())
    )
    assert rfopt.check(spec | {"network": [{"shunt": {"C": first}}, {"series": {"C": second}}]}).met
    assert second in repr(result)
    assert parse_quantity(second, "F") != result.values["C2"]


@pytest.mark.parametrize("f", [1e3, 1e6])
def test_thin_copper_has_at_least_its_dc_resistance(f):
    board = Substrate(er=4.4, height=1e-3, thickness=5e-6)
    line = respond([{"microstrip": {"width": "0.2 mm", "length": "0.1 m"}}], [f], load=1e-6, substrate=board)
    v, i = line.input
    assert (v / i).real == pytest.approx(1.68e-8 * 0.1 / (0.2e-3 * 5e-6), rel=0.01)


def test_a_search_beside_a_tuned_value_finds_the_same():
    spec = {
        "load": CIRCUITS / "data/dual_band.s1p",
        "band": ["880..960 MHz", "1710..1880 MHz"],
        "parts": {"L": {"q": 50}},
    }
    spec["goals"] = [{"insertion_loss": 0.1}]
    plain, beside = (
        [
            after(design)
            for design in rfopt.match(spec | {"network": [*extra, {"search": {"max_parts": 5}}]}).alternatives
        ]
        for extra in ([], [{"series": {"R": "1e-6..2e-6"}}])
    )
    assert beside == pytest.approx(plain, abs=0.01)


def test_a_rating_of_power_is_kept_to():
    spec = {"load": 50, "band": "1 MHz", "power": "1 W", "goals": [{"return_loss": 1}]}
    heat = 4 * 50 * 10 / 110**2
    verdicts = [
        rfopt.check(spec | {"network": [{"series": {"R": 10, "max_power": heat * k}}]}).met
        for k in (1.01, 0.99)
    ]
    assert verdicts == [True, False]


def test_a_measured_capacitor_varies_within_its_tolerance(tmp_path):
    f = np.linspace(0.5e9, 1.5e9, 201)
    file = write_part(tmp_path / "part.s2p", f, 1 / (2j * np.pi * f * 2e-12))
    measured, ideal = (
        rfopt.check(
            {"load": "50+79.6j", "band": 1e9, "network": [{"series": part | {"tolerance": "10%"}}]}
        ).yield_fraction
        for part in ({"file": file}, {"C": 2e-12})
    )
    assert 0.3 < measured == pytest.approx(ideal, abs=0.002)
    assert measured < 0.5


def test_many_states_of_stock_parts_take_bounded_memory():
    import tracemalloc

    states = {f"s{k}": complex(20 + k / 10, k / 5 - 30) for k in range(100)}
    parts = {kind: {"values": "E12"} for kind in "LC"}
    spec = {
        "load": {"states": states},
        "band": "1710..2170 MHz",
        "network": ladder("sL pC sC pL"),
        "parts": parts,
    }
    rfopt.match({"load": 20, "band": 1e9, "network": ladder("sL")})  # its imports do not count
    tracemalloc.start()
    rfopt.match(spec)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6


def test_a_part_that_the_typical_board_needs_is_not_omitted_for_the_worst_boards_sake():
    spec = {"source": "3-1j", "load": 50, "band": "1710..1980 MHz", "goals": [{"return_loss": 6}]}
    result = rfopt.match(spec | {"network": ladder("pC sC pL"), "parts": {"package": "0402"}})
    without = [{"shunt": "empty"}, *result.network[1:]]
    assert result.met
    assert not rfopt.check(spec | {"network": without, "parts": {"package": "0402"}}).met
    assert not result.details.design.omitted


def test_where_omitting_a_part_gains_the_figure_without_it_is_given():
    spec = {
        "load": "50+10j",
        "band": "2400..2484 MHz",
        "goals": [{"return_loss": 10}],
        "parts": {"package": "0402"},
    }
    linked = after(rfopt.check(spec | {"network": [{"series": "link"}]}))
    assert (
        f"return loss is about {linked:.3g} dB" in rfopt.match(spec | {"network": ladder("sL")}).warnings[-1]
    )
