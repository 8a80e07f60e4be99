"""Packages, the board, and choosing on built boards.

The oracle is a plain simulation of soldered 0402 parts.
"""

import csv
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    CIRCUITS,
    DATA,
    after,
    needs_data,
    needs_ngspice,
    ngspice,
    one_port,
    problem_of,
    run,
    run_json,
    write_part,
)

import rfopt
from rfopt.circuit.component import NO_VALUES, Sweep
from rfopt.circuit.defaults import Parts
from rfopt.circuit.packages import PACKAGES
from rfopt.measured.kits import open_kit

ANTENNA = CIRCUITS / "data/antenna_868.s1p"
ON_0402 = {"parts": {"package": "0402"}}
PI = [{"shunt": {"C": 2.2e-12}}, {"series": {"L": 3.3e-9}}, {"shunt": {"L": 12e-9}}]


def soldered(network, f, load, count=0):
    """Return loss and delivered share on `count` boards, from the manual's table; with none, the typical
    one.
    """
    random, w = np.random.default_rng(7), 2 * np.pi * f

    def drawn(typical, spread):
        return typical + spread * random.uniform(-1, 1, (count, 1)) if count else np.full((1, 1), typical)

    q, cp, esr, esl = drawn(50, 20), drawn(7e-14, 3e-14), drawn(0.22, 0.12), drawn(3.5e-10, 1.5e-10)
    via, pad, angle = drawn(4e-10, 3e-10), drawn(5e-14, 3e-14), w * drawn(4.5e-12, 2.5e-12)
    v, i = load + 0 * angle, 1
    for ((place, part),) in (element.items() for element in reversed(network)):
        if "L" in part:
            x = w * drawn(part["L"], max(0.03 * part["L"], 1e-10))
            z = 1 / (1 / (1j * x + x / q / np.sqrt(f / 1e9)) + 1j * w * cp)
        else:
            z = (1 / 2000 - 1j) / (w * drawn(part["C"], max(0.02 * part["C"], 1e-13))) + esr + 1j * w * esl
        v, i = (v + z * i, i) if place == "series" else (v, i + v / (z + 1j * w * via))
        i = i + 1j * w * pad * v
        v, i = v * np.cos(angle) + 50j * i * np.sin(angle), i * np.cos(angle) + 0.02j * v * np.sin(angle)
    emf = abs(v + 50 * i)
    return (20 * np.log10(emf / abs(v - 50 * i))).min(axis=1), (200 * load.real / emf**2).min(axis=1)


def test_the_typical_board_and_nine_in_ten_agree_with_a_plain_simulation():
    found = rfopt.check({"load": "18-12j", "band": "2.3..2.5 GHz", "network": PI, **ON_0402}).to_dict()
    f = np.linspace(2.3e9, 2.5e9, 21)
    (typical,), (delivered,) = soldered(PI, f, 18 - 12j)
    assert (found["goals"][0]["after"], found["delivered"]["after"]) == pytest.approx((typical, delivered))
    losses, shares = soldered(PI, f, 18 - 12j, 20_000)
    assert found["goals"][0]["as_built"] == pytest.approx(np.quantile(losses, 0.1), rel=0.015)
    assert found["delivered"]["as_built"] == pytest.approx(np.quantile(shares, 0.1), rel=0.015)


@needs_ngspice
def test_the_spice_subcircuit_holds_the_board():
    network = [{"shunt": "empty"}, {"series": "link"}, *PI, {"series": {"C": "10 pF"}}]
    result = rfopt.check({"load": 30, "band": "2.4 GHz", "network": network, **ON_0402})
    netlist = f"{result.to_spice()}\nV1 s 0 ac 2\nRs s a 50\nX1 a b match\nRl b 0 30"
    _, v = ngspice(netlist, 2.4e9, 2.4e9, 1, ["a"])
    assert -20 * np.log10(abs(v[0] - 1)) == pytest.approx(after(result), abs=1e-5)


def test_the_power_adds_up_on_a_board():
    budget = rfopt.check(
        {"load": 20, "band": "2.4 GHz", "network": PI, "power": 1, **ON_0402}
    ).details.stress.budget
    assert budget.reflected + budget.heat + budget.delivered == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("seed", range(4))
def test_the_recommendation_delivers_no_less_than_the_bare_load(seed):
    random, f = np.random.default_rng(seed), np.linspace(2.3e9, 2.6e9, 61)
    z = random.uniform(15, 90) * (1 + 2j * random.uniform(3, 12) * (f / random.uniform(2.35e9, 2.55e9) - 1))
    found = rfopt.match(one_port(f, z), band="2400..2480 MHz").to_dict()
    inside = (f >= 2.4e9) & (f <= 2.48e9)
    built, bare = (soldered(network, f[inside], z[inside], 2000)[1] for network in (found["network"], []))
    assert np.quantile(built, 0.1) >= bare[0]
    assert all(
        part[kind] in PACKAGES["0402"].values[kind]
        for e in found["network"]
        for part in e.values()
        for kind in {"L", "C"} & set(part)
    )


def test_one_part_is_the_best_of_all_on_built_boards():
    f, load = np.linspace(2.4e9, 2.484e9, 5), 38 + 22j
    found = rfopt.match({"load": load, "band": "2400..2484 MHz"}, max_parts=1).pick(1).to_dict()
    arms = [
        {place: {kind: value}}
        for place in ("series", "shunt")
        for kind in "LC"
        for value in PACKAGES["0402"].values[kind]
    ]
    best = max(np.quantile(soldered([arm], f, load, 1000)[1], 0.1) for arm in arms)
    assert np.quantile(soldered(found["network"], f, load, 1000)[1], 0.1) > best - 1e-3


def test_no_network_is_a_good_answer():
    assert repr(rfopt.match({"load": "47+3j", "band": "2.4 GHz"})).startswith("No network helps")
    assert repr(rfopt.match({"load": "47+3j", "band": "2.4 GHz"}, goal=20)).startswith("No network needed")


def test_the_smallest_design_that_nine_boards_in_ten_pass_is_recommended():
    result = rfopt.match(ANTENNA, band="863..870 MHz", goal=18)
    passing = [r for r in result.alternatives if r.to_dict()["goals"][0]["as_built"] >= 18]
    assert result.network == passing[0].network
    assert result.yield_fraction >= 0.9
    assert "on the typical board and" in repr(result).splitlines()[0]


def test_only_a_spec_with_neither_network_nor_parts_gets_a_package():
    spec = {"load": "20-9j", "band": "868 MHz", "goals": [{"return_loss": 15}]}
    assert "0402" in rfopt.match(spec, max_parts=2).to_dict()["model"]
    assert "0402" in rfopt.match(rfopt.Problem(**spec), max_parts=2).to_dict()["model"]
    assert "leaded" in rfopt.match(spec, band="7.1 MHz", max_parts=2).to_dict()["model"]
    ideal = rfopt.match(spec | {"network": [{"search": {"max_parts": 2}}]})
    assert "are ideal" in repr(ideal)
    assert "package: 0402" in repr(ideal)
    assert ideal.to_dict()["goals"][0]["as_built"] == after(ideal) > 60


def test_a_written_key_wins_over_the_packages():
    parts = {"package": 402, "L": {"q": 60, "srf": "100 GHz", "tolerance": "0%"}}
    spec = {
        "load": 50,
        "band": "2 GHz",
        "network": [{"series": {"L": "5 nH"}}],
        "parts": parts,
        "board": "none",
    }
    x = 2 * np.pi * 10
    z = 1 / (1 / (1j * x + x / 60) + 1j * (2 / 100) ** 2 / x)
    goal = rfopt.check(spec).to_dict()["goals"][0]
    assert goal["after"] == pytest.approx(20 * np.log10(abs((z + 100) / z)))
    assert goal["as_built"] == pytest.approx(goal["after"])


@pytest.mark.parametrize("written", ["0.25 nH +- 0.15 nH", "0.25 ± 0.15 nH", "0.25nH+/-60%"])
def test_a_spread_is_read(written):
    via = problem_of({"load": 50, "band": 1e9, "board": {"via": written}}).board.via
    assert (via, via.spread) == pytest.approx((0.25e-9, 0.15e-9), abs=1e-15)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"board": {"via": 0.25}}, "Write the unit"),
        ({"board": {"via": "0.2 nH +- 0.3 nH"}}, "from zero to the typical"),
        ({"parts": {"package": "1005"}}, "metric name"),
        ({"parts": {"package": "0404"}}, "not a package"),
    ],
)
def test_a_board_or_package_that_cannot_be_meant_is_refused(keys, cause):
    with pytest.raises(rfopt.InputError, match=cause):
        problem_of({"load": 50, "band": 1e9, **keys})


def test_a_kits_part_sits_on_the_board(tmp_path):
    f = np.linspace(0.5e9, 1.5e9, 11)
    coil = write_part(tmp_path / "coil.s2p", f, 2j * np.pi * f * 4e-9)
    spec = {"load": 50, "band": "1 GHz"}
    on_board = rfopt.check(spec | {"network": [{"shunt": {"file": coil}}], "board": {"via": "1 nH"}})
    assert after(on_board) == pytest.approx(
        after(rfopt.check(spec | {"network": [{"shunt": {"L": "5 nH"}}]}))
    )


def test_spare_pads_count_and_are_saved_with_the_design():
    spec = {"load": "50-20j", "band": "2.4 GHz", "goals": [{"return_loss": 15}], **ON_0402}
    result = rfopt.match(spec | {"network": [{"search": {"pads": ["series", "shunt", "series"]}}]})
    found = result.to_dict()
    assert len(found["network"]) == 1 == sum(pad["part"] is not None for pad in found["pads"])
    again = rfopt.check(result.save("out", plots=False) / "design.yaml").to_dict()
    assert again["goals"][0] == found["goals"][0] | {"before": again["goals"][0]["before"]}
    assert after(rfopt.check(spec | {"network": found["network"]})) != pytest.approx(after(result), abs=0.05)


@pytest.mark.parametrize(
    ("dc", "states"), [("passes", {"passes"}), ("blocks", {"blocks"}), ("no-short", {"passes", "blocks"})]
)
def test_dc_constrains_every_size(dc, states):
    found = run_json("match", ANTENNA, "--band", "863..870MHz", "--dc", dc)
    assert {design["dc"] for design in found["alternatives"]} <= states
    kinds = [
        (place, *({"L", "C"} & set(part))) for element in found["network"] for place, part in element.items()
    ]
    assert dc != "passes" or not {("series", "C"), ("shunt", "L")} & set(kinds)
    assert dc != "blocks" or ("series", "C") in kinds


def test_a_dc_that_no_ladder_gives_is_refused():
    with pytest.raises(rfopt.InputError, match="dc"):
        rfopt.match({"load": 20, "band": 1e9, "network": [{"search": {"pads": ["shunt"], "dc": "blocks"}}]})


def test_the_only_dc_block_is_never_omitted_and_an_omitted_part_is_not_ordered():
    spec = {
        "load": 50,
        "band": "1 GHz",
        "network": [{"series": {"C": "1..1000 pF"}}, {"shunt": {"C": "0.001..1 pF"}}],
    }
    result = rfopt.match(spec)
    assert [warning[:2] for warning in result.warnings if "Omit" in warning] == ["C2"]
    rows = list(csv.DictReader((result.save("out", plots=False) / "bom.csv").read_text().splitlines()))
    assert [row["value"] for row in rows] == ["1 nF", "DNP"]


def test_the_parts_list_can_be_ordered_and_placed():
    Path("a.yaml").write_text(
        "load: 20\nband: 1 GHz\nnetwork: [shunt: {C: 3.9 pF}, series: {L: 10 nH}]\nparts: {package: 0402}"
    )
    run("check", "a.yaml", "--no-plots", "--out", "out")
    capacitor, inductor = csv.DictReader(Path("out/bom.csv").read_text().splitlines())
    assert [capacitor[key] for key in ("value", "tolerance", "package", "dielectric")] == [
        "3.9 pF",
        "0.1 pF",
        "0402",
        "C0G",
    ]
    assert (inductor["min_q"], inductor["min_srf"]) == ("30 at 1 GHz", "5 GHz")  # 10 nH with 0.1 pF
    assert inductor["footprint"] == "Inductor_SMD:L_0402_1005Metric"


@pytest.mark.parametrize(
    "parts", [{"package": "0402"}, {"L": {"q": 60, "tolerance": "5%"}, "R": {"tolerance": "5%"}}]
)
def test_an_amplifier_is_stable_on_every_board(parts):
    spec, changes = CIRCUITS / "low_noise_amplifier.yaml", {"goals": [{"gain": 19}], "parts": parts}
    result = rfopt.match(spec, overrides=changes)
    (rule,) = rfopt.check(spec, overrides=changes | {"network": result.network}, seed=5).to_dict()["required"]
    assert rule["after"] > rule["as_built"] >= 1
    marginal = rfopt.match(spec, overrides=changes, maximize="margin")
    assert "package" in parts or any("not on all" in warning for warning in marginal.warnings)


@needs_data
@pytest.mark.parametrize(("kit", "kind"), [("murata_LQP02TQ_L", "L"), ("murata_GJM02_C", "C")])
def test_the_generic_01005_parts_are_like_a_makers(kit, kind):
    kit, f = open_kit(kit, DATA / "kits", {"L": "H", "C": "F"}[kind]), np.array([1e9, 2.4e9])
    for part, measured in zip(kit.parts, kit.impedances(f), strict=True):
        if 1 <= part.nominal.value / {"L": 1e-9, "C": 1e-12}[kind] <= 10:
            generic = {"L": rfopt.Inductor, "C": rfopt.Capacitor}[kind](part.nominal.value)
            z = Parts(package="01005").applied_to(generic).impedance(NO_VALUES, Sweep(f))
            assert z.imag == pytest.approx(measured.imag, rel=0.11, abs=0.3)
            assert (np.abs(np.log(z.real / measured.real)) < np.log(2.2)).all()


def test_of_two_designs_with_one_margin_it_takes_the_one_whose_boards_all_keep_their_ratings():
    """With 330 pF in place of 390 pF, nine in ten reach the same VSWR, and one coil in twenty overheats."""
    result = rfopt.match(CIRCUITS / "hf_tuner.yaml").to_dict()
    assert result["parts"] == 3 and result["yield"]["fraction"] > 0.99
