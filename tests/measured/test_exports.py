"""Tables as loads. All data here is simulated."""

from pathlib import Path

import numpy as np
import pytest
from helpers import after, run_json

import rfopt
from rfopt.measured.files import open_measurement
from rfopt.measured.measurement import impedance_of

F = np.array([400e6, 450e6, 500e6, 550e6])
Z = np.array([12 - 30j, 48 + 7j, 130 + 95j, 300 - 210j])
S, S75, Y = (Z - 50) / (Z + 50), (Z - 75) / (Z + 75), 1 / Z
DB, DEG, RI, RX = 20 * np.log10(abs(S)), np.angle(S, True), (S.real, S.imag), (Z.real, Z.imag)
SWR, ONES = (1 + abs(S)) / (1 - abs(S)), np.ones(4)


def write(header, *columns):
    gap = next((gap for gap in "\t;," if gap in header.split("\n")[-1]), "\t" if "\t" in header else ",")
    rows = [gap.join(f"{n:.12g}" for n in row) for row in zip(*columns, strict=True)]
    Path("a.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
    return "a.csv"


FORMS = {
    "!PNA\nBEGIN CH1_DATA\nFreq(Hz),S11(DB),S11(DEG)": (F, DB, DEG),
    "Freq(Hz),S22(REAL),S22(IMAG)": (F, *RI),
    "freq[Hz];re:Trc1_S11;im:Trc1_S11;": (F, *RI),
    "freq[Hz];db:Trc1_S11;ang:Trc1_S11;": (F, DB, DEG),
    "Frequency,S11_Real,S11_Imag": (F, *RI),
    "FreqMHz,ReS11,ImS11": (F / 1e6, *RI),
    '"Freq [GHz]","mag(S(1,1)) []","ang_rad(S(1,1)) [rad]"': (F / 1e9, abs(S), np.angle(S)),
    '"Freq [GHz]","im(Z(1,1)) [kOhm]","re(Z(1,1)) [ohm]"': (F / 1e9, Z.imag / 1e3, Z.real),
    '#"Frequency / GHz"\t"S1,1 [Re]"\t"S1,1 [Im]"\t"Ref.Imp. [Re]"\t"Ref.Imp. [Im]"\n#-----': (
        F / 1e9,
        S75.real,
        S75.imag,
        75 * ONES,
        0 * ONES,
    ),
    "#Frequency(MHz);R;X": (F / 1e6, *RX),
    "f (kHz)\tRs (Ω)\tXs (Ω)\tSWR\tPhase": (F / 1e3, *RX, SWR, DEG),
    "Freq MHz,|Z|,θ (°)": (F / 1e6, abs(Z), np.angle(Z, True)),
    "Freq MHz,Real (ohm),Imag (ohm)": (F / 1e6, *RX),
    "Freq MHz,G (mS),B (mS)": (F / 1e6, 1e3 * Y.real, 1e3 * Y.imag),
    "Frequency (Hz),VSWR,Return loss (dB),Phase (deg)": (F, SWR, -DB, DEG),
    "Frequency (Hz),RL,Phase": (F, DB, DEG),
    "Frequency (Hz),|S11| (dB),∠S11": (F, DB, DEG),
    "Frequency (Hz),S11 magnitude,S11 phase": (F, DB, DEG),
    "Freq(Hz),S11 re,S11 im,R,X": (F, *RI, *RX),
    "Freq(Hz),S21 dB,S11 dB,S11 deg": (F, DB - 9, DB, DEG),
    "PNT,FREQ1.GHZ,REAL1,IMAG1": (np.arange(4), F / 1e9, *RI),
    "Freq (MHz),S11 G (S),S11 B (S)": (F / 1e6, Y.real, Y.imag),
    "freq[Hz];re:Trc1_Y<-S11;im:Trc1_Y<-S11": (F, Y.real, Y.imag),
    "Frequency,S11_Resistance,S11_Reactance": (F, *RX),
    "Frequency,S11 Real (Ohm),S11 Imag (Ohm)": (F, *RX),
    "f/MHz,R/kΩ,X/kΩ": (F / 1e6, Z.real / 1e3, Z.imag / 1e3),
    "f/Hz,G/S,B/S,Cs (F)": (F, Y.real, Y.imag, ONES),
    "freq/Hz,Re(Z)/Ohm,-Im(Z)/Ohm": (F, Z.real, -Z.imag),
    "Freq [GHz],re(Y(1,1)) [mSie] - f0='2GHz',im(Y(1,1)) [mSie]": (F / 1e9, 1e3 * Y.real, 1e3 * Y.imag),
    "Freq [GHz],mag(St(T1,T1)),ang_deg(St(T1,T1)) [rad]": (F / 1e9, abs(S), np.angle(S)),
    "frequency;r S[1,1];i S[1,1]": (F, *RI),
    "Frequency (Hz)\tZ' (Ohm)\t-Z'' (Ohm)": (F, Z.real, -Z.imag),
    "Freq(Hz),Z′,Z″": (F, *RX),
    "Freq(Hz),Z'(a),Z''(b)": (F, *RX),
    "Freq(Hz),Zreal,Zimag": (F, *RX),
    "Frequency,S11_Magnitude,S11_Magnitude (linear),S11_Phase,S11_Quality Factor,": (
        F,
        DB,
        abs(S),
        DEG,
        ONES,
    ),
    "Freq(Hz),Roof S11 (dB),Phase (deg),Temperature (°C)": (F, DB, DEG, ONES),
    "Freq(Hz),S11 roof (dB),S11 roof (deg)": (F, DB, DEG),
    "Meas Type,S11\nFormat,Smith,R+jX\n\nTrace Data\nFrequency,Formatted Data": (F, *RX, ONES),
    "Meas Type,S11\nFormat,Polar,Log/Phase\nFrequency,Formatted Data": (F, DB, DEG),
    "f,G,B\nHz,mS,mS": (F, 1e3 * Y.real, 1e3 * Y.imag),
    "Freq (Hz),S11 re,S11 im,Z0 (ohm)": (F, S75.real, S75.imag, 75 * ONES),
    "! Z0: 7.500000E+01\nFreq (Hz),S11 re,S11 im": (F, S75.real, S75.imag),
    "A 300 ohm dipole\nFreq (Hz),R,X": (F, *RX),
    "Frequency,Magnitude,Phase\nMHz,dB,deg": (F / 1e6, DB, DEG),
    "Reference impedance: 75 ohm\nFreq (Hz),Gamma real,Gamma imag": (F, S75.real, S75.imag),
}


@pytest.mark.parametrize("header", FORMS)
def test_each_form_gives_the_same_load(header):
    file = open_measurement(write(header, *FORMS[header]), Path.cwd())
    assert file.f == pytest.approx(F)
    assert impedance_of(file.s[:, 0, 0], file.reference[0]) == pytest.approx(Z)


@pytest.mark.parametrize(
    ("header", "columns", "cause"),
    [
        ("Freq (Hz),S11 (dB)", (F, DB), "no phase"),
        ("Freq (Hz),S11 (dB),SWR,|Z|", (F, DB, SWR, abs(Z)), "no phase"),
        ("", (F, *RI), "no header"),
        ("Freq,R,X", (F / 1e6, *RX), "no unit of frequency"),
        ("Time (s),R,X", (F, *RX), "named as the frequency"),
        ("Freq (Hz),real,imag", (F, *RX), "reflection or an impedance"),
        ("Freq (Hz),S11 dB,phase", (F, DB, np.angle(S)), "deg or rad"),
        ("Freq (Hz),S21 dB,S21 deg", (F, DB, DEG), "no complete reflection"),
        ("Freq (Hz),R,|X|", (F, Z.real, abs(Z.imag)), "no pair"),
        ("Freq (Hz),|Z|,SWR,Phase", (F, abs(Z), SWR, DEG), "no pair"),
        ("Freq (Hz),R_p,X_p", (F, *RX), "no pair"),
        ("Freq (Hz),R (k),X (k)", (F, *RX), "no pair"),
        ("Freq (Hz),Re(Z),|Im(Z)|", (F, Z.real, abs(Z.imag)), "no pair"),
        ("Freq (Hz);re(S(P2,P1));im(S(P2,P1))", (F, *RI), "no complete reflection"),
        ("Normalized to 75 ohm\nFreq (Hz),S11 re,S11 im", (F, *RI), "reference .* is unclear"),
        ("Frequency,S11_Phase,S11_Quality Factor", (F, DEG, abs(S)), "no pair"),
        ("Frequency,S11_Phase,S11_Ripple (dB)", (F, DEG, DB), "no pair"),
        ("Freq (Hz),V(out) real,V(out) imag", (F, *RI), "no pair"),
        ("Freq (Hz),S11 linear,S11 deg", (F, DB, DEG), "negative magnitude"),
        ("Freq (Hz),|Z|,θ (°)", (F, Z.imag, DEG), "negative magnitude"),
        ("Freq(Hz);B,1(REAL);B,1(IMAG)", (F, *RI), "no pair"),
        ("Freq (Hz),Rp,Xp", (F, *RX), "no pair"),
        ("Freq (Hz),R/Z0,X/Z0", (F, *RX), "no pair"),
        ("Freq (Hz),RL,|Z|,Phase", (F, DB, abs(Z), DEG), "which quantity"),
        ("Freq (Hz),S11 re,S11 im,R,X", (F, S75.real, S75.imag, *RX), "disagree"),
        ("f (Hz),re:Trc1_S11,im:Trc1_S11,re:Mem2_S11,im:Mem2_S11", (F, *RI, *RI), "several traces"),
    ],
)
def test_an_ambiguous_table_is_refused_for_its_cause(header, columns, cause):
    with pytest.raises(rfopt.InputError, match=cause):
        rfopt.inspect(write(header, *columns))


def test_a_full_two_port_is_a_block():
    names = ",".join(f"S{entry}({part})" for entry in (11, 12, 21, 22) for part in ("DB", "DEG"))
    levels = [level * ONES for db in (-40, -30, 12, -40) for level in (db, 0)]
    spec = {"load": 50, "band": "450 MHz", "goals": [{"gain": 1}]}
    assert after(
        rfopt.check(spec | {"network": [{"block": write(f"Hz,{names}", F, *levels)}]})
    ) == pytest.approx(12)


def test_named_columns_serve_every_command_and_are_saved_with_the_design():
    write("", np.arange(4), F / 1e6, S75.real, S75.imag)
    expected = pytest.approx(-DB[1])
    load = {"file": "a.csv", "columns": ["skip", "MHz", "real", "imag"], "z0": "75 ohm"}
    saved = rfopt.check({"load": load, "band": "450 MHz", "network": []}).save("out") / "design.yaml"
    assert after(rfopt.check(saved)) == expected
    write("", F / 1e6, *RX)
    options = ("a.csv", "--columns", "MHz,R,X", "--band", "450MHz")
    assert run_json("inspect", *options)["return_loss"] == expected
    assert run_json("match", *options, "--parts", 1)["goals"][0]["before"] == expected
    write("", F, 9 * ONES, 2 * np.pi * F * 20e-9 - 1 / (2 * np.pi * F * 5e-12))
    fitted = run_json("fit", "a.csv", "--columns", "Hz,R,X", "--model", "series-rlc")
    assert fitted["values"] == pytest.approx({"R1": 9, "L1": 20e-9, "C1": 5e-12}, rel=1e-6, abs=0)


@pytest.mark.parametrize(("columns", "cause"), [("MHz,R,Q", "named 'Q'"), ("MHz,R,X,skip", "has 3 columns")])
def test_wrong_column_names_are_refused(columns, cause):
    with pytest.raises(rfopt.InputError, match=cause):
        rfopt.inspect(write("", F, *RX), columns=columns)
