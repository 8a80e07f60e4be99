"""What a file holds, and what stands in the way of matching it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rfopt.analysis.device import Merits, merits
from rfopt.analysis.limit import Limit, limit_of
from rfopt.analysis.potential import CENTRES, LEAST_POINTS, Potential, bandwidth_potential, matched_isolation
from rfopt.arrays import Array, abs2
from rfopt.circuit.block import Block
from rfopt.circuit.component import Sweep
from rfopt.circuit.terminations import Measured, impedance
from rfopt.goals.goal import DEFAULT_GOAL, Band, in_bands, merged
from rfopt.goals.metrics import minus_db
from rfopt.measured.measurement import Measurement, reflection_of, require_band
from rfopt.measured.resonances import Resonance, resonances
from rfopt.measured.two_ports import has_gain, one_way_cause, without_false_gain
from rfopt.units import engineering

POINTS_PER_RESONANCE = 4  # within f / Q, below which straight lines between points cut the circle short
USUAL_RETURN_LOSS = 6.0  # dB, at which a small antenna's bandwidth is quoted
LISTED_POINTS = 7
LONGEST_STEP = 0.3  # in S11


@dataclass(frozen=True)
class Spot:
    frequency: float
    impedance: complex
    return_loss: float  # against 50 ohm


@dataclass(frozen=True, eq=False)
class Inspection:
    """`spots` are each band's edges and middle. `f` and `z` are the port's whole sweep."""

    load: Measured
    bands: Sequence[Band]
    f: Array
    z: Array
    resonances: Sequence[Resonance]
    best: Spot
    worst: Spot | None
    spots: Sequence[Spot]
    limit: Limit | None
    warnings: Sequence[str]
    merits: Merits | None = None  # of a two-port, over its sweep
    spot_merits: Merits | None = None  # in the bands, else at a few of its points
    potential: Potential | None = None  # at even steps over the sweep, and at each band's middle
    isolation: Array | None = None  # with every port matched, at the frequencies of `potential`

    @property
    def file(self) -> Measurement:
        return self.load.file


@np.errstate(all="ignore")
def inspect(load: Measured, bands: Sequence[Band], goal: float | None) -> Inspection:
    file, bands = load.file, merged(bands)
    for band in bands:
        require_band(file.name, file.span, *band)
    s = load.reflection(file.f)
    found = resonances(file.f, s, load.reference)
    z = impedance(load, Sweep(file.f))
    spots = np.unique([[low, (low + high) / 2, high] for low, high in bands])
    block = Block(without_false_gain(file)) if file.ports == 2 and not one_way_cause(file) else None
    few = spots if bands else np.unique(file.f[np.linspace(0, len(file.f) - 1, LISTED_POINTS).astype(int)])
    is_device = block is not None and block.is_active
    centres = np.union1d(np.linspace(*file.span, CENTRES + 2)[1:-1], [sum(band) / 2 for band in bands])
    has_potential = not is_device and len(file.f) >= LEAST_POINTS
    return Inspection(
        load,
        bands,
        file.f,
        z,
        found,
        best=_spot(load, file.f[np.abs(reflection_of(z)).argmin()]),
        worst=_worst(load, np.union1d(spots, file.f[in_bands(file.f, bands)])) if bands else None,
        spots=[_spot(load, f) for f in spots],
        limit=limit_of([load], bands, goal or DEFAULT_GOAL.limit) if bands and not is_device else None,
        potential=bandwidth_potential(load, centres, goal or USUAL_RETURN_LOSS) if has_potential else None,
        isolation=matched_isolation(file, centres) if has_potential and _is_passive_multiport(file) else None,
        merits=merits(block, file.f) if block else None,
        spot_merits=merits(block, few) if block else None,
        warnings=[
            *(block.block if block else file).notes,
            *([] if is_device else _above_one(file.f, s, bands)),
            *_too_coarse(file.f, s, found),
            *_dead_points(file.f, s),
        ],
    )


def _is_passive_multiport(file: Measurement) -> bool:
    """With each port's reflection measured, and its coupling to the first."""
    is_measured = all(file.was_measured(k, 0) and file.was_measured(k, k) for k in range(file.ports))
    return file.ports > 1 and is_measured and not has_gain(file)


def _spot(load: Measured, f: float) -> Spot:
    z = impedance(load, Sweep(np.array([f])))
    return Spot(float(f), complex(z[0]), float(minus_db(abs2(reflection_of(z)))[0]))


def _worst(load: Measured, f: Array) -> Spot:
    return _spot(load, f[np.abs(reflection_of(impedance(load, Sweep(f)))).argmax()])


def _above_one(f: Array, s: Array, bands: list[Band]) -> list[str]:
    size = np.abs(s)
    above = size > 1 + 1e-9
    if not above.any():
        return []
    place = ""
    if bands:
        place = ", some in the band" if (above & in_bands(f, bands)).any() else ", none in the band"
    return [
        f"|S11| is above 1 at {above.sum():,} of {len(f):,} points{place}: {size.max():.4f} at "
        f"{engineering(f[size.argmax()], 'Hz')}. A passive load cannot do that; check the calibration."
    ]


def _too_coarse(f: Array, s: Array, found: Sequence[Resonance]) -> list[str]:
    coarse = [r.frequency for r in found if r.q and r.frequency / r.q < POINTS_PER_RESONANCE * r.step]
    coarse = coarse or f[1:][np.abs(np.diff(s)) > LONGEST_STEP].tolist()
    return [
        f"The sweep is too coarse to follow the load near {engineering(at, 'Hz')}, so values between its "
        "points are unsure. Measure with more points, or over a narrower span."
        for at in coarse[:1]
    ]


def _dead_points(f: Array, s: Array) -> list[str]:
    jump = np.abs(np.diff(s, prepend=s[0])) + np.abs(np.diff(s, append=s[-1]))
    dead = f[(s == 0) & (jump > LONGEST_STEP)]
    return [
        f"S11 drops to exactly zero at {engineering(at, 'Hz')}: likely a point that was not measured."
        for at in dead[:1]
    ]
