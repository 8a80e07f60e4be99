"""Random specs that combine features. Each claim of a result is checked by a separate nodal analysis."""

import copy
import itertools
import random
from collections import defaultdict

import numpy as np
import pytest
from design.nodal_reference import Analysis, device
from helpers import CIRCUITS
from scipy.optimize import minimize

import rfopt

FET = str(CIRCUITS / "data/fet.s2p")
RANGES = {"L": (1e-9, 60e-9), "C": (0.3e-12, 40e-12), "degrees": (5, 170), "turns": (0.4, 2.5), "R": (2, 600)}
AT_MOST = {"vswr", "insertion_loss", "ripple", "impedance", "noise_figure"}
RATINGS = {"max_voltage": "voltage", "max_current": "current", "max_power": "heat"}


def span(low, high):
    return f"{low:.6g}..{high:.6g}"


def tuned(key):
    return span(*RANGES[key])


class RandomSpec(random.Random):
    """Small specs near 1 GHz, with bare numbers in SI units."""

    def between(self, low, high):
        return float(f"{low * (high / low) ** self.random():.3g}")

    def chance(self, share):
        return self.random() < share

    def band(self, centre):
        half = self.choice([0.005, 0.02, 0.05, 0.12])
        return span(centre * (1 - half), centre * (1 + half))

    def load(self):
        parts = [
            {"R": self.between(8, 250)},
            {"L": self.between(2e-9, 25e-9)},
            {"C": self.between(1e-12, 12e-12)},
        ]
        nominal = {
            self.choice(["series", "parallel"]): [parts[0], *self.sample(parts[1:], self.randint(1, 2))]
        }
        if self.chance(0.75):
            return nominal
        return {"states": {"free": nominal, "hand": {"series": [nominal, {"R": self.between(2, 15)}]}}}

    def lumped(self):
        return {self.choice("LC"): "tune"}

    def line(self):
        return {"z0": self.between(30, 100), "degrees": tuned("degrees"), "at": 1e9}

    def arms(self, count):
        sides = itertools.cycle(self.sample(["series", "shunt"], 2))
        return [{next(sides): self.lumped()} for _ in range(count)]

    def extra_element(self):
        resonator = {self.choice(["series", "parallel"]): [{"L": "tune"}, {"C": "tune"}]}
        return self.choice(
            [
                {"line": self.line()},
                {"shunt": {"stub": self.choice(["open", "short"]), **self.line()}},
                {"transformer": {"turns": tuned("turns")}},
                {self.choice(["series", "shunt"]): resonator},
                {self.choice(["series", "shunt"]): "any"},
            ]
        )

    def with_extra(self, network, share):
        if self.chance(share):
            network.insert(self.randint(0, len(network)), self.extra_element())
        return network

    def parts(self, style):
        if style == "package":
            return {"package": "0402", "L": {}, "C": {}}
        parts = {kind: {"range": tuned(kind)} for kind in "LC"}
        if self.chance(0.5):
            parts["L"] |= self.choice([{"q": 40}, {"q": 60, "q_at": 5e8, "cp": 0.08e-12}])
            parts["C"] |= self.choice([{}, {"esr": 0.3, "esl": 0.3e-9}, {"q": 200, "q_at": 1e9}])
        for kind in "LC":
            if style == "stock" or (style == "tolerance" and self.chance(0.5)):
                parts[kind]["values"] = sorted({self.between(*RANGES[kind]) for _ in range(7)})
            if style == "tolerance":
                parts[kind]["tolerance"] = [self.choice(["2%", "5%"])]
        return parts

    def goals(self):
        first = self.choice(
            [
                {"return_loss": self.randint(6, 22)},
                {"vswr": self.between(1.2, 3)},
                {"insertion_loss": self.between(0.2, 2.5)},
                {"efficiency": f"{-self.between(0.3, 3)} dB"},
                {
                    "impedance": f"{self.randint(15, 80)}{self.randint(-30, 30):+}j",
                    "within": self.between(0.1, 0.4),
                },
            ]
        )
        phase = self.randint(-150, 100)
        others = [
            {"insertion_loss": self.between(0.5, 3)},
            {"rejection": self.randint(6, 25), "band": self.band(self.choice([0.4e9, 2.2e9]))},
            {"phase": span(phase, phase + 50), "weight": 0.2},
            {"gain": span(-3, -self.between(0.3, 1.5))},
            {"ripple": self.between(0.1, 1)},
            {"output_return_loss": self.randint(6, 15), "weight": 2},
        ]
        return [first, *self.sample(others, self.choice([0, 0, 1, 1, 2]))]

    def ladder(self):
        return {"load": self.load(), "network": self.with_extra(self.arms(self.randint(2, 3)), 0.5)}

    def search(self):
        search = self.choice(
            [
                {"max_parts": 2},
                {"max_parts": 3},
                {"max_parts": 2, "dc": self.choice(["passes", "blocks", "no-short"])},
                {"max_parts": 2, "use": ["L", "C", "line", "stub"]},
                {"pads": self.choice([["shunt", "series", "shunt"], ["series", "shunt"]])},
            ]
        )
        network = self.with_extra([{"search": search}], 0 if "pads" in search else 0.3)
        return {"load": self.load(), "network": network}

    def circuit(self):
        pairs = [["a", "m"], ["m", "b"], ["m", "gnd"], self.choice([["a", "b"], ["a", "gnd"], ["b", "gnd"]])]
        entries = [
            {"nodes": pair, **(self.lumped() if self.chance(0.7) else {"part": "any"})} for pair in pairs
        ]
        if self.chance(0.3):
            entries[1] = {"nodes": ["m", "b"], "line": self.line()}
        spec = {"ports": {"a": 50, "b": self.load()}, "circuit": entries}
        if self.chance(0.5):
            spec["ports"]["c"] = self.between(25, 100)
            entries.append(
                {"nodes": ["a", "c"], "network": self.choice([self.arms(2), [{"search": {"max_parts": 2}}]])}
            )
            spec["goals"] = [
                {"insertion_loss": self.between(0.5, 3), "from": "a", "to": "b"},
                {"insertion_loss": self.between(0.5, 3), "from": "a", "to": "c", "band": self.band(2e9)},
                {"isolation": self.randint(6, 15), "from": "b", "to": "c"},
            ]
        return spec

    def modes(self):
        throws = self.choice(
            [["any", "any"], [self.lumped(), self.lumped()], [self.lumped(), "link", "empty"]]
        )
        steps = sorted({self.between(0.5e-12, 12e-12) for _ in range(self.choice([4, 20]))})
        settable = [
            {"switch": throws, "ron": self.between(0.5, 2), "coff": self.between(0.05e-12, 0.3e-12)},
            {"C": "tune", "adjustable": True, "values": steps, "range": span(0.5e-12, 12e-12)},
            {"C": tuned("C"), "adjustable": True},
        ]
        parts = [*self.sample(settable, self.randint(1, 2)), self.choice([self.lumped(), "any"])]
        self.shuffle(parts)
        sides = itertools.cycle(self.sample(["series", "shunt"], 2))
        centres = self.sample([0.7e9, 0.85e9, 1e9, 1.3e9], self.randint(2, 3))
        return {
            "load": self.load(),
            "network": [{next(sides): part} for part in parts],
            "modes": {f"m{n}": {"band": self.band(centre)} for n, centre in enumerate(centres)},
        }

    def amplifier(self):
        resistors = [{"shunt": {"R": tuned("R")}}, {"series": {"R": tuned("R")}}]
        gain = self.randint(8, 15)
        others = [{"noise_figure": self.between(1, 4)}, {"output_return_loss": 8}, {"ripple": 1}]
        return {
            "load": 50,
            "band": self.band(self.between(1.5e9, 4e9)),
            "goals": [{"gain": self.choice([gain, span(gain, gain + 2)])}, self.choice(others)],
            "network": [*self.arms(2), {"block": FET}, *resistors, *self.arms(self.randint(0, 1))],
        }

    def spec(self, family):
        style = self.choice(["exact", "exact", "stock", "stock", "tolerance", "package"])
        spec = {
            "band": self.band(self.between(0.8e9, 1.2e9)),
            "goals": self.goals(),
            "parts": self.parts(style),
        }
        spec |= getattr(self, family)()
        if "modes" in spec:
            del spec["band"]
        if "load" in spec and family != "amplifier" and self.chance(0.25):
            spec["source"] = f"{self.randint(10, 90)}{self.randint(-30, 30):+}j"
        if style != "package" and self.chance(0.2):
            spec["board"] = {"via": 0.5e-9, "pad": 0.1e-12, "trace": 6e-12, "link": 0.4e-9}
        if family != "amplifier" and self.chance(0.4):
            spec["power"] = 1
            if self.chance(0.6):
                spec["parts"]["C"]["max_voltage"] = self.between(10, 40)
                spec["parts"]["L"]["max_current"] = self.between(0.12, 0.4)
        return spec | {"solver": {"trials": 2000}}


def random_spec(family, seed):
    return RandomSpec(f"{family} {seed}").spec(family)


def design_of(result):
    """The elements, with the links and gaps of a search's spare pads among them."""
    design = copy.deepcopy(result.get("circuit", result.get("network")))
    for place, pad in enumerate(result.get("pads", [])):
        if pad["part"] is None:
            design.insert(place, {pad["pad"]: "link" if pad["pad"] == "series" else "empty"})
    return design


def named(tree):
    """Every part and line of a design."""
    if isinstance(tree, dict):
        yield from [tree] if "name" in tree else []
        tree = list(tree.values())
    for branch in tree if isinstance(tree, list) else []:
        yield from named(branch)


def key_of(label):
    """The key that holds a tuned value like `L1`, `T1` or `TL1.degrees`."""
    return label.partition(".")[2] or {"T": "turns"}.get(label[0], label[0])


def with_values(design, values):
    design = copy.deepcopy(design)
    parts = {part["name"]: part for part in named(design)}
    for label, value in values.items():
        parts[label.partition(".")[0]][key_of(label)] = value
    return design


class Reference:
    """The figures of any design for one spec. Goals are those of a result, where a window is two."""

    def __init__(self, spec, result, points):
        self.spec, self.goals, self.points = spec, result["goals"], points
        self.ports = list(spec.get("ports", ["source", "load"]))
        load = spec.get("load") or spec["ports"]["b"]
        self.states = list(load.get("states", [None])) if isinstance(load, dict) else [None]
        sides = [goal for goal in spec["goals"] for _ in str(next(iter(goal.values()))).split("..")]
        self.written = list(itertools.islice(itertools.cycle(sides), len(self.goals)))
        self.is_amplifier = any("block" in element for element in spec.get("network", []))

    def analyses(self, design, goal, deviates=None):
        f = np.concatenate([np.linspace(*band, self.points) for band in goal["band"]])
        return [Analysis(self.spec, design, f, goal.get("mode"), state, deviates) for state in self.states]

    def curve(self, analysis, goal, written):
        a, b = written.get("from", self.ports[0]), written.get("to", self.ports[1])
        reflection, wave = abs(analysis.s(a, a)), analysis.s(b, a)
        gain = 20 * np.log10(abs(wave) + 1e-15)
        match goal["metric"]:
            case "return_loss":
                return -20 * np.log10(reflection)
            case "output_return_loss":
                return -20 * np.log10(abs(analysis.s(b, b)))
            case "vswr":
                return (1 + reflection) / (1 - reflection)
            case "gain" | "efficiency":
                return gain
            case "insertion_loss" | "rejection" | "isolation":
                return -gain
            case "ripple":
                return gain - gain.min(-1, keepdims=True)
            case "noise_figure":
                return 10 * np.log10(analysis.noise_factor(b, a))
            case "phase":
                middle = np.mean([float(end) for end in written["phase"].split("..")])
                return middle + np.angle(wave * np.exp(-1j * np.radians(middle)), deg=True)
            case "impedance":
                z, target = analysis.presented(a), complex(written["impedance"])
                return abs((z - 50) / (z + 50) - (target - 50) / (target + 50))

    def surpluses(self, design, deviates=None):
        """For each goal, how far it is past its limit, as (boards, states and frequencies)."""
        solved = {}
        for goal, written in zip(self.goals, self.written, strict=True):
            key = str((goal["band"], goal.get("mode")))
            solved[key] = solved.get(key) or self.analyses(design, goal, deviates)
            curves = np.concatenate([self.curve(analysis, goal, written) for analysis in solved[key]], -1)
            yield sign(goal) * (curves - goal["limit"])

    def margins(self, design, deviates=None):
        weights = [written.get("weight", 1) for written in self.written]
        pairs = zip(self.surpluses(design, deviates), weights, strict=True)
        return np.concatenate([np.where(s < 0, s * weight, s / weight) for s, weight in pairs], -1)

    def stress(self, design, deviates=None):
        """The worst of each part, over the bands where power is meant to get through."""
        worst = defaultdict(float)
        for goal, written in zip(self.goals, self.written, strict=True):
            if goal["metric"] in ("rejection", "isolation"):
                continue
            for analysis in self.analyses(design, goal, deviates):
                for name, table in analysis.stress(
                    written.get("from", self.ports[0]), self.spec["power"]
                ).items():
                    for quantity, curve in table.items():
                        worst[name, quantity] = np.maximum(worst[name, quantity], curve.max(-1))
        return worst

    def mu(self, design, deviates=None):
        f = device(FET).f
        sweep = np.union1d(f, np.linspace(f[0], f[-1], 2 * self.points))
        return Analysis(self.spec, design, sweep, deviates=deviates).mu(*self.ports).min(-1)

    def rule_margin(self, design, deviates=None):
        """The least relative margin to a rating or to a mu of 1."""
        least = self.mu(design, deviates) - 1 if self.is_amplifier else 1.0
        stress = self.stress(design, deviates) if "power" in self.spec else {}
        for (name, quantity), value in stress.items():
            for key, rating in self.spec["parts"].get(name[0], {}).items():
                if RATINGS.get(key) == quantity:
                    least = np.minimum(least, 1 - value / rating)
        return least


def sign(goal):
    is_upper_limit = goal["side"] == "high" if "side" in goal else goal["metric"] in AT_MOST
    return -1 if is_upper_limit else 1


def check_figures(spec, result):
    reference, design = Reference(spec, result, 401), design_of(result)
    for goal, surplus in zip(result["goals"], reference.surpluses(design), strict=True):
        figure = goal["limit"] + sign(goal) * surplus.min()
        if min(abs(figure), abs(goal["after"])) < 70 or goal["metric"] == "phase":
            assert goal["after"] == pytest.approx(figure, abs=2e-3, rel=1e-3), goal["metric"]
        assert goal["met"] == (surplus.min() >= 0) or abs(surplus.min()) < 1e-4, goal["metric"]
    least = min(reference.margins(design).min(), reference.rule_margin(design))
    assert result["met"] == (least >= 0) or abs(least) < 1e-4
    return True


def check_rules(spec, result):
    reference, design = Reference(spec, result, 401), design_of(result)
    if reference.is_amplifier:
        assert result["required"][0]["after"] == pytest.approx(reference.mu(design), abs=1e-3)
    stress = reference.stress(design) if "power" in spec else {}
    for (name, quantity), value in stress.items():
        stated = result["stress"]["parts"][name][quantity]["value"]
        assert stated == pytest.approx(value, rel=2e-3, abs=1e-5), (name, quantity)
    return reference.is_amplifier or bool(stress)


def check_delivered(spec, result):
    reference = Reference(spec, result, 401)
    first, *others = reference.ports
    shares = [
        sum(abs(analysis.s(port, first)) ** 2 for port in others).min()
        for goal in result["goals"]
        if goal["metric"] not in ("rejection", "isolation")
        for analysis in reference.analyses(design_of(result), goal)
    ]
    assert result["delivered"]["after"] == pytest.approx(min(shares), rel=1e-3, abs=1e-6)
    return True


def check_yield(spec, result, boards=400):
    if "yield" not in result:
        return False
    reference, design, rng = Reference(spec, result, 9), design_of(result), np.random.default_rng(1)
    deviates = defaultdict(lambda: rng.uniform(-1, 1, (boards, 1))).__getitem__
    least = np.minimum(reference.margins(design, deviates).min(-1), reference.rule_margin(design, deviates))
    stated, found = result["yield"]["fraction"], np.mean(least >= 0)
    mean = (stated + found) / 2
    deviation = np.sqrt(mean * (1 - mean) * (1 / boards + 1 / result["yield"]["trials"]))
    assert stated == pytest.approx(found, abs=4 * deviation + 0.005)
    return True


def is_chosen_on_margin(spec, result):
    """Whether neither built boards nor the rule on heat had a say in the choice."""
    is_lossless = not any(f"'{key}'" in str(spec) for key in ("q", "package", "switch"))
    limits_loss = any(goal["metric"] in ("insertion_loss", "gain") for goal in result["goals"])
    return "yield" not in result and (is_lossless or limits_loss)


def check_true_optimum(spec, result):
    if result.get("stock") != "optimum" or len(result["values"]) > 4 or not is_chosen_on_margin(spec, result):
        return False
    reference, design = Reference(spec, result, 21), design_of(result)
    rivals = [design]
    search = spec.get("network", [{}])[0].get("search", {})
    if list(search) == ["max_parts"] and len(spec["network"]) == 1:
        arms = list(itertools.product(["series", "shunt"], "LC"))
        rivals += [
            [{side: {kind: 0, "name": f"{kind}{n}"}} for n, (side, kind) in enumerate(ladder)]
            for ladder in itertools.product(arms, repeat=result["parts"])
            if all(left[0] != right[0] for left, right in itertools.pairwise(ladder))
        ]
    for rival in rivals:
        assert best_from_stock(reference, rival) <= reference.margins(design).min() + 0.01, rival
    return True


def best_from_stock(reference, design):
    names = [part["name"] for part in named(design)]
    stocks = [reference.spec["parts"][name[0]]["values"] for name in names]
    combinations = np.array(list(itertools.product(*stocks)))
    every = with_values(design, {name: combinations[:, [n]] for n, name in enumerate(names)})
    return np.where(reference.rule_margin(every) >= 0, reference.margins(every).min(-1), -np.inf).max()


def check_settings(spec, result):
    """No other throw or step gives a mode a larger margin."""
    if "modes" not in spec or not any(
        goal["metric"] in ("insertion_loss", "gain") for goal in result["goals"]
    ):
        return False
    design = design_of(result)
    choices = {}
    for part in named(design):
        if "switch" in part:
            choices[f"{part['name']}.position"] = range(1, len(part["switch"]) + 1)
        elif part.get("adjustable"):
            steps = part.get("values") or spec["parts"]["C"].get("values")
            choices[part["name"]] = steps or np.geomspace(*RANGES["C"], 12)
    for mode in spec["modes"]:
        reference = Reference(spec, {"goals": [goal for goal in result["goals"] if goal["mode"] == mode]}, 21)
        stated = reference.margins(design).min()
        for setting in itertools.product(*choices.values()):
            rival = with_values(design, dict(zip(choices, setting, strict=True)))
            is_better = reference.margins(rival).min() > stated + 0.05
            assert not (is_better and reference.rule_margin(rival) >= 0), (mode, setting)
    return True


def check_alternatives(spec, result):
    for alternative in result.get("alternatives", []):
        check_figures(spec, alternative)
    return bool(result.get("alternatives"))


def check_converged(spec, result):
    """SLSQP, started at the result, raises the least margin by no more than 0.05."""
    is_continuous = result["values"] and not any(
        f"'{key}'" in str(spec["parts"]) for key in ("values", "package")
    )
    if not (is_continuous and is_chosen_on_margin(spec, result) and result["solver"]["stop"] == "converged"):
        return False
    reference, design = Reference(spec, result, 31), design_of(result)
    names, start = list(result["values"]), np.array(list(result["values"].values()))
    ranges = np.array([RANGES[key_of(name)] for name in names])
    stated = reference.margins(design).min()
    if stated > 30 or not start.all():
        return False

    def design_at(x):
        return with_values(design, dict(zip(names, start * np.exp(x[:-1]), strict=True)))

    def constraints(x):
        return np.append(reference.margins(design_at(x)) - x[-1], reference.rule_margin(design_at(x)))

    x = minimize(
        lambda x: -x[-1],
        np.append(np.zeros(len(names)), stated),
        method="SLSQP",
        bounds=[*np.log(ranges / start[:, None]), (None, None)],
        constraints={"type": "ineq", "fun": constraints},
        options={"maxiter": 25, "eps": 1e-5},
    ).x
    dense = Reference(spec, result, 401)
    if dense.rule_margin(design_at(x)) >= -1e-5:
        assert dense.margins(design_at(x)).min() <= dense.margins(design).min() + 0.05, start * np.exp(x[:-1])
    return True


def check_saved_design(result):
    result.save("out", plots=False)
    stated, again = result.to_dict(), rfopt.check("out/design.yaml").to_dict()
    assert again["met"] == stated["met"]
    for key in ("goals", "required"):
        figures = [[min(goal["after"], 60) for goal in document[key]] for document in (stated, again)]
        assert figures[1] == pytest.approx(figures[0], abs=0.05)
    if "yield" in stated:
        assert again["yield"]["fraction"] == pytest.approx(stated["yield"]["fraction"], abs=0.05)


# Each returns whether the result made the claim that it checks.
CHECKS = [
    check_figures,
    check_rules,
    check_delivered,
    check_yield,
    check_true_optimum,
    check_settings,
    check_alternatives,
    check_converged,
]

# Quick seeds that together reach every check. For a wider hunt, put in any range.
SEEDS = {
    "ladder": [0, 1, 2, 5, 7, 15, 17, 21, 22, 28, 42, 45, 48],
    "search": [0, 4, 5, 6, 14, 17, 23, 27, 31, 41],
    "circuit": [1, 10, 12, 19, 22, 25],
    "modes": [0, 5, 14, 26, 37, 42, 44],
    "amplifier": [7, 9, 21, 27],
}
CLAIMS = {
    "ladder": {check_true_optimum},
    "search": {check_true_optimum, check_alternatives},
    "circuit": {check_alternatives},
    "modes": {check_settings},
    "amplifier": set(),
}


@pytest.mark.parametrize("family", SEEDS)
def test_every_claim_about_a_random_spec_holds(family):
    checked = set()
    for seed in SEEDS[family]:
        spec = random_spec(family, seed)
        print(seed, spec)  # pytest shows it on a failure
        result = rfopt.match(spec)
        checked |= {check for check in CHECKS if check(spec, result.to_dict())}
        check_saved_design(result)
    assert checked >= CLAIMS[family] | {check_rules, check_yield, check_converged}


@pytest.mark.parametrize(("spec_seed", "solver_seed"), [(19, 7), (133, 0), (195, 0), (365, 0)])
def test_no_point_of_a_grid_does_better_on_goals_that_compete(spec_seed, solver_seed):
    spec = random_spec("ladder", spec_seed) | {"solver": {"seed": solver_seed}}
    result = rfopt.match(spec).to_dict()
    reference, design = Reference(spec, result, 5), design_of(result)
    axes = [
        spec["parts"].get(name[0], {}).get("values") or np.geomspace(*RANGES[key_of(name)], 30)
        for name in result["values"]
    ]
    grid = np.array(list(itertools.product(*axes)))
    every = with_values(design, {name: grid[:, [n]] for n, name in enumerate(result["values"])})
    best = np.where(reference.rule_margin(every) >= 0, reference.margins(every).min(-1), -np.inf).max()
    assert best <= reference.margins(design).min() + 0.01
    check_converged(spec, result)
