"""Two-ports as blocks and as parts. All data here is simulated."""

from pathlib import Path

import numpy as np
import pytest
from helpers import after, write_part

import rfopt
from rfopt.measured.kits import open_kit

F = np.linspace(50e6, 900e6, 60)
JW = 2j * np.pi * F


def two_port(row, form="RI"):
    Path("kit").mkdir(exist_ok=True)
    Path("kit/a.s2p").write_text(f"# MHz S {form} R 50\n100 {row}\n200 {row}\n")
    return "kit/a.s2p"


def check(element, metric="return_loss"):
    return rfopt.check({"load": 50, "band": "150 MHz", "goals": [{metric: 1}], "network": [element]})


@pytest.mark.parametrize(("filler", "form"), [("0 0", "RI"), *((f"{db} 0", "DB") for db in (0, -60, -200))])
def test_transmission_alone_is_refused_whatever_fills_the_rest(filler, form):
    s21 = "0.7027 0.2162" if form == "RI" else "-2.67 17.1"
    name = two_port(f"{filler} {s21} {filler} {filler}", form)
    for element in ({"block": name}, {"series": {"file": name}}):
        with pytest.raises(rfopt.InputError, match="one way"):
            check(element)
    with pytest.raises(rfopt.InputError, match="one way"):
        open_kit("kit", Path.cwd(), "F")


@pytest.mark.parametrize("reverse", ["-60 0 -60 0", "-200 0 0 0", "0 0 0 0"])
def test_an_amplifier_measured_one_way_is_refused(reverse):
    Path("a.s2p").write_text(f"# MHz S DB R 50\n100 -9 20 14 80 {reverse}\n200 -8 10 13 60 {reverse}\n")
    with pytest.raises(rfopt.InputError, match="one way"):
        check({"block": "a.s2p"})


def test_a_forward_sweep_defines_a_part_and_no_block():
    name = two_port("0.297297 -0.216216 0.702703 0.216216 0 0 0 0")
    assert after(check({"series": {"file": name}})) == pytest.approx(8.69, abs=0.01)
    with pytest.raises(rfopt.InputError, match="one way"):
        check({"block": name})


@pytest.mark.parametrize(
    ("row", "gain"),
    [
        ("0.5 0 0.5 0 0.5 0 0.5 0", 0.5),
        ("0 0 1 0 1 0 0 0", 1),
        ("0 0 10 0 0 0 0 0", 10),
        ("0.1 0 3 0 0 0 0.2 0", 3),
    ],
)
def test_constant_columns_of_a_model_are_no_filler(row, gain):
    assert after(check({"block": two_port(row)}, "gain")) == pytest.approx(20 * np.log10(gain), abs=1e-9)


def test_slight_gain_of_a_reciprocal_block_is_taken_out_openly():
    name = two_port("0 0 1.04 0 1.04 0 0 0")
    for element in ({"block": name}, rfopt.Block(name)):
        result = check(element, "noise_figure")
        assert after(result) == pytest.approx(0, abs=1e-9)
        assert "calibration error" in result.warnings[0]
    assert "It is passive" not in str(rfopt.inspect(name))


def test_slight_gain_one_way_is_an_amplifier():
    block = {"block": two_port("0 0 1.03 0 0.01 0 0 0")}
    assert after(check(block, "gain")) == pytest.approx(20 * np.log10(1.03))
    with pytest.raises(rfopt.InputError, match="has gain and no noise data"):
        check(block, "noise_figure")


@pytest.mark.parametrize(
    ("name", "z", "value", "unit"),
    [
        ("7447840168", JW * 68e-9, 68e-9, "H"),
        ("C0402_603", 1 / (JW * 4.2e-9), 4.2e-9, "F"),
        ("AB47N", JW * 45e-9, 47e-9, "H"),
        ("AB47N", JW * 36e-9, 36e-9, "H"),
        ("C0402C101J", 1 / (JW * 97e-12), 100e-12, "F"),
        ("choke", 1 / (1 / (JW * 15e-6) + JW * 1e-12 + 3e-5), 15e-6, "H"),
        ("bypass", 1 / (JW * 100e-9) + JW * 0.5e-9, 100e-9, "F"),
    ],
)
def test_a_part_has_the_value_of_its_data_unless_its_name_agrees(name, z, value, unit):
    write_part(Path(f"kit/{name}.s2p"), F, z + 0.1)
    assert open_kit("kit", Path.cwd(), unit).values == pytest.approx([value], rel=2e-3, abs=0)
