"""Many runs. The loads are simulated: unit k is 20 + 4k ohm."""

import csv
import json
import os
import sys
from concurrent.futures import BrokenExecutor
from pathlib import Path

import numpy as np
import pytest
from helpers import run, run_json

import rfopt
from rfopt.api import workers

SPEC = "load: units/u0.s1p\nband: 1 GHz\nnetwork: [{shunt: {C: tune}}, {series: {L: tune}}]\n"


@pytest.fixture(autouse=True)
def units(in_empty_folder):
    Path("units").mkdir()
    for k in range(4):
        Path(f"units/u{k}.s1p").write_text(f"# GHz Z RI R 1\n0.5 {20 + 4 * k} 0\n2 {20 + 4 * k} 0\n")
    Path("spec.yaml").write_text(SPEC)


def without_times(batch):
    runs = batch.to_dict()["runs"]
    return [run | {"solver": run.get("solver", {}) | {"seconds": 0}} for run in runs]


def summary(folder):
    return list(csv.DictReader(Path(folder, "summary.csv").read_text(encoding="utf-8-sig").splitlines()))


def test_one_spec_is_tuned_for_each_load_and_a_bad_file_stops_nothing():
    Path("units/=bad.s1p").write_text("nothing")
    ran = run("match", "spec.yaml", "--load", "units/*.s1p", "--jobs", 1, "--no-plots")
    assert ran.exit_code == 2
    assert "5 runs: 4 met, 1 error." in ran.stdout
    bad, *good = summary("results/spec")
    assert (bad["name"], bad["status"]) == ("'=bad", "error")
    r = 20 + 4 * np.arange(4)
    assert [float(row["value L1"]) for row in good] == pytest.approx(
        np.sqrt(r * (50 - r)) / 2e9 / np.pi, rel=1e-3
    )
    assert rfopt.check("results/spec/u3/design.yaml").met


def test_a_design_is_passed_or_failed_on_each_unit_even_if_the_shell_expands_the_pattern():
    rfopt.match("spec.yaml").save("design", plots=False)
    arguments = (
        "check",
        "design/design.yaml",
        "--goal",
        18,
        "-j",
        1,
        "--load",
        *sorted(Path("units").iterdir()),
    )
    assert [entry["met"] for entry in run_json(*arguments)["runs"]] == [True, True, False, False]
    assert run(*arguments, "--json").exit_code == 1
    assert not Path("results").exists()


def test_equal_names_get_a_folder_each():
    for folder, load in (("a", 10), ("b", 15)):
        Path(folder).mkdir()
        Path(folder, "spec.yaml").write_text(SPEC.replace("units/u0.s1p", str(load)))
    Path("spec-2.yaml").write_text(SPEC)
    batch = rfopt.match_many(["a", "b/*.yaml", "spec-2.yaml", "lost.yaml"], out="out", plots=False)
    assert [run.name for run in batch.runs] == ["spec", "spec-3", "spec-2", "lost"]
    assert [run.status for run in batch.runs] == ["met", "met", "met", "error"]
    for one in batch.runs[:3]:
        assert json.loads(Path("out", one.name, "result.json").read_text()) == one.result


def test_an_interrupted_batch_keeps_what_is_finished():
    def interrupt(task, share):
        if share >= 0.5:
            raise KeyboardInterrupt

    with pytest.raises(rfopt.Interrupted) as caught:
        rfopt.match_many("spec.yaml", "units", out="out", plots=False, progress=interrupt)
    assert not caught.value.result.met
    assert [row["name"] for row in summary("out")] == ["u0", "u1"]
    assert sorted(path.parent.name for path in Path("out").glob("*/design.yaml")) == ["u0", "u1"]


def test_results_do_not_depend_on_the_number_of_jobs_or_on_the_workers_folder(monkeypatch):
    options = {"band": "0.8..1.2 GHz", "overrides": {"parts.L.q": 30, "parts.L.tolerance": "5%"}}
    one, two = (rfopt.match_many("spec.yaml", "units/*", jobs=jobs, **options) for jobs in (1, 2))
    assert without_times(one) == without_times(two)
    monkeypatch.chdir("units")
    assert (
        rfopt.match_many({"load": "u1.s1p", "band": "1 GHz", "network": []}, jobs=2).runs[0].status
        == "missed"
    )


def test_a_pattern_that_matches_nothing_and_an_unknown_option_are_refused():
    with pytest.raises(rfopt.InputError, match="matches no load"):
        rfopt.check_many("spec.yaml", "unit/*.s1p")
    with pytest.raises(TypeError, match="sead"):
        rfopt.match_many("spec.yaml", sead=1)


def test_a_dask_cluster_needs_no_shared_disk():
    distributed = pytest.importorskip("distributed")

    def lose_sight_of(folder):
        def refuse(event, arguments):
            if event in ("open", "os.mkdir", "os.scandir") and str(arguments[0]).startswith(folder):
                raise FileNotFoundError(arguments[0])

        os.chdir("/")
        sys.addaudithook(refuse)

    settings = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster) as client:
        client.run(lose_sight_of, str(Path.cwd()))
        with pytest.raises(FileNotFoundError):
            client.submit(Path("spec.yaml").resolve().read_text).result()
        remote = rfopt.match_many(
            "spec.yaml", "units", scheduler=cluster.scheduler_address, out="out", plots=False
        )
    assert without_times(remote) == without_times(rfopt.match_many("spec.yaml", "units"))
    assert rfopt.check("out/u2/design.yaml").met


def test_a_second_batch_leaves_no_stale_pass_and_spares_a_summary_of_the_users():
    rfopt.match_many("spec.yaml", "units", out="units", plots=False)
    Path("units/u2.s1p").write_text("nothing")
    assert rfopt.match_many("spec.yaml", "units", out="units", plots=False).planned == 4
    assert not json.loads(Path("units/u2/result.json").read_text())["met"]
    assert json.loads(Path("units/u2/result.previous.json").read_text())["met"]
    Path("summary.csv").write_text("mine")
    rfopt.match_many("spec.yaml", "units", out=".", plots=False)
    assert (Path("summary.previous.csv").read_text(), len(summary("."))) == ("mine", 4)
    assert not Path("units/u2/design.yaml").exists()


def test_a_killed_worker_costs_only_its_own_run():
    def work(task):
        if task == 3:
            os._exit(9)
        return task

    results = workers.results_of(work, range(12), 2, lambda task: -task)
    assert sorted(results) == [-3, 0, 1, 2, *range(4, 12)]


def test_a_batch_leaves_a_single_run_in_its_folder():
    design = (rfopt.match("spec.yaml").save("out", plots=False) / "design.yaml").read_text()
    for _ in range(2):
        rfopt.match_many("spec.yaml", "units", out="out", plots=False)
    assert Path("out/design.yaml").read_text() == design
    assert {path.name for path in Path("out").glob("summary*")} == {"summary.csv", "summary.json"}


def test_a_batch_ends_if_no_worker_can_start(monkeypatch):
    def broken(parallel, calls):
        raise BrokenExecutor

    monkeypatch.setattr("joblib.Parallel.__call__", broken)
    assert list(workers.results_of(abs, [1, 2], 2, lambda task: -task)) == [-1, -2]


def test_a_batch_that_is_interrupted_at_once_says_so():
    assert str(rfopt.BatchResult([], 4)).startswith("Interrupted after 0 of 4 runs: none finished.")
