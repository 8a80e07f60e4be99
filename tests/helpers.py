"""What many tests need."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import skrf
from click.testing import CliRunner
from ruamel.yaml import YAML

import rfopt
from rfopt.cli import main
from rfopt.design.setup import set_up
from rfopt.goals.grids import Terminations
from rfopt.goals.problem import Problem
from rfopt.grammar import read_node
from rfopt.solvers.differences import jacobian
from rfopt.solvers.protocol import Epigraph

ROOT = Path(__file__).parent.parent
CIRCUITS = ROOT / "circuits"
DATA = Path(os.environ.get("RFOPT_TEST_DATA") or ROOT.parent / "shared" / "data").resolve()
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public measurements are not here")

L_SECTION = {
    "source": "100 ohm",
    "load": "200-100j ohm",
    "band": "500 MHz",
    "network": [{"series": {"L": "10 nH in 1..100 nH"}}, {"shunt": {"C": "1 pF in 0.1..10 pF"}}],
}


def ladder(text):
    """ "sL pC" is a tuned series inductor, then a tuned shunt capacitor."""
    return [{{"s": "series", "p": "shunt"}[arm[0]]: {arm[1]: "tune"}} for arm in text.split()]


def problem_of(spec):
    return read_node(Problem, spec, Path.cwd())


def respond(network, f, **spec):
    setup = set_up(problem_of({"load": 50, "band": (f[0], f[-1]), "network": network, **spec}))
    return Terminations(setup.problem, np.asarray(f, float)).respond(setup.network)


def s_matrix(response):
    return response.s_matrix()[0]


def one_port(f, z, name="load"):
    return skrf.Network(
        frequency=skrf.Frequency.from_f(f, unit="Hz"), s=(z - 50) / (z + 50), z0=50, name=name
    )


def read_network(path):
    network = skrf.Network()
    network.read_touchstone(str(path))
    return network


def after(result, goal=0):
    return result.to_dict()["goals"][goal]["after"]


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def run_json(*arguments):
    def refuse(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    return json.loads(run(*arguments, "--json").stdout, parse_constant=refuse)


def write_part(path, f, z, fixture="series"):
    """A simulated two-terminal part, as a vendor would publish it."""
    s11 = z / (z + 100) if fixture == "series" else -25 / (z + 25)
    s21 = 1 - s11 if fixture == "series" else 1 + s11
    columns = [part for s in (s11, s21, s21, s11) for part in (s.real, s.imag)]
    path.parent.mkdir(exist_ok=True)
    np.savetxt(path, np.column_stack([f, *columns]), header="Hz S RI R 50")
    return path


needs_ngspice = pytest.mark.skipif(not shutil.which("ngspice"), reason="ngspice is not installed")


def ngspice(netlist, low, high, points, nodes):
    """The frequencies of an AC sweep, then each node's voltage."""
    control = (
        f"set numdgt=12\nac lin {points} {low} {high}\nwrdata ac.txt {' '.join(f'v({n})' for n in nodes)}"
    )
    Path("test.cir").write_text(f"test\n{netlist}\n.options noopac\n.control\n{control}\nquit\n.endc\n.end\n")
    subprocess.run(["ngspice", "-b", "test.cir"], check=True, capture_output=True, timeout=60)
    table = np.loadtxt("ac.txt", ndmin=2)
    return [table[:, 0], *(table[:, 1::3] + 1j * table[:, 2::3]).T]


def epigraph(functions, levels, bounds, margins):
    """From functions of a batch of points."""

    def with_slopes(point):
        return tuple(array[0] for array in jacobian(functions, point[None], bounds))

    return Epigraph(
        lambda point: functions(point[None])[0], with_slopes, levels, margins, lambda visited: False
    )


def run_page(page):
    """Runs the commands, specs and snippets of a page of the manual, in order."""
    namespace = {"__name__": __name__}
    for language, text in re.findall(r"^```(\w*)\n(.*?)^```", page, re.M | re.S):
        assert language in ("python", "yaml", "sh")
        if language == "python":
            exec(text, namespace)
        elif language == "yaml":
            _run_spec(text)
        else:
            for line in text.splitlines():
                if "pytest" not in line and "benchmarks/" not in line:
                    _run_command(line)


def _run_command(line):
    program, *arguments = shlex.split(line.removeprefix("uv run "), comments=True)
    assert program == "rfopt"
    ran = run(*arguments)
    assert ran.exit_code == (1 if "exit status 1" in line else 0), f"{line}\n{ran.output}"


def _run_spec(text):
    if named := re.match(r"# (\S+\.yaml)\n", text):
        Path(named[1]).write_text(text)  # a command below runs it
    else:
        least = {"load": "20-9j", "band": "868 MHz", "goals": [{"vswr": 2}]}
        assert rfopt.match(least | YAML().load(text)).network
