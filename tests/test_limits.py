"""Past each limit comes a refusal, within a cap on memory and processor time."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from rfopt import limits

CAPPED = """
import json, resource, sys
import rfopt
resource.setrlimit(resource.RLIMIT_DATA, (1500 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for spec in sys.argv[1:]:
    try:
        print(json.dumps(rfopt.match(spec).met))
    except rfopt.InputError as error:
        print(json.dumps(str(error)))
"""
START = "band: 1 GHz\nload: 20\n"


def capped(specs):
    for name, text in specs.items():
        Path(f"{name}.yaml").write_text(text)
    command = [sys.executable, "-c", CAPPED, *(f"{name}.yaml" for name in specs)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return dict(zip(specs, map(json.loads, lines), strict=True))


def many(text, count):
    return f"[{', '.join([text] * count)}]"


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_each_limit_is_refused():
    with Path("huge.s1p").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    Path("long.s1p").write_text("# Hz\n" + "1 0 0\n" * (limits.POINTS + 1))
    Path("long.csv").write_text("Hz,R,X\n" + "1,0,0\n" * (limits.POINTS + 1))
    Path("wide.csv").write_text(("1," * (limits.COLUMNS + 1) + "\n") * 3)
    Path("ports.s9999p").write_text("# Hz\n1 0 0\n")
    bomb = "".join(f"k{n}: &k{n} {many(f'*k{n - 1}', 9)}\n" for n in range(1, 12))
    files = ("huge.s1p", "long.s1p", "long.csv", "wide.csv", "ports.s9999p")
    answers = capped(
        {name: f"band: 1 GHz\nload: {name}" for name in files}
        | {
            "size": START + "#" * limits.SPEC_BYTES,
            "brackets": START + "network: " + "[" * 100_000,
            "indents": START + "network:\n" + "".join(" " * n + "- \n" for n in range(400)),
            "aliases": "k0: &k0 x\n" + bomb,
            "loop": START + "network: &a [*a]",
            "parts": START + "network: " + many("{series: {L: 1n}}", limits.PARTS + 1),
            "tuned": START + "network: " + many("{series: {L: tune}}", limits.TUNED_VALUES + 1),
            "goals": START + "goals: " + many("{vswr: 2}", limits.GOALS + 1),
            "trials": START + f"solver: {{trials: {limits.TRIALS + 1}}}",
            "search": START + f"network: [{{search: {{max_parts: {limits.SEARCH_PARTS + 1}}}}}]",
            "searches": START + "network: " + many("{search: {max_parts: 8, use: [L, C, line, stub]}}", 1),
        }
    )
    assert {name: answer for name, answer in answers.items() if "limit" not in str(answer)} == {}


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_a_sweep_of_100_001_points_is_ordinary():
    f = np.linspace(0.9e9, 1.1e9, 100_001)
    np.savetxt("a.s1p", np.column_stack([f, 0.4 + 0 * f, f / 1e9 - 1]), header="Hz Z RI R 50")
    network = "network: [{shunt: {C: tune}}, {series: {L: tune}}]\ngoals: [{return_loss: 12}]"
    assert capped({"a": f"load: a.s1p\nband: 0.95..1.05 GHz\n{network}"}) == {"a": True}
