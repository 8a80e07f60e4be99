"""The path along which each element moves the impedance, from load to source, at one frequency."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rfopt.arrays import Array
from rfopt.circuit.component import NO_VALUES, Sweep, as_batch
from rfopt.circuit.elements import Transformer
from rfopt.circuit.lines import Line
from rfopt.circuit.stages import Element, MatrixStage, MountedStage, Stage
from rfopt.circuit.tree import components
from rfopt.goals.grids import Terminations, crowded
from rfopt.goals.problem import Problem
from rfopt.parameters import Tuned

# A part's share of its own size. It crowds at both ends, where a large part covers most of its arc.
_SHARES = crowded([(0, 1)], 400)[:, None] ** 2


class Paths(NamedTuple):
    """Reflections against `reference`, in the first state. A step is its parts' names and its path."""

    frequency: float
    reference: float
    load: complex
    target: complex  # the conjugate of the source
    steps: list[tuple[str, Array]]


@np.errstate(all="ignore")
def paths(built: Problem, frequency: float) -> Paths:
    response = Terminations(built, np.array([frequency])).ladder(built.netlist)
    reference, sweep = float(response.source[0].real) or 1.0, built.sweep(np.array([frequency]))

    def reflection(v: Any, i: Any) -> Array:
        return np.ravel((v - reference * i) / (v + reference * i))

    steps = []
    for element, near, far in zip(built.netlist, response.planes, response.planes[1:], strict=False):
        start, end = ([np.ravel(value)[0] for value in pair] for pair in (far, near))
        stage = _growing(element, sweep)
        path = reflection(*(stage.toward_source(*start) if stage else np.transpose([start, end])))
        steps.append((", ".join(str(part.name) for _, part in components(element)) or "spare pad", path))
    load, target = (complex(reflection(z[0], 1)[0]) for z in (response.load, response.source.conj()))
    return Paths(frequency, reference, load, target, steps[::-1])


def _growing(element: Element, sweep: Sweep) -> Stage | None:
    """The element at sizes from nothing to the whole. None for a measured block, which has one size."""
    if isinstance(element, Line | Transformer):
        key = next(key for key in ("turns", "degrees", "length") if getattr(element, key, None) is not None)
        whole = getattr(element, key)
        sizes = whole**_SHARES if key == "turns" else whole * _SHARES
        changes: dict[str, Any] = {key: Tuned(column=0)}
        return replace(element, **changes).stage(as_batch(sizes), sweep)
    stage = element.stage(NO_VALUES, sweep)
    if isinstance(stage, MountedStage):
        copper = (
            unit + (entry - unit) * _SHARES for entry, unit in zip(stage.copper, (1, 0, 0, 1), strict=True)
        )
        return MountedStage(type(stage.arm)(stage.arm[0] * _SHARES), MatrixStage(*copper))
    return None if isinstance(stage, MatrixStage) else type(stage)(stage[0] * _SHARES)
