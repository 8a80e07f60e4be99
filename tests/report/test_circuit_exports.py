"""A circuit's SPICE subcircuit against ngspice, and its schematic and parts list against its netlist."""

import csv
import re
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import skrf
from helpers import CIRCUITS, needs_ngspice, ngspice

import rfopt
from rfopt.circuit.netlist import GROUND
from rfopt.circuit.wiring import merged_sets
from rfopt.goals.grids import Terminations
from rfopt.report.exports.circuit_schematic import lay_out_circuit
from rfopt.report.exports.parts_list import bom_text
from rfopt.report.exports.spice import spice_text
from rfopt.report.html import schematic_svg
from rfopt.report.summary.text_schematic import one_line, text_schematic

LINE = {"z0": 70, "degrees": 40, "at": "1 GHz"}
BOARD = {"via": "0.4 nH", "pad": "0.2 pF", "trace": "8 ps", "link": "0.5 nH"}
FET = CIRCUITS / "data/fet.s2p"
PORTS = {"a": 50, "b": 50}
PARTS = [
    {"R": 80},
    {"L": "6 nH", "q": 30, "srf": "5 GHz"},
    {"C": "3 pF", "esr": 0.4, "esl": "0.3 nH"},
    {"stub": "open", **LINE},
    {"stub": "short", **LINE, "loss": 9},
    {"parallel": [{"series": [{"R": 9}, {"L": "3 nH"}]}, {"C": "1 pF"}]},
    {"part": "empty"},
    {"series": ["link", {"R": 20}]},
]
TWO_PORTS = [
    {"line": LINE | {"loss": 20}},
    {"transformer": {"turns": 1.6}},
    {
        "network": [
            {"shunt": {"C": "1 pF"}},
            {"series": "link"},
            {"series": {"L": "4 nH"}},
            {"shunt": "empty"},
        ]
    },
    {"network": [{"shunt": {"R": 200}}]},
    {"vccs": {"gm": 0.01}},
    {"vccs": {"gm": -0.01, "delay": "50 ps"}},
    {"vcvs": {"gain": 0.4}},
    {"cccs": {"gain": 0.5}},
    {"ccvs": {"r": 20}},
    {"ccvs": {"r": 20, "delay": "80 ps"}},
]


def checked(circuit, ports=PORTS, band=(0.8e9, 1.2e9), **more):
    return rfopt.check({"ports": ports, "circuit": circuit, "band": band, **more}).details


def spice_error(built, subcircuit="match", points=5):
    """The most that any of ngspice's S-parameters differs from rfopt's. Every port has 50 ohm."""
    pairs = [port.pair(name) for name, port in built.terminals.items()]
    pins = list(dict.fromkeys(node for pair in pairs for node in pair if node != GROUND))
    name = {node: f"p{k}" for k, node in enumerate(pins)} | {GROUND: "0"}
    columns = []
    for driven in range(len(pairs)):
        bench = [spice_text(built), f"X1 {' '.join(name[pin] for pin in pins)} {subcircuit}"]
        for k, (plus, minus) in enumerate(pairs):
            bench += [f"V{k} s{k} {name[minus]} AC {2 * (k == driven)}", f"R{k} s{k} {name[plus]} 50"]
            bench += [f"E{k} v{k} 0 {name[plus]} {name[minus]} 1"]
        f, *v = ngspice("\n".join(bench), *built.bands[0], points, [f"v{k}" for k in range(len(pairs))])
        columns.append(np.array(v).T - np.eye(len(pairs))[driven])
    return np.abs(np.stack(columns, -1) - Terminations(built, f).respond(built.netlist).s_matrix()[0]).max()


def random_circuit(seed):
    """A resistive frame keeps it connected and well conditioned."""
    rng, nodes = np.random.default_rng(seed), ["a", "b", "c", "d", "e", GROUND]

    def pair():
        return rng.choice(nodes, 2, replace=False).tolist()

    circuit = [{"nodes": [a, b], "R": rng.uniform(30, 300)} for a, b in pairwise(nodes)]
    circuit += [{"nodes": pair(), **PARTS[k]} for k in rng.choice(len(PARTS), 5)]
    for k in (seed % len(TWO_PORTS), (3 * seed + 1) % len(TWO_PORTS)):
        ends = [f"x{len(circuit)}", f"y{len(circuit)}"]
        circuit += [{"nodes": [end, pair()[0]], "R": 25} for end in ends]
        circuit += [{"nodes": [[end, pair()[0] if seed >= 10 else GROUND] for end in ends], **TWO_PORTS[k]}]
    circuit += [{"nodes": pair(), "L": "9 nH", "name": "La", "q": 40, "cp": 0.3e-12 * (seed % 2)}]
    circuit += [{"nodes": pair(), "L": "5 nH", "name": "Lb"}]
    return [*circuit, {"couple": ["la", "Lb"], "k": rng.uniform(-0.9, 0.9)}]


@needs_ngspice
@pytest.mark.parametrize("seed", range(20))
def test_ngspice_agrees_on_random_netlists(seed):
    ports = PORTS | {"pair": {"nodes": ["c", "e"], "impedance": 50}}
    built = checked(random_circuit(seed), ports, **({"board": BOARD} if seed % 3 else {})).built
    assert spice_error(built) < 1e-5
    assert "Nothing is approximated.\n.subckt match n_a n_b n_c n_e\n" in spice_text(built)


def three_port():
    s = np.random.default_rng(0).normal(size=(3, 3, 2)) @ [0.15, 0.15j]
    frequency = skrf.Frequency.from_f([2e9, 3e9], unit="Hz")
    skrf.Network(frequency=frequency, s=np.array([s, 0.9j * s]), z0=75).write_touchstone("three.s3p")
    return Path("three.s3p")


@needs_ngspice
@pytest.mark.parametrize("kind", ["block", "antenna", "degenerated", "in a ladder"])
def test_a_block_is_right_at_mid_band_and_states_its_true_error(kind):
    entry = {
        "degenerated": {"nodes": [["a", "e"], ["b", "e"]], "block": FET},
        "in a ladder": {"nodes": ["a", ["b", "e"]], "network": [{"series": {"L": "1 nH"}}, {"block": FET}]},
    }.get(kind) or {"nodes": ["a", ["b", "e"], "e"], kind: three_port()}
    circuit = [entry, {"nodes": ["e", GROUND], "L": "0.5 nH"}]
    assert spice_error(checked(circuit, band=(2.4e9, 2.4e9 + 10)).built) < 1e-5
    built = checked(circuit, band=(2.4e9, 2.5e9)).built
    stated = float(re.findall(r"by at most (\S+)\.", spice_text(built))[0])
    assert spice_error(built) == pytest.approx(stated, rel=0.1)


@needs_ngspice
def test_a_floating_winding_does_not_make_spice_singular():
    circuit = [
        {"nodes": ["a", GROUND], "L": "9 nH", "name": "La"},
        {"nodes": ["p", "n"], "L": "9 nH", "name": "Lb"},
        {"couple": ["La", "Lb"], "k": 0.8},
    ]
    assert spice_error(checked(circuit, {"a": 50, "b": {"nodes": ["p", "n"]}}).built) < 1e-5


@needs_ngspice
def test_node_and_part_names_stay_text():
    names = ["a", "A", "n1", "hertz", ".end", "<script>&", "table", "poly", "00", "é", "è", "x; $y", "b"]
    circuit = [
        {"nodes": [near, far], "L": "1 nH", "q": 9, "name": f"{near}{k}"}
        for k, (near, far) in enumerate(pairwise(names))
    ]
    circuit += [{"nodes": ["table", "poly"], "vccs": {"gm": 0.01, "name": "value"}}]
    built = checked(circuit).built
    assert spice_error(built) < 1e-5
    svg = ElementTree.fromstring(schematic_svg(built.netlist, built.terminals))
    assert set(names) <= {node.text for node in svg.iter()}


def nets_of(sheet):
    """The points that wires join. A wire joins another only at their ends or at a dot."""

    def on(point, start, end):
        return abs(abs(point - start) + abs(point - end) - abs(end - start)) < 1e-9

    def key(point):
        return round(point.real, 3), round(point.imag, 3)

    ends = {point for wire in sheet.wires for point in wire} | set(sheet.joints)
    return merged_sets({key(point) for point in ends if on(point, *wire)} for wire in sheet.wires), key


@pytest.mark.parametrize("seed", range(20))
def test_a_schematic_is_wired_as_its_netlist(seed):
    rng, nodes = np.random.default_rng(seed), ["a", "b", "c", "d", "e", "f", "g"]
    pairs = [(nodes[rng.integers(k)], nodes[k]) for k in range(1, len(nodes))]
    pairs += [(node, rng.choice([n for n in nodes if n != node]).item()) for node in nodes]
    circuit = [{"nodes": list(pair), "R": 9, "name": f"R{k}"} for k, pair in enumerate(pairs)]
    built = checked(circuit).built
    sheet = lay_out_circuit(built.netlist, built.terminals)
    nets, key = nets_of(sheet)
    names = [label.text for label in sheet.labels if re.fullmatch(r"R\d+", label.text)]
    resistors = [(at, 20 * 1j ** (turn // 90)) for path, at, turn in sheet.symbols if path.startswith("M-20")]
    drawn = [
        {
            name
            for name, (at, half) in zip(names, resistors, strict=True)
            if {key(at - half), key(at + half)} & net
        }
        for net in nets
    ]
    wanted = [{f"R{k}" for k, pair in enumerate(pairs) if node in pair} for node in nodes]
    assert sorted(map(sorted, drawn)) == sorted(map(sorted, wanted))


@pytest.mark.parametrize("seed", range(0, 20, 3))
def test_a_schematic_names_every_part_inside_its_sheet(seed):
    built = checked(random_circuit(seed)).built
    sheet = lay_out_circuit(built.netlist, built.terminals)
    text = " ".join(label.text for label in sheet.labels)
    assert set(re.findall(r"\b[A-Z]+\d+\b", text_schematic(built.netlist))) <= set(re.findall(r"\w+", text))
    assert all(0 < label.at.real < sheet.width and 0 < label.at.imag < sheet.height for label in sheet.labels)


def test_the_parts_list_notes_couplings_and_spare_pads_and_has_no_antenna():
    circuit = [
        {"nodes": ["a", "x"], "L": "9 nH", "name": "La"},
        {"nodes": ["x", GROUND], "L": "5 nH", "name": "Lb"},
        {"couple": ["La", "Lb"], "k": 0.4},
        {"nodes": ["a", GROUND], "part": "empty"},
        {"nodes": ["x", "y"], "network": [{"shunt": {"C": "1 pF"}}, {"series": "link"}]},
        {"nodes": ["y"], "antenna": CIRCUITS / "data/antenna_868.s1p"},
    ]
    match = checked(circuit, {"a": 50}, band="868 MHz")
    rows = csv.DictReader(bom_text(match.built, match.design).lstrip("\ufeff").splitlines())
    assert [(row["designator"], row["description"]) for row in rows] == [
        ("La", "inductor, coupled to Lb with k = 0.4"),
        ("Lb", "inductor, coupled to La with k = 0.4"),
        ("C1", "capacitor"),
        ("pad a - gnd", "leave empty"),
        ("pad 2 of x - y", "zero-ohm link"),
    ]
    assert one_line(match.design.printed).startswith("a - x: 9 nH; x - gnd: 5 nH; La and Lb: k = 0.4; ")


@pytest.mark.parametrize("board", ["none", BOARD])
def test_a_spare_pad_of_a_search_is_listed_once(board):
    circuit = [{"nodes": ["a", "b"], "network": [{"search": {"pads": ["shunt", "series"]}}]}]
    spec = {"ports": {"a": 50, "b": "50-80j"}, "circuit": circuit, "band": "1 GHz", "board": board}
    match = rfopt.match(spec).details
    assert bom_text(match.built, match.design).count("leave empty") == 1
