"""The problems that take longest, beside an earlier commit: run.py large [COMMIT]. It needs git.

Each is solved in a process of its own, and timed from after the imports of rfopt and SciPy.
"""

import io
import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from common import CIRCUITS, report

ROOT = CIRCUITS.parent
SPECS = [CIRCUITS / "hf_tuner.yaml", *sorted((ROOT / "benchmarks/specs/large").glob("*.yaml"))]
PROGRAM = """
import json, sys, time, scipy.optimize
from rfopt import match
began = time.perf_counter()
result = match(sys.argv[1])
seconds = time.perf_counter() - began
print(json.dumps([seconds, (result.alternatives or [result])[-1].to_dict()["goals"][0]["after"]]))
"""


def solved(spec, folder):
    """The seconds, and the first goal's figure for the design with the most parts."""
    ran = subprocess.run([sys.executable, "-c", PROGRAM, spec], cwd=folder, capture_output=True, check=True)
    return json.loads(ran.stdout)


def main(commit="be5558f"):
    archive = subprocess.run(["git", "archive", commit, "rfopt"], cwd=ROOT, capture_output=True, check=True)
    with tempfile.TemporaryDirectory() as earlier:
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(earlier, filter="data")
        for folder in (ROOT, Path(earlier)):
            solved(CIRCUITS / "dual_band_search.yaml", folder)  # compiles the kernel
        for spec in SPECS:
            (ours, figure), (theirs, earlier_figure) = solved(spec, ROOT), solved(spec, earlier)
            report(spec.stem, ours, theirs, commit, f"{figure:.3f} against {earlier_figure:.3f}")
