"""The constraints that every design has to keep, whatever its goals: its parts' ratings, and stability."""

from collections.abc import Sequence

import numpy as np

from rfopt.analysis.device import merits
from rfopt.circuit.block import Block
from rfopt.circuit.catalogue import PartSpec
from rfopt.circuit.elements import Network
from rfopt.circuit.tree import components, is_active, of_kind
from rfopt.design.stock.values import kits_of
from rfopt.errors import InputError
from rfopt.goals.goal import Band, Constraint, merged
from rfopt.goals.grids import dense
from rfopt.goals.metrics import from_minus_db
from rfopt.goals.problem import Problem
from rfopt.goals.verification import ROUNDING, GoalResult
from rfopt.units import engineering

BEYOND_THE_BANDS = 10
WELL_ABOVE, AMPLE_GAIN = 3.0, 2.0  # times the top of the bands, and as the size of an S-parameter
RESISTOR_ADVICE = (
    "A resistor at the device's output usually cures that: one in series for high frequencies, or one to "
    "ground, behind an inductor or a stub, for low ones. Add it with a range, like {R: 1..300 ohm}."
)
RELAX_ADVICE = "To accept less, write a stability goal below 1, with its band."


def standing_constraints(problem: Problem) -> list[Constraint]:
    return _stability(problem) + _ratings(problem)


def known_span(problem: Problem) -> Band:
    """Where every file of the network, and every part that a kit may give, is known. Ends do not count."""
    files = [part.measurement for _, part in components(problem.netlist) if part.measurement]
    spans = [
        *(file.span for file in files),
        *(part.file.span for kit in kits_of(problem) for part in kit.parts),
    ]
    if not spans:  # ideal sources have no range of their own
        return problem.bands[0][0] / BEYOND_THE_BANDS, problem.bands[-1][1] * BEYOND_THE_BANDS
    return max(low for low, _ in spans), min(high for _, high in spans)


def _stability(problem: Problem) -> list[Constraint]:
    """Tuned for gain and match alone, an amplifier is usually an oscillator.

    Only a written limit below 1 lifts the rule, and only over its own bands.
    """
    if not is_active(problem.netlist):
        return []
    relaxed = [g.bands for g in problem.banded_goals if g.metric == "stability" and g.limit < 1]
    bands = _without(known_span(problem), merged([band for bands in relaxed for band in bands]))
    other = min(len(problem.terminals) - 1, 1)
    return [Constraint("stability", 1.0, bands, receiving=other, clearance=1e-5)] if bands else []


def _without(span: Band, gaps: Sequence[Band]) -> list[Band]:
    if not gaps:
        return [span]
    edges = [span[0], *np.clip(np.ravel(gaps), *span).tolist(), span[1]]
    return [(low, high) for low, high in zip(edges[::2], edges[1::2], strict=True) if high > low * (1 + 1e-7)]


def require_stabilizable(problem: Problem, parts: Network, constraints: Sequence[Constraint]) -> None:
    """No lossless network changes Rollett's K. `parts` are all that the design may hold."""
    devices = [part for _, part in components(parts) if part.is_lossy]
    bands = [
        band for constraint in constraints if constraint.metric == "stability" for band in constraint.bands
    ]
    if bands and not problem.circuit and len(devices) == 1 and isinstance(device := devices[0], Block):
        found = merits(device, dense(problem, bands, 2))
        if found.k.min() < 1 - 1e-6:
            at = engineering(found.f[found.k.argmin()], "Hz")
            raise InputError(
                f"no lossless network can make {device.block.name} unconditionally stable: its K is "
                f"{found.k.min():.3f} at {at}. {RESISTOR_ADVICE} {RELAX_ADVICE}",
                ("network",),
            )


def unseen_gain(problem: Problem) -> list[str]:
    """Warns of a device whose data ends near the bands, where it can still oscillate."""
    top, found = problem.bands[-1][1], []
    for device in of_kind(problem.netlist, Block):
        data = device.measurement
        gain = float(np.abs(data.s[-1]).max())
        if device.is_active and data.span[1] < WELL_ABOVE * top and gain > AMPLE_GAIN:
            found.append(
                f"{data.name} ends at {engineering(data.span[1], 'Hz')}, "
                f"where it still has {20 * np.log10(gain):.0f} dB "
                "of gain. Stability above that is unknown: use data that reaches higher."
            )
    return found


def _instability(goal_result: GoalResult) -> str:
    if loop := goal_result.oscillation:
        return (
            "This amplifier oscillates: "
            f"it fails Nyquist's test at {engineering(loop.frequency, 'Hz')}, where "
            f"the loop at {loop.port} is in phase with a gain of {loop.gain:.3f}."
        )
    return (
        f"This amplifier can oscillate with some sources and loads: it fails the mu test, with "
        f"{goal_result.figure:.3f} at {engineering(goal_result.worst_at, 'Hz')}."
    )


def advice(network: Network, goal_results: Sequence[GoalResult]) -> list[str]:
    """`goal_results` are those of the goals and of the constraints."""
    found = []
    for goal_result in goal_results:
        at = engineering(goal_result.worst_at, "Hz")
        if (
            goal_result.goal.metric == "stability"
            and goal_result.figure < 1 - ROUNDING
            and is_active(network)
        ):
            found.append(f"{_instability(goal_result)} {RESISTOR_ADVICE}")
        if goal_result.goal.metric == "overload" and not goal_result.met:
            found.append(
                f"A part is past its rating at {at}: see the stress on each. These parts can take "
                f"{from_minus_db(goal_result.figure):.0%} of "
                "the power; use sturdier ones, or another topology."
            )
    return list(dict.fromkeys(found))


def _ratings(problem: Problem) -> list[Constraint]:
    holders = [*vars(problem.parts).values(), *(part for _, part in components(problem.netlist))]
    if not any(isinstance(holder, PartSpec) and holder.is_rated for holder in holders):
        return []
    if problem.power is None:
        raise InputError(
            "the parts have ratings, and there is no power to hold them to. Add one, like 'power: 100 W'.",
            ("parts",),
        )
    names, driven = list(problem.terminals), problem.driven_ports
    places = {port: f" from {names[port]}" * (len(driven) > 1) for port in driven}
    return [
        Constraint("overload", 0.0, problem.bands_of(k), driven=k, place=text) for k, text in places.items()
    ]
