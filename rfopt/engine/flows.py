"""The voltage, current and heat in every component."""

from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.circuit.catalogue import PartSpec
from rfopt.circuit.component import Batch, Component, Sweep
from rfopt.circuit.elements import Series, Shunt, is_mounted
from rfopt.circuit.lumped import TwoTerminal
from rfopt.circuit.parts import InParallel, InSeries
from rfopt.circuit.slot import Slot
from rfopt.circuit.stages import Element, Pair
from rfopt.engine.ladder import Response


class Flow(NamedTuple):
    """Squares of the rms voltage and current, and the heat. A two-port has those of its higher end."""

    component: Component
    voltage2: Any
    current2: Any
    heat: Any
    rows: Array | None = None  # the candidates that have this component, if only some do

    def times(self, factor: Any) -> "Flow":
        own = factor if self.rows is None else factor[self.rows]
        return Flow(self.component, self.voltage2 * own, self.current2 * own, self.heat * own, self.rows)


def flows(response: Response) -> list[Flow]:
    """From source to load, at the response's available power. Arrays are (candidates, frequencies)."""
    planes = response.planes
    found: list[Flow] = []
    for k, element in enumerate(response.network):
        own = _in_element(element, response.batch, response.sweep, planes[k], planes[k + 1])
        drive = np.broadcast_to(response.drive(k + 1), (response.batch.shape[1], len(response.sweep)))
        found += [flow.times(drive) for flow in own]
    return found


def _in_element(element: Element, batch: Batch, sweep: Sweep, near: Pair, far: Pair) -> Iterator[Flow]:
    v, i = far
    if isinstance(element, Series):
        yield from _in_part(element.part, batch, sweep, element.part.impedance(batch, sweep) * i, i)
    elif isinstance(element, Shunt):
        current = element.admittance(batch, sweep) * v
        across_via = sweep.of_board("via") * sweep.jw * current if is_mounted(element, sweep.board) else 0
        yield from _in_part(element.part, batch, sweep, v - across_via, current)
    elif isinstance(element, Slot):
        shape = (batch.shape[1], len(sweep))
        for choice, values, rows in element.options(batch):
            ends = [np.broadcast_to(array, shape)[rows] for array in (*near, *far)]
            own = _in_element(choice, values, sweep, (ends[0], ends[1]), (ends[2], ends[3]))
            yield from (flow._replace(rows=rows) for flow in own)
    elif isinstance(element, Component):
        heat = _power(*near) - _power(v, i)
        yield Flow(element, np.maximum(abs2(near[0]), abs2(v)), np.maximum(abs2(near[1]), abs2(i)), heat)


def _in_part(part: TwoTerminal, batch: Batch, sweep: Sweep, v: Any, i: Any) -> Iterator[Flow]:
    if isinstance(part, InSeries):
        for member in part.series:
            yield from _in_part(member, batch, sweep, member.impedance(batch, sweep) * i, i)
    elif isinstance(part, InParallel):
        for member in part.parallel:
            yield from _in_part(member, batch, sweep, v, member.admittance(batch, sweep) * v)
    elif isinstance(part, Component):
        yield Flow(part, abs2(v), abs2(i), _power(v, i))


def _power(v: Any, i: Any) -> Any:
    return np.real(v * np.conj(i))


def overload(response: Response) -> Array:
    """The power over the most that the ratings allow: above 1, some part is past a rating."""
    worst = np.zeros((response.batch.shape[1], len(response.sweep)))
    for part, voltage2, current2, heat, rows in flows(response):
        if isinstance(part, PartSpec) and part.is_rated:
            own = slice(None) if rows is None else rows
            shares = [
                2 * voltage2 / part.max_voltage**2 if part.max_voltage else 0,
                current2 / part.max_current**2 if part.max_current else 0,
                heat / part.max_power if part.max_power else 0,
            ]
            worst[own] = reduce(np.maximum, shares, worst[own])
    return worst
