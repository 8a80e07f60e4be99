"""CITI, MDIF, complex cells and missing signs. The data is simulated, but for the last test."""

from pathlib import Path

import numpy as np
import pytest
from helpers import DATA

import rfopt
from rfopt.measured.files import open_measurement, read_settings
from rfopt.measured.measurement import impedance_of

F, Z = np.linspace(140e6, 150e6, 11), 30 + 1j * np.linspace(-70, 50, 11)
S, S75 = (Z - 50) / (Z + 50), (Z - 75) / (Z + 75)
DB, DEG = 20 * np.log10(abs(S)), np.angle(S, True)


def rows(form, *columns):
    return "".join(form.format(*row) + "\n" for row in zip(*columns, strict=True))


def write(text):
    Path("a.out").write_text(text, encoding="utf-8")
    return Path("a.out")


def citi(data, *arrays, variables="", lists=""):
    blocks = "".join(f"BEGIN\n{rows('{},{}', *array)}END\n" for array in arrays)
    sweep = "SEG_LIST_BEGIN\nSEG 140e6 150e6 11\nSEG_LIST_END\n"
    return f"CITIFILE A.01.00\nNAME D\n{variables}VAR FREQ MAG 11\n{data}\n{lists}{sweep}{blocks}"


def mdif(s, bias=1):
    head = f"VAR bias(real) = {bias}\nBEGIN ACDATA\n% freq(real)\n% S[1,1](complex)\n"
    return head + rows("{}\n{} {}", F, s.real, s.imag) + "END\n"


FORMS = {
    "citi": citi("DATA S[1,1] RI", (S.real, S.imag)),
    "citi in dB": citi("DATA S DBANGLE", (DB, DEG)),
    "citi impedance": citi("DATA Z[1,1] MAGANGLE", (abs(Z), np.angle(Z, True))),
    "citi at 75 ohm": citi("DATA S[1,1] RI\nDATA PortZ[1] RI", (S75.real, S75.imag), ([75] * 11, [0] * 11)),
    "mdif": mdif(S),
    "older mdif": "BEGIN ACDATA\n# AC( MHZ S MA R 75 FC 1 0 )\n% F n11x n11y\n"
    + rows("{} {} {}", F / 1e6, abs(S75), np.angle(S75, True))
    + "END\n",
    "ltspice polar": "Freq.\tS11(v1)\n" + rows("{:e}\t({:.9e}dB,{:.9e}°)", F, DB, DEG),
    "ltspice step": "Freq.\tZin(v1)\nStep Information: C=1p\n" + rows("{:e}\t{:e},{:e}", F, Z.real, Z.imag),
    "ltspice reordered": "S11(v1)\tHz\n" + rows('"{:.9e},{:.9e}"\t{:e}', S.real, S.imag, F),
    "python": "Hz,S11\n" + rows("{},{}", F, S.tolist()),
    "pandas": ",freq_hz,Z\n" + rows("{},{},{}", range(11), F, Z.tolist()),
    "numpy": "# Hz S11\n" + rows(" ({:.9e})  ({:.9e})", F + 0j, S),
    "matlab": "Freq (Hz),Z (ohm)\n" + rows("{},{}{:+}i", F, Z.real, Z.imag),
    "antscope": "#Frequency(MHz);R;X\n" + rows("{},{},{}", F / 1e6, Z.real, Z.imag),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_load(form):
    file = open_measurement(write(FORMS[form]), Path.cwd())
    assert file.f == pytest.approx(F)
    assert impedance_of(file.s[:, 0, 0], file.reference[0]) == pytest.approx(Z)


BOTH = np.r_[S, S75]
TWO_SWEEPS = {
    "mdif": mdif(S) + mdif(S75, 2),
    "citi": citi(
        "DATA S[1,1] RI",
        (BOTH.real, BOTH.imag),
        variables="VAR bias MAG 2\n",
        lists="VAR_LIST_BEGIN\n1\n2\nVAR_LIST_END\n",
    ),
}


@pytest.mark.parametrize("form", TWO_SWEEPS)
def test_several_sweeps_are_named_by_their_variables_and_are_no_single_load(form):
    settings = read_settings(write(TWO_SWEEPS[form]))
    assert list(settings) == ["bias=1", "bias=2"]
    assert settings["bias=2"].s[:, 0, 0] == pytest.approx(S75)
    with pytest.raises(rfopt.InputError, match="bias=1; bias=2"):
        rfopt.inspect("a.out")


CAPACITIVE = 30 + 1 / (2j * np.pi * np.linspace(50e6, 500e6, 11) * 10e-12)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FORMS["citi"][:-60], "cut short"),
        (FORMS["mdif"][:-4], "no END"),
        (FORMS["older mdif"].replace("#", "!"), "no option line"),
        ("Hz,RL (dB),Phase (deg)\n" + rows("{},{},{}", F, DB, abs(DEG)), "no sign"),
        ("Hz,R,X\n" + rows("{},{},{}", F, Z.real, abs(Z.imag)), "no sign"),
        ("Hz,R,X\n" + rows("{},{},{}", F, CAPACITIVE.real, abs(CAPACITIVE.imag)), "no sign"),
        ("# Hz S DB R 50\n" + rows("{} {} {}", F, DB, abs(DEG)), "no sign"),
    ],
)
def test_a_faulty_file_is_refused_for_its_cause(text, cause):
    with pytest.raises(rfopt.InputError, match=cause):
        rfopt.inspect(write(text))


def test_an_inductive_load_has_its_sign():
    text = "Hz,R,X\n" + rows("{},{},{}", F, Z.real, Z.imag + 71)
    assert impedance_of(open_measurement(write(text), Path.cwd()).s[:, 0, 0]) == pytest.approx(Z + 71j)


@pytest.mark.parametrize(
    ("name", "setting", "f", "s11"),
    [
        ("ltspice_filter.txt", "", 40e6, -0.2611479 - 0.1932926j),
        ("siglent_s11_smith.csv", "", 100e6, (-53.162082 - 41.60872j) / (46.837918 - 41.60872j)),
        ("test_1p_citi.cti", "Cm=7e-16", 710e6, 0.99999995 - 0.00031227j),
        ("test_1p_citi_2_ri.cti", "", 1, -1.31189e-3 - 1.4798e-3j),
        ("test_1p_gmdif.mdf", "Cm=8e-16", 710e6, 0.99999994 - 0.00035688j),
        ("test_2p_gmdif.mdf", "Cm=7e-16", 710e6, 0.9999999 - 0.00031227j),
    ],
)
def test_public_exports(name, setting, f, s11):
    if not (path := DATA / "exports" / name).exists():
        pytest.skip("this file is not here")
    file = read_settings(path)[setting]
    assert (file.f[0], file.s[0, 0, 0]) == pytest.approx((f, s11), abs=1e-7)
