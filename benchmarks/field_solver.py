"""The frequency of a dip or notch in microstrip circuits, by rfopt and by openEMS.

openEMS's frequencies are recorded here. To simulate them again: field_solver.py FOLDER [CELL_MM [CASE...]]
The folder keeps each simulation, and one that is already there is not repeated. Lengths are in millimetres.
"""

import json
import subprocess
import sys
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

import rfopt

ER, HEIGHT = 3.66, 0.508
SWEEP = 4e9, 8e9, 4001
F = np.linspace(*SWEEP)
SOLVER = "/usr/bin/python3", Path(__file__).parent / "peers/openems_strips.py"


@dataclass(frozen=True)
class Strip:
    width: float
    length: float = 0.0
    angle: float = 0.0  # degrees, of a radial stub


@dataclass(frozen=True)
class Case:
    """Through lines, and the stubs at each junction between them. The first and last lines are the feeds."""

    parameter: str
    lines: list[Strip]
    junctions: list[list[Strip]]
    recorded: float  # GHz, by openEMS with 0.05 mm cells at the edges


FEED, NARROW = Strip(1.1), Strip(0.3, 5)
CASES = {
    "match": Case("S11", [FEED, Strip(1.1, 2.3), Strip(4)], [[Strip(1.1, 3)], []], 6.219),
    "low-pass": Case(
        "S21", [FEED, NARROW, NARROW, FEED], [[Strip(1.1, 4)], [Strip(1.5, 7)], [Strip(1.1, 4)]], 6.630
    ),
    "cross": Case("S21", [FEED, FEED], [[Strip(1.1, 7), Strip(1.1, 4)]], 6.156),
    "radial": Case("S21", [FEED, FEED], [[Strip(0.6, 4.5, 60)]], 6.665),
}


def junction_sizes(case):
    """The length and width of each junction's rectangle. A step has no length."""
    return [
        (max((stub.width for stub in stubs), default=0), max(before.width, after.width))
        for stubs, (before, after) in zip(case.junctions, pairwise(case.lines), strict=True)
    ]


def between_centre_lines(case):
    sizes = junction_sizes(case)
    ends = pairwise([0, *(length for length, _ in sizes), 0])
    lines = [replace(line, length=line.length + sum(x) / 2) for line, x in zip(case.lines, ends, strict=True)]
    junctions = [
        [replace(stub, length=stub.length + width / 2) for stub in stubs]
        for stubs, (_, width) in zip(case.junctions, sizes, strict=True)
    ]
    return replace(case, lines=lines, junctions=junctions)


def rectangle(left, right, near, far):
    return [(left, near), (right, near), (right, far), (left, far)]


def stub_outline(stub, centre, root, side):
    """A radial stub's sides meet the through line a throat apart, and its length is measured along them."""
    left, right = centre - stub.width / 2, centre + stub.width / 2
    if not stub.angle:
        return rectangle(left, right, side * root, side * (root + stub.length))
    half = np.radians(stub.angle) / 2
    inner = stub.width / 2 / np.sin(half)
    apex, outer = root - inner * np.cos(half), inner + stub.length
    arc = [(centre + outer * np.sin(a), side * (apex + outer * np.cos(a))) for a in np.linspace(half, -half)]
    return [(left, side * root), (right, side * root), *arc]


def board_of(case, cell):
    """The copper's outlines, and the edges that the mesh must follow, each with its outward direction."""
    outlines, x = [], 0.0
    edges = {"x": [], "y": [(side * line.width / 2, side) for line in case.lines for side in (1, -1)]}
    slanted = {"x": [], "y": []}
    for stubs, (length, width), (before, after) in zip(
        case.junctions, junction_sizes(case), pairwise(case.lines), strict=True
    ):
        if stubs:
            outlines.append(rectangle(x, x + length, -width / 2, width / 2))
            edges["x"] += [(x, -1), (x + length, 1)]
        else:
            edges["x"].append((x, 1 if before.width > after.width else -1))
        for stub, side in zip(stubs, (1, -1), strict=False):
            outlines.append(stub_outline(stub, x + length / 2, width / 2, side))
            if stub.angle:
                for axis, places in zip("xy", np.transpose(outlines[-1]), strict=True):
                    slanted[axis].append((places.min(), places.max()))
            else:
                edges["y"].append((side * (width / 2 + stub.length), side))
        x += length
        if after.length:
            outlines.append(rectangle(x, x + after.length, -after.width / 2, after.width / 2))
            x += after.length
    feeds = case.lines[0].width, case.lines[-1].width
    copper = {"outlines": outlines, "edges": edges, "slanted": slanted, "feeds": feeds, "length": x}
    return {"er": ER, "height": HEIGHT, "sweep": SWEEP, "cell": cell, **copper}


def by_openems(name, folder, cell):
    board, result = (folder / f"{name}_{cell}.{suffix}" for suffix in ("json", "npz"))
    text = json.dumps(board_of(CASES[name], cell))
    if not (result.exists() and board.exists() and board.read_text() == text):
        folder.mkdir(parents=True, exist_ok=True)
        result.unlink(missing_ok=True)
        board.write_text(text)
        subprocess.run([*SOLVER, board, result], stdout=sys.stderr, check=True)
    return np.load(result)[CASES[name].parameter]


def line_entry(line):
    return {"microstrip": {"width": f"{line.width} mm", "length": f"{line.length} mm"}}


def stub_entry(stub):
    kind = {"stub": "radial", "angle": stub.angle} if stub.angle else {"stub": "open"}
    return {"shunt": {**kind, **line_entry(stub)["microstrip"]}}


def scattering(network, discontinuities):
    substrate = {"er": ER, "height": f"{HEIGHT} mm", "discontinuities": discontinuities}
    spec = {"load": 50, "band": "4..8 GHz", "substrate": substrate, "network": network}
    return rfopt.prepare(spec, F).s([])


def own_reflection(feed):
    """The reflection against 50 ohms of an endless line as wide as the feed."""
    s = scattering([line_entry(Strip(feed.width, 1))], False)
    s11, s21 = s[:, 0, 0], s[:, 1, 0]
    z = np.sqrt(((1 + s11) ** 2 - s21**2) / ((1 - s11) ** 2 - s21**2))
    return (z - 1) / (z + 1)


def by_rfopt(case, discontinuities):
    """S11 or S21 between endless feeds, as openEMS has them, apart from a factor that scales S21."""
    first, *inner, last = case.lines
    network = [line_entry(Strip(first.width, 5))]
    for stubs, line in zip(case.junctions, [*inner, Strip(last.width, 5)], strict=True):
        network += [*map(stub_entry, stubs), line_entry(line)]
    (s11, s12), (s21, s22) = scattering(network, discontinuities).transpose(1, 2, 0)
    source, load = own_reflection(first), own_reflection(last)
    seen = s11 + s12 * s21 * load / (1 - s22 * load)
    wave = seen - source if case.parameter == "S11" else s21 / (1 - s22 * load)
    return wave / (1 - source * seen)


def dip(s):
    """The frequency of the least magnitude, in GHz."""
    return F[np.argmin(abs(s))] / 1e9


def compare(name, reference):
    case = CASES[name]
    models = by_rfopt(case, True), by_rfopt(case, False), by_rfopt(between_centre_lines(case), False)
    figures = "".join(f"{f:12.3f} {f / reference - 1:+7.2%}" for f in map(dip, models))
    print(f"{name:10}{case.parameter:4}{reference:8.3f}{figures}", flush=True)


def main(folder=None, cell=0.05, *names):
    if not set(names) <= set(CASES):
        sys.exit(f"Choose from: {', '.join(CASES)}")
    print(
        f"{'GHz':14}{'openEMS':>8}{'discontinuities':>20}{'none, as written':>20}{'none, centre lines':>20}"
    )
    for name in names or CASES:
        compare(name, dip(by_openems(name, Path(folder), float(cell))) if folder else CASES[name].recorded)


if __name__ == "__main__":
    main(*sys.argv[1:])
