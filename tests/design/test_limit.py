import numpy as np
import pytest
from helpers import CIRCUITS, DATA, after, needs_data, one_port, problem_of, run, run_json

import rfopt
from rfopt.analysis.limit import limit_of

RC = {"parallel": [{"R": 1}, {"C": 2}]}
BODE_FANO_DB = 20 * np.pi / np.log(10)


def resonator(q, f0=1e9, ohms=50):
    w = 2 * np.pi * f0
    return {"parallel": [{"R": ohms}, {"C": q / (w * ohms)}, {"L": ohms / (w * q)}]}


def centred(width, f0=1e9):
    low = f0 * (np.hypot(1, width / 2) - width / 2)
    return [(low, low + width * f0)]


def limit(load, band, goal=None):
    problem = problem_of({"load": load, "band": band})
    return limit_of([problem.load], problem.bands, goal)


@pytest.mark.parametrize(
    ("load", "band", "closed_form"),
    [
        (RC, "0..1 rad/s", BODE_FANO_DB / 2),
        (RC, ["0.5..0.8 rad/s", "2..2.4 rad/s"], BODE_FANO_DB / 2 / 0.7),
        (resonator(5), centred(0.1), BODE_FANO_DB / 0.5),
        (resonator(10), centred(0.1), BODE_FANO_DB),
        (resonator(250), centred(0.1), BODE_FANO_DB / 25),
        (resonator(10), "0.95..1.05 GHz", BODE_FANO_DB * 0.95 * 1.05),
        ({"series": [{"L": 2.3}, {"parallel": [{"R": 1}, {"C": 1.2}]}]}, "0..1 rad/s", 11.063),
        (
            {"series": [{"R": 40}, {"L": "120 nH"}]},
            "295..405 MHz",
            BODE_FANO_DB * 40 / (120e-9 * 2 * np.pi * 110e6),
        ),
    ],
)
def test_the_limit_agrees_with_closed_forms(load, band, closed_form):
    assert limit(load, band).figure == pytest.approx(closed_form, abs=0.05)


def test_a_resistor_or_a_single_frequency_sets_no_limit():
    assert limit({"R": 10}, "1..2 GHz").figure is None
    assert limit(resonator(100), "1.1 GHz").figure is None


@pytest.mark.parametrize("goal", [15, 40])
def test_the_widest_band_agrees_with_the_closed_form(goal):
    found = limit(resonator(10), "0.95..1.05 GHz", goal)
    ((low, high),) = found.widest
    assert BODE_FANO_DB * low * high / 1e9 / (10 * (high - low)) == pytest.approx(goal, rel=0.01)
    assert found.is_impossible == (goal == 40)


@pytest.mark.parametrize("seed", range(6))
def test_no_lossless_design_beats_the_limit(seed):
    random = np.random.default_rng(seed)
    core = resonator(random.uniform(4, 40), random.uniform(0.8e9, 1.2e9), random.uniform(15, 300))
    load = {"series": [core, {"L": random.uniform(0.5e-9, 8e-9)}]}
    band = [(0.9e9, random.uniform(1e9, 1.3e9)), (1.6e9, 1.7e9)][: 1 + seed % 2]
    result = rfopt.match(
        {
            "load": load,
            "band": band,
            "goals": [{"return_loss": 99}],
            "network": [{"search": {"max_parts": 5}}],
        }
    )
    assert 0 < after(result) < result.to_dict()["limit"]


def measured_resonator(points=2001, noise=0.003, q=10):
    f, random = np.linspace(0.8e9, 1.2e9, points), np.random.default_rng(0)
    network = one_port(f, 80 / (1 + 1j * q * (f / 1e9 - 1e9 / f)))
    network.s += noise * (
        random.standard_normal(network.s.shape) + 1j * random.standard_normal(network.s.shape)
    )
    return network


def test_a_goal_is_impossible_only_above_the_ceiling():
    near, far = (rfopt.inspect(measured_resonator(), centred(0.1), goal=goal) for goal in (28, 35))
    assert near.limit == pytest.approx(BODE_FANO_DB, abs=0.15)
    assert "impossible" not in str(near)
    assert "35 dB is impossible" in str(far)


def test_inspect_finds_the_resonance_in_noise():
    (found,) = rfopt.inspect(measured_resonator()).to_dict()["resonances"]
    assert found["kind"] == "parallel"
    assert (found["frequency"], found["resistance"], found["q"]) == pytest.approx((1e9, 80, 10), rel=0.03)


def test_inspect_voices_its_doubts():
    assert "too coarse" in rfopt.inspect(measured_resonator(22, 0, 60)).details.warnings[0]
    active = measured_resonator(noise=0)
    active.s *= 1.4
    found = rfopt.inspect(active, "0.8..0.9 GHz").to_dict()
    assert "above 1" in found["warnings"][0]
    assert found["limit"] is None


def test_the_command_line():
    chip = CIRCUITS / "data/chip_2g4.s1p"
    found = run_json("inspect", chip, "--band", "2400..2484MHz")
    missed = run_json("match", CIRCUITS / "wifi_out_of_reach.yaml")
    assert (found["points"], found["frequency_range"]) == (201, [2e9, 3e9])
    assert (found["return_loss"], found["limit"]) == pytest.approx(
        (missed["goals"][0]["before"], missed["limit"])
    )
    assert "an estimate" in run("inspect", chip, "--band", "2300..2600MHz").stdout


@needs_data
@pytest.mark.parametrize(
    ("name", "band", "expected"),
    [("ringslot_wband", "78..98 GHz", 15.87), ("hf_g5rv", ["3.5..3.8 MHz", "14..14.35 MHz"], 25.26)],
)
def test_measured_antennas_agree_with_a_solution_by_fft(name, band, expected):
    assert rfopt.inspect(DATA / "antennas" / f"{name}.s1p", band).limit == pytest.approx(expected, abs=0.05)
