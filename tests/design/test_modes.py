import csv
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import skrf
from helpers import CIRCUITS, DATA, needs_data, needs_ngspice, ngspice, one_port, read_network, write_part

import rfopt

BANDS = {"low": (0.80e9, 0.82e9), "middle": (0.88e9, 0.90e9), "high": (0.95e9, 0.97e9)}
STEPS, COILS, TRIMS = (
    [1e-12, 2.2e-12, 3.9e-12, 6.8e-12],
    [1e-9, 2.2e-9, 3.9e-9, 6.8e-9, 12e-9],
    [2.2e-9, 4.7e-9, 10e-9],
)
SWITCH = {"switch": [{"L": "tune", "values": COILS}] * 2, "ron": 1.5, "coff": 2e-13}


def antenna(f):
    return 20 + 1j * (2 * np.pi * f * 20e-9 - 1 / (2 * np.pi * f * 1.2e-12))


def spec_of(network, **keys):
    load = {"series": [{"R": 20}, {"L": 20e-9}, {"C": 1.2e-12}]}
    modes = {name: {"band": band} for name, band in BANDS.items()}
    return {"load": load, "goals": [{"insertion_loss": 0.1}], "modes": modes, "network": network} | keys


def by_hand(f, step, coils, position):
    """The loss in dB, and the peak volts across each contact for one watt."""
    jw = 2j * np.pi * f
    contacts = [1.5 if k == position else 1 / (jw * 2e-13) for k in range(2)]
    switch = 1 / sum(1 / (contact + jw * coil) for contact, coil in zip(contacts, coils, strict=True))
    z = 1 / (jw * step + 1 / (switch + antenna(f)))
    current = np.sqrt(200) * z / (z + 50) / (switch + antenna(f))
    volts = [
        np.sqrt(2) * abs(current * switch * c / (c + jw * coil))
        for c, coil in zip(contacts, coils, strict=True)
    ]
    return -10 * np.log10(abs(current) ** 2 * 20).min(), np.max(volts)


def brute_force(most_volts=np.inf):
    def best(band, coils):
        found = (by_hand(np.linspace(*band, 41), step, coils, k) for step, k in product(STEPS, range(2)))
        return min((loss for loss, volts in found if volts <= most_volts), default=np.inf)

    return min(([best(band, coils) for band in BANDS.values()] for coils in product(COILS, COILS)), key=max)


def tuner(**keys):
    return [{"shunt": {"C": "tune", "adjustable": True, "values": STEPS}}, {"series": SWITCH | keys}]


@pytest.mark.parametrize("volts", [None, 14.0])
def test_the_result_is_that_of_brute_force_and_keeps_the_switch_within_its_rating(volts):
    found = rfopt.match(spec_of(tuner(max_voltage=volts), power=1)).to_dict()
    assert max(goal["after"] for goal in found["goals"]) == pytest.approx(
        max(brute_force(volts or np.inf)), abs=1e-3
    )
    coils = [throw["L"] for throw in found["network"][1]["series"]["switch"]]
    each = [
        by_hand(np.linspace(*band, 41), own["C1"], coils, own["SW1"] - 1)
        for band, own in zip(BANDS.values(), found["tuning"].values(), strict=True)
    ]
    assert [goal["after"] for goal in found["goals"]] == pytest.approx([loss for loss, _ in each], abs=1e-3)
    reported = max(found["stress"]["parts"][name]["voltage"]["value"] for name in ("SW1.1", "SW1.2"))
    assert reported == pytest.approx(max(own for _, own in each), rel=1e-3)
    assert (reported <= 14) == bool(volts)


def test_a_saved_design_checks_the_same_and_has_a_table_for_firmware():
    result = rfopt.match(spec_of(tuner()))
    folder = result.save("tuner")
    assert rfopt.check(folder / "design.yaml").to_dict()["tuning"] == result.to_dict()["tuning"]
    rows = list(csv.DictReader((folder / "tuning.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row["mode"] for row in rows] == list(BANDS)
    assert all(STEPS[int(row["C1_step"])] == float(row["C1"]) for row in rows)
    for goal, row in zip(result.to_dict()["goals"], rows, strict=True):
        network = read_network(folder / f"network_{row['mode']}.s2p")
        loaded = network ** one_port(network.f, antenna(network.f))
        gain = (
            abs(
                network.s[:, 1, 0]
                / (1 - network.s[:, 1, 1] * one_port(loaded.f, antenna(loaded.f)).s[:, 0, 0])
            )
            ** 2
        )
        gain *= 1 - abs(one_port(loaded.f, antenna(loaded.f)).s[:, 0, 0]) ** 2
        inside = (network.f >= goal["band"][0][0]) & (network.f <= goal["band"][0][1])
        assert -10 * np.log10(gain[inside].min()) == pytest.approx(goal["after"], abs=1e-3)


@needs_ngspice
def test_each_mode_agrees_with_ngspice():
    for own in rfopt.match(spec_of(tuner())).modes.values():
        netlist = f"{own.to_spice()}\nV1 s 0 ac 2\nR1 s a 50\nX1 a b match\nR2 b 0 50"
        _, out = ngspice(netlist, *own.to_skrf().f[[0, -1]], 3, ["b"])
        assert np.abs(out[[0, -1]] - own.to_skrf().s[[0, -1], 1, 0]).max() < 1e-5


def test_a_finely_stepped_capacitor_ends_on_each_modes_best_step():
    steps = np.linspace(0.5e-12, 8e-12, 256).tolist()
    network = [{"shunt": {"C": "tune", "adjustable": True, "values": steps}}, {"series": {"L": "6.8 nH"}}]
    for goal, band in zip(rfopt.match(spec_of(network)).to_dict()["goals"], BANDS.values(), strict=True):
        jw = 2j * np.pi * np.linspace(*band, 41)
        z = 1 / (jw * np.array(steps)[:, None] + 1 / (jw * 6.8e-9 + antenna(jw.imag / (2 * np.pi))))
        assert goal["after"] == pytest.approx(
            -10 * np.log10(1 - (abs((z - 50) / (z + 50)) ** 2).max(1).min()), abs=1e-4
        )


@pytest.mark.parametrize("form", ["named", "pattern", "block"])
def test_each_mode_picks_a_file(form):
    f = np.linspace(0.7e9, 1.1e9, 41)
    files = {
        f"s{k}": write_part(Path(f"coil/s{k}.s2p"), f, 0.5 + 2j * np.pi * f * coil)
        for k, coil in enumerate(COILS)
    }
    element = {
        "named": {"series": {"file": {"settings": files}}},
        "pattern": {"series": {"file": "coil/s*.s2p"}},
        "block": {"block": {"settings": files}},
    }[form]
    result = rfopt.match(spec_of([{"shunt": {"C": "4 pF"}}, element]))

    def gain(band, coil):
        at = np.linspace(*band, 41)
        z = 1 / (2j * np.pi * at * 4e-12 + 1 / (0.5 + 2j * np.pi * at * coil + antenna(at)))
        return -abs((z - 50) / (z + 50)).max()

    expected = [f"s{np.argmax([gain(band, coil) for coil in COILS])}" for band in BANDS.values()]
    for found in (result, rfopt.check(result.save("files") / "design.yaml")):
        assert [next(iter(own.values())) for own in found.to_dict()["tuning"].values()] == expected
    assert len(set(expected)) > 1


@needs_data
def test_a_real_switch_picks_the_throw_whose_antenna_suits_the_mode():
    files = {name: DATA / f"multiport/PE4257_{name}.s3p" for name in ("RF1", "RF2")}
    ports, modes = (
        {"c": 50, "a": 50, "b": 50},
        {end: {"goals": [{"insertion_loss": 2, "to": end}]} for end in "ab"},
    )
    circuit = [{"nodes": list(ports), "block": {"settings": files}}]
    found = rfopt.match({"ports": ports, "band": "1 GHz", "modes": modes, "circuit": circuit}).to_dict()
    assert found["met"]
    assert {own["U1"] for own in found["tuning"].values()} == set(files)


def test_states_packages_a_search_and_yield_go_with_modes():
    loads = {"free": spec_of([])["load"], "hand": {"series": [{"R": 26}, {"L": 20e-9}, {"C": 1.23e-12}]}}
    network = [{"search": {"max_parts": 1}}, {"series": {"switch": [{"L": "tune"}] * 3, "ron": 1}}]
    result = rfopt.match(
        spec_of(network, load={"states": loads}, goals=[{"return_loss": 11}], parts={"package": "0402"})
    )
    found, alone = result.to_dict(), [own.yield_fraction for own in result.modes.values()]
    assert all(goal["after"] == min(goal["states"].values()) for goal in found["goals"])
    assert 0 < 1 - sum(1 - own for own in alone) <= result.yield_fraction <= min(alone)
    assert all(float(f"{value:.1e}") == value for value in result.values.values())
    assert (result.save("all") / "report.html").exists()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"modes": None, "band": "1 GHz"}, "Add `modes`"),
        ({"modes": {"a": {}}}, "in the mode 'a', there is no band"),
        ({"network": [{"series": {"L": {"low": "1 nH"}}}]}, "no value for the mode 'middle'"),
        ({"network": [{"series": {"L": {"lo": "1 nH"}}}]}, "no mode is named 'lo'"),
        ({"network": tuner(position=dict.fromkeys(BANDS, 3))}, "2 positions"),
        ({"network": tuner(coff=0.12)}, "Write the unit"),
    ],
)
def test_bad_modes_are_refused(keys, message):
    with pytest.raises(rfopt.InputError, match=message):
        rfopt.match(spec_of(tuner()) | keys)


def test_bandwidth_potential_is_that_of_the_closed_forms():
    f, most = np.linspace(0.5e9, 1.5e9, 1001), 10 ** (-6 / 20)
    found = rfopt.inspect(one_port(f, 10 * (1 + 60j * (f / 1e9 - 1e9 / f))), "999..1001 MHz").to_dict()
    (at,) = (row for row in found["potential"]["at"] if row["frequency"] == 1e9)
    assert at["limit"] == pytest.approx(np.pi * 1e9 / (60 * -np.log(most)), rel=0.01)
    assert at["two_parts"] == pytest.approx(2 * most / (1 - most**2) * 1e9 / 60, rel=0.06)


def test_the_isolation_with_two_ports_matched_is_the_maximum_available_gain():
    pair = read_network(CIRCUITS / "data/monopole_pair.s2p")
    rows = rfopt.inspect(pair).to_dict()["potential"]["at"]
    at = pair.interpolate(skrf.Frequency.from_f([row["frequency"] for row in rows], unit="Hz"))
    assert [row["matched_isolation"] for row in rows] == pytest.approx(-10 * np.log10(at.max_gain), abs=1e-3)
