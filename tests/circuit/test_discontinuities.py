import numpy as np
import pytest
from helpers import after

import rfopt
from rfopt.circuit.discontinuities import via_inductance

SUBSTRATE = {"er": 3.66, "height": "0.508 mm"}
LINE = {"microstrip": {"width": "1.1 mm", "length": "3 mm"}}
F = np.linspace(2e9, 10e9, 801)


def stub(kind="open", **keys):
    return {"shunt": {"stub": kind, "width": "1.1 mm", "length": "7 mm"} | keys}


def s_of(network, f=F, **substrate):
    return rfopt.prepare(
        {"load": 50, "band": (f[0], f[-1]), "substrate": SUBSTRATE | substrate, "network": network}, f
    ).s([])


@pytest.mark.parametrize(
    "middle",
    [
        [stub()],
        [stub("short")],
        [stub("radial", angle=70)],
        [stub(), stub(width="2 mm")],
        [{"microstrip": {"width": "4 mm", "length": "2 mm"}}],
    ],
)
def test_each_is_lossless_reciprocal_and_symmetric_and_changes_the_response(middle):
    s = s_of([LINE, *middle, LINE])
    assert np.abs(s.conj().mT @ s - np.eye(2)).max() < 1e-9
    assert np.abs(s - s.mT).max() < 1e-9
    assert np.abs(s[:, 0, 0] - s[:, 1, 1]).max() < 0.02
    assert 0.01 < np.abs(s - s_of([LINE, *middle, LINE], discontinuities=False)).max() < 1


def test_equal_widths_have_no_step():
    assert (
        np.abs(s_of([LINE, LINE]) - s_of([{"microstrip": {"width": "1.1 mm", "length": "6 mm"}}])).max()
        < 1e-12
    )


def test_an_open_end_is_near_hammerstads_older_formula():
    spec = {
        "load": 50,
        "band": "1 GHz",
        "network": [{"series": stub(length=0)["shunt"]}],
        "substrate": SUBSTRATE,
    }
    s21 = rfopt.prepare(spec, [1e9]).s([])[0, 1, 0]
    farads = (1 / (100 / s21 - 100)).imag / (2e9 * np.pi)
    u, effective = 1.1 / 0.508, 2.85
    length = 0.412 * 0.508e-3 * (effective + 0.3) / (effective - 0.258) * (u + 0.264) / (u + 0.8)
    assert farads == pytest.approx(length * effective**0.5 / (3e8 * 50), rel=0.2)


def test_a_via_has_the_inductance_that_its_authors_give():
    assert via_inductance(100e-6, 60e-6) == pytest.approx(16e-12, rel=0.05)


def test_tuned_widths_give_what_fixed_ones_do_and_end_on_the_grid():
    network = [
        stub(length="1..12 mm", width="0.3..2 mm"),
        {"microstrip": {"width": "0.3..2 mm", "length": "1..12 mm"}},
        LINE,
    ]
    spec = {
        "load": "110-30j",
        "band": "5.7..5.9 GHz",
        "substrate": SUBSTRATE | {"resolution": "50 um"},
        "network": network,
    }
    result = rfopt.match(spec)
    assert all(abs(value / 50e-6 - round(value / 50e-6)) < 1e-9 for value in result.values.values())
    assert after(rfopt.check(result.save("etched") / "design.yaml")) == pytest.approx(after(result), abs=1e-9)
    assert rfopt.prepare(spec).figures(list(result.values.values()))[0] == pytest.approx(
        after(result), abs=0.01
    )


@pytest.mark.parametrize(
    ("key", "spread", "sides"),
    [("er", "3.66 +- 0.1", (3.56, 3.76)), ("height", "0.5 mm +- 4%", (0.48e-3, 0.52e-3))],
)
def test_the_worst_corner_is_a_board_with_that_substrate(key, spread, sides):
    def checked(value):
        spec = {"load": 50, "band": "5 GHz", "goals": [{"rejection": 3}], "network": [LINE, stub(), LINE]}
        return rfopt.check(spec | {"substrate": SUBSTRATE | {key: value}}, trials=100)

    corner = checked(spread).to_dict()["yield"]["goals"][0]["worst_corner"]
    assert corner == pytest.approx(min(after(checked(side)) for side in sides), abs=0.02)
