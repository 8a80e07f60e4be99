"""Headings that change what a column's numbers mean."""

from pathlib import Path

import pytest

import rfopt
from rfopt.measured.load_pull import read_load_pull


def test_total_efficiency_is_not_taken_for_radiation_efficiency():
    Path("chamber.csv").write_text("MHz,Total efficiency (%)\n700,40\n960,65\n")
    Path("load.s1p").write_text("# MHz S RI R 50\n700 0.1 0\n960 0.1 0\n")
    load = {"file": "load.s1p", "radiation_efficiency": "chamber.csv"}
    with pytest.raises(rfopt.InputError, match="has the mismatch in it"):
        rfopt.check({"load": load, "band": "800 MHz", "network": []})


def test_loads_in_kilohms_are_scaled():
    Path("pull.csv").write_text("R (kOhm),X (ohm),Pout\n0.05,0,30\n0.15,0,31\n0.05,100,32\n")
    (points,) = read_load_pull(Path("pull.csv"), ["Pout"], 50).points
    assert points.reflections == pytest.approx([0, 0.5, 0.5 + 0.5j])
