import numpy as np
import pytest
from helpers import CIRCUITS, L_SECTION, after, one_port, read_network

import rfopt
from rfopt import Capacitor, Goal, Inductor, Problem, Series, Shunt, Tuned

F = np.linspace(400e6, 600e6, 41)
LOAD = one_port(F, 20 + 1j * (F - 450e6) * 2e-7)


def typed(load=LOAD, inductance=10e-9):
    return Problem(
        load=load,
        band=[(495e6, 505e6)],
        goals=[Goal("return_loss", 20)],
        network=[Shunt(Capacitor(Tuned(5e-12))), Series(Inductor(Tuned(inductance, 1e-9, 50e-9), q=80))],
    )


def test_typed_objects_and_a_mapping_give_the_same():
    network = [{"shunt": {"C": "tune 5 pF"}}, {"series": {"L": "10 nH in 1..50 nH", "q": 80}}]
    mapping = {"load": LOAD, "band": "495..505 MHz", "goals": [{"return_loss": "20 dB"}], "network": network}
    assert rfopt.match(typed()).values == rfopt.match(mapping).values


def test_typed_objects_pass_the_same_checks():
    with pytest.raises(rfopt.InputError, match=r"network\[1\].series.L: the start 99 nH is outside"):
        rfopt.match(typed(inductance=99e-9))


def test_scikit_rf_networks_go_in_and_come_out():
    result = rfopt.match(typed())
    matched = result.to_skrf() ** LOAD
    assert matched.s == pytest.approx(result.to_skrf(with_load=True).s, abs=1e-12)
    assert -matched["495-505mhz"].s_db.max() == pytest.approx(after(result), abs=1e-6)


def test_a_design_on_data_from_python_is_saved_whole(tmp_path):
    result = rfopt.match(typed())
    assert after(rfopt.check(result.save("out") / "design.yaml")) == pytest.approx(after(result), abs=1e-9)


def test_saved_touchstone_files_cascade():
    folder = rfopt.match(CIRCUITS / "antenna.yaml").save("out")
    cascade = read_network(folder / "network.s2p") ** read_network(CIRCUITS / "data/antenna_868.s1p")
    assert cascade.s == pytest.approx(read_network(folder / "matched.s1p").s, abs=1e-12)


def test_a_results_network_can_be_used_again():
    result = rfopt.match(L_SECTION)
    for network in (result.network, result.to_dict()["network"]):
        assert after(rfopt.check(L_SECTION | {"network": network})) == after(result)


def test_a_result_prints_as_text_and_as_html():
    result = rfopt.match(L_SECTION)
    assert "38.9" in str(result)
    assert "Goal met" in result._repr_html_()


def test_the_plot_shows_the_reported_figures():
    result = rfopt.match(CIRCUITS / "antenna.yaml")
    curves = {line.get_label(): line.get_xydata() for line in result.plot().axes[0].lines}
    for label in ("before", "after"):
        f, db = curves[label].T
        assert db[(f >= 865) & (f <= 870)].min() == pytest.approx(
            result.to_dict()["goals"][0][label], abs=0.01
        )
    assert len(result.plot_history().axes) == 3


@pytest.mark.parametrize("frequencies", [[], [-5e8, 5e8], [5e8, np.nan]])
def test_prepare_refuses_what_are_no_frequencies(frequencies):
    with pytest.raises(rfopt.InputError, match="at least one frequency"):
        rfopt.prepare(L_SECTION, frequencies)
