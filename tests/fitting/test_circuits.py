from pathlib import Path

import numpy as np
import pytest
import skrf
from helpers import DATA, after, needs_data, one_port, run, run_json

import rfopt


def jw(f):
    return 2j * np.pi * f


def across(*impedances):
    return 1 / sum(1 / z for z in impedances)


RF, CRYSTAL = np.linspace(0.1e9, 3e9, 201), np.linspace(9.99e6, 10.03e6, 801)
LM = 1 / (20e-15 * (2 * np.pi * 1e7) ** 2)
CASES = {
    "series-rlc": (RF, 12 + jw(RF) * 9e-9 + 1 / (jw(RF) * 2e-12), [12, 9e-9, 2e-12]),
    "parallel-rlc": (RF, across(400, jw(RF) * 3e-9, 1 / (jw(RF) * 4e-12)), [400, 3e-9, 4e-12]),
    "capacitor": (RF, 0.3 + jw(RF) * 0.5e-9 + 1 / (jw(RF) * 22e-12), [22e-12, 0.3, 0.5e-9]),
    "inductor": (
        RF,
        across(0.8 + jw(RF) * 47e-9 * (1 - 1j / (40 * np.sqrt(RF / 2e9))), 1 / (jw(RF) * 0.1e-12)),
        [47e-9, 40, 0.8, 0.1e-12],
    ),
    "crystal": (
        CRYSTAL,
        across(1 / (jw(CRYSTAL) * 5e-12), 15 + jw(CRYSTAL) * LM + 1 / (jw(CRYSTAL) * 20e-15)),
        [5e-12, 15, LM, 20e-15],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_ready_made_circuits_start_themselves(name):
    f, z, truth = CASES[name]
    network = one_port(f, z)
    network.s += 1e-4 * np.random.default_rng(0).standard_normal(network.s.shape)
    fit = rfopt.fit(name, network)
    assert list(fit.values.values()) == pytest.approx(truth, rel=0.02, abs=0)
    assert fit.predict(f[50]) == pytest.approx(z[50], rel=0.01)
    assert not fit.warnings


@pytest.mark.parametrize("fixture", ["series", "shunt"])
@pytest.mark.parametrize("references", [[50, 50], [50, 75]])
def test_a_two_port_is_read_in_its_fixture(fixture, references):
    f, z, truth = CASES["capacitor"]
    media = skrf.media.DefinedGammaZ0(skrf.Frequency.from_f(f, unit="Hz"), z0=50)
    network = media.resistor(z) if fixture == "series" else media.shunt_resistor(z)
    network.renormalize(references)
    assert list(rfopt.fit("capacitor", network, fixture=fixture).values.values()) == pytest.approx(
        truth, rel=1e-5, abs=0
    )


def test_a_circuit_of_ones_own_is_fitted_and_pasted_into_a_spec():
    z = jw(RF) * 2e-9 + across(120, jw(RF) * 5e-9, 1 / (jw(RF) * 3e-12))
    one_port(RF, z).write_touchstone("part")
    Path("model.yaml").write_text(
        "series:\n  - L: tune\n  - parallel: [{R: tune}, {L: tune}, {C: 1..10 pF}]\n"
    )
    values = run_json("fit", "part.s1p", "--model", "model.yaml")["values"]
    assert values == pytest.approx({"L1": 2e-9, "R1": 120, "L2": 5e-9, "C1": 3e-12}, rel=1e-6, abs=0)
    assert run("fit", "part.s1p", "--model", "model.yaml").exit_code == 0
    Path("spec.yaml").write_text(
        Path("results/part-fit/circuit.yaml").read_text() + "band: 3 GHz\nnetwork: []\n"
    )
    assert after(rfopt.check("spec.yaml")) == pytest.approx(-20 * np.log10(abs((z[-1] - 50) / (z[-1] + 50))))


@needs_data
@pytest.mark.parametrize(("name", "nominal"), [("06HP47N.s2p", 47e-9), ("11SQ39N.S2P", 39e-9)])
def test_a_vendors_inductor_fits_its_nominal_value(name, nominal):
    assert rfopt.fit("inductor", DATA / "kits/coilcraft" / name).values["L1"] == pytest.approx(
        nominal, rel=0.02
    )
