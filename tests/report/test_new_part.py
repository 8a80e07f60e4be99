"""The manual's constant-phase element is right in every export with no code but its own class."""

import re
from pathlib import Path

import numpy as np
import pytest
from helpers import needs_ngspice, ngspice

import rfopt
from rfopt.analysis.dc import dc_state
from rfopt.circuit.parts import PART_KINDS
from rfopt.report.summary.text_schematic import one_line

PAGE = Path(__file__).parents[2] / "docs/architecture.md"
PART = {"q0": 1e-10, "n": 0.8}


@pytest.fixture(autouse=True)
def constant_phase():
    section = PAGE.read_text(encoding="utf-8").split("## Add an element")[1]
    exec(re.findall(r"```python\n(.*?)```", section, re.S)[0], {"__name__": __name__})
    yield
    del PART_KINDS["q0"]


def checked(network):
    return rfopt.check({"load": 50, "band": "0.9..1.1 GHz", "network": network})


def test_it_is_named_with_both_values_in_every_view():
    result = checked([{"series": PART}])
    folder, text = result.save("out", plots=False), one_line(result.network).removeprefix("series ")
    assert [float(number) for number in text.split(", n ")] == [1e-10, 0.8]
    assert text in str(result)
    assert text in (folder / "schematic.svg").read_text(encoding="utf-8")
    assert f'CPE1,"{text}",,,constant phase element' in (folder / "bom.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arm", "n", "state"),
    [
        ("series", 0.8, "blocks"),
        ("series", 0.05, "blocks"),
        ("shunt", 0.8, "passes"),
        ("shunt", -1, "shorts"),
    ],
)
def test_its_dc_behaviour_follows_from_its_impedance(arm, n, state):
    assert dc_state(checked([{arm: {"q0": 1e-10 if n > 0 else 1e8, "n": n}}]).network) == state


@needs_ngspice
def test_its_spice_stand_in_is_right_at_mid_band_and_declared():
    netlist = checked([{"series": PART}]).to_spice()
    f, v = ngspice(f"{netlist}\nV1 s 0 AC 2\nRs s a 50\nX1 a b match\nRl b 0 50", 0.9e9, 1.1e9, 3, ["a"])
    z = 1 / (1e-10 * (2j * np.pi * f) ** 0.8)
    error = np.abs(v - 1 - z / (z + 100))
    assert error[1] < 1e-8
    assert "Approximated: 'CPE1'" in netlist
    assert error.max() == pytest.approx(float(re.findall(r"by at most (\S+)\.", netlist)[0]), rel=0.1)
