"""Microstrip discontinuities in the SPICE subcircuit, against ngspice."""

import re

import numpy as np
import pytest
from helpers import needs_ngspice, ngspice

import rfopt
from rfopt.report.traces import network_s

SUBSTRATE = {"er": 3.66, "height": "0.762 mm"}
LOSSY = {"loss_tangent": 0.004, "thickness": "35 um"}


def line(width, length):
    return {"microstrip": {"width": width / 1e3, "length": length / 1e3}}


def stub(kind, width, length, arm="shunt", **more):
    return {arm: {"stub": kind, "width": width / 1e3, "length": length / 1e3, **more}}


NETWORKS = {
    "steps": [line(0.3, 5), line(4, 6), line(4, 1), line(1.6, 3)],
    "tee": [line(1.6, 5), stub("open", 1, 4), line(3, 5)],
    "negative arms": [line(0.2, 5), stub("short", 0.2, 4), line(0.2, 5)],
    "cross": [line(1.6, 5), stub("open", 3, 3), stub("short", 0.5, 5), stub("open", 1, 2)],
    "radial": [stub("radial", 0.6, 3, angle=70), line(1.6, 5)],
    "no length": [stub("open", 0.3, 0), line(1.6, 5), stub("short", 1, 0)],
    "in series": [stub("short", 1, 2, "series"), stub("radial", 1, 3, "series", angle=60)],
    "beside pads": [{"series": {"C": "2 pF", "package": "0402"}}, stub("open", 1, 3), line(1, 3), line(3, 3)],
}


def errors(network, **substrate):
    """How far ngspice's S11 is from rfopt's at mid-band and at worst, and the error that the file states."""
    spec = {"load": 50, "band": "5..6 GHz", "substrate": SUBSTRATE | substrate, "network": network}
    result = rfopt.check(spec)
    built, netlist = result.details.built, result.to_spice()
    bench = f"{netlist}\nV1 s 0 AC 2\nRs s a 50\nX1 a b match\nRl b 0 50"
    found = []
    for sweep in ((built.middle, built.middle, 1), (5e9, 6e9, 41)):
        f, v = ngspice(bench, *sweep, ["a"])
        found.append(np.abs(v - 1 - network_s(built, f)[:, 0, 0]).max())
    return *found, float(re.findall(r"by at most (\S+)\.", netlist)[0])


@needs_ngspice
@pytest.mark.parametrize("kind", NETWORKS)
@pytest.mark.parametrize(
    ("substrate", "most"), [({}, 1e-6), ({"discontinuities": False}, 1e-6), (LOSSY, 5e-3)]
)
def test_ngspice_agrees_at_mid_band_and_the_stated_error_is_true(kind, substrate, most):
    middle, worst, stated = errors(NETWORKS[kind], **substrate)
    assert middle < most
    assert worst == pytest.approx(stated, rel=0.1, abs=1e-6)
