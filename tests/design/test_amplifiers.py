"""Blocks, noise and stability, against textbook cases and scikit-rf."""

import numpy as np
import pytest
import skrf
from helpers import CIRCUITS, DATA, after, ladder, needs_data, read_network, respond, s_matrix

import rfopt
from rfopt.analysis.device import planes

FET = CIRCUITS / "data/fet.s2p"
LNA = CIRCUITS / "low_noise_amplifier.yaml"


def textbook(path, s, noise=""):
    path.write_text(f"# GHz S MA R 50\n4 {s}\n{noise}\n")
    return {
        "load": 50,
        "band": "4 GHz",
        "network": [{"search": {"max_parts": 2}}, {"block": path}, {"search": {"max_parts": 2}}],
    }


def test_pozars_amplifier_for_the_most_gain(tmp_path):
    spec = textbook(tmp_path / "a.s2p", "0.72 -116 2.6 76 0.03 57 0.73 -54")
    result = rfopt.match(spec | {"goals": [{"gain": 16.7}]})
    assert after(result) == pytest.approx(16.71, abs=0.005)
    (found,) = rfopt.inspect(tmp_path / "a.s2p").to_dict()["two_port"]
    assert (found["k"], found["max_gain"]) == pytest.approx((1.195, 16.71), abs=0.005)


def test_pozars_low_noise_amplifier(tmp_path):
    spec = textbook(tmp_path / "b.s2p", "0.6 -60 1.9 81 0.05 26 0.5 -60", "4 1.6 0.62 100 0.4")
    result = rfopt.match(spec | {"goals": [{"gain": 8.41}, {"noise_figure": 2}]}).pick(4)
    assert (after(result), after(result, 1)) == pytest.approx((8.41, 2.0), abs=0.005)


def test_a_chain_with_a_block_agrees_with_scikit_rf():
    fet = read_network(FET)
    media = pytest.importorskip("skrf").media.DefinedGammaZ0(fet.frequency)
    network = [{"series": {"L": 2e-9}}, {"block": FET}, {"shunt": {"C": 1e-12}}, {"block": FET}]
    expected = media.inductor(2e-9) ** fet ** media.shunt_capacitor(1e-12) ** fet
    np.testing.assert_allclose(s_matrix(respond(network, fet.f)), expected.s, rtol=1e-9)


def test_a_block_keeps_its_own_references(tmp_path):
    fet = read_network(FET)
    other = fet.copy()
    other.noise = other.noise_freq = None
    other.renormalize([75, 20])
    np.testing.assert_allclose(s_matrix(respond([{"block": other}], fet.f)), fet.s, rtol=1e-9)


def figure(metric, network, band="2.4 GHz", **spec):
    return after(rfopt.check({"load": 50, "band": band, "goals": [{metric: 1}], "network": network, **spec}))


def pad(db):
    k = 10 ** (db / 20)
    arm = {"series": {"R": 50 * (k - 1) / (k + 1)}}
    return [arm, {"shunt": {"R": 100 * k / (k * k - 1)}}, arm]


def test_noise_agrees_with_scikit_rf_and_with_friis():
    fet = read_network(FET)["2.4GHz"]
    alone = figure("noise_figure", [{"block": FET}])
    assert figure("noise_figure", [{"block": FET}], source="20+35j") == pytest.approx(
        10 * np.log10(fet.nf(20 + 35j)[0]), abs=1e-6
    )
    assert figure("noise_figure", [*pad(3), {"block": FET}]) == pytest.approx(alone + 3)
    assert figure("noise_figure", [{"block": FET}] * 2) == pytest.approx(
        10 * np.log10((fet**fet).nf(50)[0]), abs=1e-6
    )


@needs_data
def test_a_pad_before_the_bfu520():
    network = [*pad(3), {"block": DATA / "devices/BFU520_5V_10mA_noise.s2p"}]
    assert figure("noise_figure", network, "400 MHz") == pytest.approx(3.95, abs=0.005)


def test_a_noise_goal_needs_noise_data_over_its_band(tmp_path):
    lines = FET.read_text().splitlines()
    (tmp_path / "none.s2p").write_text("\n".join(lines[:82]))
    (tmp_path / "low.s2p").write_text("\n".join(lines[:90]))
    with pytest.raises(rfopt.InputError, match="no noise data"):
        figure("noise_figure", [{"block": tmp_path / "none.s2p"}])
    with pytest.raises(rfopt.InputError, match="runs past the noise data"):
        figure("noise_figure", [{"block": tmp_path / "low.s2p"}])


def test_an_amplifier_is_stable_by_default():
    result = rfopt.match(LNA)
    assert result.met
    assert result.to_skrf().stability.min() >= 1
    assert result.to_dict()["required"][0]["band"] == [[0.2e9, 8e9]]
    assert "Nothing is known outside" in repr(result)
    assert result.to_dict()["goals"][0]["before"] == pytest.approx(
        figure("gain", [{"block": FET}], "2400..2484 MHz")
    )


def test_loss_does_not_hide_an_unstable_stage():
    """The inner network makes the FET oscillate near 2 GHz. Two pads then give the whole a good mu."""
    inner = [{"shunt": {"L": "2.9 nH"}}, {"block": FET}, {"series": {"L": "12 nH"}}]
    network = [*pad(20), {"series": {"C": "0.2 pF"}}, *inner, *pad(20)]
    result = rfopt.check({"load": 50, "band": "2.4 GHz", "goals": [{"gain": -80}], "network": network})
    assert result.to_skrf().stability.min() > 1
    assert result.to_dict()["required"][0]["after"] < 1
    assert not result.met


def test_ripple_is_the_spread_of_gain_and_can_be_tuned_away():
    gain = read_network(FET)["1-3GHz"].s_db[:, 1, 0]
    assert figure("ripple", [{"block": FET}], "1..3 GHz") == pytest.approx(np.ptp(gain), abs=1e-6)
    shunt = {"shunt": {"series": [{"R": "tune"}, {"L": "tune"}]}}
    network = [shunt, *ladder("sL"), {"block": FET}, shunt, *ladder("sL")]
    assert rfopt.match(
        {"load": 50, "band": "1..3 GHz", "goals": [{"ripple": 0.2}, {"gain": 11}], "network": network}
    ).met


def test_the_circles_are_where_the_reflection_is_one_and_the_noise_is_as_labelled():
    fet = read_network(FET)["2.4GHz"]
    (s11, s12), (s21, s22) = fet.s[0]
    found = planes(
        rfopt.check({"load": 50, "band": 2.4e9, "network": [{"block": FET}]}).details.built, [2.4e9]
    )
    turn = np.exp(1j * np.arange(5))
    for (port,), own, other in ((found.source, s11, s22), (found.load, s22, s11)):
        for stretch in (1, 0.99):
            seen = port.edge.centre + stretch * port.edge.radius * turn
            size = abs(other + s12 * s21 * seen / (1 - own * seen))
            assert size == pytest.approx(1) if stretch == 1 else ((size > 1) == port.is_unstable_inside).all()
    for noise, (centre, radius) in found.noise.items():
        seen = centre + radius * turn
        assert 10 * np.log10([fet.nf(z)[0] for z in 50 * (1 + seen) / (1 - seen)]) == pytest.approx(noise)


def test_a_table_of_impedances_is_a_termination():
    table = {"900 MHz": "4+2j ohm", "1 GHz": "3+1j"}
    spec = {"load": "4+2j", "band": "900 MHz", "network": []}
    assert after(rfopt.check(spec | {"source": {"table": table, "conjugate": True}})) > 200
    assert after(rfopt.check(spec | {"source": {"table": table}})) == pytest.approx(
        -20 * np.log10(abs(4j / (8 + 4j)))
    )
    with pytest.raises(rfopt.InputError, match="runs past the table"):
        rfopt.check(spec | {"source": {"table": table}, "band": "1.1 GHz"})


def test_data_that_ends_near_the_band_with_gain_left_is_pointed_out():
    whole = skrf.Network(CIRCUITS / "data/fet.s2p")
    for device, is_cut in ((whole, False), (whole["0-3ghz"], True)):
        warnings = rfopt.check({"load": 50, "band": "2.4 GHz", "network": [{"block": device}]}).warnings
        assert any("Stability above that is unknown" in warning for warning in warnings) == is_cut
