"""The program in a process of its own, with streams and a cache that do not work."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import CIRCUITS, run

FIT = "fit 50Ω.csv --model line --no-plots"


@pytest.fixture(autouse=True)
def table(in_empty_folder):
    Path("50Ω.csv").write_text("x,y\n1,2\n2,4.1\n3,5.9\n4,8\n")


def shell(line, **environment):
    command = ["bash", "-c", f'set -o pipefail; "$0" -m rfopt {line}', sys.executable]
    return subprocess.run(command, capture_output=True, env=os.environ | environment, timeout=100)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux")
@pytest.mark.parametrize(
    ("ending", "status"), [("| true", 0), (">&- 2>&-", 0), (">/dev/full", 2), (">/dev/full 2>&1", 2)]
)
def test_a_broken_stream_costs_no_file_and_is_no_missed_goal(ending, status):
    done = shell(f"{FIT} {ending}")
    assert (done.returncode, b"Traceback" in done.stderr) == (status, False)
    assert Path("results/50Ω-fit/result.json").exists()


def test_a_code_page_that_lacks_a_character():
    done = shell(FIT, PYTHONIOENCODING="cp1252")
    assert (done.returncode, b"50\\u03a9-fit" in done.stdout) == (0, True)
    assert "µΩ" in json.loads(shell("inspect µΩ.s1p --json", PYTHONIOENCODING="cp1252").stdout)["error"]


def test_a_wrong_option_is_bad_input():
    assert shell("match --wrong").returncode == 2


def test_a_plain_match_imports_nothing_for_other_jobs():
    done = shell(f"match '{CIRCUITS / 'antenna.yaml'}'", PYTHONPROFILEIMPORTTIME="1")
    imported = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert (done.returncode, "rfopt.report.plots.match" in imported) == (0, True)
    others = ("design.modes", "design.builds.rounds", "fitting", "api.batches", "report.plots.modes", "live")
    assert not imported & {"joblib", "numba", "ezdxf", *(f"rfopt.{name}" for name in others)}


def test_fit_and_inspect_take_no_plots():
    run(*FIT.split())
    run("inspect", CIRCUITS / "data/antenna_868.s1p", "--no-plots")
    assert {path.name for path in Path("results").glob("*/[!.]*")} == {"result.json", "inspect.json"}


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-900] + bytes(300) + data[-600:]])
def test_a_damaged_cache_is_mended(monkeypatch, suffix, damage):
    import numba

    from rfopt.engine.kernels.compiling import compiled

    def double(x):
        return 2 * x

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(Path("cache").resolve()))
    compiled(double)(1)
    (file,) = Path("cache").rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    for hits in (0, 1):
        kernel = compiled(double)
        assert (kernel(2), sum(kernel.stats.cache_hits.values())) == (4, hits)
