"""The voltage, current and heat in the components of an element or a part, from those at its ends."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.circuit.catalogue import PartSpec
from rfopt.circuit.component import Batch, Component, Sweep
from rfopt.circuit.elements import Series, Shunt, is_mounted
from rfopt.circuit.lines import Stub
from rfopt.circuit.lumped import TwoTerminal
from rfopt.circuit.parts import InParallel, InSeries
from rfopt.circuit.slot import Slot
from rfopt.circuit.stages import Element, Pair
from rfopt.engine.response import Flow, Response


def flows_in_element(element: Element, batch: Batch, sweep: Sweep, near: Pair, far: Pair) -> Iterator[Flow]:
    v, i = far
    if isinstance(element, Series):
        yield from flows_in_part(element.part, batch, sweep, element.part.impedance(batch, sweep) * i, i)
    elif isinstance(element, Shunt) and isinstance(element.part, Stub) and element.part.has_junction(sweep):
        yield flow_at_ports(element.part, [near, (v, -i)])
    elif isinstance(element, Shunt):
        current = element.admittance(batch, sweep) * v
        across_via = sweep.of_board("via") * sweep.jw * current if is_mounted(element, sweep.board) else 0
        yield from flows_in_part(element.part, batch, sweep, v - across_via, current)
    elif isinstance(element, Slot):
        for choice, values, rows, ends in _choices(element, batch, sweep, *near, *far):
            own = flows_in_element(choice, values, sweep, (ends[0], ends[1]), (ends[2], ends[3]))
            yield from (flow._replace(rows=rows) for flow in own)
    elif isinstance(element, Component):
        yield flow_at_ports(element, [near, (v, -i)])


def flows_in_part(part: TwoTerminal, batch: Batch, sweep: Sweep, v: Any, i: Any) -> Iterator[Flow]:
    if isinstance(part, InSeries):
        for member in part.series:
            yield from flows_in_part(member, batch, sweep, member.impedance(batch, sweep) * i, i)
    elif isinstance(part, InParallel):
        for member in part.parallel:
            yield from flows_in_part(member, batch, sweep, v, member.admittance(batch, sweep) * v)
    elif isinstance(part, Slot):
        for choice, values, rows, ends in _choices(part, batch, sweep, v, i):
            yield from (flow._replace(rows=rows) for flow in flows_in_part(choice, values, sweep, *ends))
    elif isinstance(part, Component):
        yield flow_at_ports(part, [(v, i)])


def _choices(
    slot: Slot, batch: Batch, sweep: Sweep, *arrays: Any
) -> Iterator[tuple[Any, Batch, Array, list[Array]]]:
    for choice, values, rows in slot.options(batch):
        yield (
            choice,
            values,
            rows,
            [np.broadcast_to(array, (batch.shape[1], len(sweep)))[rows] for array in arrays],
        )


def flow_at_ports(component: Component, pairs: Sequence[Pair]) -> Flow:
    """From each port's voltage, and the current into it."""
    voltage2, current2 = (reduce(np.maximum, [abs2(pair[k]) for pair in pairs]) for k in (0, 1))
    return Flow(component, voltage2, current2, sum(np.real(v * np.conj(i)) for v, i in pairs))


def overload(response: Response, driven: int) -> Array:
    """The power over the most that the ratings allow: above 1, some part is past a rating."""
    worst = np.zeros(response.shape)
    for part, voltage2, current2, heat, rows in response.flows(driven):
        if isinstance(part, PartSpec) and part.is_rated:
            own = slice(None) if rows is None else rows
            shares = [
                2 * voltage2 / part.max_voltage**2 if part.max_voltage else 0,
                current2 / part.max_current**2 if part.max_current else 0,
                heat / part.max_power if part.max_power else 0,
            ]
            worst[own] = reduce(np.maximum, shares, worst[own])
    return worst
