"""The rules that every design has to keep, whatever its goals: its parts' ratings, and stability."""

from collections.abc import Sequence

import numpy as np

from rfopt.circuit.block import Block
from rfopt.circuit.catalogue import Sold
from rfopt.circuit.elements import Network, components, is_active
from rfopt.errors import InputError
from rfopt.matching.bench import dense
from rfopt.matching.device import merits
from rfopt.matching.goals import Band, Rule, merged
from rfopt.matching.metrics import from_minus_db
from rfopt.matching.problem import Problem
from rfopt.matching.stock.shelf import kits_of
from rfopt.matching.verify import ROUNDING, Reading
from rfopt.units import engineering

RESISTOR_ADVICE = (
    "A resistor at the device's output usually cures that: one in series for high frequencies, or one to "
    "ground, behind an inductor or a stub, for low ones. Add it with a range, like {R: 1..300 ohm}."
)
RELAX_ADVICE = "To accept less, write a stability goal below 1, with its band."


def standing_rules(problem: Problem) -> list[Rule]:
    return _stability(problem) + _ratings(problem)


def known_span(problem: Problem) -> Band:
    """Where every file of the network, and every part that a kit may give, is known.

    The ends do not count.
    """
    files = [part.measurement for _, part in components(problem.network) if part.measurement]
    spans = [
        *(file.span for file in files),
        *(part.file.span for kit in kits_of(problem) for part in kit.parts),
    ]
    return max(low for low, _ in spans), min(high for _, high in spans)


def _stability(problem: Problem) -> list[Rule]:
    """Tuned for gain and match alone, an amplifier is usually an oscillator.

    Only a written limit below 1 lifts the rule, and only over its own bands.
    """
    if not is_active(problem.network):
        return []
    relaxed = [g.bands for g in problem.banded_goals if g.metric == "stability" and g.limit < 1]
    bands = _without(known_span(problem), merged([band for bands in relaxed for band in bands]))
    return [Rule("stability", 1.0, bands, clearance=1e-5)] if bands else []


def _without(span: Band, gaps: Sequence[Band]) -> list[Band]:
    if not gaps:
        return [span]
    edges = [span[0], *np.clip(np.ravel(gaps), *span).tolist(), span[1]]
    return [(low, high) for low, high in zip(edges[::2], edges[1::2], strict=True) if high > low * (1 + 1e-7)]


def require_stabilizable(problem: Problem, parts: Network, rules: Sequence[Rule]) -> None:
    """No lossless network changes Rollett's K. `parts` are all that the design may hold."""
    devices = [part for _, part in components(parts) if part.is_lossy]
    bands = [band for rule in rules if rule.metric == "stability" for band in rule.bands]
    if bands and len(devices) == 1 and isinstance(device := devices[0], Block):
        found = merits(device, dense(problem, bands, 2))
        if found.k.min() < 1 - 1e-6:
            at = engineering(found.f[found.k.argmin()], "Hz")
            raise InputError(
                f"no lossless network can make {device.block.name} unconditionally stable: its K is "
                f"{found.k.min():.3f} at {at}. {RESISTOR_ADVICE} {RELAX_ADVICE}",
                ("network",),
            )


def _instability(reading: Reading) -> str:
    if loop := reading.oscillation:
        return (
            "This amplifier oscillates: "
            f"it fails Nyquist's test at {engineering(loop.frequency, 'Hz')}, where "
            f"the loop at {loop.port} is in phase with a gain of {loop.gain:.3f}."
        )
    return (
        f"This amplifier can oscillate with some sources and loads: it fails the mu test, with "
        f"{reading.figure:.3f} at {engineering(reading.worst_at, 'Hz')}."
    )


def advice(network: Network, readings: Sequence[Reading]) -> list[str]:
    """`readings` are those of the goals and of the rules."""
    found = []
    for reading in readings:
        at = engineering(reading.worst_at, "Hz")
        if reading.goal.metric == "stability" and reading.figure < 1 - ROUNDING and is_active(network):
            found.append(f"{_instability(reading)} {RESISTOR_ADVICE}")
        if reading.goal.metric == "overload" and not reading.met:
            found.append(
                f"A part is past its rating at {at}: see the stress on each. These parts can take "
                f"{from_minus_db(reading.figure):.0%} of "
                "the power; use sturdier ones, or another topology."
            )
    return list(dict.fromkeys(found))


def _ratings(problem: Problem) -> list[Rule]:
    holders = [*vars(problem.parts).values(), *(part for _, part in components(problem.network))]
    if not any(isinstance(holder, Sold) and holder.is_rated for holder in holders):
        return []
    if problem.power is None:
        raise InputError(
            "the parts have ratings, and there is no power to hold them to. Add one, like 'power: 100 W'.",
            ("parts",),
        )
    return [Rule("overload", 0.0, problem.matched_bands)]
