import numpy as np
import pytest
from helpers import after, respond

import rfopt

F = np.linspace(0.2e9, 2e9, 13)


def random_network(random, lossy):
    def part(depth=0):
        kind = random.integers(5 if depth < 2 else 3)
        loss = {"q": random.uniform(5, 100)} if lossy else {}
        if kind > 2:
            return {["series", "parallel"][kind - 3]: [part(depth + 1), part(depth + 1)]}
        stub = {"stub": random.choice(["open", "short"]), **line()}
        inductor = {"L": random.uniform(1e-9, 3e-8), **loss}
        capacitor = {"C": random.uniform(3e-13, 9e-12), **loss}
        return [inductor, capacitor, stub][kind]

    def line():
        return {"z0": random.uniform(20, 120), "degrees": random.uniform(5, 170), "at": 1e9}

    def element():
        kinds = [
            {"series": part()},
            {"shunt": part()},
            {"line": line()},
            {"transformer": {"turns": random.uniform(0.5, 2)}},
        ]
        return kinds[random.integers(4)]

    return [element() for _ in range(random.integers(1, 7))]


def random_end(random):
    return complex(random.uniform(2, 200), random.uniform(-100, 100))


def mirrored(element):
    if "transformer" in element:
        return {"transformer": {"turns": 1 / element["transformer"]["turns"]}}
    return element


@pytest.mark.parametrize("seed", range(25))
def test_power_is_conserved(seed):
    random = np.random.default_rng(seed)
    ends = {"source": random_end(random), "load": random_end(random)}
    lossless, lossy = (respond(random_network(random, lossy), F, **ends) for lossy in (False, True))
    assert lossless.s_power(0, 0) + lossless.s_power(1, 0) == pytest.approx(1, abs=1e-9)
    assert lossless.s_power(1, 1) == pytest.approx(lossless.s_power(0, 0), abs=1e-9)
    assert (lossy.s_power(0, 0) + lossy.s_power(1, 0) <= 1 + 1e-12).all()


@pytest.mark.parametrize("seed", range(25))
def test_a_network_turned_round_passes_the_same(seed):
    random = np.random.default_rng(seed)
    network, one, other = random_network(random, True), random_end(random), random_end(random)
    forward = respond(network, F, source=one, load=other)
    backward = respond([mirrored(element) for element in reversed(network)], F, source=other, load=one)
    assert backward.s(1, 0) == pytest.approx(forward.s(1, 0), abs=1e-9)
    assert backward.s(0, 0) == pytest.approx(forward.s(1, 1), abs=1e-9)


def test_at_0_hz_inductors_are_wires_and_capacitors_opens():
    low_pass = [
        {"series": {"L": "5 nH", "q": 30, "q_at": "1 GHz"}},
        {"shunt": {"C": "2 pF", "q": 90, "q_at": "1 GHz"}},
    ]
    assert respond(low_pass, [0, 1e9], load=150).s(0, 0)[0] == pytest.approx(0.5)
    high_pass = [{"series": {"C": "2 pF"}}, {"shunt": {"L": "5 nH"}}] * 12
    response = respond(high_pass, [0, 1e9])
    assert response.s(0, 0)[0] == pytest.approx(1)
    assert response.s(1, 1)[0] == pytest.approx(-1)
    assert response.s_power(1, 0)[0] < 1e-30
    assert response.s_power(0, 0)[1] + response.s_power(1, 0)[1] == pytest.approx(1)


@pytest.mark.parametrize("load", ["0 ohm", "30j ohm", {"C": "1 pF"}])
def test_a_lossless_load_reflects_everything(load):
    goals = [{"return_loss": 10}, {"vswr": 2}, {"insertion_loss": 1}]
    result = rfopt.match(
        {"load": load, "band": "0..1 GHz", "goals": goals, "network": [{"series": {"L": "tune"}}]}
    )
    assert [after(result, k) for k in range(3)] == pytest.approx([0, 1e15, 300], abs=1e-9)
    assert any("no resistance" in warning for warning in result.warnings)
