"""What a result folder hands on, read back by ngspice, scikit-rf and rfopt itself."""

import csv
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import CIRCUITS, after, needs_ngspice, ngspice, read_network, respond, write_part

import rfopt

LINE = {"z0": 70, "degrees": 40, "at": "1 GHz"}
EXACT = {
    "nothing": [],
    "shunt only": [{"shunt": {"C": "2 pF"}}, {"shunt": {"R": 300}}],
    "parasitics": [
        {"series": {"C": "4 pF", "esr": 0.5, "esl": "0.4 nH"}},
        {"shunt": {"L": "9 nH", "esr": 1, "srf": "4 GHz"}},
        {"series": {"parallel": [{"series": [{"R": 0}, {"L": "3 nH"}]}, {"C": "1 pF"}, {"R": 900}]}},
    ],
    "q": [
        {"series": {"L": "8 nH", "q": 20, "cp": "0.1 pF"}},
        {"shunt": {"C": "3 pF", "q": 40, "q_at": "500 MHz", "esr": 0.2}},
        {"series": {"C": "9 pF", "q": 30}},
        {"shunt": {"L": "20 nH", "q": 25, "q_at": "250 MHz"}},
    ],
    "lines": [
        {"shunt": {"stub": "open", **LINE}},
        {"line": {"z0": 35, "length": "40 mm", "velocity_factor": 0.66, "loss": 20}},
        {"series": {"stub": "short", **LINE, "loss": 9}},
        {"line": LINE | {"degrees": 0}},
        {"series": {"stub": "open", **LINE}},
        {"shunt": {"stub": "short", **LINE}},
    ],
    "transformer": [{"series": {"L": "3 nH"}}, {"transformer": {"turns": 1.7}}, {"shunt": {"C": "1 pF"}}],
}


def spice_error(network, subcircuit="match", band=(0.8e9, 1.2e9), **more):
    """The most that ngspice's S11 differs from rfopt's, and the netlist."""
    spec = {"load": {"series": [{"R": 30}, {"L": "2 nH"}]}, "band": band, **more}
    netlist = rfopt.check(spec | {"network": network}).to_spice()
    bench = f"V1 s 0 AC 2\nRs s a 50\nX1 a b {subcircuit}\nRl b c 30\nLl c 0 2n"
    f, v = ngspice(f"{netlist}\n{bench}", *band, 21, ["a"])
    return np.abs(v - 1 - respond(network, f, **spec).s(0, 0)).max(), netlist


def stated_error(netlist):
    return float(re.findall(r"by at most (\S+)\.", netlist)[-1])


@needs_ngspice
@pytest.mark.parametrize("kind", EXACT)
def test_ngspice_agrees_on_lumped_and_line_networks(kind):
    error, netlist = spice_error(EXACT[kind])
    assert error < 1e-6
    assert "Nothing is approximated.\n.subckt match in out" in netlist


@needs_ngspice
def test_each_approximation_states_its_true_error():
    f = np.linspace(0.1e9, 3e9, 300)
    jw = 2j * np.pi * f
    coil = write_part(Path("kit/coil.s2p"), f, 1 / (1 / (jw * 8e-9 + np.sqrt(f / 1e9)) + jw * 0.2e-12))
    chip = write_part(Path("kit/chip.s2p"), f, 1 / (jw * 4e-12) + jw * 0.5e-9 + 0.3 + f / 1e10)
    board = {"substrate": {"er": 4.4, "height": "1 mm", "loss_tangent": 0.02}}
    cases = [
        (spice_error(EXACT["q"], "match_portable"), 2e-2),
        (spice_error([{"series": {"file": coil}}, {"shunt": {"file": chip}}]), 1e-2),
        (spice_error([{"microstrip": {"width": "1 mm", "length": "30 mm"}}], **board), 1e-2),
        (spice_error([{"block": CIRCUITS / "data/fet.s2p"}], band=(2.4e9, 2.42e9)), 2e-2),
    ]
    for (error, netlist), most in cases:
        assert error == pytest.approx(stated_error(netlist), rel=0.1)
        assert error < most


def test_the_saved_network_cascades_to_the_saved_match_and_the_design_runs_from_anywhere(monkeypatch):
    shutil.copytree(CIRCUITS, "work/circuits")
    result = rfopt.match("work/circuits/stock_on_pads.yaml")
    folder = result.save("work/out", plots=False)
    load = read_network("work/circuits/data/antenna_868.s1p")
    cascade = read_network(folder / "network.s2p") ** load
    assert cascade.s == pytest.approx(read_network(folder / "matched.s1p").s, abs=1e-9)
    moved = Path("work").rename("moved").resolve()
    monkeypatch.chdir("/")
    again = rfopt.check(moved / "out/design.yaml")
    assert (after(again), again.yield_fraction) == (after(result), result.yield_fraction)


def test_the_bill_lists_parts_with_their_numbers_and_spare_pads():
    f = np.linspace(0.1e9, 3e9, 30)
    write_part(Path("kit/AB12N_series.s2p"), f, 2j * np.pi * f * 12e-9 + 0.1)
    spec = {"load": "50-75j", "band": "1 GHz", "parts": {"L": {"kit": "kit", "tolerance": "+/-2%"}}}
    result = rfopt.match(spec | {"network": [{"search": {"pads": ["series", "shunt", "series"]}}]})
    rows = list(csv.reader((result.save("out", plots=False) / "bom.csv").read_text().splitlines()))
    assert [row[:4] for row in rows] == [
        ["designator", "value", "tolerance", "part_number"],
        ["L1", "12 nH", "2%", "AB12N"],
        ["pad 2", "DNP", "", ""],
        ["pad 3", "0 ohm", "", ""],
    ]


NAMES = ["=1+cmd|' /C x'!A0", "<script>alert(1)</script>&", r"$\frac{$ 5 €", ".end", "_.END \\"]


def awkwardly_named():
    return [
        {("series", "shunt")[k % 2]: {"L": "9 nH", "q": 50, "name": name}} for k, name in enumerate(NAMES)
    ]


def test_names_stay_text_in_every_file():
    load = {"states": {name: 20 + k for k, name in enumerate(NAMES)}}
    folder = rfopt.check({"load": load, "band": "1 GHz", "network": awkwardly_named()}).save("out")
    texts = [node.text for node in ElementTree.parse(folder / "schematic.svg").iter()]
    assert set(NAMES) <= set(texts)
    assert "<script" not in (folder / "report.html").read_text(encoding="utf-8")
    rows = list(csv.reader((folder / "bom.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row[0] for row in rows[1:]] == [f"'{NAMES[0]}", *NAMES[1:]]
    assert [element.part.name for element in rfopt.check(folder / "design.yaml").network] == NAMES


@needs_ngspice
def test_names_do_not_change_a_netlist():
    assert spice_error(awkwardly_named())[0] < 1e-6


def test_a_change_to_parts_reaches_a_saved_design_and_its_measured_parts():
    f = np.linspace(0.1e9, 3e9, 30)
    write_part(Path("kit/L4N.s2p"), f, 2j * np.pi * f * 4e-9)
    spec = {
        "load": 20,
        "band": "1 GHz",
        "power": "1 W",
        "network": [{"shunt": {"C": "tune"}}, {"series": {"L": "tune"}}],
    }
    parts = {"L": {"kit": "kit", "max_current": "1 A"}, "C": {"q": 900, "max_voltage": "50 V"}}
    design = rfopt.match(spec | {"parts": parts}).save("out", plots=False) / "design.yaml"
    assert rfopt.check(design).met
    for key, value in {"L.max_current": "0.1 A", "C.max_voltage": "5 V", "C.q": 3}.items():
        assert not rfopt.check(design, overrides={f"parts.{key}": value}).met
