"""The voltage, current and heat in the components of an element or a part, from those at its ends."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rfopt.arrays import Array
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
        yield Flow(element.part, [near, (v, -i)])
    elif isinstance(element, Shunt):
        current = element.admittance(batch, sweep) * v
        across_via = sweep.of_board("via") * sweep.jw * current if is_mounted(element, sweep.board) else 0
        yield from flows_in_part(element.part, batch, sweep, v - across_via, current)
    elif isinstance(element, Slot):
        for choice, values, rows, ends in _choices(element, batch, sweep, *near, *far):
            own = flows_in_element(choice, values, sweep, (ends[0], ends[1]), (ends[2], ends[3]))
            yield from (flow._replace(rows=rows) for flow in own)
    elif isinstance(element, Component):
        yield Flow(element, [near, (v, -i)])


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
        yield Flow(part, [(v, i)])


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


def overload(response: Response, driven: int) -> Array:
    """The power over the most that the ratings allow: above 1, some part is past a rating."""
    worst = np.zeros(response.shape)
    for flow in response.flows(driven):
        if isinstance(part := flow.component, PartSpec):
            own = slice(None) if flow.rows is None else flow.rows
            for share in _shares_of_ratings(flow, part):
                worst[own] = np.maximum(share, worst[own])
    return worst


def _shares_of_ratings(flow: Flow, part: PartSpec) -> Iterator[Array]:
    if part.max_voltage:  # a peak value
        yield flow.voltage2 * (2 / part.max_voltage**2)
    if part.max_current:
        yield flow.current2 / part.max_current**2
    if part.max_power:
        yield flow.heat / part.max_power
