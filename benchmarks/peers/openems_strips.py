"""S11 and S21 of flat copper on a grounded substrate, by openEMS: openems_strips.py BOARD.json RESULT.npz

Run by the Python that has openEMS's module. Lengths are in millimetres. The copper runs along x from 0 to
the board's length, and a feed continues from each end into the absorbing boundary.
"""

import json
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
from CSXCAD import ContinuousStructure
from openEMS import openEMS

np.float, np.int = float, int  # noqa: NPY001  (openEMS 0.0.35 still uses these names)

FEED, MARGIN, AIR = 18.0, 5.0, 6.0
LARGEST_CELL, GROWTH = 0.6, 0.3


def graded(start, stop, anchors, cell):
    """Mesh lines from start to stop, whose cells grow with their distance from the nearest anchor."""
    x = np.linspace(start, stop, 1001)
    distance = abs(x[:, None] - anchors).min(axis=1)
    density = 1 / np.minimum(cell + GROWTH * distance, LARGEST_CELL)
    count = np.cumsum(density) * (x[1] - x[0])
    return np.interp(np.linspace(count[0], count[-1], max(round(count[-1]), 1) + 1), count, x)


def filled(anchors, start, stop, cell):
    anchors = np.unique(np.round(anchors, 6))
    spans = [graded(a, b, anchors, cell) for a, b in pairwise([start, *anchors, stop]) if b > a]
    return np.unique(np.round(np.concatenate(spans), 6))


def thirds(edges, cell):
    """A line a third of a cell inside each edge, and one two thirds outside. An edge is (place, outward)."""
    return [place + outward * cell * share for place, outward in edges for share in (-1 / 3, 2 / 3)]


def covering(anchors, spans, cell):
    """The anchors, and even cells over each span that holds slanted edges."""
    extra = [x for start, stop in spans for x in np.arange(start, stop + cell, cell)]
    return anchors + [x for x in extra if min(abs(x - anchor) for anchor in anchors) > 0.7 * cell]


def mesh(board):
    cell, height = board["cell"], board["height"]
    x, y = (covering(thirds(board["edges"][axis], cell), board["slanted"][axis], cell) for axis in ("x", "y"))
    z = np.linspace(0, height, round(height / cell) + 1)
    return {
        "x": filled(x, -FEED, board["length"] + FEED, cell),
        "y": filled(y, min(y) - MARGIN, max(y) + MARGIN, cell),
        "z": filled([*z, height + z[1]], 0, height + AIR, cell),
    }


def structure(board):
    """The meshed substrate, and the copper on it."""
    model, lines = ContinuousStructure(), mesh(board)
    model.GetGrid().SetDeltaUnit(1e-3)
    for axis, places in lines.items():
        model.GetGrid().SetLines(axis, places)
    x, y = lines["x"], lines["y"]
    substrate = model.AddMaterial("substrate", epsilon=board["er"])
    substrate.AddBox([x[0], y[0], 0], [x[-1], y[-1], board["height"]])
    copper = model.AddMetal("copper")
    for outline in board["outlines"]:
        copper.AddPolygon(np.transpose(outline), "z", board["height"], priority=1)
    return model, copper


def add_ports(solver, copper, board):
    """Each feed is probed 7 mm from the circuit. The first is driven just clear of the boundary."""
    ends = (-FEED, 0), (board["length"] + FEED, board["length"])
    return [
        solver.AddMSLPort(
            index + 1,
            copper,
            [outer, -width / 2, board["height"]],
            [inner, width / 2, 0],
            "x",
            "z",
            excite=int(index == 0),
            FeedShift=10 * LARGEST_CELL,
            MeasPlaneShift=FEED - 7,
            priority=1,
        )
        for index, ((outer, inner), width) in enumerate(zip(ends, board["feeds"], strict=True))
    ]


def solve(board):
    """Each port's waves are referred to its feed's impedance, as a median over the sweep."""
    f = np.linspace(*board["sweep"])
    solver = openEMS(NrTS=round(3000 / board["cell"]), EndCriteria=1e-6)
    solver.SetGaussExcite(f.mean(), 1.5 * (f[-1] - f.mean()))
    solver.SetBoundaryCond(["PML_8", "PML_8", "MUR", "MUR", "PEC", "MUR"])
    model, copper = structure(board)
    solver.SetCSX(model)
    first, second = add_ports(solver, copper, board)
    with tempfile.TemporaryDirectory() as folder:
        solver.Run(folder, numThreads=1)
        for port in (first, second):
            port.CalcPort(folder, f)
            # The estimate fails wherever a null of the standing wave lies on the probes.
            port.CalcPort(folder, f, ref_impedance=np.median(port.Z_ref.real))
    s21 = second.uf_ref / first.uf_inc * np.sqrt(first.Z_ref / second.Z_ref)
    return {"S11": first.uf_ref / first.uf_inc, "S21": s21}


if __name__ == "__main__":
    board, result = (Path(name).resolve() for name in sys.argv[1:])
    np.savez(result, **solve(json.loads(board.read_text())))
