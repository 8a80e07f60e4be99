from pathlib import Path

import numpy as np
import pytest
import skrf
from helpers import DATA, needs_data, one_port, run, run_json
from scipy import stats
from skrf.qfactor import Qfactor

import rfopt
from rfopt.fitting.formula import parse_formula
from rfopt.fitting.functions import FUNCTIONS

ARGUMENTS = ["0.3*a*x", "b+x", "a*b"]
FORMULAS = [
    f"{name}({', '.join(ARGUMENTS[: len(own.rules)])})*b"
    for name, own in FUNCTIONS.items()
    if name != "arccosh"
]


def noise(size, scale, seed=0):
    return np.random.default_rng(seed).normal(0, scale, size)


@pytest.mark.parametrize(
    "text", [*FORMULAS, "arccosh(2+a*x)/b", "x^a - a^2/b^x", "abs(a+1j*b*x)*angle(a+1j*x)", "conj(a*1j+b*x)"]
)
def test_exact_slopes_agree_with_differences(text):
    model, x, values = (
        parse_formula(text).model(["x"]),
        {"x": np.linspace(0.1, 1.4, 7)},
        np.array([[1.3, 0.7]]),
    )
    _, slopes = model.with_slopes(x, values.T[:, :, None])
    for slope, step in zip(slopes, 1e-6 * np.eye(2), strict=True):
        assert np.abs(slope - (model(x, values + step) - model(x, values - step)) / 2e-6).max() < 1e-7


@pytest.mark.parametrize("model", ["a*x+b", lambda x, a, b: a * x + b])
def test_standard_errors_hold_far_from_zero(model):
    x = 1.7e9 + 60.0 * np.arange(200)
    y = 1e7 + 3e-7 * (x - x[0]) + noise(200, 1e-4)
    assert rfopt.fit(model, x, y).stderr["a"] == pytest.approx(
        stats.linregress(x - x[0], y - 1e7).stderr, rel=0.02
    )


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("start", [None, {"f": 1e6, "p": 0, "a": 1, "c": 0}])
def test_a_sine_is_found_below_nyquist_with_no_start_or_a_rough_one(seed, start):
    random = np.random.default_rng(seed)
    x, f = 1e-9 * (np.arange(300) if seed % 2 else random.uniform(0, 300, 300)), random.uniform(2e7, 4e8)
    fit = rfopt.fit(
        "c+a*sin(2*pi*f*x+p)", x, 0.3 + np.sin(2 * np.pi * f * x + 1) + noise(300, 0.05), start=start
    )
    assert abs(fit.values["f"]) == pytest.approx(f, rel=2e-3)
    assert not fit.warnings


def test_the_verdict_is_honest():
    x = np.linspace(0, 40, 300)
    nothing = rfopt.fit("a*sin(w*x**3+p)", x, noise(300, 1))
    assert (nothing.converged, nothing.to_dict()["doubt"]) == (False, "explains nothing")
    for missed in (np.sin(x / 4), np.sin(12 * x)):
        assert rfopt.fit("line", x, x + missed + noise(300, 0.3)).to_dict()["doubt"] == "leaves structure"
    assert "auto" not in "".join(rfopt.fit("a*exp(-b*x)", x, np.exp(-x / 9), max_iterations=1).warnings)


def test_sigma_bands_intervals_and_criteria_of_a_line_are_the_textbook_ones():
    x = np.arange(12.0)
    y = 2 * x + 1 + noise(12, 0.5)
    fit, line, t = rfopt.fit("a*x+b", x, y), stats.linregress(x, y), stats.t.ppf(0.975, 10)
    squares = np.sum((y - line.slope * x - line.intercept) ** 2)
    leverage = 1 / 12 + (20 - x.mean()) ** 2 / np.sum((x - x.mean()) ** 2)
    for prediction in (False, True):
        low, high = fit.band([20], prediction=prediction)
        assert (high - low)[0] / 2 == pytest.approx(t * np.sqrt(squares / 10 * (leverage + prediction)))
    assert fit.interval("a") == pytest.approx(line.slope + t * line.stderr * np.array([-1, 1]), rel=1e-5)
    assert (fit.aic, fit.bic) == pytest.approx(12 * np.log(squares / 12) + np.array([4, 2 * np.log(12)]))
    for sigma in (0.5, np.full(12, 0.5)):
        known = rfopt.fit("a*x+b", x, y, sigma=sigma)
        assert (known.chi_square, known.stderr["a"]) == pytest.approx([squares / 0.25, 0.5 / 143**0.5])


def test_a_profile_interval_does_not_depend_on_how_the_parameter_is_written():
    x = np.linspace(0, 3, 15)
    y = np.exp(-x) + noise(15, 0.1)
    rates, times = (rfopt.fit(text, x, y).interval("k") for text in ("a*exp(-k*x)", "a*exp(-x/k)"))
    assert rates == pytest.approx(1 / np.array(times[::-1]), rel=1e-4)


def test_data_sets_share_parameters():
    xs = [np.linspace(0, 5, 40), np.linspace(1, 3, 25)]
    ys = [a * np.exp(-0.8 * x) + noise(len(x), 0.01) for a, x in zip((3, -5), xs, strict=True)]
    fit = rfopt.fit("a*exp(-b*x)", xs, ys, shared=["b"])
    assert fit.values == pytest.approx({"a_1": 3, "b": 0.8, "a_2": -5}, rel=0.01)
    assert fit.predict(0, group=2) == pytest.approx(-5, rel=0.01)
    assert (fit.save("sets") / "fit.png").exists()


def test_masked_points_are_left_out_and_dates_count_in_days():
    dates = np.datetime64("2023-01-01") + 7 * np.arange(6)
    fit = rfopt.fit("a*x+b", dates, np.ma.masked_equal([5, 6.75, 9999, 10.25, 12, 13.75], 9999))
    assert fit.values == pytest.approx({"a": 0.25, "b": 5})
    assert fit.predict(np.array(["2023-01-05"], "datetime64[D]")) == pytest.approx([6])


@pytest.mark.parametrize(
    "form",
    [
        "2023-01-{:02}",
        "{}.1.2023",
        "1/{}/2023",
        "2023-01-{:02} 08:30:00",
        "{} Jan 2023",
        "{:02}-JAN-2023 08:30",
        '"January {}, 2023"',
        "Sept. {} 2023",
        "2023-Mar-{:02}",
    ],
)
def test_a_table_may_have_dates(form):
    rows = "".join(f"{form.format(day)},{5 + 0.25 * (day - 1)}\n" for day in (1, 8, 15, 22, 29))
    Path("a.csv").write_text(f"# exported {form.format(30)}\ndate,drift\n{rows}")
    assert run_json("fit", "a.csv", "--model", "drift = a*date + b")["values"] == pytest.approx(
        {"a": 0.25, "b": 5}
    )


def test_a_time_may_be_on_a_clock_of_twelve_hours():
    hours = {"12:00 AM": 0, "6:00 AM": 6, "12:00 PM": 12, "9:00 PM": 21}
    Path("a.csv").write_text("t,y\n" + "".join(f"1/15/2023 {time},{y}\n" for time, y in hours.items()))
    assert rfopt.fit("line", "a.csv").values == pytest.approx({"slope": 24, "intercept": 0}, abs=1e-6)


@pytest.mark.parametrize("form", ["{}-Jan-23", "Jan 202{}", "{}-Okt-2023", "1/{}/23", "{} Jan"])
def test_incomplete_dates_are_refused_as_an_input_and_are_harmless_as_labels(form):
    Path("a.csv").write_text("date,y\n" + "".join(f"{form.format(k)},{k}\n" for k in range(1, 6)))
    Path("b.csv").write_text("date,x,y\n" + "".join(f"{form.format(k)},{k},{2 * k}\n" for k in range(1, 6)))
    for name in ("a.csv", "b.csv"):
        with pytest.raises(rfopt.InputError, match="a year of four digits"):
            rfopt.fit("line", name, "y", inputs=["date"])
    assert rfopt.fit("line", "b.csv").values["slope"] == pytest.approx(2)


def test_tables_that_share_parameters_count_their_dates_from_one_day():
    for name, days in {"a.csv": range(1, 6), "b.csv": range(11, 16)}.items():
        Path(name).write_text("date,y\n" + "".join(f"2023-01-{day:02},{2 * day}\n" for day in days))
    fit = rfopt.fit("a*x + b", ["a.csv", "b.csv"], shared=["a", "b"])
    assert fit.values == pytest.approx({"a": 2, "b": 2})
    assert fit.predict(np.array(["2023-01-08"], "datetime64[D]")) == pytest.approx([16])


def test_slips_are_named():
    Path("a.csv").write_text("date,y\n1/2/2023,1\n1/3/2023,2\n1/4/2023,3\n")
    assert "day or the month first" in run("fit", "a.csv", "--model", "line").output
    with pytest.raises(rfopt.InputError, match="Write 1j"):
        rfopt.fit("a+j*b*x", np.arange(5.0), 1j * np.arange(5.0))


def test_a_transmission_with_gain_has_a_loaded_q_and_no_unloaded_one():
    f = np.linspace(0.995e9, 1.005e9, 101)
    fit = rfopt.fit("resonator-transmission", f, 1.5 / (1 + 2j * 500 * (f / 1e9 - 1)))
    assert fit.values["Q"] == pytest.approx(500)
    assert fit.to_dict()["values"]["unloaded_Q"] is None
    assert "too large for a passive resonator" in (fit.save("saved") / "report.html").read_text()


@pytest.mark.parametrize("ohms", [20, 150])
def test_a_reflection_gives_the_unloaded_q_and_coupling_of_its_circuit(ohms):
    f = np.linspace(0.995e9, 1.005e9, 201)
    cavity = one_port(f, ohms * (1 + 2j * 2000 * (f / 1e9 - 1)))
    cavity.s = cavity.s * np.exp(-2j * np.pi * f * 30e-9)[:, None, None]
    found = rfopt.fit("resonator-reflection", cavity).values
    expected = {
        "f0": 1e9,
        "Q": 2000 / (1 + 50 / ohms),
        "unloaded_Q": 2000,
        "coupling": 50 / ohms,
        "delay": 30e-9,
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected, rel=1e-6)


@needs_data
def test_q_agrees_with_scikit_rf_on_a_real_resonator():
    f, real, imaginary = np.loadtxt(
        DATA / "fits/npl_resonator.txt", comments="%", usecols=(0, 1, 2), unpack=True
    )
    theirs = Qfactor(skrf.Network(f=f, f_unit="GHz", s=real + 1j * imaginary), "transmission")
    found, ours = theirs.fit(), rfopt.fit("resonator-transmission", f * 1e9, real + 1j * imaginary).values
    assert (ours["Q"], ours["unloaded_Q"]) == pytest.approx(
        (found.Q_L, theirs.Q_unloaded(found, 1.0)), rel=3e-4
    )


def test_a_pi_is_fitted_to_a_two_port_and_a_formula_to_its_s21():
    media = skrf.media.DefinedGammaZ0(skrf.Frequency(0.1, 5, 50, "GHz"), z0=75)
    pi = (
        media.shunt_capacitor(3e-13)
        ** media.resistor(2)
        ** media.inductor(2e-9)
        ** media.shunt_capacitor(5e-13)
    )
    model = {
        "network": [
            {"shunt": {"C": "tune"}},
            {"series": {"L": "tune", "esr": "tune"}},
            {"shunt": {"C": "tune"}},
        ]
    }
    fit = rfopt.fit(model, pi)
    assert list(fit.values.values()) == pytest.approx([3e-13, 2e-9, 2, 5e-13], rel=1e-5, abs=0)
    assert (fit.save("pi") / "fit.png").exists()
    coil = rfopt.fit("S21 = 1/(1 + 2j*pi*f*L/150)", media.inductor(2e-9))
    assert coil.values["L"] == pytest.approx(2e-9, abs=0, rel=1e-6)


def test_a_constant_phase_element_is_fitted():
    f = np.geomspace(1, 1e5, 60)
    cell = one_port(f, 8 + 1 / (1 / 120 + 3e-5 * (2j * np.pi * f) ** 0.83))
    model = {"series": [{"R": "tune"}, {"parallel": [{"R": "tune"}, {"cpe": "tune", "n": "tune"}]}]}
    assert list(rfopt.fit(model, cell).values.values()) == pytest.approx([8, 120, 3e-5, 0.83], rel=1e-5)


def test_a_transmissions_unloaded_q_allows_for_its_through_and_its_tables_unit():
    f = np.linspace(0.99, 1.01, 201)
    s21 = 0.89 * 0.8 / (1 + 2j * 1000 * (f - 1))  # the unloaded Q is 1000 / (1 - 0.8)
    np.savetxt(
        "peak.csv", np.column_stack([f, s21.real, s21.imag]), delimiter=",", header="GHz,re,im", comments=""
    )
    assumed, known = (
        rfopt.fit("resonator-transmission", "peak.csv", ["re", "im"], inputs=["GHz"], fixed=fixed)
        for fixed in (None, {"through": 0.89})
    )
    assert [known.values[name] for name in ("f0", "unloaded_Q")] == pytest.approx([1e9, 5000])
    assert [any("--fix through" in text for text in fit.warnings) for fit in (assumed, known)] == [
        True,
        False,
    ]
