"""Seeded random circuits against ngspice and scikit-rf, the two engines, and exact slopes."""

import subprocess
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest
import skrf
from helpers import CIRCUITS, needs_ngspice, ngspice, problem_of

from rfopt.circuit.component import as_batch
from rfopt.circuit.deviations import Deviations
from rfopt.circuit.netlist import as_circuit
from rfopt.circuit.slot import Slot
from rfopt.design.setup import set_up
from rfopt.engine.ladder import LADDER_NODES
from rfopt.engine.stability import stability
from rfopt.goals.grids import Terminations

F0 = 1e9
W0 = 2 * np.pi * F0
F = np.linspace(0.8e9, 1.2e9, 3)
FREQUENCY = skrf.Frequency.from_f(F, unit="Hz")
LIGHT = 299_792_458
NODES = ["a", "b", "c", "d", "e"]
TYPICAL = {"R": 50, "L": 50 / W0, "C": 1 / (50 * W0)}
SOURCES = {"vccs": ("gm", 0.02), "vcvs": ("gain", 1), "cccs": ("gain", 1), "ccvs": ("r", 50)}


def about(random, value):
    return float(value * 3 ** random.uniform(-1, 1))


def some_nodes(random, how_many):
    return random.choice([*NODES, "gnd"], how_many, replace=False).tolist()


def lumped(random, kind=None):
    kind = kind or str(random.choice(list(TYPICAL)))
    return {kind: about(random, TYPICAL[kind])}


def lossy_line(random):
    return {"z0": about(random, 50), "length": about(random, 0.05), "velocity_factor": 1, "loss": 20}


def resistive_block(random, ports):
    """Passive and not reciprocal, so that it is made of resistors and gyrators."""
    root, skew = random.normal(size=(2, ports, ports))
    z = 30 * (root @ root.T + np.eye(ports) + skew - skew.T)
    return skrf.Network(
        frequency=FREQUENCY, z=np.tile(z, (3, 1, 1)), z0=random.uniform(30, 80, (1, ports)).repeat(3, 0)
    )


def random_spec(seed, floating=True, active=False):
    """A ring of lumped parts joins the nodes; the rest lies anywhere."""
    random = np.random.default_rng(seed)

    def ends(ports):
        return (
            [some_nodes(random, 2) for _ in range(ports)]
            if floating
            else random.choice(NODES, ports, replace=False).tolist()
        )

    circuit = [
        {"nodes": [p, n], **lumped(random)} for p, n in zip(["gnd", *NODES], [*NODES, "gnd"], strict=True)
    ]
    circuit += [
        {"nodes": ends(2), "line": lossy_line(random)},
        {"nodes": ends(2), "transformer": {"turns": about(random, 1)}},
        {"nodes": ends(3), "block": resistive_block(random, 3)},
    ]
    if floating:
        circuit += [
            {"nodes": some_nodes(random, 2), **lumped(random, "L"), "name": n} for n in ("La", "Lb", "Lc")
        ]
        circuit += [{"couple": ["Lb", n], "k": random.uniform(-0.7, 0.7)} for n in ("La", "Lc")]
    if active:
        kind, (key, size) = list(SOURCES.items())[seed % 4]
        circuit.append({"nodes": [["a", "c"], ["d", "b"]], kind: {key: about(random, size)}})
    pairs = [["a", "gnd"], ["c", "e"] if floating else ["c", "gnd"], ["d", "gnd"]]
    ports = {
        f"p{k}": {"nodes": pair, "impedance": complex(about(random, 50), random.uniform(-40, 40))}
        for k, pair in enumerate(pairs)
    }
    return {"ports": ports, "circuit": circuit, "band": (F[0], F[-1])}


def response_of(spec, f=F):
    setup = set_up(problem_of(spec))
    return Terminations(setup.problem, f).respond(setup.network)


class Spice:
    """A spec as a netlist that is exact at F0. Only its resistors are noisy."""

    def __init__(self, spec, driven, quiet=None):
        self.lines, self.numbers = [], count()
        for k, port in enumerate(spec["ports"].values()):
            (p, n), inner = port["nodes"], self.node()
            self.add("V", inner, n, f"dc 0 ac {int(k == driven)}", name=f"Vport{k}")
            self.impedance(p, inner, port["impedance"], noisy=k != quiet)
        for entry in spec["circuit"]:
            kind = next(key for key in entry if key != "nodes")
            if kind in TYPICAL:
                self.add(kind, *entry["nodes"], entry[kind], name=entry.get("name"))
            elif kind == "couple":
                self.add("K", *entry["couple"], entry["k"])
            elif kind in SOURCES:
                self.source(kind, *entry["nodes"], entry[kind][SOURCES[kind][0]])
            else:
                getattr(self, kind)(entry["nodes"], entry[kind])

    def __str__(self):
        return "\n".join(self.lines)

    def node(self):
        return f"n{next(self.numbers)}"

    def add(self, letter, *fields, name=None):
        name = name or f"{letter}{next(self.numbers)}"
        self.lines.append(" ".join(map(str, [name, *fields])))
        return name

    def impedance(self, p, n, z, noisy=True):
        middle = self.node()
        self.add("R", p, middle, z.real, f"noisy={int(noisy)}")
        self.add("L", middle, n, z.imag / W0)

    def source(self, kind, sensed, driven, gain):
        letter = {"vccs": "G", "vcvs": "E", "cccs": "F", "ccvs": "H"}[kind]
        self.add(letter, *driven, *(sensed if kind[0] == "v" else [self.add("V", *sensed, 0)]), gain)

    def isolated(self, pair, turns=1.0):
        """A node whose voltage to ground is the pair's, through an ideal transformer."""
        inner, middle = self.node(), self.node()
        meter = self.add("V", pair[0], middle, 0)
        self.add("E", middle, pair[1], inner, "gnd", turns)
        self.add("F", "gnd", inner, meter, turns)
        return inner

    def transformer(self, pairs, keys):
        self.add("V", self.isolated(pairs[0], keys["turns"]), self.isolated(pairs[1]), 0)

    def line(self, pairs, keys):
        """A matched attenuator, and then a lossless line."""
        z0, nepers = keys["z0"], keys["loss"] * keys["length"] * np.log(10) / 20
        near, middle, far = self.isolated(pairs[0]), self.node(), self.node()
        for end in (near, far):
            self.add("R", end, middle, z0 * np.tanh(nepers / 2))
        self.add("R", middle, "gnd", z0 / np.sinh(nepers))
        self.add("T", far, "gnd", self.isolated(pairs[1]), "gnd", f"z0={z0} td={keys['length'] / LIGHT}")

    def block(self, pairs, network):
        """Y's symmetric part is a resistor for each eigenvector, and the rest is gyrators."""
        y, nodes = network.y[0].real, [self.isolated(pair) for pair in pairs]
        values, vectors = np.linalg.eigh((y + y.T) / 2)
        for value, vector in zip(values, vectors.T, strict=True):
            mode = self.node()
            self.add("R", mode, "gnd", value)
            for node, weight in zip(nodes, vector, strict=True):
                self.add("G", "gnd", mode, node, "gnd", weight)
                self.add("G", node, "gnd", mode, "gnd", weight)
        for (j, k), entry in np.ndenumerate((y - y.T) / 2):
            self.add("G", nodes[j], "gnd", nodes[k], "gnd", entry)


@needs_ngspice
@pytest.mark.parametrize("seed", range(12))
def test_s_and_common_mode_agree_with_ngspice(seed):
    spec, driven = random_spec(seed, active=seed > 3), seed % 3
    _, a, c, d, e = (column[0] for column in ngspice(Spice(spec, driven), F0, F0, 1, "acde"))
    z = np.array([port["impedance"] for port in spec["ports"].values()])
    v = np.array([a, c - e, d])
    into = (np.eye(3)[driven] - v) / z
    expected = (v - z.conj() * into) * np.sqrt(z[driven].real / z.real)
    response = response_of(spec)
    assert response.s_matrix()[0, 1, :, driven] == pytest.approx(expected, abs=3e-6)
    assert response.common_mode(1, driven)[0, 1] == pytest.approx(abs((c + e) / (c - e)) ** 2, rel=1e-4)


@needs_ngspice
@pytest.mark.parametrize("seed", range(12))
def test_noise_agrees_with_ngspice(seed):
    spec = random_spec(seed, active=seed > 3)
    control = f"set numdgt=12\nnoise v(c,e) Vport0 lin 1 {F0} {F0}\nwrdata noise.txt inoise_spectrum\nquit"
    Path("noise.cir").write_text(
        f"test\n{Spice(spec, 0, quiet=1)}\n.options noopac temp=16.85\n.control\n{control}\n.endc\n.end\n"
    )
    subprocess.run(["ngspice", "-b", "noise.cir"], check=True, capture_output=True, timeout=60)
    of_source = 4 * 1.380649e-23 * 290 * spec["ports"]["p0"]["impedance"].real
    expected = np.loadtxt("noise.txt")[1] ** 2 / of_source
    assert response_of(spec).noise_factor(1, 0)[0, 1] == pytest.approx(expected, rel=1e-4)


def skrf_network(entry):
    media = skrf.media.DefinedGammaZ0(FREQUENCY)
    if line := entry.get("line"):
        gamma = line["loss"] * np.log(10) / 20 + 2j * np.pi * F / LIGHT
        return skrf.media.DefinedGammaZ0(FREQUENCY, z0_port=50, z0=line["z0"], gamma=gamma).line(
            line["length"], "m"
        )
    if "transformer" in entry:
        turns = entry["transformer"]["turns"]
        return skrf.Network(frequency=FREQUENCY, a=np.tile(np.diag([turns, 1 / turns]), (3, 1, 1)), z0=50)
    makers = {"R": media.resistor, "L": media.inductor, "C": media.capacitor}
    return next((make(entry[key]) for key, make in makers.items() if key in entry), entry.get("block")).copy()


@pytest.mark.parametrize("seed", range(8))
def test_s_agrees_with_scikit_rf(seed):
    spec, circuit = random_spec(seed, floating=False), skrf.circuit.Circuit
    joints = {port["nodes"][0]: [(circuit.Port(FREQUENCY, name), 0)] for name, port in spec["ports"].items()}
    joints["gnd"] = [(circuit.Ground(FREQUENCY, "gnd"), 0)]
    for index, entry in enumerate(spec["circuit"]):
        network = skrf_network(entry)
        network.name = f"entry{index}"
        for port, node in enumerate(entry["nodes"]):
            joints.setdefault(node, []).append((network, port))
    expected = circuit(list(joints.values())).network
    expected.renormalize(np.tile([port["impedance"] for port in spec["ports"].values()], (3, 1)), "power")
    assert response_of(spec).s_matrix()[0] == pytest.approx(expected.s, abs=3e-6)


@pytest.mark.parametrize("seed", range(12))
def test_power_is_reflected_passed_on_radiated_or_heat(seed):
    spec = random_spec(seed, active=seed > 3)
    spec["circuit"].append(
        {"nodes": [["b", "e"], "c"], "antenna": resistive_block(np.random.default_rng(seed), 2)}
    )
    response = response_of(spec)
    for port in range(3):
        heat = sum(flow.heat for flow in response.flows(port))
        leaves = response.s_power(port, port) + response.into_other_ports(port)
        assert heat + leaves + response.into_antennas(port, False) == pytest.approx(1, abs=1e-4)


def random_ladder(seed):
    random = np.random.default_rng(seed)
    makers = [
        lambda: {"series": lumped(random)},
        lambda: {"shunt": lumped(random)},
        lambda: {"series": {"parallel": [lumped(random), lumped(random)]}},
        lambda: {"shunt": {"stub": "open", **lossy_line(random)}},
        lambda: {"line": lossy_line(random)},
        lambda: {"transformer": {"turns": about(random, 1)}},
        lambda: {"series": "link"},
        lambda: {"block": CIRCUITS / "data/fet.s2p"},
    ]
    spec = {end: complex(about(random, 50), random.uniform(-40, 40)) for end in LADDER_NODES}
    spec["network"] = [makers[k]() for k in random.integers(len(makers), size=6)]
    if seed % 2:
        spec |= {"parts": {kind: {"package": "0402", "tolerance": "5%"} for kind in "LC"}}
    return spec | {"band": (F[0], F[-1]), "power": 2}


@pytest.mark.parametrize("seed", range(40))
def test_both_engines_agree_on_a_ladder(seed):
    setup = set_up(problem_of(random_ladder(seed)))
    ends = Terminations(setup.problem, F, Deviations.random(4, seed) if seed % 4 == 1 else None)

    def figures(response):
        stress = [
            figure for flow in response.flows(0) for figure in (flow.voltage2, flow.current2, flow.heat)
        ]
        gains = [
            gain for _, gain in sorted(response.loop_gains().items(), key=lambda item: _device_port(item[0]))
        ]
        found = [response.noise_factor(1, 0), stability(response, [(0, 1)]), *gains, *stress]
        return response.s_matrix(), np.array([np.broadcast_to(x, response.shape) for x in found])

    ladder, nodal = (
        figures(ends.respond(n)) for n in (setup.network, as_circuit(setup.network, LADDER_NODES))
    )
    assert nodal[0] == pytest.approx(ladder[0], rel=1e-4, abs=1e-5)
    assert nodal[1] == pytest.approx(ladder[1], rel=1e-3, abs=1e-4)


def _device_port(name):
    return name.split()[-1], name.startswith(("the output", "port 2"))


def with_tuned_values(entry):
    tunable = {*TYPICAL, "z0", "length", "turns", "gm", "gain", "r"}
    return {
        key: with_tuned_values(v) if isinstance(v, dict) else f"tune {v}" if key in tunable else v
        for key, v in entry.items()
    } | ({"k": "0.1..0.6"} if "k" in entry else {})


def assert_slopes_agree(ends, network, values, columns):
    """Exact slopes, from probes, against central differences. `values` has a row for each group."""

    def figures(step, probes):
        rows = values[:, None] * (1 + step * np.vstack([0 * values[0], np.eye(values.shape[1])[columns]]))
        response = ends.respond(network, as_batch(rows.reshape(-1, values.shape[1])), probes)
        found = [response.s(j, k) for j in (0, 1) for k in (0, 1)] + [1 / response.noise_factor(1, 0)]
        grouped = np.reshape(found, (len(found), *rows.shape[:2], -1))
        return (grouped[:, :, 1:] - grouped[:, :, :1]) / step

    expected = (figures(1e-3, 1) + figures(-1e-3, 1)) / 2
    assert figures(1e-7, len(columns) + 1) == pytest.approx(expected, rel=1e-3, abs=1e-4)


@pytest.mark.parametrize("seed", range(16))
def test_exact_slopes_agree_with_differences(seed):
    spec = random_spec(seed, active=seed > 3)
    spec["circuit"] = [with_tuned_values(e) for e in spec["circuit"] if seed % 2 or "block" not in e]
    setup = set_up(problem_of(spec | ({"board": {"via": "0.5 nH", "pad": "0.1 pF"}} if seed % 3 else {})))
    start = np.array([parameter.start for parameter in setup.space.parameters])
    ends = Terminations(setup.problem, F)
    assert_slopes_agree(ends, setup.network, np.array([start, 0.9 * start]), list(range(len(start))))


def test_exact_slopes_agree_with_differences_in_slots():
    circuit = [
        {"nodes": ["a", "b"], "network": [{"series": {"L": "tune"}}, {"shunt": {"R": 90}}]},
        {"nodes": ["a", "b"], "C": "tune"},
        {"nodes": ["b", "gnd"], "L": "tune"},
    ]
    setup = set_up(problem_of({"ports": {"a": 50, "b": 20 - 9j}, "circuit": circuit, "band": F0}))
    ladder, capacitor, inductor = setup.network
    parts = [in_first_column(branch.part) for branch in (inductor, capacitor)]
    arms = [type(arm)(part) for arm, part in zip(ladder.part.network, parts, strict=True)]
    network = (
        replace(ladder, part=replace(ladder.part, network=(Slot(arms, 0), ladder.part.network[1]))),
        replace(capacitor, part=Slot(parts, 3)),
    )
    values = np.array([[5e-9, 1, 0, 2e-12, 1, 1], [3e-12, 1, 1, 8e-9, 1, 0], [1, 1, -1, 1e-12, 1, 1]])
    assert_slopes_agree(Terminations(setup.problem, F), network, values, [0, 1, 3, 4])


def in_first_column(part):
    return part.with_values({key: replace(value, column=0) for key, value in part.tuned().items()})
