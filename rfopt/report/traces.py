"""A design over frequency, for plots and Touchstone files."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rfopt.analysis.boards import has_spread
from rfopt.analysis.yields import NINE_IN_TEN
from rfopt.arrays import Array, abs2, chunks
from rfopt.circuit.block import noise_span
from rfopt.circuit.deviations import Deviations
from rfopt.circuit.terminations import Measured, Termination, measurements, passive_impedance
from rfopt.circuit.tree import components, is_active
from rfopt.design.result import Match
from rfopt.engine.ladder import response_of
from rfopt.engine.response import Ports, Response
from rfopt.errors import InputError
from rfopt.goals.goal import Band, Goal, in_bands, merged
from rfopt.goals.grids import Terminations, dense
from rfopt.goals.problem import Problem
from rfopt.measured.measurement import REFERENCE, Noise, reflection_of, require_band, with_rounding
from rfopt.units import parse_quantity

SHOWN_POINTS = 601
ENVELOPE_BOARDS = 200
MOST_SHOWN_POINTS = 4000


def shown_frequencies(match: Match, for_stability: bool = False) -> Array:
    """The bands, some of the sweep either side, and every frequency that the results name.

    Stability's band is far wider than the others, so it is shown apart.
    """
    problem, designs = match.built, (match.before, match.design)
    results = [
        r for design in designs for r in design.shown if (r.goal.metric == "stability") == for_stability
    ]
    bands = merged([band for result in results for band in result.goal.bands]) or problem.bands
    span = around(bands, problem.span)
    f = np.union1d(
        dense(problem, [span], SHOWN_POINTS), dense(problem, [around([band], span) for band in bands], 121)
    )
    named = [result.worst_at for result in results]
    return np.unique(np.concatenate([f[:: 1 + len(f) // MOST_SHOWN_POINTS], np.ravel(bands), named]))


def around(bands: Sequence[Band], known: Band) -> Band:
    """From a little below the bands to a little above, as far as there is data."""
    low, high = min(low for low, _ in bands), max(high for _, high in bands)
    widest = max(top - bottom for bottom, top in bands)
    side = max(0.8 * widest, 0.12 * (high - low), 0.04 * high) if high > low else 0.25 * high
    return min(low, max(known[0], low - side, low / 3)), max(high, min(known[1], high + side))


class Trace(NamedTuple):
    """One state of one design. `figures` has a row for each goal asked for, and `reflections` for each port.

    `envelope` holds the figures that one built board in ten reaches, and that nine in ten do, with the
    shape (2, goals, frequencies).
    """

    name: str
    f: Array
    figures: Array
    reflections: Array
    envelope: Array | None


@np.errstate(all="ignore")
def traces(built: Problem, f: Array, goals: Sequence[Goal], with_spread: bool) -> list[Trace]:
    response, shape = Terminations(built, f).respond(built.netlist), (len(built.states), len(f))
    figures = _figures(goals, _ratios(response, goals).reshape(len(goals), *shape))
    for goal, rows in zip(goals, figures, strict=True):
        if not goal.kind.is_presented and goal.metric != "stability":
            rows[:, ~in_bands(f, [with_rounding(built.span)])] = np.nan
        if goal.metric == "noise_figure":
            rows[:, ~in_bands(f, [noise_span(built.netlist)])] = np.nan
    reflections = np.array([response.s(port, port).reshape(shape) for port in range(len(built.terminals))])
    edges = _envelope(built, f, goals) if with_spread and has_spread(built, built.netlist) else None
    return [
        Trace(state, f, figures[:, k], reflections[:, k], None if edges is None else edges[:, :, k])
        for k, state in enumerate(built.states)
    ]


def _ratios(response: Response, goals: Sequence[Goal]) -> Array:
    return np.array([np.broadcast_to(goal.kind.ratio(response, goal), response.shape) for goal in goals])


def _figures(goals: Sequence[Goal], ratios: Array) -> Array:
    return np.array([goal.kind.figure(own) for goal, own in zip(goals, ratios, strict=True)])


def _envelope(built: Problem, f: Array, goals: Sequence[Goal]) -> Array:
    boards, states = Deviations.stratified(ENVELOPE_BOARDS, built.solver.seed), len(built.states)
    edges = []
    for columns in chunks(len(f), ENVELOPE_BOARDS * states, 20_000):
        ratios = _ratios(Terminations(built, f[columns], boards).respond(built.netlist), goals)
        by_board = ratios.reshape(len(goals), ENVELOPE_BOARDS, states, -1)
        edges.append(np.quantile(by_board, [1 - NINE_IN_TEN, NINE_IN_TEN], axis=1))
    return np.array([_figures(goals, edge) for edge in np.concatenate(edges, axis=3)])


def exported_frequencies(match: Match, with_load: bool = False) -> Array:
    """A measured load's own points, so that the network cascades with its file as it is.

    The network alone also has every goal's band, and the whole range over which stability was judged.
    """
    load, built = next(iter(match.problem.states.values()))[-1], match.built
    shown = np.union1d(shown_frequencies(match), shown_frequencies(match, for_stability=True))
    measured = load.file.f[in_bands(load.file.f, [built.span])] if isinstance(load, Measured) else shown[:0]
    if not len(measured):
        return shown[in_bands(shown, [_known_span(built, with_load)])]
    if with_load:
        return measured
    return np.union1d(measured, shown[~in_bands(shown, [(measured[0], measured[-1]), built.span])])


def _known_span(built: Problem, with_load: bool) -> Band:
    """Where the network is known; `with_load`, also the terminations of all ports but the first."""
    files = [part.measurement for _, part in components(built.netlist) if part.measurement]
    if with_load:
        files += [data for ends in built.states.values() for end in ends[1:] for data in measurements(end)]
    lows, highs = zip((0.0, np.inf), *(data.span for data in files), strict=True)
    return with_rounding((max(lows), min(highs)))


def checked_frequencies(built: Problem, written: Any, with_load: bool) -> Array:
    f = np.array([parse_quantity(own, "Hz") for own in np.ravel(written).tolist()])
    if not len(f) or f[0] < 0 or (np.diff(f) <= 0).any():
        raise InputError("frequencies have to rise, from zero or above.")
    require_band("the design's data", _known_span(built, with_load), f[0], f[-1])
    return f


@np.errstate(all="ignore")
def network_noise(built: Problem, f: Array) -> Noise | None:
    """An amplifier's noise parameters where they are known, from its noise factor with four sources.

    F Gs = Rn |Ys|^2 + (Fmin - 2 Rn Gopt) Gs - 2 Rn Bopt Bs + Rn |Yopt|^2 (Lane, Proc. IEEE 57, 1969).
    """
    f = f[in_bands(f, [noise_span(built.netlist)]) & (f > 0)]
    if len(built.terminals) != 2 or not is_active(built.netlist) or not len(f):
        return None
    sources = np.array([1, 2, 0.5, 1 + 1j]) / REFERENCE
    factors = [_response(built, f, [complex(1 / y), complex(REFERENCE)]).noise_factor(1, 0) for y in sources]
    terms = np.column_stack([abs2(sources), sources.real, sources.imag, np.ones(4)])
    rn, linear, by_susceptance, constant = np.linalg.solve(
        terms, np.reshape(factors, (4, -1)) * sources.real[:, None]
    )
    rn = np.maximum(rn, 1e-12)
    susceptance = -by_susceptance / (2 * rn)
    conductance = np.sqrt(np.maximum(constant / rn - susceptance**2, 1e-18))
    least_factor = np.maximum(linear + 2 * rn * conductance, 1)
    return Noise(f, least_factor, reflection_of(1 / (conductance + 1j * susceptance)), rn)


def _response(built: Problem, f: Array, ends: Sequence[Termination]) -> Response:
    sweep, pairs = built.sweep(f), [port.pair(name) for name, port in built.terminals.items()]
    return response_of(built.netlist, sweep, Ports(pairs, [passive_impedance(end, sweep) for end in ends]))


@np.errstate(all="ignore")
def _s_with(built: Problem, f: Array, ends: Sequence[Termination]) -> Array:
    return _response(built, f, ends).s_matrix().reshape(len(f), len(ends), len(ends))


def network_s(built: Problem, f: Array) -> Array:
    """The network alone, against 50 ohm at every port, as (frequencies, ports, ports)."""
    return _s_with(built, f, [complex(REFERENCE)] * len(built.terminals))


def matched_s(built: Problem, f: Array) -> dict[str, Array]:
    """For each state, the first port against 50 ohm with the others terminated, as (frequencies, 1, 1)."""
    return {
        state: _s_with(built, f, [complex(REFERENCE), *ends[1:]])[:, :1, :1]
        for state, ends in built.states.items()
    }
