"""A design over frequency, for plots and Touchstone files."""

from dataclasses import dataclass

import numpy as np

from rfopt.analysis.boards import has_spread
from rfopt.analysis.yields import NINE_IN_TEN
from rfopt.arrays import Array, chunks
from rfopt.circuit.block import noise_span
from rfopt.circuit.deviations import Deviations
from rfopt.circuit.elements import Network
from rfopt.circuit.terminations import Measured, impedance
from rfopt.design.result import Match
from rfopt.engine.ladder import LadderResponse, ladder_ports
from rfopt.goals.goal import Goal, in_bands, merged
from rfopt.goals.grids import Terminations, dense
from rfopt.goals.metrics import METRICS
from rfopt.goals.problem import Problem
from rfopt.measured.measurement import REFERENCE

SHOWN_POINTS = 601
ENVELOPE_BOARDS = 200
MOST_SHOWN_POINTS = 4000


def shown_frequencies(match: Match, for_stability: bool = False) -> Array:
    """The bands, some of the sweep either side, and every frequency that the results name.

    Stability's band is far wider than the others, so it is shown apart.
    """
    problem = match.built
    goal_results = [
        r
        for d in (match.before, match.design)
        for r in d.shown
        if (r.goal.metric == "stability") == for_stability
    ]
    bands = merged([band for goal_result in goal_results for band in goal_result.goal.bands]) or problem.bands
    low, high = bands[0][0], bands[-1][1]
    widest = max(top - bottom for bottom, top in bands)
    side = max(0.8 * widest, 0.12 * (high - low), 0.04 * high) if high > low else 0.25 * high
    first, last = problem.span
    span = min(low, max(first, low - side, low / 3)), max(high, min(last, high + side))
    f = np.union1d(dense(problem, [span], SHOWN_POINTS), dense(problem, bands, 61))
    named = [goal_result.worst_at for goal_result in goal_results]
    return np.unique(np.concatenate([f[:: 1 + len(f) // MOST_SHOWN_POINTS], np.ravel(bands), named]))


@dataclass(frozen=True)
class Traces:
    """Each array is (states, frequencies)."""

    f: Array
    s11: Array
    figures: dict[str, Array]


@np.errstate(all="ignore")
def traces(problem: Problem, network: Network, f: Array, metrics: list[str]) -> Traces:
    terminations = Terminations(problem, f)
    response = terminations.respond(network)
    figures = {
        name: METRICS[name]
        .figure(METRICS[name].ratio(response, Goal(name, 0).among(list(problem.terminals))))
        .reshape(-1, len(f))
        for name in metrics
    }
    if "noise_figure" in figures:
        figures["noise_figure"][:, ~in_bands(f, [noise_span(network)])] = np.nan
    return Traces(f, response.s(0, 0).reshape(-1, len(f)), figures)


@np.errstate(all="ignore")
def envelope(match: Match, f: Array, metrics: list[str]) -> dict[str, Array]:
    """For each metric, what one built board in ten reaches and what nine do, as (2, states, frequencies)."""
    problem, network = match.problem, match.design.network
    if not has_spread(problem, network):
        return {}
    boards, states = Deviations.stratified(ENVELOPE_BOARDS, problem.solver.seed), len(problem.states)
    edges = []
    for columns in chunks(len(f), ENVELOPE_BOARDS * states, 20_000):
        response = Terminations(problem, f[columns], boards).respond(network)
        ratio = [
            METRICS[name]
            .ratio(response, Goal(name, 0).among(list(problem.terminals)))
            .reshape(ENVELOPE_BOARDS, states, -1)
            for name in metrics
        ]
        edges.append(np.quantile(ratio, [1 - NINE_IN_TEN, NINE_IN_TEN], axis=1))
    joined = np.concatenate(edges, axis=3)
    return {name: METRICS[name].figure(joined[:, k]) for k, name in enumerate(metrics)}


def exported_frequencies(match: Match) -> Array:
    """A measured load's own points, so that the network cascades with its file as it is."""
    load = next(iter(match.problem.states.values()))[-1]
    if isinstance(load, Measured):
        own: Array = load.file.f[in_bands(load.file.f, [match.built.span])]
        if len(own):
            return own
    return np.union1d(shown_frequencies(match), shown_frequencies(match, for_stability=True))


@np.errstate(all="ignore")
def network_s(match: Match, f: Array) -> Array:
    """The network alone against 50 ohm, as (frequencies, 2, 2)."""
    ends = np.full(len(f), REFERENCE, complex)
    response = LadderResponse(match.design.network, match.problem.sweep(f), ladder_ports(ends, ends))
    return response.s_matrix().reshape(-1, 2, 2)


@np.errstate(all="ignore")
def matched_s(match: Match, f: Array) -> dict[str, Array]:
    """For each state, the network with its load against 50 ohm, as (frequencies, 1, 1)."""
    sweep = match.problem.sweep(f)
    source = np.full(len(f), REFERENCE, complex)
    return {
        state: LadderResponse(match.design.network, sweep, ladder_ports(source, impedance(load, sweep)))
        .s(0, 0)
        .reshape(-1, 1, 1)
        for state, (_, load) in match.problem.states.items()
    }
