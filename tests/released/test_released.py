"""What version 0.1.0 saved still opens, and what its manual shows still runs.

Each folder in 0.1.0/ holds files that it wrote for one of its examples, with absolute paths made relative.
"""

import json
import re
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import CIRCUITS, ROOT, run_page

import rfopt

SAVED = Path(__file__).parent / "0.1.0"
COMMIT = "be5558f"
PAGES = [
    "README.md",
    *(f"docs/{name}.md" for name in ("first-match", "spec", "commands", "python", "fitting", "files")),
]
WITHOUT_DISCONTINUITIES = {"substrate.discontinuities": False}  # the changelog's step for microstrip


@pytest.fixture(autouse=True)
def as_it_was_saved(in_empty_folder):
    shutil.copytree(CIRCUITS, "circuits")
    shutil.copytree(SAVED, "saved")


def keys_of(document, path=()):
    if isinstance(document, list):
        return {key for entry in document[:1] for key in keys_of(entry, path)}
    if not isinstance(document, dict) or path[-1:] in [("network",), ("values",)]:
        return {path}
    return {path}.union(*(keys_of(entry, (*path, key)) for key, entry in document.items()))


@pytest.mark.parametrize("name", sorted(folder.name for folder in SAVED.iterdir()))
def test_a_saved_design_gives_the_figures_that_were_saved_with_it(name):
    then = json.loads(Path("saved", name, "result.json").read_text())
    overrides = WITHOUT_DISCONTINUITIES if "microstrip" in name else {}
    now = rfopt.check(f"saved/{name}/design.yaml", overrides=overrides).to_dict()
    network = json.loads(json.dumps(now["network"]).replace(f"{Path.cwd().as_posix()}/", ""))
    assert (now["format"], now["met"], network) == (then["format"], then["met"], then["network"])
    assert [goal["after"] for goal in now["goals"]] == pytest.approx(
        [g["after"] for g in then["goals"]], abs=2e-3
    )
    assert [(rule["metric"], rule["met"]) for rule in now["required"]] == [
        (rule["metric"], rule["met"]) for rule in then["required"] if rule["metric"] != "insertion_loss"
    ]
    assert now["delivered"]["after"] == pytest.approx(then["delivered"]["after"], abs=1e-4)
    if "yield" in then:
        assert now["yield"]["fraction"] == pytest.approx(then["yield"]["fraction"], abs=0.02)


@pytest.mark.parametrize("name", ["antenna", "low_noise_amplifier", "stock_on_pads"])
def test_a_result_has_every_key_that_it_had(name):
    then = json.loads(Path("saved", name, "result.json").read_text())
    assert keys_of(then) <= keys_of(rfopt.match(f"circuits/{name}.yaml").to_dict())


def test_the_spec_that_it_assumed_gives_as_good_a_design():
    then = json.loads(Path("saved/no_spec/result.json").read_text())
    now = rfopt.match("saved/no_spec/spec.yaml").to_dict()
    assert now["parts"] == then["parts"]
    assert now["goals"][0]["after"] == pytest.approx(then["goals"][0]["after"], abs=0.01)


def released(path):
    shown = shutil.which("git") and subprocess.run(
        ["git", "-C", ROOT, "show", f"{COMMIT}:{path}"], capture_output=True, encoding="utf-8"
    )
    if not shown or shown.returncode:
        pytest.skip("needs the repository's history")
    return shown.stdout


@pytest.mark.parametrize("page", PAGES)
def test_its_manual_still_runs(page):
    run_page(released(page))


def test_its_worked_examples_still_run():
    names = re.findall(r"^\w+\.py$", released("docs/examples"), re.M)
    changed = [
        n for n in names if released(f"docs/examples/{n}") != (ROOT / "docs/examples" / n).read_text("utf-8")
    ]
    assert names
    for name in changed:  # the others are run as today's
        Path(name).write_text(released(f"docs/examples/{name}"), "utf-8")
        runpy.run_path(name)
