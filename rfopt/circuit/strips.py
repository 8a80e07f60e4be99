"""Microstrip on the boards of a sweep, and the stages of its lines, steps and tees."""

from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import Batch, Sweep
from rfopt.circuit.discontinuities import StripLine, open_end, step
from rfopt.circuit.microstrip import NARROWEST, WIDEST, Substrate, lines_at, series_in_width
from rfopt.circuit.stages import MatrixStage, Pair, SeriesStage, ShuntStage, matrix_of
from rfopt.parameters import Tuned, Uncertain, Value

RADIAL_SECTIONS = 12


@lru_cache(maxsize=512)
def _typical_and_changes(
    substrate: Substrate, spreads: tuple[tuple[str, float], ...], width: float, f: bytes
) -> list[Array]:
    """The typical line, and its change over each key's spread. Many sweeps have the same frequencies."""
    at = np.frombuffer(f)
    changes = [
        (substrate.shifted(key, 1, width, at) - substrate.shifted(key, -1, width, at)) / 2
        for key, _ in spreads
    ]
    return [substrate.line(width, at), *changes]


def _on_boards(width: float, sweep: Sweep) -> Array:
    """A substrate's tolerances are small, so the line is taken to be linear in them."""
    assert sweep.substrate is not None  # a problem checks that
    f, places = sweep.distinct
    spreads = sweep.substrate.spreads if sweep.deviations else {}
    typical, *changes = _typical_and_changes(
        sweep.substrate, tuple(spreads.items()), width, f.astype(float).tobytes()
    )
    moves = (
        own[:, places] * sweep.deviation(("substrate", key))
        for key, own in zip(spreads, changes, strict=True)
    )
    return np.asarray(typical[:, places] + sum(moves))


def _strip(width: Any, line: Array, sweep: Sweep) -> StripLine:
    assert sweep.substrate is not None
    board = sweep.substrate
    height, er = (sweep.actual(getattr(board, key), ("substrate", key)) for key in ("height", "er"))
    etched = sweep.actual(Uncertain(0.0, board.etch), ("substrate", "etch")) if board.etch else 0.0
    return StripLine(np.maximum(width + etched, width / 10), line[0], line[1], sweep.w, height, er)


def _interpolated(widths: Array, low: float, high: float, sweep: Sweep) -> StripLine:
    """Strips of these widths, interpolated over the range from `low` to `high`."""
    series = sweep.once(
        ("microstrip", low, high), lambda: series_in_width(lambda w: _on_boards(w, sweep), low, high)
    )
    return _strip(widths, lines_at(series, widths, low, high), sweep)


def strip(width: Value, batch: Batch, sweep: Sweep) -> StripLine:
    if isinstance(width, Tuned):
        return _interpolated(batch[width.column], width.low or 0.0, width.high or 0.0, sweep)
    return sweep.once(("microstrip", width), lambda: _strip(width, _on_boards(width, sweep), sweep))


def has_discontinuities(sweep: Sweep) -> bool:
    return bool(sweep.substrate and sweep.substrate.discontinuities)


def cosh_sinh(exponent: Array) -> tuple[Array, Array]:
    # Past 100 nepers nothing gets through, and cosh would soon overflow.
    nepers = np.minimum(exponent.real, 100)
    # Four real functions take half the time of the two complex ones.
    cosh, sinh, cos, sin = np.cosh(nepers), np.sinh(nepers), np.cos(exponent.imag), np.sin(exponent.imag)
    found = np.empty((2, *exponent.shape), complex)
    found[0].real, found[0].imag = cosh * cos, sinh * sin
    found[1].real, found[1].imag = sinh * cos, cosh * sin
    return found[0], found[1]


def line_stage(line: StripLine, length: Any) -> MatrixStage:
    cosh, sinh = cosh_sinh(line.gamma * length)
    return MatrixStage(cosh, sinh * line.z0, sinh / line.z0, cosh)


def step_stage(first: StripLine, second: StripLine) -> MatrixStage:
    henries, farads = step(first, second)
    half = SeriesStage(0.5j * first.w * henries)
    return matrix_of([half, ShuntStage(1j * first.w * farads), half])


def radial_pair(throat: Any, length: Any, degrees: Any, sweep: Sweep) -> Pair:
    """Voltage and current at the throat of a sector: a cascade of short strips, each as wide as its arc.

    The sections grow in geometric progression, so that each has the same ratio of widths.
    """
    angle = np.radians(degrees)
    inner = throat / (2 * np.sin(angle / 2))
    radii = [inner * (1 + length / inner) ** (k / RADIAL_SECTIONS) for k in range(RADIAL_SECTIONS + 1)]

    def arc(radius: Any) -> StripLine:
        assert sweep.substrate
        low, high = NARROWEST * sweep.substrate.height, WIDEST * sweep.substrate.height
        return _interpolated(np.clip(np.reshape(radius * angle, (-1, 1)), low, high), low, high, sweep)

    rim = arc(radii[-1])
    fringe = open_end(rim) if has_discontinuities(sweep) else 0.0
    pair: Pair = line_stage(rim, fringe).toward_source(1.0, 0.0)
    for near, far in reversed(list(pairwise(radii))):
        pair = line_stage(arc((near + far) / 2), far - near).toward_source(*pair)
    # The throat is a chord, so copper also lies between it and the first arc: a segment of the circle.
    segment = inner * (angle - np.sin(angle)) / (2 * angle)
    return line_stage(arc(inner), segment).toward_source(*pair)
