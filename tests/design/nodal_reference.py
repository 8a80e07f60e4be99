"""A nodal analysis of a result's design, written from docs/models.md. It shares no code with rfopt.

Quantities broadcast as (boards, frequencies), so a part's value may be a column of candidates.
"""

import itertools
from functools import cache, reduce

import numpy as np
import skrf

SHORT, OPEN, LEAK = 1e-6, 1e18, 1e-11  # ohm, ohm, siemens
ACROSS = np.array([[1, -1], [-1, 1]])

# A pair is a typical value and its spread.
PACKAGES = {
    "0402": {
        "L": {"q": (50, 20), "q_at": 1e9, "cp": (0.07e-12, 0.03e-12), "tolerance": ["3%", 0.1e-9]},
        "C": {"q": 2000, "esr": (0.22, 0.12), "esl": (0.35e-9, 0.15e-9), "tolerance": ["2%", 0.1e-12]},
        "R": {"tolerance": ["1%"]},
        "board": {
            "via": (0.4e-9, 0.3e-9),
            "pad": (0.05e-12, 0.03e-12),
            "trace": (4.5e-12, 2.5e-12),
            "link": (0.35e-9, 0.15e-9),
        },
    }
}


def matrix(rows):
    entries = np.broadcast_arrays(*itertools.chain(*rows))
    return np.stack(entries, -1).reshape(*entries[0].shape, len(rows), len(rows))


def line_admittance(z0, angle):
    propagation = 1j * angle + SHORT / z0
    own, mutual = 1 / np.tanh(propagation), -1 / np.sinh(propagation)
    return matrix([[own / z0, mutual / z0], [mutual / z0, own / z0]])


@cache
def device(path):
    network = skrf.Network()
    network.read_touchstone(path)
    return network


def interpolate(f, known, matrices):
    return matrix([[np.interp(f, known, matrices[:, i, j]) for j in (0, 1)] for i in (0, 1)])


class Analysis:
    """One design in one mode and state.

    `deviates(name)` gives, for each board, where that quantity lies in its spread, from -1 to 1.
    """

    def __init__(self, spec, design, f, mode=None, state=None, deviates=None):
        self.f, self.jw, self.mode, self.state = f, 2j * np.pi * f, mode, state
        self.deviates = deviates or (lambda name: 0)
        self.parts = spec.get("parts", {})
        self.package = PACKAGES.get(self.parts.get("package"), {})
        self.board = self.package.get("board", {}) | spec.get("board", {})
        self.stamps, self.branches, self.noise = [], [], []
        self.numbers = itertools.count()
        if "ports" in spec:
            terminations = spec["ports"]
            for entry in design:
                self.add_entry(entry)
        else:
            terminations = {"source": spec.get("source", 50), "load": spec["load"]}
            self.add_ladder(design, "source", "load")
        self.ports = {name: self.termination(value) for name, value in terminations.items()}
        self.solve()

    def vary(self, name, value):
        typical, spread = value if isinstance(value, tuple) else (value, 0)
        return typical + spread * self.deviates(name) if spread else typical

    def of_board(self, key):
        return self.vary(key, self.board.get(key, 0))

    def setting(self, value):
        return value[self.mode] if isinstance(value, dict) else value

    def termination(self, value):
        if not isinstance(value, dict):
            return complex(value) + 0 * self.f
        if "states" in value:
            return self.termination(value["states"][self.state])
        if "series" in value:
            return sum(map(self.termination, value["series"]))
        if "parallel" in value:
            return 1 / sum(1 / self.termination(member) for member in value["parallel"])
        ((kind, size),) = value.items()
        return {"R": size + 0 * self.jw, "L": self.jw * size, "C": 1 / (self.jw * size)}[kind]

    def component(self, part):
        kind = next(kind for kind in "RLC" if kind in part)
        keys = ({} if part.get("adjustable") else self.package.get(kind, {})) | self.parts.get(kind, {})
        value = self.setting(part[kind])
        spreads = [
            value * float(t[:-1]) / 100 if isinstance(t, str) else t for t in keys.get("tolerance", [])
        ]
        if spreads:
            value = value + reduce(np.maximum, spreads) * self.deviates(part["name"])
        if kind == "R":
            return value + 0 * self.jw
        q = self.vary(f"{kind} q", keys.get("q", np.inf))
        if "q_at" in keys:
            q = q * (self.f / keys["q_at"]) ** (0.5 if kind == "L" else -1)
        esr, esl, cp = (self.vary(f"{kind} {key}", keys.get(key, 0)) for key in ("esr", "esl", "cp"))
        z = self.jw * value if kind == "L" else 1 / (self.jw * value)
        z = z + abs(z) / q + esr + self.jw * esl
        return 1 / (1 / z + self.jw * cp)

    def impedance(self, part):
        """A two-terminal part's impedance, and (name, impedance, share of the current) for its components."""
        if part in ("link", "empty"):
            return (self.jw * self.of_board("link") + SHORT if part == "link" else OPEN + 0 * self.jw), []
        if "stub" in part:
            tangent = np.tanh(1j * self.angle(part) + 1e-9)
            return part["z0"] * (tangent if part["stub"] == "short" else 1 / tangent), []
        if "series" in part:
            members = [self.impedance(member) for member in part["series"]]
            return sum(z for z, _ in members), [leaf for _, leaves in members for leaf in leaves]
        if "parallel" in part:
            return self.in_parallel([self.impedance(member) for member in part["parallel"]])
        if "switch" in part:
            return self.in_parallel([self.throw(part, n) for n in range(1, len(part["switch"]) + 1)])
        z = self.component(part)
        return z, [(part.get("name"), z, 1)]

    def throw(self, switch, number):
        chosen = self.setting(switch["position"]) == number
        contact = switch["ron"] + 0 * self.jw if chosen else 1 / (self.jw * switch["coff"])
        z, leaves = self.impedance(switch["switch"][number - 1])
        return z + contact, [(f"{switch['name']}.{number}", contact, 1), *leaves]

    @staticmethod
    def in_parallel(members):
        whole = 1 / sum(1 / z for z, _ in members)
        return whole, [(name, own, share * whole / z) for z, leaves in members for name, own, share in leaves]

    def angle(self, line):
        return np.radians(line["degrees"]) * self.f / line["at"]

    def add_part(self, part, a, b, with_trace=True):
        z, leaves = self.impedance(part)
        if "stub" not in part:
            if with_trace and "trace" in self.board:
                start, a = a, next(self.numbers)
                self.stamps.append(([start, a], line_admittance(50, self.jw.imag * self.of_board("trace"))))
            self.stamps.append(([a], matrix([[self.jw * self.of_board("pad")]])))
            if b == "gnd":
                z = z + self.jw * self.of_board("via")
        self.stamps.append(([a, b], ACROSS / z[..., None, None]))
        self.branches.append((a, b, z, leaves))
        return a

    def add_two_port(self, element, a, b):
        if "line" in element:
            y = line_admittance(element["line"]["z0"], self.angle(element["line"]))
        elif "transformer" in element:
            turns = element["transformer"]["turns"]
            y = matrix([[1, -turns], [-turns, turns**2]]) / SHORT
        else:
            y = self.add_device(element["block"], a, b)
        self.stamps.append(([a, b], y))

    def add_device(self, block, a, b):
        network = device(block["file"] if isinstance(block, dict) else block)
        y = skrf.network.s2y(interpolate(self.f, network.f, network.s), 50)
        # The chain form of the noise correlation, as currents at the ports and in units of 4 k T0.
        chain = interpolate(self.f, network.noise_freq.f, network.noise) / (4 * 1.380649e-23 * 290)
        transform = matrix([[-y[:, 0, 0], 1], [-y[:, 1, 0], 0]])
        correlation = transform @ chain @ transform.conj().swapaxes(-1, -2)
        self.noise.append(([a, b], correlation - (y + y.conj().swapaxes(-1, -2)) / 2))
        return y

    def add_ladder(self, elements, node, end):
        for element in elements:
            if "shunt" in element:
                node = self.add_part(element["shunt"], node, "gnd")
                continue
            start, node = node, next(self.numbers)
            if "series" in element:
                self.add_part(element["series"], start, node)
            else:
                self.add_two_port(element, start, node)
        self.stamps.append(([node, end], ACROSS / SHORT))

    def add_entry(self, entry):
        a, b = entry["nodes"]
        if "network" in entry:
            self.add_ladder(entry["network"], a, b)
        elif entry.keys() & {"line", "transformer", "block"}:
            self.add_two_port(entry, a, b)
        else:
            self.add_part(entry.get("part", entry), a, b, with_trace=b != "gnd")

    def assemble(self, stamps):
        shape = np.broadcast_shapes(self.f.shape, *(y.shape[:-2] for _, y in self.stamps))
        total = np.zeros((*shape, len(self.index), len(self.index)), complex)
        for nodes, y in stamps:
            for (i, a), (j, b) in itertools.product(enumerate(nodes), repeat=2):
                if "gnd" not in (a, b):
                    total[..., self.index[a], self.index[b]] += y[..., i, j]
        return total

    def solve(self):
        stamps = self.stamps + [([port], matrix([[1 / z]])) for port, z in self.ports.items()]
        nodes = dict.fromkeys(node for nodes, _ in stamps for node in nodes if node != "gnd")
        self.index = {node: i for i, node in enumerate(nodes)}
        self.z = np.linalg.inv(self.assemble(stamps) + LEAK * np.eye(len(nodes)))

    def voltage(self, node, driven):
        """The rms voltage for 1 W of available power."""
        if node == "gnd":
            return 0
        z = self.ports[driven]
        return self.z[..., self.index[node], self.index[driven]] * 2 * np.sqrt(z.real) / z

    def s(self, to, driven):
        """Kurokawa's power waves."""
        z = self.ports[to]
        wave = self.voltage(to, driven) * np.sqrt(z.real) / z
        return wave - z.conj() / z if to == driven else wave

    def presented(self, port):
        return 1 / (1 / self.z[..., self.index[port], self.index[port]] - 1 / self.ports[port])

    def mu(self, a, b):
        s11, s12, s21, s22 = (self.s(i, j) for i in (a, b) for j in (a, b))
        determinant = s11 * s22 - s12 * s21
        return (1 - abs(s11) ** 2) / (abs(s22 - determinant * s11.conj()) + abs(s12 * s21))

    def noise_factor(self, to, driven):
        """By Twiss's theorem, a passive admittance's noise is its Hermitian part."""
        passive = [(nodes, (y + y.conj().swapaxes(-1, -2)) / 2) for nodes, y in self.stamps]
        row = self.z[..., self.index[to], :]
        added = np.einsum("...i,...ij,...j", row, self.assemble(passive + self.noise), row.conj()).real
        return 1 + added / (abs(row[..., self.index[driven]]) ** 2 * (1 / self.ports[driven]).real)

    def stress(self, driven, power):
        """Peak volts, rms amperes and watts of heat, by the part's name."""
        table = {}
        for a, b, z, leaves in self.branches:
            through = np.sqrt(power) * (self.voltage(a, driven) - self.voltage(b, driven)) / z
            for name, own, share in leaves:
                current = abs(through * share)
                table[name] = {
                    "voltage": np.sqrt(2) * current * abs(own),
                    "current": current,
                    "heat": current**2 * own.real,
                }
        return table
