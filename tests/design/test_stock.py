"""Stock values and kits, against enumeration by hand-written NumPy."""

from itertools import product

import numpy as np
import pytest
from helpers import CIRCUITS, DATA, after, ladder, needs_data, write_part

import rfopt
from rfopt.circuit.preferred_values import stock_within
from rfopt.measured.kits import open_kit

BAND = (0.9e9, 1.1e9)
F = np.linspace(*BAND, 201)
W = 2 * np.pi * F
DRAWER = {"L": np.geomspace(1e-9, 40e-9, 6).tolist(), "C": np.geomspace(0.4e-12, 16e-12, 6).tolist()}
PARTS = {"L": {"values": DRAWER["L"], "q": 40}, "C": {"values": DRAWER["C"], "esr": 0.4}}


def random_load(seed):
    r, henries, farads = np.random.default_rng(seed).uniform([8, 1e-9, 1e-12], [150, 20e-9, 9e-12])
    return {"series": [{"R": r}, {"L": henries}, {"C": farads}]}, r + 1j * W * henries + 1 / (1j * W * farads)


def figures_by_hand(arms, z_load, drawer=DRAWER):
    """The worst return loss, output return loss and insertion loss of every combination."""
    values = np.array(list(product(*(drawer[arm[1]] for arm in arms)))).T[:, :, None]
    a, b, c, d = 1, 0, 0, 1
    for arm, value in zip(arms, values, strict=True):
        z = W * value * (1j + 1 / 40) if arm[1] == "L" else 0.4 + 1 / (1j * W * value)
        a, b, c, d = (a, b + a * z, c, d + c * z) if arm[0] == "s" else (a + b / z, b, c + d / z, d)
    below = a * z_load + b + 50 * (c * z_load + d)
    waves = [a * z_load + b - 50 * (c * z_load + d), d * 50 + b - z_load.conj() * (c * 50 + a)]
    reflections = [-20 * np.log10(abs(wave / below).max(axis=1)) for wave in waves]
    return *reflections, -10 * np.log10((200 * z_load.real / abs(below) ** 2).min(axis=1))


def test_the_series_hold_their_published_values():
    assert stock_within("E6", 1e-9, 10e-9) == (1e-9, 1.5e-9, 2.2e-9, 3.3e-9, 4.7e-9, 6.8e-9, 10e-9)
    assert stock_within("E12", 27, 82) == (27, 33, 39, 47, 56, 68, 82)
    assert stock_within("E96", 100, 976)[::19] == (100, 158, 249, 392, 619, 976)
    assert stock_within("E48", 100, 121) == (100, 105, 110, 115, 121)


@pytest.mark.parametrize("seed", range(6))
def test_a_tuned_ladder_gets_the_true_optimum(seed):
    arms = ["sL pC sC pL", "pC sL pC sC", "sC pL sL pC"][seed % 3]
    drawer = {"L": stock_within("E6", 1e-9, 47e-9), "C": stock_within("E6", 0.3e-12, 15e-12)}
    load, z = random_load(seed)
    metric = ["return_loss", "output_return_loss"][seed % 2]
    parts = {kind: PARTS[kind] | {"values": drawer[kind]} for kind in "LC"}
    goals = [{metric: 12}, {"insertion_loss": 3}]
    result = rfopt.match(
        {"load": load, "band": BAND, "goals": goals, "network": ladder(arms), "parts": parts}
    )
    found = figures_by_hand(arms.split(), z, drawer)
    best = np.minimum(found[seed % 2] - 12, 3 - found[2]).max()
    assert min(after(result) - 12, 3 - after(result, 1)) == pytest.approx(best, abs=1e-3)
    assert result.to_dict()["stock"] == "optimum"


@pytest.mark.parametrize("seed", range(3))
def test_a_search_is_no_worse_than_any_plain_ladder_under_the_rule_on_heat(seed):
    load, z = random_load(10 + seed)
    result = rfopt.match(
        {"load": load, "band": BAND, "parts": PARTS, "network": [{"search": {"max_parts": 3}}]}
    )
    most_loss = result.details.design.constraints[0].goal.limit
    for size in (1, 2, 3):
        every = [figures_by_hand(arms, z) for arms in product(["sL", "sC", "pL", "pC"], repeat=size)]
        matches, _, losses = np.hstack(every)
        assert most_loss <= losses.min() + 0.5 + 1e-3
        if (losses <= most_loss).any():
            assert after(result.pick(size)) >= matches[losses <= most_loss].max() - 1e-3


def test_choosing_jointly_beats_rounding():
    spec = {
        "load": CIRCUITS / "data/antenna_868.s1p",
        "band": "863..870 MHz",
        "network": ladder("pC sL pC sL"),
    }
    free = rfopt.match(spec).values
    e12 = np.array(stock_within("E12", 1e-14, 1e-6))
    rounded = [
        {place: {name[0]: e12[abs(np.log(e12 / value)).argmin()]}}
        for place, (name, value) in zip(["shunt", "series"] * 2, free.items(), strict=True)
    ]
    chosen = rfopt.match(spec | {"parts": {"L": {"values": "E12"}, "C": {"values": "E12"}}})
    assert set(chosen.values.values()) <= set(e12)
    assert after(chosen) > after(rfopt.check(spec | {"network": rounded})) + 3


def test_a_line_is_tuned_afresh_for_each_stock_value():
    line = {"line": {"z0": 50, "degrees": "0..180", "at": 1e9}}
    spec = {"load": "20+35j", "band": 1e9}
    drawer = [1e-12, 2.2e-12, 4.7e-12, 10e-12]
    mixed = rfopt.match(spec | {"network": [{"shunt": {"C": "tune", "values": drawer}}, line]})
    each = [after(rfopt.match(spec | {"network": [{"shunt": {"C": c}}, line]})) for c in drawer]
    assert after(mixed) == pytest.approx(max(each), abs=0.01)
    assert mixed.values["C1"] == drawer[np.argmax(each)]
    assert mixed.to_dict()["stock"] == "wide search"


def test_six_stock_parts_come_near_the_continuous_optimum_and_do_not_claim_it():
    spec = {"load": 200, "band": "0.7..1.3 GHz", "network": ladder("sL pC sL pC sL pC")}
    result = rfopt.match(spec | {"parts": {"L": {"values": "E96"}, "C": {"values": "E96"}}})
    assert after(rfopt.match(spec)) - 1.5 < after(result) <= after(rfopt.match(spec))
    assert "wide search" in repr(result)


@pytest.mark.parametrize("values", [None, "E24"])
def test_tied_values_stay_equal(values):
    network = [
        {"shunt": {"C": "tune", "name": "A"}},
        {"series": {"L": "tune"}},
        {"shunt": {"C": "same as A"}},
    ]
    result = rfopt.match({"load": 80, "band": 1e8, "network": network, "parts": {"C": {"values": values}}})
    assert result.network[0].part.C == result.network[2].part.C
    assert list(result.values) == ["A", "L1"]
    assert result.met


def test_a_range_with_no_stock_value_is_refused():
    network = [{"series": {"L": "1.1..1.4 nH", "values": "E6"}}]
    with pytest.raises(rfopt.InputError, match="no stock value"):
        rfopt.match({"load": 20, "band": 1e9, "network": network})


@pytest.fixture
def kit(tmp_path):
    """Simulated parts: capacitors with ESL, inductors with self-resonance, and one measured only to 500
    MHz.
    """
    f = np.geomspace(1e7, 5e9, 300)
    jw = 2j * np.pi * f
    for value in (1.0, 1.5, 2.2, 3.3, 4.7):
        code = str(value).replace(".", "{}")
        write_part(
            tmp_path / f"kit/AB{code.format('R')}X_series.s2p", f, 0.3 + jw * 0.3e-9 + 1e12 / (jw * value)
        )
        z = 1 / (1 / (0.4 + jw * value * 1.04e-9) + jw * 0.1e-12)
        write_part(tmp_path / f"kit/CD{code.format('N')}Y.s2p", f, z, "shunt")
    write_part(tmp_path / "kit/short_sweep.s2p", f[f < 5e8], jw[f < 5e8] * 6e-9)
    return tmp_path / "kit"


def test_a_kit_knows_its_parts_by_name_or_by_reactance(kit):
    inductors = open_kit(kit, kit, "H")
    assert inductors.values.tolist() == [1e-9, 1.5e-9, 2.2e-9, 3.3e-9, 4.7e-9, 6e-9]
    assert open_kit("AB*.s2p", kit, "F").values.tolist() == [1e-12, 1.5e-12, 2.2e-12, 3.3e-12, 4.7e-12]
    assert "5 are not inductors" in inductors.notes[0]


def test_a_kit_gives_the_best_pair_of_its_files(kit, tmp_path):
    spec = {"load": "18-6j", "band": BAND, "goals": [{"insertion_loss": 0.1}]}
    parts = {"L": {"kit": kit, "tolerance": "0.1 nH"}, "C": {"kit": kit}}
    result = rfopt.match(spec | {"network": ladder("pC sL"), "parts": parts})
    each = {
        (c.stem, coil.stem): after(
            rfopt.check(
                spec | {"network": [{"shunt": {"file": c}}, {"series": {"file": coil, "fixture": "shunt"}}]}
            )
        )
        for c, coil in product(kit.glob("AB*"), kit.glob("CD*"))
    }
    assert after(result) == pytest.approx(min(each.values()), abs=1e-6)
    assert min(each, key=each.get)[1] in repr(result)
    assert any("short_sweep.s2p" in warning for warning in result.warnings)
    again = rfopt.check(result.save(tmp_path / "out") / "design.yaml")
    assert again.to_dict()["yield"] == result.to_dict()["yield"]


def test_a_part_in_the_wrong_fixture_is_refused(kit):
    with pytest.raises(rfopt.InputError, match="fixture: shunt"):
        rfopt.check({"load": 50, "band": 1e9, "network": [{"series": {"file": kit / "CD1N0Y.s2p"}}]})


@needs_data
def test_vendors_values_are_read_from_their_names():
    for folder, unit, ends in (
        ("murata_GJM02_C", "F", (0.2e-12, 22e-12)),
        ("coilcraft", "H", (39e-9, 47e-9)),
    ):
        values = open_kit(DATA / "kits" / folder, DATA, unit).values
        assert (values[0], values[-1]) == ends
    inductors = open_kit(DATA / "kits/murata_LQP02TQ_L", DATA, "H")
    for part in inductors.parts:
        assert part.nominal.value == pytest.approx(float(part.file.name[7:10].replace("N", ".")) * 1e-9)
