"""Resonances and their bandwidths. All data here is simulated."""

import numpy as np
import pytest

from rfopt.measured.measurement import reflection_of
from rfopt.measured.resonances import resonances

F = np.linspace(0.5e9, 1.5e9, 2001)
DETUNING = F / 1e9 - 1e9 / F


@pytest.mark.parametrize("z", [20 * (1 + 10j * DETUNING), 200 / (1 + 10j * DETUNING)])
def test_a_single_resonator_has_the_textbook_bandwidth(z):
    (found,) = resonances(F, reflection_of(z), 50)
    assert found.bandwidth == pytest.approx(1e9 / (10 * 2**0.5), rel=1e-3)


def test_coupled_resonators_have_the_bandwidth_of_their_data():
    z = 40 / (1 + 10j * DETUNING) + 40 * 9j * DETUNING
    found = min(resonances(F, reflection_of(z), 50), key=lambda r: abs(r.frequency - 1e9))
    within = np.abs(reflection_of(z, 40)) <= 1 / 3
    assert found.bandwidth == pytest.approx(np.ptp(F[within]), rel=0.01)


def test_no_bandwidth_is_stated_that_runs_past_the_sweep():
    (found,) = resonances(F, reflection_of(50 * (1 + 0.2j * DETUNING)), 50)
    assert found.bandwidth is None


@pytest.mark.parametrize("noise", [0, 0.002])
def test_a_dip_is_listed_once_where_the_reactance_never_crosses_zero(noise):
    s = -0.5j + 0.4j * (1 - 20j * DETUNING) / (1 + 20j * DETUNING)
    s += np.random.default_rng(0).normal(0, noise, (len(F), 2)) @ [1, 1j]
    (found,) = resonances(F, s, 50)
    assert (found.kind, found.frequency) == ("dip", pytest.approx(1e9, rel=2e-3))
