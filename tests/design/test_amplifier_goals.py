"""Impedance, phase, delay, windows and load-pull, against closed forms and scikit-rf."""

from pathlib import Path

import numpy as np
import pytest
import skrf
from helpers import CIRCUITS, after, ladder, read_network

import rfopt

LOW_PASS = [{"series": {"L": "8 nH"}}, {"shunt": {"C": "5 pF"}}, {"series": {"L": "6 nH"}}]


def figures(goals, network=LOW_PASS, **keys):
    spec = {"load": 50, "band": "1 GHz", "goals": goals, "network": network} | keys
    return [goal["after"] for goal in rfopt.check(spec).to_dict()["goals"]]


def by_scikit_rf(f):
    media = skrf.media.DefinedGammaZ0(skrf.Frequency.from_f(f, unit="Hz"))
    return media.inductor(8e-9) ** media.shunt_capacitor(5e-12) ** media.inductor(6e-9)


@pytest.mark.parametrize("source", [50, "3-7j", {"table": {"0.4 GHz": 5, "0.5 GHz": 6}}])
def test_the_presented_impedance_does_not_depend_on_the_source(source):
    s11 = by_scikit_rf([1e9]).s[0, 0, 0]
    z = 50 * (1 + s11) / (1 - s11)
    goals = [{"impedance": "0+40j", "within": 0.1}, {"impedance": 9, "within": 0.1, "z0": 10}]
    expected = [abs(s11 - (40j - 50) / (40j + 50)), abs((z - 10) / (z + 10) + 1 / 19)]
    assert figures(goals, source=source) == pytest.approx(expected, rel=1e-9)


def test_a_harmonic_is_terminated_with_no_source_impedance_there():
    source = {"table": {"0.9 GHz": "10+2j", "1.1 GHz": "9+3j"}, "conjugate": True}
    goals = [{"return_loss": 25}, {"impedance": "0+40j", "within": 0.1, "band": "2 GHz"}]
    result = rfopt.match(
        {"source": source, "load": 50, "band": "1 GHz", "goals": goals, "network": ladder("sL pC sL pC")}
    )
    s11 = result.to_skrf(frequencies=[2e9]).s[0, 0, 0]
    assert result.met
    assert abs(s11 - (40j - 50) / (40j + 50)) == pytest.approx(after(result, 1))
    assert result.to_dict()["delivered"]["after"] > 0.99
    assert after(rfopt.check(result.save("amplifier") / "design.yaml"), 1) == pytest.approx(after(result, 1))


@pytest.mark.parametrize("band", [(1e9, 1e9), (0.8e9, 1.3e9)])
@pytest.mark.parametrize(("keys", "entry"), [({}, (1, 0)), ({"port": "source"}, (0, 0))])
def test_group_delay_agrees_with_scikit_rf(band, keys, entry):
    f = np.arange(band[0] - 1e5, band[1] + 1.5e5, 1e5)
    delays = by_scikit_rf(f).group_delay[1:-1, entry[0], entry[1]].real
    found = figures([{"group_delay": "0.1..2 ns", **keys}], band=band)
    assert found == pytest.approx([delays.max(), delays.min()], rel=1e-4)


def test_a_line_has_its_own_delay_and_phase_in_a_circuit_too():
    line = {"line": {"z0": 50, "degrees": 200, "at": "1 GHz"}}
    goals = [{"group_delay": "1 ns"}, {"phase": "-210..-190 deg"}, {"phase": "150..170 deg"}]
    expected = pytest.approx([200 / 360e9, -200, -200, 160, 160], rel=1e-6)
    assert figures(goals, [line]) == expected
    circuit = {"ports": {"a": 50, "b": 50}, "circuit": [{"nodes": ["a", "b"], **line}]}
    assert [
        g["after"] for g in rfopt.check({"band": "1 GHz", "goals": goals} | circuit).to_dict()["goals"]
    ] == expected


@pytest.mark.parametrize(
    ("goal", "element", "value"),
    [
        ({"insertion_loss": "5..7 dB"}, {"series": {"R": "tune"}}, 100 * (10**0.3 - 1)),
        ({"gain": "-7..-5 dB"}, {"series": {"R": "tune"}}, 100 * (10**0.3 - 1)),
        ({"vswr": "1.5..2.5"}, {"series": {"R": "tune"}}, 50),
        ({"phase": "-50..-40 deg"}, {"series": {"L": "tune"}}, 100 / (2e9 * np.pi)),
        ({"group_delay": "300..500 ps"}, {"line": {"z0": 50, "degrees": "tune", "at": "1 GHz"}}, 144),
    ],
)
def test_a_design_lands_in_the_middle_of_a_window_and_saves_it(goal, element, value):
    result = rfopt.match({"load": 50, "band": "1 GHz", "goals": [goal], "network": [element]})
    assert list(result.values.values()) == pytest.approx([value], rel=2e-3)
    again = rfopt.check(result.save("window") / "design.yaml").to_dict()["goals"]
    assert [own["limit"] for own in again] == [own["limit"] for own in result.to_dict()["goals"]]
    assert rfopt.check(result.details.built).to_dict()["goals"] == again


def pull(load, **keys):
    """A table in which power is linear in the reflection, so that interpolation is exact."""
    rows = [f"{f},{x},{y},{40 + f * x + y}" for f in (1, 2) for x in (-0.5, 0, 0.5) for y in (-0.5, 0, 0.5)]
    Path("pull.csv").write_text("\n".join(["Freq (GHz),gamma_re,gamma_im,Pout (dBm)", *rows]))
    goals = [{"load_pull": {"file": "pull.csv", "at_least": {"pout": 40.2}}}]
    return {"load": 50 * (1 + load) / (1 - load), "band": "1.5 GHz", "goals": goals, "network": []} | keys


def test_load_pull_is_interpolated_and_never_extrapolated():
    inside = rfopt.check(pull(0.2 + 0.1j)).to_dict()
    assert inside["met"]
    assert inside["presented"][0]["columns"] == {"pout": pytest.approx(40.4)}
    assert not rfopt.check(pull(0.1 + 0j)).met
    outside = rfopt.check(pull(0.6 + 0.1j)).to_dict()
    assert (outside["met"], outside["presented"][0]["columns"]) == (False, {"pout": None})
    with pytest.raises(rfopt.InputError, match=r"runs past pull\.csv"):
        rfopt.check(pull(0j, band="2.1 GHz"))
    assert rfopt.check(rfopt.match(pull(-0.6 + 0j, network=ladder("pC sL"))).save("pull") / "design.yaml").met


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ({"phase": 90}, "window"),
        ({"gain": "16..14 dB"}, "low end first"),
        ({"ripple": "1..2 dB"}, "no window"),
        ({"impedance": 5}, "within"),
        ({"gain": 3, "z0": 10}, "reference of an impedance goal"),
        ({"load_pull": {"file": CIRCUITS / "data/load_pull.csv", "at_least": {"PAF": 1}}}, "no column"),
    ],
)
def test_bad_goals_are_refused(goal, message):
    with pytest.raises(rfopt.InputError, match=message):
        figures([goal])


def test_an_amplifier_is_exported_with_its_noise_and_over_all_that_stability_was_judged_on():
    load = skrf.Network(f=[2e9, 2.4e9, 3e9], f_unit="Hz", s=np.zeros(3))
    network = [
        {"series": {"L": "2 nH", "q": 30}},
        {"block": CIRCUITS / "data/fet.s2p"},
        {"shunt": {"R": 200}},
    ]
    spec = {"load": load, "band": "2.4 GHz", "goals": [{"noise_figure": 3}], "network": network}
    result = rfopt.check(spec)
    for exported in (read_network(result.save("noise") / "network.s2p"), result.to_skrf()):
        assert exported.f[[0, -1]] == pytest.approx([0.2e9, 8e9])
        for source in (50, 20 + 30j):
            figure = 10 * np.log10(exported.nf(source)[np.abs(exported.f - 2.4e9).argmin()])
            assert figure == pytest.approx(after(rfopt.check(spec, source=source)), abs=1e-6)
    with pytest.raises(rfopt.InputError, match="runs past"):
        result.to_skrf(frequencies=[1e9, 9e9])
