"""Touchstone files as instruments and people write them. The data is simulated, but for the last test."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import skrf
from helpers import DATA, after, needs_data, read_network
from hypothesis import given
from hypothesis import strategies as st
from skrf.io import Touchstone

import rfopt
from rfopt.measured.files import open_measurement
from rfopt.measured.measurement import impedance_of

F = np.array([40.0, 55.5, 70.0, 85.0])
Z = np.array([12 - 30j, 48 + 7j, 130 + 95j, 300 - 210j])
S = (Z - 50) / (Z + 50)


def rows(values=S, form="ri", f=F, gap=" "):
    size, angle = np.abs(values), np.angle(values, True)
    pairs = {"ri": (values.real, values.imag), "ma": (size, angle), "db": (20 * np.log10(size), angle)}
    return "".join(gap.join(f"{n:.12g}" for n in row) + "\n" for row in zip(f, *pairs[form], strict=True))


HEAD = "# MHz S RI R 50\n"
CLEAN = HEAD + rows()


def read(content, name="a.s1p"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return open_measurement(name, Path.cwd())


def version_2(kind, values, more=""):
    return f"[Version] 2.0\n# MHz {kind} RI\n[Number of Ports] 1\n{more}[Network Data]\n{rows(values)}[End]\n"


SAME = {
    "windows": ("! 20 °C\n" + CLEAN).replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.encode("utf-16"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "other comments": "! Gamma 测量\n! Port impedance is fine\n" + CLEAN.replace("\n", " ! x\n"),
    "options in another order": "#ri r 50 s mhz\n" + rows(),
    "options left out": "#\n" + rows(form="ma", f=F / 1e3),
    "decibels": "# kHz S dB R 50\n" + rows(form="db", f=F * 1e3),
    "another reference": "# MHz S RI R12.5\n" + rows((Z - 12.5) / (Z + 12.5)),
    "a port impedance": "# MHz S RI\n! Port Impedance 75 0\n" + rows((Z - 75) / (Z + 75)),
    "impedances": "# MHz Z RI R 25\n" + rows(Z / 25),
    "admittances": "# MHz Y MA R 25\n" + rows(25 / Z, "ma"),
    "version 2 admittances": version_2("Y", 1 / Z),
    "version 2 reference": version_2("S", (Z - 75) / (Z + 75), "[Reference]\n75\n"),
    "decimal commas": CLEAN.replace(".", ","),
    "commas between": HEAD + rows(gap=", "),
    "semicolons and decimal commas": HEAD + rows(gap=";").replace(".", ","),
    "quoted by a spreadsheet": '"# MHz S RI R 50",,\n' + rows(gap=","),
    "extra columns": HEAD + rows().replace("\n", " 0 0\n"),
    "unordered": HEAD + rows(S[[2, 0, 3, 1]], f=F[[2, 0, 3, 1]]),
    "a lone mark": "#\n" + CLEAN,
    "commas of both kinds": HEAD + rows(gap="; ").replace(".", ",").replace(";", ","),
    "padded with NUL": CLEAN + "\0" * 301,
    "a table by content": "MHz,R,X\n" + rows(Z, gap=","),
    "blank lines": CLEAN.replace("\n", "\n \t\n"),
    "a comment among the rows": HEAD + rows(S[:2], f=F[:2]) + "! more\n" + rows(S[2:], f=F[2:]),
    "two sweeps": CLEAN + CLEAN,
}


@pytest.mark.parametrize("form", SAME)
def test_each_form_gives_the_same_load(form):
    file = read(SAME[form])
    assert file.f == pytest.approx(F * 1e6)
    assert impedance_of(file.s[:, 0, 0], file.reference[0]) == pytest.approx(Z)


def test_a_name_that_notepad_lengthened_is_still_touchstone():
    assert read(CLEAN, "a.S1P.txt").s[:, 0, 0] == pytest.approx(S)


def test_a_two_port_with_only_a_reflection_is_a_load_and_a_full_one_needs_its_port():
    spec = {"load": "a.s2p", "band": "55.5 MHz", "network": []}
    read(HEAD + rows().replace("\n", " 0 0 0 0 0 0\n"), "a.s2p")
    assert rfopt.check(spec).to_dict()["goals"][0]["after"] == pytest.approx(-20 * np.log10(abs(S[1])))
    read(HEAD + rows().replace("\n", " 0.1 0 0.1 0 0.2 0\n"), "a.s2p")
    with pytest.raises(rfopt.InputError, match="port: 1"):
        rfopt.check(spec)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no data"),
        (HEAD, "no data"),
        ("# MHz S MA\n" + rows(), "negative magnitude"),
        (rows(), "no option line"),
        (CLEAN[: CLEAN.rindex(" ")], "line 5.*cut short"),
        (CLEAN + "90 nan 0\n", "line 6.*NaN"),
        (CLEAN + "90 0.1.2 0\n", "line 6.*not Touchstone"),
        ("<html>404</html>", "line 1.*not Touchstone"),
        (pickle.dumps([0, 1.5]), "not a text file"),
        (CLEAN + "# GHz S MA R 50\n1 0 0\n", "option line changes"),
        (CLEAN + "55.5 0.9 0\n", "repeats 55.5 MHz"),
        ("# MHz S RI R 0\n" + rows(), "reference"),
        (version_2("S", S, "[Mixed-Mode Order] D1,2\n"), "does not fit its ports"),
    ],
)
def test_a_faulty_file_is_refused_for_its_cause(content, cause):
    with pytest.raises(rfopt.InputError, match=cause):
        read(content)


def test_a_repeat_within_noise_is_averaged_openly():
    file = read(CLEAN + rows(S[1:2] + 0.004, f=F[1:2]))
    assert file.s[1, 0, 0] == pytest.approx(S[1] + 0.002)
    assert "mean" in file.notes[0]


def test_a_little_gain_in_the_band_is_a_warning_and_a_lot_an_error():
    spec = {"load": "a.s1p", "band": "40..60 MHz", "network": []}
    read(HEAD + rows(np.array([1.01, 0.5, 0.5, 3]) + 0j))
    assert "calibration noise" in rfopt.check(spec).warnings[0]
    with pytest.raises(rfopt.InputError, match="above the 1 of a passive load"):
        rfopt.check(spec, band="40..85 MHz")


@given(st.integers(0, 2**32), st.integers(1, 5), st.sampled_from(["ri", "ma", "db"]))
def test_what_scikit_rf_writes_reads_back(seed, ports, form):
    random = np.random.default_rng(seed)
    s = random.normal(size=(3, ports, ports, 2)) @ [0.3, 0.3j]
    network = skrf.Network(frequency=skrf.Frequency(1, 3, 3, "GHz"), s=s, z0=float(random.integers(5, 600)))
    network.name = "a"
    file = read(network.write_touchstone(return_string=True, form=form), f"a.s{ports}p")
    assert file.s == pytest.approx(s)
    assert file.reference == pytest.approx(network.z0[0].real)


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "sweep", "a.001"])
@pytest.mark.parametrize("ports", [1, 2, 3, 4, 5])
def test_touchstone_and_its_ports_are_told_by_content(name, ports):
    s = np.random.default_rng(0).normal(size=(3, ports, ports, 2)) @ [0.3, 0.3j]
    network = skrf.Network(frequency=skrf.Frequency(1, 3, 3, "GHz"), s=s, name="a")
    assert read(network.write_touchstone(return_string=True), name).s == pytest.approx(s)


def test_a_load_with_an_unknown_extension_is_data_and_a_spec_with_one_is_a_spec():
    read(CLEAN, "sweep.001")
    Path("a.spec").write_text("load: sweep.001\nband: 55.5 MHz\nnetwork: []\n")
    assert after(rfopt.check("a.spec")) == pytest.approx(-20 * np.log10(abs(S[1])))


def test_an_ordinary_file_is_read_without_scikit_rf():
    read(CLEAN)
    code = (
        "import pathlib, sys; from rfopt.measured.files import open_measurement; "
        "open_measurement('a.s1p', pathlib.Path()); print('skrf' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("header", "rn"),
    [
        ("# GHz S MA R 50\n", 0.38),
        ("[Version] 2.0\n# GHz S MA R 50\n[Number of Ports] 2\n", 19),
        ("[Version] 2.0\n# GHz S MA R 50\n[Number of Ports] 2\n[Reference] 25 75\n", 19),
    ],
)
def test_noise_is_against_the_option_line_and_version_2_has_rn_in_ohms(header, rn):
    data = "2 .9 -26 3.5 157 .04 76 .6 -14\n22 .6 -144 1.3 40 .14 40 .5 -85\n"
    noise = read(f"{header}{data}4 .7 .64 69 {rn}\n", "a.s2p").noise
    optimum = 0.64 * np.exp(1j * np.radians(69))
    assert (noise.resistance[0], noise.optimum[0]) == pytest.approx((19, optimum))
    factor = 10**0.07 + 4 * 19 / 50 * abs(optimum) ** 2 / abs(1 + optimum) ** 2
    spec = {"load": 50, "band": "4 GHz", "goals": [{"noise_figure": 3}], "network": [{"block": "a.s2p"}]}
    assert after(rfopt.check(spec)) == pytest.approx(10 * np.log10(factor))


@needs_data
@pytest.mark.parametrize(
    "name",
    [
        "antennas/handset.s1p",
        "antennas/hf_g5rv.s1p",
        "devices/BFU520_5V_10mA_noise.s2p",
        "devices/QPL9503_5V_noise.s2p",
        *(f"formats/instruments/attenuator_{form}.s2p" for form in ("DB", "MA", "RI")),
        "formats/instruments/e5061b_s12_minus200dB.S2P",
        "formats/instruments/rs_zvb20.s1p",
        "formats/instruments/zconv_50_75.s2p",
        "formats/skrf/Agilent_E5071B.s4p",
        "formats/skrf/ansys_terminal_data.s4p",
        "formats/skrf/hfss_oneport_powerwave.s1p",
        "formats/skrf/hfss_twoport.s2p",
        *(f"formats/spec/ex_{number}.ts" for number in (4, 5, 6, 7, 10, 12, 17)),
        "formats/spec/ex_9.s1p",
        "formats/spec/ex_11.s2p",
        "formats/spec/ex_14.s4p",
    ],
)
def test_public_files_agree_with_scikit_rf(name):
    pytest.importorskip("skrf", "2.3", reason="older ones misread some of these files themselves")
    if not (path := DATA / name).exists():
        pytest.skip("this file is not here")
    file, network = open_measurement(path, DATA), read_network(path)
    network.s_def = Touchstone(path).s_def or "power"
    network.renormalize(np.tile(file.reference, (len(file.f), 1)), "power")
    assert file.f == pytest.approx(network.f)
    assert file.s == pytest.approx(network.s, abs=1e-6)
