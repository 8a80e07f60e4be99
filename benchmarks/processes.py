"""Whole processes: the start-up beside the imports that any script needs, and two jobs beside one."""

import compileall
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import CIRCUITS, report, timed, write_load

import rfopt

RFOPT = [sys.executable, "-m", "rfopt"]


def seconds_of(command):
    seconds, ran = timed(lambda: subprocess.run(command, capture_output=True))
    assert ran.returncode in (0, 1), ran.stderr
    return seconds


def main():
    compileall.compile_dir(Path(rfopt.__file__).parent, quiet=1)
    spec = CIRCUITS / "antenna.yaml"
    with tempfile.TemporaryDirectory() as folder:
        commands = {
            "imports": [sys.executable, "-c", "import skrf, scipy.optimize"],
            "rfopt --help": [*RFOPT, "--help"],
            "rfopt match --json": [*RFOPT, "match", spec, "--json"],
            "rfopt match, with plots and report": [*RFOPT, "match", spec, "--out", folder],
        }
        imports, *ours = np.median([list(map(seconds_of, commands.values())) for _ in range(11)], axis=0)
        for name, seconds in zip(list(commands)[1:], ours, strict=True):
            report(name, seconds, imports, "the imports", f"{seconds / imports:.2f} of their time")
        for example in sorted(CIRCUITS.glob("*.yaml")):
            command = [*RFOPT, "match", example, "--out", folder]
            pairs = [[seconds_of(command), seconds_of(commands["imports"])] for _ in range(3)]
            seconds, imports = np.median(pairs, axis=0)
            report(example.name, seconds, imports, "the imports", f"{seconds / imports:.1f} times their time")
        for k, detuning in enumerate(np.linspace(-0.02, 0.02, 200)):
            write_load(Path(folder, f"unit_{k}.s1p"), detuning=detuning)
        batch = [*RFOPT, "match", spec, "--load", f"{folder}/unit_*.s1p", "--json", "--jobs"]
        report("200 loads on two jobs", seconds_of([*batch, "2"]), seconds_of([*batch, "1"]), "one job")
