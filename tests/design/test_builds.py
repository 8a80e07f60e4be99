"""Boards are simulated here with scikit-rf, which shares nothing with rfopt's engine."""

import zlib
from pathlib import Path

import numpy as np
import pytest
import skrf
from helpers import CIRCUITS, DATA, after, needs_data, read_network, run, run_json, write_part

import rfopt

PADS, BARE = ["shunt", "series", "shunt"], ["empty", "link", "empty"]
TRIED = [BARE, ["1.5 pF", "2.2 nH", "empty"], ["3.9 nH", "3.3 pF", "1 pF"]]
F = np.linspace(2.1e9, 2.8e9, 101)
RANGES = {
    "q": (35, 70),
    "cp": (4e-14, 1e-13),
    "esr": (0.1, 0.35),
    "esl": (2e-10, 5e-10),
    "link": (2e-10, 5e-10),
}
RANGES |= {"via": (1e-10, 7e-10), "pad": (2e-14, 8e-14), "trace": (2e-12, 7e-12), "launch": (-4e-11, 1.2e-10)}


class Board:
    def __init__(self, seed, turns=0.0):
        """`turns` rotates the antenna about the centre of the Smith chart."""
        self.seed, self.turns, self.random = seed, turns, np.random.default_rng(seed)
        self.own = {key: self.random.uniform(*limits) for key, limits in RANGES.items()}

    def impedance(self, text, f):
        jw, own = 2j * np.pi * f, self.own
        if text in ("link", "empty"):
            return jw * own["link"] if text == "link" else 1e10 + 0 * jw
        value, share = float(text[:-2]), 0.02 if text.endswith("pF") else 0.03
        value += max(share * value, 0.1) * np.random.default_rng(
            [self.seed, zlib.crc32(text.encode())]
        ).uniform(-1, 1)
        if text.endswith("pF"):
            return 1e12 / (jw * value) + own["esr"] + jw * own["esl"]
        return 1 / (1e9 / (abs(jw) * value * (1j + 1 / (own["q"] * np.sqrt(f / 1e9)))) + jw * own["cp"])

    def antenna(self, f):
        z = 18 * (1 + 6j * (f / 2.55e9 - 2.55e9 / f))
        return (z - 50) / (z + 50) * np.exp(2j * np.pi * self.turns)

    def measured(self, fitted, f=F, noise=0.002, extra=0.0, lead=0.0):
        media = skrf.media.DefinedGammaZ0(skrf.Frequency.from_f(f, unit="Hz"), gamma=2j * np.pi * f)
        chain = media.line(
            self.own["launch"] + lead + extra + self.random.normal(0, 250 * noise * 1e-12), "m"
        )
        for pad, text in zip(PADS, fitted, strict=True):
            z = self.impedance(text, f) + (pad == "shunt") * 2j * np.pi * f * self.own["via"]
            arm = media.resistor(z) if pad == "series" else media.shunt(media.load((z - 50) / (z + 50)))
            chain = (
                chain ** media.line(self.own["trace"], "m") ** media.shunt_capacitor(self.own["pad"]) ** arm
            )
        seen = chain ** media.load(self.antenna(f))
        seen.s = seen.s + (self.random.normal(0, noise, (len(f), 2)) @ [1, 1j])[:, None, None]
        return seen

    def build(self, fitted, **keys):
        return {"fitted": fitted, "measured": self.measured(fitted, **keys)}

    def return_loss(self, fitted):
        return -self.measured(fitted, np.linspace(2.4e9, 2.484e9, 15), 0).s_db.max()


def spec_of(builds, goal=15, **keys):
    spec = {"band": "2400..2484 MHz", "goals": [{"return_loss": goal}], "parts": {"package": "0402"}}
    return spec | {"network": [{"search": {"pads": PADS}}], "builds": builds} | keys


@pytest.mark.parametrize("seed", range(3))
def test_the_goal_is_met_within_three_builds_and_then_it_says_stop(seed):
    board = Board(seed)
    builds = [board.build(BARE)]
    while (found := rfopt.match(spec_of(builds)).to_dict())["next"]["action"] == "build" and len(builds) < 4:
        assert (found["next"]["measure_first"] is None) == (len(builds) > 1)
        builds.append(board.build(found["next"]["fitted"]))
    assert found["met"]
    assert found["next"]["stop_at"] == len(builds)
    assert found["goals"][0]["after"] == pytest.approx(board.return_loss(builds[-1]["fitted"]), abs=0.4)


def coverage(seeds, count):
    """The shares of next measurements below, within and above their ranges, after `count` builds.

    Each board has its own antenna. Parts that were chosen for a known antenna would carry knowledge that
    the builds do not hold, and would beat any honest range too often.
    """
    sides = []
    for seed in seeds:
        board = Board(seed, turns=np.random.default_rng([seed, 1]).random())
        fitted = [["2 pF", "1.8 nH", "empty"], ["1.5 pF", "2.7 nH", "0.5 pF"]][seed % 2]
        builds = list(map(board.build, TRIED[:count]))
        limits = rfopt.check(spec_of(builds), fitted=fitted, trials=50).to_dict()["next"]["ranges"][0]
        sides.append(np.searchsorted(limits, board.return_loss(fitted)))
    return np.bincount(sides, minlength=3) / len(sides)


@pytest.mark.parametrize(("count", "boards"), [(1, 60), (2, 20), (3, 20)])
def test_the_range_holds_the_next_measurement_about_as_often_as_it_says(count, boards):
    below, within, above = coverage(range(boards), count)
    assert within == pytest.approx(0.8, abs=2 * np.sqrt(0.8 * 0.2 / boards))
    assert max(below, above) < 0.1 + 2.5 * np.sqrt(0.1 * 0.9 / boards)


def test_the_board_and_load_are_learned_from_sweeps_that_differ_and_the_saved_design_stands_alone():
    board = Board(5)
    sweeps = [F, np.linspace(2.3e9, 3e9, 57), np.linspace(1.8e9, 2.6e9, 201)]
    result = rfopt.match(spec_of([board.build(fitted, f=f) for fitted, f in zip(TRIED, sweeps, strict=True)]))
    found, folder = result.to_dict(), result.save("round")
    for key in ("launch", "via", "link", "trace", "pad"):
        assert abs(found["board"][key]["value"] - board.own[key]) < 3 * found["board"][key]["stderr"]
    assert found["board"]["launch"]["stderr"] < 4e-12
    assert max(build["rms"] for build in found["builds"]) < 0.02
    load = read_network(folder / "load.s1p")["2.3-2.6ghz"]
    assert np.abs(load.s[:, 0, 0] - board.antenna(load.f)).max() < 0.06
    for data in folder.glob("data_*"):
        data.unlink()
    assert after(rfopt.check(folder / "design.yaml")) == pytest.approx(after(result), abs=1e-6)
    assert "via:" in (folder / "board.yaml").read_text()
    assert (folder / "builds.png").exists()


def test_a_short_on_the_first_pad_shows_the_launch():
    board = Board(1)
    found = rfopt.match(spec_of([board.build(BARE), board.build(["link", "link", "empty"])])).to_dict()
    assert found["board"]["launch"]["value"] == pytest.approx(board.own["launch"], abs=15e-12)
    assert found["next"]["chance"] > 0.2


@pytest.mark.parametrize(
    ("really", "extra", "slip"),
    [
        (["2 pF", "empty", "1 pF"], 0, "open joint on pad 2"),
        (["2 pF", "18 nH", "1 pF"], 0, "wrong value on pad 2: about 18 nH"),
        (["1.8 nH", "2 pF", "1 pF"], 0, "pads 1 and 2 swapped"),
        (["2 pF", "1.8 nH", "1 pF"], 90e-12, "port extension"),
    ],
)
def test_a_slip_is_named_and_does_not_spoil_the_rest(really, extra, slip):
    board = Board(2)
    good = list(map(board.build, TRIED))
    wrong = {"fitted": ["2 pF", "1.8 nH", "1 pF"], "measured": board.measured(really, extra=extra)}
    found = rfopt.check(spec_of([good[0], wrong, *good[1:]]), trials=50).to_dict()
    assert [build["explained"] for build in found["builds"]] == [True, False, True, True]
    assert slip in found["builds"][1]["slip"]
    assert found["board"] == rfopt.check(spec_of(good), trials=50).to_dict()["board"]


def test_it_stops_where_nothing_is_likely_to_do_better():
    board = Board(3)
    builds = list(map(board.build, TRIED))
    while (found := rfopt.match(spec_of(builds, 60)).to_dict())["next"]["action"] == "build" and len(
        builds
    ) < 9:
        builds.append(board.build(found["next"]["fitted"]))
    assert (found["next"]["action"], found["met"]) == ("stop", False)
    assert found["goals"][0]["after"] == pytest.approx(max(b["figures"][0] for b in found["builds"]))


def test_a_kit_and_a_fixed_line_work_beside_the_pads():
    board, f = Board(4), np.linspace(1e9, 4e9, 61)
    for value in (0.5, 1, 1.5, 2, 2.7, 3.3):
        write_part(
            Path(f"kit/C_{value}pF.s2p".replace(".", "p", value != int(value))),
            f,
            board.impedance(f"{value} pF", f),
        )
    network = [{"line": {"z0": 50, "degrees": 72, "at": "2 GHz"}}, {"search": {"pads": PADS}}]
    builds = [board.build(fitted, lead=100e-12) for fitted in TRIED]
    found = rfopt.match(
        spec_of(builds, network=network, parts={"package": "0402", "C": {"kit": "kit"}})
    ).to_dict()
    assert found["board"]["launch"]["value"] == pytest.approx(board.own["launch"], abs=8e-12)
    assert max(build["rms"] for build in found["builds"]) < 0.03
    assert all("C" not in part for element in found["network"] for part in element.values())


def test_with_no_spec_the_saved_one_is_ready_for_the_next_build():
    outcome = run("match", CIRCUITS / "data/build_1.s1p", "--band", "2400..2484MHz", "--pads", ",".join(PADS))
    assert "through links" in outcome.output
    assert "fitted: [empty, link, empty]" in Path("results/build_1/spec.yaml").read_text()
    found = run_json("check", "results/build_1/spec.yaml", "--fitted", "1.0pF,2.7nH,DNP")
    assert found["next"]["fitted"] == ["1 pF", "2.7 nH", "empty"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fitted": ["empty", "link"]}, "3 pads, and 2 entries"),
        ({"fitted": ["empty", "3.3", "empty"]}, "what part it is"),
        ({"fitted": ["empty", "3.3 H", "empty"]}, "far too large"),
        ({"fitted": ["empty", {"L": "tune"}, "empty"]}, "cannot be tuned"),
        ({"fitted": ["empty", "empty", "empty"]}, "see the load"),
        ({"load": 50}, "cannot both"),
        ({"network": [{"search": {}}]}, "need the board's pads"),
        ({"band": "5 GHz"}, "runs past"),
    ],
)
def test_bad_builds_are_refused(change, message):
    build = Board(0).build(BARE)
    with pytest.raises(rfopt.InputError, match=message):
        rfopt.match(spec_of([build | change]) if "fitted" in change else spec_of([build]) | change)


def real_builds(band, pads, *builds):
    listed = [{"fitted": fitted, "measured": DATA / name} for fitted, name in builds]
    return rfopt.check(spec_of(listed, band=band, network=[{"search": {"pads": pads}}]), trials=50).to_dict()


@needs_data
def test_a_real_board_is_explained_with_physical_values():
    found = real_builds(
        "791..960 MHz",
        ["series", "shunt"] * 2,
        (["link", "empty"] * 2, "builds/lte_bare.s1p"),
        ("4.7pF,1.8pF,1.3nH,4.7nH", "builds/lte_four_parts.s1p"),
    )
    assert found["builds"][1]["rms"] < 0.05
    assert all(quantity["value"] > 0 for name, quantity in found["board"].items() if name != "launch")


@needs_data
@pytest.mark.parametrize("last", ["9 pF", "10 pF"])
def test_a_real_build_that_needs_negative_inductance_is_unexplained(last):
    found = real_builds(
        "863..870 MHz",
        ["series", "shunt", "series"],
        (["link", "empty", "link"], "antennas/pcb_868.s1p"),
        (["3.6 pF", "4.7 nH", last], "builds/pcb_868_tee.s1p"),
    )
    assert [build["explained"] for build in found["builds"]] == [True, False]
