import pytest
from hypothesis import given
from hypothesis import strategies as st

from rfopt import InputError
from rfopt.units import engineering, parse_impedance, parse_quantity, parse_range


@pytest.mark.parametrize(
    ("unit", "value", "texts"),
    [
        ("H", 4.7e-9, ["4n7", "4N7", "4.7nh", "4,7 nH", "0.0047 µH", "0.0047 μH", "4.7e-9", "4n7H"]),
        ("F", 1.5e-12, ["1p5", "1,5 pF", "1500 fF", "1.5PF"]),
        ("H", 4.7e-6, ["4R7 uH", "4u7"]),
        ("F", 2.0, ["2 F", "2"]),
        (
            "Hz",
            868e6,
            ["868 mhz", "868MHZ", "0.868 GHz", "868M", "868_000_000", "868_000 kHz", "868\u00a0MHz"],
        ),
        ("Hz", 0.868, ["868 mHz"]),
        ("ohm", 4.7, ["4R7", "4R7 ohm", "4.7 Ω", "4.7 Ω", "4.7 Ohms", "4700 mohm"]),
        ("m", 0.508e-3, ["20 mil", "0.508mm", "508 um"]),
        ("W", 0.1, ["20 dBm", "100 mW", "-10 dBW"]),
    ],
)
def test_spellings_of_one_quantity(unit, value, texts):
    assert [parse_quantity(text, unit) for text in texts] == pytest.approx(
        [value] * len(texts), abs=0, rel=1e-12
    )


@pytest.mark.parametrize("text", ["50+j25", "50 + 25j ohm", "(50+25i) Ω", "50+j*25", "5_0+2_5j", 50 + 25j])
def test_spellings_of_an_impedance(text):
    assert parse_impedance(text) == 50 + 25j


@pytest.mark.parametrize("text", ["2400..2484 MHz", "2400-2484mhz", "2.4 GHz – 2484 MHz", "2,4 to 2.484 GHz"])
def test_spellings_of_a_range(text):
    assert parse_range(text, "Hz") == (2400e6, 2484e6)


@pytest.mark.parametrize(
    "text", ["4.7 pF", "1,500 nH", "nan", "1e999", "4.7.1 nH", "", True, "4 7 nH", "4__7 nH", "4_ nH"]
)
def test_what_is_not_surely_an_inductance_is_refused(text):
    with pytest.raises(InputError):
        parse_quantity(text, "H")


def test_an_inductor_marked_with_an_r_is_no_resistor():
    with pytest.raises(InputError):
        parse_quantity("4R7 uH", "ohm")


@given(st.floats(1e-17, 1e17), st.sampled_from(["H", "F", "Hz", "ohm", "s", "m", "W", ""]))
def test_what_is_written_reads_back_exactly(value, unit):
    assert parse_quantity(engineering(value, unit, None), unit) == value
