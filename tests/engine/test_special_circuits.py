"""Circuits with known answers, most of which have a singular or ill-conditioned nodal matrix."""

import numpy as np
import pytest
import skrf
from helpers import problem_of

import rfopt
from rfopt.circuit.component import as_batch
from rfopt.design.setup import set_up
from rfopt.goals.grids import Terminations

F0 = 1e9
W0 = 2 * np.pi * F0
TWO_PORTS = {"a": 50, "b": 50}
BALANCED = {"a": 50, "b": {"nodes": ["p", "n"], "impedance": 200}}


def entry(nodes, **part):
    """ "a b" are two nodes, and "a,b c,d" two pairs."""
    return {"nodes": [item.split(",") if "," in item else item for item in nodes.split()], **part}


def line(nodes, degrees, z0=50):
    return entry(nodes, line={"z0": z0, "degrees": degrees, "at": F0})


def response_of(circuit, ports=TWO_PORTS, f=(F0,), **spec):
    """At the start of any tuned values."""
    setup = set_up(problem_of({"ports": ports, "circuit": circuit, "band": (f[0], f[-1]), **spec}))
    start = np.array([[parameter.start for parameter in setup.space.parameters]])
    return Terminations(setup.problem, np.array(f, float)).respond(setup.network, as_batch(start))


def network(s):
    return skrf.Network(
        frequency=skrf.Frequency.from_f([0.5e9, 2e9], unit="Hz"), s=[s, s], z0=50, name="data"
    )


def check(circuit, ports, *goals):
    return rfopt.check({"ports": ports, "circuit": circuit, "band": F0, "goals": list(goals)}).to_dict()


@pytest.mark.parametrize("resistor", [50, "tune 50"])
@pytest.mark.parametrize(
    ("between", "sign"),
    [
        ([entry("a b", part="link")], 1),
        ([entry(nodes, part="link") for nodes in ("a b", "a x", "x b", "b a")], 1),
        ([line("a b", 0)], 1),
        ([line("a b", 180, 120)], -1),
        ([line("a b", 180), line("a b", 540, 20)], -1),
        ([line("a x", 90, 70), line("x b", 90, 70)], -1),
        ([line("a x", 30), line("x y", 90), line("y b", 60)], -1),
        ([entry("a x", L=50 / W0), entry("x b", C=1 / (50 * W0))], 1),
        ([entry("a x", transformer={"turns": 30}), entry("b x", transformer={"turns": 30})], 1),
        ([entry("a x,y", transformer={"turns": 2}), entry("b y,x", transformer={"turns": 2})], -1),
        (
            [
                entry("a b", part="link"),
                entry("a x", part="empty"),
                entry("x y", C=1e-12),
                entry("y b", part="empty"),
            ],
            1,
        ),
    ],
)
def test_what_acts_as_a_wire(between, sign, resistor):
    response = response_of([*between, entry("a gnd", R=resistor), entry("b gnd", R=resistor)])
    assert response.s_matrix()[0, 0] == pytest.approx(np.array([[-1, sign], [sign, -1]]) / 2, abs=1e-6)
    assert sum(flow.heat for flow in response.flows(0)) == pytest.approx(0.5, abs=1e-5)


@pytest.mark.parametrize("first", [1e-2, 1e6, "1+40j", 1e12])
def test_the_first_port_does_not_set_the_accuracy_of_the_others(first):
    circuit = [entry("x a", C=1e-21), entry("a b", part="link")]
    assert response_of(circuit, {"x": first, **TWO_PORTS}).s(2, 1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("circuit", "expected"),
    [
        ([entry("a x", C=1e-12), entry("x b", C="tune")], [[1, 0], [0, 1]]),
        ([entry("a b", L=1e-9), entry("a b", L="tune"), entry("b gnd", C=1e-9)], [[0, 1], [1, 0]]),
        ([line("a b", 90), entry("b gnd", L=1e-9)], [[-1, 0], [0, -1]]),
        ([entry("a b", network=[{"series": {"C": 1e-12}}, {"shunt": {"L": 1e-9}}] * 12)], [[1, 0], [0, -1]]),
        (
            [entry("a b", network=[{"shunt": {"L": 1e-9}}, {"series": {"L": 1e-9}}, {"shunt": {"L": 1e-9}}])],
            [[-1, 0], [0, -1]],
        ),
        ([entry("a b", network=[{"shunt": {"L": 1e-9}}])], [[-1, 0], [0, -1]]),
        (
            [
                entry("a gnd", L=1e-9, name="La"),
                entry("b gnd", L=4e-9, name="Lb"),
                {"couple": ["La", "Lb"], "k": 1},
            ],
            [[-1, 0], [0, -1]],
        ),
    ],
)
def test_at_0_hz(circuit, expected):
    assert response_of(circuit, f=(0, F0)).s_matrix()[0, 0] == pytest.approx(np.array(expected), abs=1e-6)


def test_a_shunt_part_alone_as_a_ladder():
    response = response_of([entry("a b", network=[{"shunt": {"R": 25}}])])
    assert response.s_matrix()[0, 0] == pytest.approx(np.array([[-1, 1], [1, -1]]) / 2, abs=1e-6)


def test_common_mode_rejection_of_unequal_halves():
    circuit = [entry("a p", vcvs={"gain": 1}), entry("a n", vcvs={"gain": -0.9})]
    goal = check(circuit, BALANCED, {"common_mode_rejection": "20 dB"})["goals"][0]
    assert goal["after"] == pytest.approx(20 * np.log10(1.9 / 0.1), abs=1e-4)


@pytest.mark.parametrize("turns", [0.5, 0.37, 1.3, 3])
def test_a_floating_winding_has_no_common_mode(turns):
    circuit = [entry("a p,n", transformer={"turns": turns}), entry("p n", C=1e-12)]
    assert response_of(circuit, BALANCED).common_mode(1, 0) < 1e-8


def test_a_two_port_file_is_a_balanced_load():
    z = np.array([[60 + 20j, 15], [15, 40 - 5j]])
    ports = {"a": 50, "b": {"nodes": ["p", "n"], "impedance": network(skrf.network.z2s(z[None])[0])}}
    seen = z[0, 0] + z[1, 1] - 2 * z[0, 1]
    response = response_of([entry("a p,n", transformer={"turns": 1})], ports)
    assert response.s(0, 0) == pytest.approx((seen - 50) / (seen + 50), abs=1e-6)


def test_the_power_of_a_coupled_pair():
    pair = entry("a b", antenna=network([[0.1, 0.45j], [0.45j, 0.2]]), radiation_efficiency=["80%", "50%"])
    found = check([pair], TWO_PORTS, {"efficiency": "50%"}, {"efficiency": "50%", "port": "b"})
    for power, reflected, share in zip(found["power"], (0.01, 0.04), (0.8, 0.5), strict=True):
        taken = 1 - reflected - 0.45**2
        shares = [power[key] for key in ("reflected", "other_ports", "heat", "antennas", "radiated")]
        assert shares == pytest.approx([reflected, 0.45**2, 0, taken, share * taken], abs=1e-6)


def test_antennas_radiate_no_more_than_they_take_in():
    pair = entry("p n", antenna=network([[0.5, -0.48], [-0.48, 0.5]]), radiation_efficiency=["100%", "20%"])
    (power,) = check([entry("a p,n", transformer={"turns": 0.1}), pair], {"a": 50}, {"efficiency": "50%"})[
        "power"
    ]
    assert 0 < power["radiated"] <= power["antennas"]


def test_an_amplifier_with_a_very_high_gain_follows_its_feedback():
    circuit = [entry("a x", R=50), entry("x b", R=500), entry("x b", vcvs={"gain": -1e9})]
    assert response_of(circuit).s(1, 0) == pytest.approx(-10, abs=1e-5)


@pytest.mark.parametrize(("gm", "is_stable"), [(-0.005, True), (-0.02, False)])
def test_an_oscillator_that_mu_misses(gm, is_stable):
    """A tank with 100 ohm of loss and a negative conductance, seen through a large resistor."""
    tank = [entry("x gnd", **part) for part in ({"L": 10 / W0}, {"C": 0.1 / W0}, {"R": 100})]
    circuit = [
        entry("a b", R=20),
        entry("b gnd", R=100),
        entry("a x", R=1e4),
        *tank,
        entry("x x", vccs={"gm": gm}),
    ]
    s = response_of(circuit, f=np.linspace(0.5e9, 2e9, 31)).s_matrix()
    assert np.linalg.norm(s, 2, axis=(2, 3)).max() < 1
    goal = check(circuit, TWO_PORTS, {"stability": 1, "band": (0.5e9, 2e9)})["goals"][0]
    assert goal["met"] == is_stable


COILS = [
    entry(f"{node} gnd", L=1e-9, name=name) for node, name in zip("abb", ("La", "Lb", "Lc"), strict=True)
]


@pytest.mark.parametrize(
    ("circuit", "ports", "message"),
    [
        ([entry("a mid", R=1), entry("mdi b", R=1)], TWO_PORTS, "node .mid. is used only once"),
        ([entry("a gnd", R=1)], TWO_PORTS, "port .b. reaches nothing"),
        ([entry("a gnd", R=1), entry("b gnd", R=1)], TWO_PORTS, "port .b. has no way"),
        ([entry("a b", R=1), entry("x y", R=1), entry("x y", R=1)], TWO_PORTS, "no way to any port"),
        (
            [entry("a b gnd", block=network(np.ones((2, 2)) / 3))],
            TWO_PORTS,
            "data has 2 ports, and `nodes` lists 3",
        ),
        ([*COILS, {"couple": ["La", "Lb"], "k": 1.2}], TWO_PORTS, "La and Lb is above 1"),
        ([*COILS, {"couple": ["La", "Lx"], "k": 0.2}], TWO_PORTS, "named .Lx."),
        ([*COILS, *({"couple": ["La", n], "k": 0.9} for n in ("Lb", "Lc"))], TWO_PORTS, "no real coils"),
        ([line(f"a,x{k} y{k},b", 9) for k in range(100)], TWO_PORTS, "202 nodes are past the limit of 200"),
        ([entry("a b", R=1)], {f"p{k}": 50 for k in range(17)}, "17 ports are past the limit of 16"),
    ],
)
def test_bad_wiring_is_named(circuit, ports, message):
    with pytest.raises(rfopt.InputError, match=message):
        problem_of({"ports": ports, "circuit": circuit, "band": F0})


@pytest.mark.parametrize("turns", [0.37, 0.71, 1.3])
@pytest.mark.parametrize("board", ["none", {"via": "0.5 nH"}])
def test_empty_pads_and_series_arms_leave_a_winding_floating(turns, board):
    circuit = [
        entry("a x,y", transformer={"turns": turns}),
        entry("x p", network=[{"series": {"C": 3e-12}}, {"shunt": "empty"}]),
        entry("y n", L=2e-9),
        entry("p gnd", part="empty"),
    ]
    assert response_of(circuit, BALANCED, board=board).common_mode(1, 0) < 1e-8


def test_a_coupled_coil_has_its_own_capacitance_across_its_ends():
    coupling, second = {"couple": ["La", "Lb"], "k": 0.6}, entry("b gnd", L=9e-9, esr=1, name="Lb")
    first = entry("a gnd", L=12e-9, q=30, name="La")
    within = response_of([first | {"cp": 1e-12}, second, coupling])
    apart = response_of([first, second, coupling, entry("a gnd", C=1e-12)])
    assert within.s_matrix() == pytest.approx(apart.s_matrix(), abs=1e-6)
    assert [f.heat.item() for f in within.flows(0)] == pytest.approx(
        [f.heat.item() for f in apart.flows(0)[:2]], abs=1e-6
    )


@pytest.mark.parametrize(
    "kind", [{"vccs": {"gm": 0.05}}, {"vcvs": {"gain": 3}}, {"cccs": {"gain": 3}}, {"ccvs": {"r": 200}}]
)
def test_the_loop_gains_of_a_source_give_the_determinant_of_the_circuit(kind):
    """The product of all 1 - gain, and that times Z21, are determinants and so linear in the gain."""
    ((name, keys),) = kind.items()

    def determinants(factor):
        source = entry("a b", **{name: {key: value * factor for key, value in keys.items()}})
        response = response_of([source, entry("a b", L=5e-9)], {"a": 30, "b": 80})
        returned = np.prod([1 - gain for gain in response.loop_gains().values()])
        return np.array([returned, returned * response.z(1, 0).item()])

    low, middle, high = (determinants(factor) for factor in (-1, 0.5, 2))
    assert abs(high[0] - low[0]) > 0.1
    assert middle == pytest.approx((low + high) / 2, abs=1e-5)
