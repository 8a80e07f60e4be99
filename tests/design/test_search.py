import os
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from helpers import CIRCUITS, ROOT, after, ladder, problem_of, run, run_json

import rfopt
from rfopt.circuit.search import Search
from rfopt.design.setup import set_up
from rfopt.design.topology.compiled import can_compile, linearizer
from rfopt.design.topology.family import Family, bind_options
from rfopt.design.topology.starts import Parent, from_parents
from rfopt.design.topology.topologies import stretches_by_site, topologies_by_size
from rfopt.goals.grids import Grids
from rfopt.goals.objective import hinges

CHIP = CIRCUITS / "data/chip_2g4.s1p"
LOSSY = {"L": {"range": "0.3..30 nH", "q": 50, "srf": "9 GHz"}, "C": {"range": "0.1..30 pF", "esr": 0.3}}
WIFI = {"load": CHIP, "band": "2400..2484 MHz", "parts": LOSSY}


def search(parts):
    return [{"search": {"max_parts": parts}}]


def test_each_distinct_ladder_is_made_once():
    sizes = topologies_by_size(stretches_by_site((Search(6),)))
    assert [len(sizes[n]) for n in range(7)] == [1, 4, 12, 36, 108, 324, 972]


@pytest.mark.parametrize(
    "goals",
    [
        [{"return_loss": 20}],
        [{"insertion_loss": 1}],
        [{"vswr": 1.5}, {"output_return_loss": 10, "weight": 2}, {"rejection": 30, "band": "2.8..3 GHz"}],
    ],
)
def test_the_kernel_agrees_with_finite_differences(goals):
    network = [{"line": {"z0": 70, "degrees": 20, "at": "2 GHz"}}, *search(4), {"shunt": {"R": 900}}]
    setup = set_up(problem_of(WIFI | {"source": "30+8j", "goals": goals, "network": network}))
    assert_kernel_agrees(setup, topologies_by_size(stretches_by_site(setup.network))[4], 0.01)


@pytest.mark.parametrize("line", [{"z0": "25..110"}, {"width": "0.3..3 mm"}])
def test_the_kernel_agrees_on_lines_stubs_and_other_tuned_elements(line):
    network = [
        {"transformer": {"turns": "0.5..2"}},
        {"search": {"max_parts": 2, "use": ["line", "stub"], **line}},
    ]
    setup = set_up(problem_of(WIFI | {"network": network, "substrate": {"er": 4.4, "height": "0.8 mm"}}))
    assert_kernel_agrees(setup, topologies_by_size(stretches_by_site(setup.network))[2] * 10, 0.05)


def assert_kernel_agrees(setup, topologies, within):
    """Its slopes are those between two rows of a table."""
    family, count = Family(setup, bind_options(setup), topologies), len(topologies)
    grid = Grids.of(setup.problem, setup.problem.banded_goals, 4).coarse
    assert can_compile(family, grid)
    points = family.bounds.clip(
        family.centres + np.random.default_rng(0).uniform(-0.7, 0.7, family.centres.shape)
    )
    compiled, plain = (
        linearizer(family, grid, hinges(grid.goals, 0), 4, flag)(points, np.arange(count))
        for flag in (True, False)
    )
    for found, expected in zip(compiled, plain, strict=True):
        found, expected = found.reshape(count, -1), expected.reshape(count, -1)
        errors = np.abs(found - expected).max(axis=1) / np.abs(expected).max(axis=1)
        assert np.median(errors) < within
        assert np.quantile(errors, 0.9) < 5 * within


def test_a_child_keeps_its_parents_values_in_their_order():
    setup = set_up(problem_of(WIFI | {"network": search(3)}))
    by_size, options = topologies_by_size(stretches_by_site(setup.network)), bind_options(setup)
    small, large = (Family(setup, options, by_size[size]) for size in (2, 3))
    for roles, point in zip(small.roles, small.centres + np.array([0.1, -0.2]), strict=True):
        children = from_parents(large, [Parent(roles, point)], 20, np.random.default_rng(0))
        assert len(children.points) == 20
        for child, member in zip(*children, strict=True):
            kept = np.isin(child, point)
            assert (list(child[kept]), list(large.roles[member][kept])) == (list(point), list(roles))


def test_a_search_does_at_least_as_well_as_tuning_each_ladder():
    spec = WIFI | {"goals": [{"insertion_loss": 0.1}]}
    found = rfopt.match(spec | {"network": search(3)})
    for size in (1, 2, 3):
        arms = [
            combo
            for combo in product(["sL", "sC", "pL", "pC"], repeat=size)
            if all(map(str.__ne__, combo, combo[1:], strict=False))
        ]
        best = min(after(rfopt.match(spec | {"network": ladder(" ".join(combo))})) for combo in arms)
        assert after(found.pick(size)) <= best + 0.002


def test_it_finds_the_chebyshev_ladder_or_better():
    spec = {"source": 5, "load": 50, "band": "700..1300 MHz", "goals": [{"return_loss": 50}]}
    assert (
        after(rfopt.match(spec | {"network": search(6)}))
        >= after(rfopt.match(spec | {"network": ladder("sL pC " * 3)})) - 0.01
    )


def test_the_smallest_network_that_meets_the_goal_wins():
    result = rfopt.match({"load": "20-30j", "band": "1 GHz", "network": search(4)})
    assert (len(result.network), result.met) == (2, True)
    assert [design["parts"] for design in result.to_dict()["alternatives"]] == [0, 1, 2, 3, 4]
    assert [design.met for design in result.alternatives[:3]] == [False, False, True]


def test_a_load_that_meets_the_goal_needs_no_network():
    result = rfopt.match(CHIP, band="2400..2484 MHz", goal=2.5)
    assert result.network == ()
    assert str(result).startswith("No network needed")


def test_heat_is_not_a_match_in_a_search():
    least_loss = after(rfopt.match(WIFI | {"goals": [{"insertion_loss": 0.1}], "network": search(4)}))
    assert rfopt.match(WIFI | {"network": search(4)}).details.design.delivery.figure < least_loss + 0.52


def test_pads_limit_the_ladder_and_spare_ones_are_named():
    pads = ["shunt", "series", "shunt", "series"]
    result = rfopt.match({"load": "20-30j", "band": "1 GHz", "network": [{"search": {"pads": pads}}]})
    assert "zero-ohm link" in str(result)
    for design in result.to_dict()["alternatives"]:
        taken = [(pad["pad"], pad["part"]) for pad in design["pads"] if pad["part"]]
        assert [pad["pad"] for pad in design["pads"]] == pads
        assert taken == [
            (place, part["name"]) for element in design["network"] for place, part in element.items()
        ]


def test_a_search_sits_between_fixed_and_tuned_elements():
    network = [
        {"series": {"C": "9 pF", "name": "C1"}},
        *search(1),
        {"line": {"z0": 50, "degrees": "tune", "at": "1 GHz"}},
    ]
    result = rfopt.match({"load": "15+40j", "band": "1 GHz", "network": network})
    assert (result.met, len(result.network), result.network[0].part.C) == (True, 3, 9e-12)
    assert result.to_dict()["blocks_dc"]


def test_the_result_does_not_depend_on_the_threads(monkeypatch):
    spec = WIFI | {"goals": [{"insertion_loss": 0.1}], "network": search(4)}
    shared = rfopt.match(spec).values
    monkeypatch.setattr("rfopt.design.topology.exploration.workers", lambda: 1)
    assert rfopt.match(spec).values == shared


def test_ctrl_c_gives_the_best_so_far():
    def impatient(task, share):
        if task.startswith("3-part"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        rfopt.match({"load": CHIP, "band": "2400..2484 MHz", "network": search(6)}, progress=impatient)
    found = caught.value.result.to_dict()
    assert (found["solver"]["stop"], len(found["alternatives"])) == ("interrupted", 4)
    assert found["goals"][0]["after"] > found["goals"][0]["before"]


def test_with_no_spec_the_assumed_one_is_saved_and_an_edited_one_is_kept():
    outcome = run(
        "match", CHIP, "--band", "2400..2484MHz", "--goal", "8", "--max-parts", "2", "--source", "45"
    )
    assert "Assumed: up to 2 parts" in outcome.stdout
    spec = Path("results/chip_2g4/spec.yaml")
    assert run_json("match", spec)["network"] == run_json("check", spec.with_name("design.yaml"))["network"]
    spec.write_text(edited := spec.read_text().replace("8 dB", "9 dB"))
    run("match", CHIP, "--band", "2400..2484MHz", "--pick", "1")
    assert spec.read_text() == edited
    assert len(run_json("check", spec.with_name("design.yaml"))["network"]) == 1


def test_a_first_run_says_that_it_compiles_even_with_nowhere_to_cache():
    shutil.copytree(ROOT / "rfopt", "copy/rfopt", ignore=shutil.ignore_patterns("__pycache__"))
    for blocked in ("copy/rfopt/engine/__pycache__", "home"):
        Path(blocked).touch()  # a file in a folder's place stops root too
    homeless = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(Path("home").absolute()))
    command = [sys.executable, "-m", "rfopt", "match", CIRCUITS / "dual_band_search.yaml", "--json"]
    done = subprocess.run(command, cwd="copy", env=os.environ | homeless, capture_output=True, text=True)
    assert done.returncode == 0
    assert done.stderr.count("Compiling") == 1
