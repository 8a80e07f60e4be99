"""Every element against scikit-rf's own cascade."""

import numpy as np
import pytest
import skrf
from helpers import respond, s_matrix

F = np.linspace(0.3e9, 3e9, 19)
W = 2 * np.pi * F
FREQUENCY = skrf.Frequency.from_f(F, unit="Hz")
MEDIA = skrf.media.DefinedGammaZ0(FREQUENCY, z0=50)
C0 = 299_792_458


def cable(z0, speed=1.0, db_per_m=0.0):
    return skrf.media.DefinedGammaZ0(
        FREQUENCY, z0_port=50, z0=z0, gamma=db_per_m / 8.685889638065 + 1j * W / (speed * C0)
    )


def transformer(turns):
    return skrf.Network(frequency=FREQUENCY, a=np.tile([[turns, 0], [0, 1 / turns]], (len(F), 1, 1)), z0=50)


def across(*impedances):
    return 1 / sum(1 / z for z in impedances)


XL, XC = W * 5e-9, 1 / (W * 2e-12)
CASES = {
    "series R": ({"series": {"R": 20}}, MEDIA.resistor(20)),
    "series L": ({"series": {"L": "5 nH"}}, MEDIA.inductor(5e-9)),
    "series C": ({"series": {"C": "2 pF"}}, MEDIA.capacitor(2e-12)),
    "shunt R": ({"shunt": {"R": 20}}, MEDIA.shunt_resistor(20)),
    "shunt L": ({"shunt": {"L": "5 nH"}}, MEDIA.shunt_inductor(5e-9)),
    "shunt C": ({"shunt": {"C": "2 pF"}}, MEDIA.shunt_capacitor(2e-12)),
    "constant q": ({"shunt": {"L": "5 nH", "q": 30}}, MEDIA.shunt_resistor(XL * (1j + 1 / 30))),
    "L q_at": (
        {"series": {"L": "5 nH", "q": 30, "q_at": "1 GHz"}},
        MEDIA.inductor(5e-9) ** MEDIA.resistor(XL / (30 * np.sqrt(F / 1e9))),
    ),
    "C q_at": (
        {"shunt": {"C": "2 pF", "q": 90, "q_at": "1 GHz"}},
        MEDIA.shunt_resistor(-1j * XC + XC / (90 * 1e9 / F)),
    ),
    "q_exponent": (
        {"series": {"L": "5 nH", "q": 30, "q_at": "1 GHz", "q_exponent": 1}},
        MEDIA.inductor(5e-9) ** MEDIA.resistor(2 * np.pi * 5 / 30),
    ),
    "esr and esl": (
        {"shunt": {"C": "2 pF", "esr": 0.4, "esl": "0.3 nH"}},
        MEDIA.shunt(MEDIA.capacitor(2e-12) ** MEDIA.resistor(0.4) ** MEDIA.inductor(0.3e-9) ** MEDIA.short()),
    ),
    "cp": ({"series": {"L": "5 nH", "esr": 1, "cp": "2 pF"}}, MEDIA.resistor(across(1 + 1j * XL, -1j * XC))),
    "srf": (
        {"shunt": {"L": "5 nH", "srf": 1 / (2 * np.pi * 1e-10)}},
        MEDIA.shunt_inductor(5e-9) ** MEDIA.shunt_capacitor(2e-12),
    ),
    "nested groups": (
        {"series": {"parallel": [{"R": 80}, {"series": [{"L": "5 nH"}, {"C": "2 pF"}, {"R": 3}]}]}},
        MEDIA.resistor(across(80, 3 + 1j * (XL - XC))),
    ),
    "line in degrees": ({"line": {"z0": 75, "degrees": 40, "at": "1 GHz"}}, cable(75).line(C0 / 9e9, "m")),
    "lossy cable": (
        {"line": {"z0": 35, "length": "0.4 m", "velocity_factor": 0.66, "loss": 1.5}},
        cable(35, 0.66, 1.5).line(0.4, "m"),
    ),
    "open stub": (
        {"shunt": {"stub": "open", "z0": 60, "degrees": 25, "at": "1 GHz"}},
        cable(60).shunt_delay_open(C0 / 14.4e9, "m"),
    ),
    "shorted stub": (
        {"shunt": {"stub": "short", "z0": 60, "length": "3 cm", "velocity_factor": 0.7, "loss": 2}},
        cable(60, 0.7, 2).shunt_delay_short(0.03, "m"),
    ),
    "series stub": (
        {"series": {"stub": "short", "z0": 60, "degrees": 25, "at": "1 GHz"}},
        MEDIA.resistor((cable(60).line(C0 / 14.4e9, "m") ** MEDIA.short()).z[:, 0, 0]),
    ),
    "transformer": ({"transformer": {"turns": 1.7}}, transformer(1.7)),
}


@pytest.mark.parametrize("name", CASES)
def test_element_agrees_with_scikit_rf(name):
    element, expected = CASES[name]
    assert np.abs(s_matrix(respond([element], F)) - expected.s).max() < 1e-9


def test_a_cascade_between_complex_ends_gives_power_waves():
    elements, networks = zip(*CASES.values(), strict=True)
    expected = skrf.network.cascade_list(networks)
    expected.renormalize([12 + 30j, 80 - 45j], s_def="power")
    found = s_matrix(respond(elements, F, source="12+30j", load="80-45j"))
    assert np.abs(found - expected.s).max() < 1e-9


def test_a_reactive_source_delivers_what_the_closed_form_says():
    assert respond([], F, source="5+50j").s_power(1, 0) == pytest.approx(4 * 5 * 50 / (55**2 + 50**2))


def test_the_source_sees_turns_squared_times_the_load():
    assert respond([{"transformer": {"turns": 2}}], F, source=200).s_power(0, 0).max() < 1e-25
