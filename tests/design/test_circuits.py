"""Designing general circuits: against closed forms, and against the same problem as a ladder."""

import numpy as np
import pytest
from helpers import CIRCUITS, after, ladder, one_port, read_network, write_part

import rfopt
from rfopt import Branch, Capacitor, Figure, Goal, Inductor, Model, Port, Problem, Tuned

W = 2 * np.pi * 1e9
LATTICE = {
    "ports": {"rf": 50, "chip": {"nodes": ["p", "n"], "impedance": 200}},
    "band": "1 GHz",
    "goals": [{"return_loss": 40}, {"common_mode_rejection": 40}],
    "circuit": [
        {"nodes": ["rf", "p"], "L": "tune", "name": "La"},
        {"nodes": ["p", "gnd"], "C": "tune", "name": "Ca"},
        {"nodes": ["rf", "n"], "C": "same as Ca"},
        {"nodes": ["n", "gnd"], "L": "same as La"},
    ],
}


def both_forms(spec):
    """The ladder's spec, and the same as a circuit."""
    ports = {"a": spec.get("source", 50), "b": spec["load"]}
    rest = {key: value for key, value in spec.items() if key not in ("source", "load", "network")}
    return spec, rest | {"ports": ports, "circuit": [{"nodes": ["a", "b"], "network": spec["network"]}]}


@pytest.mark.parametrize("method", ["auto", "gradient-descent", "levenberg-marquardt", "minimax"])
def test_every_solver_finds_the_lattice_balun(method):
    result = rfopt.match(LATTICE, method=method)
    assert result.met
    assert result.values == pytest.approx({"La": 100 / W, "Ca": 1 / (100 * W)}, rel=0.02)


@pytest.mark.parametrize(
    "keys",
    [
        {"network": [{"search": {"max_parts": 3}}], "parts": {"L": {"q": 40}}},
        {"network": [{"search": {"max_parts": 4}}], "parts": {"L": {"q": 40}}},
        {"network": ladder("pC sL"), "parts": {"L": {"values": "E24", "q": 40}, "C": {"values": "E24"}}},
        {"network": [{"shunt": "any"}, {"series": "any"}]},
        {"network": ladder("pC sL"), "parts": {"package": "0402"}},
        {"network": ladder("pC sL"), "power": 1, "parts": {"C": {"max_current": 0.1}}},
        {"network": ladder("pC sL"), "load": {"states": {"a": "20-9j", "b": "15-5j"}}},
    ],
)
def test_quality_does_not_depend_on_the_engine(keys):
    spec = {"load": CIRCUITS / "data/antenna_868.s1p", "band": "840..900 MHz", "goals": [{"return_loss": 25}]}
    as_ladder, as_circuit = (rfopt.match(form) for form in both_forms(spec | keys))
    for first, second in zip(
        [as_ladder, *as_ladder.alternatives], [as_circuit, *as_circuit.alternatives], strict=True
    ):
        assert after(second) == pytest.approx(after(first), abs=0.05)
    assert as_circuit.to_dict()["goals"][0]["as_built"] == pytest.approx(
        as_ladder.to_dict()["goals"][0]["as_built"], abs=0.05
    )


def test_any_picks_the_kind_of_part_or_none():
    circuit = [{"nodes": ["a", "b"], "part": "any"}, {"nodes": ["b", "gnd"], "part": "any"}]
    found = rfopt.match({"ports": {"a": 50, "b": "50-40j"}, "band": "1 GHz", "circuit": circuit}).to_dict()
    assert found["circuit"] == [
        {"nodes": ["a", "b"], "L": pytest.approx(40 / W, rel=0.01), "name": "L1"},
        {"nodes": ["b", "gnd"], "part": "empty"},
    ]
    assert found["goals"][0]["before"] is None


def test_a_kits_parts_go_into_a_circuit(tmp_path):
    f = np.linspace(0.5e9, 1.5e9, 21)
    for value in (4, 6, 8):
        write_part(tmp_path / f"kit/{value}nH.s2p", f, 2j * np.pi * f * value * 1e-9 + 0.1)
    spec = {
        "ports": {"a": 50, "b": "50-38j"},
        "band": "1 GHz",
        "circuit": [{"nodes": ["a", "b"], "L": "tune"}],
    }
    found = rfopt.match(spec | {"parts": {"L": {"kit": tmp_path / "kit"}}}).to_dict()
    assert found["circuit"][0]["file"].endswith("6nH.s2p")


def test_heat_is_not_a_match_in_a_circuit():
    spec = {
        "load": {"series": [{"R": 3}, {"C": "1 pF"}]},
        "band": "820..920 MHz",
        "goals": [{"return_loss": 7}],
    }
    spec |= {"network": ladder("sL pL sL"), "parts": {"L": {"q": 30}}}
    as_ladder, as_circuit = (rfopt.match(form).to_dict()["delivered"]["after"] for form in both_forms(spec))
    assert as_circuit == pytest.approx(as_ladder, rel=0.02)


def test_what_leaves_by_a_loads_other_port_is_not_delivered():
    f = np.array([0.9e9, 1.1e9])
    pair = pytest.importorskip("skrf").Network(f=f, f_unit="Hz", s=[[[0.1, 0.4], [0.4, 0.1]]] * 2)
    result = rfopt.check({"load": {"file": pair, "port": 1}, "band": "1 GHz", "network": []})
    assert result.to_dict()["delivered"]["after"] == pytest.approx(1 - 0.01 - 0.16)
    assert "A further 16.0%" in repr(result)


def test_a_circuit_is_saved_whole_and_runs_in_a_batch():
    result = rfopt.match(LATTICE | {"band": "0.98..1.02 GHz", "parts": {"package": "0402"}, "power": 1})
    folder = result.save("out")
    again = rfopt.check(folder / "design.yaml").to_dict()
    assert [goal["as_built"] for goal in again["goals"]] == [
        goal["as_built"] for goal in result.to_dict()["goals"]
    ]
    assert read_network(folder / "network.s2p").nports == 2
    assert "from rf to chip" in (folder / "report.html").read_text()
    f = np.array([0.9e9, 1.1e9])
    batch = rfopt.check_many(
        folder / "design.yaml", [one_port(f, np.full(2, z)) for z in (200.0, 20.0)], goal=10
    )
    assert [run.status for run in batch.runs] == ["met", "missed"]


def test_typed_objects_give_what_the_spec_gives():
    problem = Problem(
        ports={"rf": Port(50), "chip": Port(200, ["p", "n"])},
        band=1e9,
        goals=[Goal("return_loss", 40, port="rf"), Goal("common_mode_rejection", 40, from_="rf", to="chip")],
        circuit=[
            Branch(["rf", "p"], Inductor(Tuned(), name="La")),
            Branch(["p", "gnd"], Capacitor(Tuned(), name="Ca")),
            Branch(["rf", "n"], Capacitor("same as Ca")),
            Branch(["n", "gnd"], Inductor("same as La")),
        ],
    )
    result = rfopt.match(problem)
    assert result.values == rfopt.match(LATTICE).values
    assert rfopt.check(Problem(ports=problem.ports, band=1e9, circuit=result.circuit)).met


def test_a_prepared_problem_evaluates_many_sets_of_values():
    prepared = rfopt.prepare({"load": 50, "band": "1 GHz", "network": ladder("sL")})
    inductances = np.array([[1e-9, 2e-9], [3e-9, 4e-9]])
    z = 1j * W * inductances
    assert prepared.s({"L1": inductances})[..., 0, 0, 0] == pytest.approx(z / (z + 100))
    assert prepared.margins(inductances[..., None])[..., 0] == pytest.approx(
        20 * np.log10(abs(1 + 100 / z)) - 30
    )
    with pytest.raises(rfopt.InputError, match="L1"):
        prepared.figures({"L2": 1e-9})


@pytest.mark.parametrize("form", [0, 1])
def test_functions_are_blocks_and_goals(form):
    def series_resistor(f, ohms):
        return np.ones((len(f), 1, 1)) * np.array([[ohms, 100], [100, ohms]]) / (ohms + 100)

    goal = Goal(Figure(lambda f, s: abs(s[..., 0, 0]), at_least=False, name="size"), 0.01)
    model = Model(series_resistor, [0.5e9, 2e9], {"ohms": "1..100"}, name="pad")
    result = rfopt.match(both_forms({"load": 20, "band": 1e9, "goals": [goal], "network": [model]})[form])
    assert result.values["pad.ohms"] == pytest.approx(30, rel=1e-3)
    assert after(rfopt.check(result.save("out") / "design.yaml")) > 50


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        ({"return_loss": 9, "port": "chp"}, "Did you mean 'chip'"),
        ({"common_mode_rejection": 9, "from": "chip", "to": "rf"}, "not balanced"),
        ({"isolation": 9, "from": "rf", "to": "rf"}, "two different ports"),
        ({"efficiency": 60}, "Write it like 60%"),
    ],
)
def test_a_goal_between_ports_is_checked(goal, cause):
    with pytest.raises(rfopt.InputError, match=cause):
        rfopt.match(LATTICE | {"goals": [goal]})
