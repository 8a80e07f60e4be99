import json
import pickle
import shutil
from pathlib import Path

import pytest
from helpers import CIRCUITS, run, run_json

ANTENNA = CIRCUITS / "antenna.yaml"


@pytest.mark.parametrize("spec", sorted(CIRCUITS.glob("*.yaml")), ids=lambda path: path.stem)
def test_each_example_runs_and_its_design_checks_the_same(spec):
    outcome = run("match", spec)
    assert outcome.exit_code == (1 if "out_of_reach" in spec.stem else 0)
    folder = Path("results", spec.stem)
    assert (folder / "match.png").read_bytes().startswith(b"\x89PNG")
    saved, checked = (
        json.loads((folder / "result.json").read_text()),
        run_json("check", folder / "design.yaml"),
    )
    assert [goal["after"] for goal in checked["goals"]] == pytest.approx(
        [goal["after"] for goal in saved["goals"]]
    )
    assert checked.get("network", checked.get("circuit")) == saved.get("network", saved.get("circuit"))


def test_json_writes_nothing_without_out():
    assert run_json("match", ANTENNA)["goals"][0]["after"] > 30
    assert not list(Path().iterdir())
    assert run_json("match", ANTENNA, "--out", "here") == json.loads(Path("here/result.json").read_text())


def test_bad_input_names_file_line_and_cause():
    shutil.copy(CIRCUITS / "data/antenna_868.s1p", "a.s1p")
    Path("spec.yaml").write_text("load: a.s1p\nband: 0.9..1.1 GHz\n")
    outcome = run("match", "spec.yaml")
    assert outcome.exit_code == 2
    assert outcome.stderr.startswith("spec.yaml, line 2: the band 900 MHz..1.1 GHz runs past a.s1p")
    assert "968 MHz" in run_json("match", "spec.yaml")["error"]


def test_check_needs_values():
    outcome = run("check", CIRCUITS / "low_pass_match.yaml")
    assert outcome.exit_code == 2
    assert "L1 has no value" in outcome.stderr


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


@pytest.mark.parametrize("protocol", [0, 4])
def test_a_touchstone_file_is_never_unpickled(protocol):
    Path("a.s1p").write_bytes(pickle.dumps(Trap(), protocol))
    Path("spec.yaml").write_text("load: a.s1p\nband: 1 GHz\n")
    assert run("match", "spec.yaml").exit_code == 2
    assert not Path("unpickled").exists()


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_an_input_is_never_overwritten():
    run("match", ANTENNA, "--out", "out")
    earlier = contents("out")
    outcome = run("match", "out/design.yaml", "--out", "out")
    assert (outcome.exit_code, contents("out")) == (2, earlier)


@pytest.mark.parametrize(("fault", "status"), [(RuntimeError, 3), (KeyboardInterrupt, 130), (OSError, 2)])
def test_a_run_that_fails_while_writing_leaves_the_earlier_result_whole(monkeypatch, fault, status):
    run("match", CIRCUITS / "single_stub.yaml", "--out", "out")
    earlier, write = contents("out"), Path.write_bytes

    def failing(path, data):
        if path.name == "result.json":
            raise fault
        write(path, data)

    monkeypatch.setattr(Path, "write_bytes", failing)
    assert run("match", ANTENNA, "--out", "out").exit_code == status
    assert contents("out") == earlier
