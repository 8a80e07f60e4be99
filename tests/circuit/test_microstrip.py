import numpy as np
import pytest
import skrf
from helpers import CIRCUITS, after, problem_of
from skrf.media import MLine

import rfopt
from rfopt.circuit.microstrip import Substrate, lines_at, series_in_width

FR4 = {"er": 4.4, "height": "1.6 mm", "thickness": "35 um", "loss_tangent": 0.02}


def media(frequency, width, er=4.4, height=1.6e-3, loss_tangent=0.02):
    return MLine(frequency, z0_port=50, w=width, h=height, t=35e-6, ep_r=er, tand=loss_tangent)


def test_a_tuned_design_rebuilt_in_scikit_rf_agrees():
    result = rfopt.match(CIRCUITS / "microstrip_stub.yaml", overrides={"substrate.discontinuities": False})
    ours = result.to_skrf(with_load=True)
    stub, line = result.to_dict()["microstrip"]
    wide, narrow = (media(ours.frequency, strip["width"], 3.66, 0.508e-3, 0.0037) for strip in (stub, line))
    z = 1 / (1 / 120 + 2j * np.pi * ours.f * 0.35e-12)
    rebuilt = (
        wide.shunt_delay_open(stub["length"], "m")
        ** narrow.line(line["length"], "m")
        ** narrow.load((z - 50) / (z + 50))
    )
    assert abs(rebuilt.s - ours.s).max() < 1e-6


def test_interpolation_in_width_is_as_good_as_a_direct_call():
    board, f = Substrate(er=9.8, height=0.635e-3, thickness=5e-6, loss_tangent=1e-3), np.linspace(0, 30e9, 7)
    widths = np.geomspace(0.05e-3, 8e-3, 23)
    found = lines_at(
        series_in_width(lambda width: board.line(width, f), 0.05e-3, 8e-3), widths[:, None], 0.05e-3, 8e-3
    )
    np.testing.assert_allclose(found, np.stack([board.line(width, f) for width in widths], axis=1), rtol=3e-3)


def test_an_ideal_line_is_also_given_as_width_and_length():
    network = [{"line": {"z0": z0, "degrees": 90, "at": "2.4 GHz"}} for z0 in (70.7, 500)]
    spec = {"load": 100, "band": "2.4 GHz", "substrate": FR4, "network": network}
    strip, too_narrow = rfopt.check(spec).to_dict()["microstrip"]
    line = media(skrf.Frequency(2.4, 2.4, 1, "GHz"), strip["width"])
    assert line.z0_characteristic[0].real == pytest.approx(70.7)
    assert line.gamma[0].imag * strip["length"] == pytest.approx(np.pi / 2)
    assert too_narrow["width"] is None


@pytest.mark.parametrize("keys", [{}, {"width": "3 mm"}, {"z0": "30..110 ohm"}])
def test_a_search_can_use_lines_and_stubs(keys):
    search = {"max_parts": 2, "use": ["line", "stub"], **keys}
    result = rfopt.match(
        {"load": "20-45j", "band": "2.4 GHz", "substrate": FR4, "network": [{"search": search}]}
    )
    assert after(result) > 30
    assert all(
        isinstance(getattr(element, "part", element), rfopt.Line | rfopt.Stub) for element in result.network
    )


def test_a_search_can_mix_lines_with_parts():
    search = {"max_parts": 2, "use": ["C", "line"]}
    result = rfopt.match({"load": "15+5j", "band": "1 GHz", "network": [{"search": search}]})
    assert result.met
    assert sorted(result.values) == ["C1", "TL1.degrees"]


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"network": [{"microstrip": {"width": "1 mm", "length": "5 mm"}}]}, "needs a substrate"),
        (
            {"substrate": FR4, "network": [{"microstrip": {"width": 3, "length": "5 mm"}}]},
            "width and its unit",
        ),
        ({"substrate": FR4, "network": [{"microstrip": {"width": "3 mm", "length": 12}}]}, "in metres"),
        ({"substrate": FR4 | {"height": 1.6}}, "too thick"),
    ],
)
def test_a_forgotten_unit_or_substrate_is_caught(spec, cause):
    with pytest.raises(rfopt.InputError, match=cause):
        rfopt.check(problem_of({"load": 50, "band": 1e9, **spec}))
