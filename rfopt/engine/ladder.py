"""The engine for one ladder between two ports: voltage and current carried through each stage in turn."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.circuit.component import NO_VALUES, Batch, Component, Sweep
from rfopt.circuit.netlist import GROUND, as_circuit, is_circuit
from rfopt.circuit.slot import columns_of
from rfopt.circuit.stages import (
    Element,
    MatrixStage,
    Pair,
    Stage,
    immittances_of,
    matrix_of,
    planes_from_load,
    planes_from_source,
    taken,
)
from rfopt.engine.flows import flows_in_element
from rfopt.engine.nodal import NodalEngine
from rfopt.engine.response import Flow, Ports, Response
from rfopt.measured.measurement import REFERENCE

LADDER_NODES = ("source", "load")
FEW_PROBES = 4


def ladder_ports(source: Array, load: Array) -> Ports:
    return Ports([(node, GROUND) for node in LADDER_NODES], [source, load])


class LadderResponse(Response):
    """Each property is computed when first asked for."""

    def __init__(
        self,
        network: Sequence[Element],
        sweep: Sweep,
        ports: Ports,
        batch: Batch = NO_VALUES,
        probes: int = 1,
    ) -> None:
        super().__init__(network, sweep, ports, batch)
        self.source, self.load = ports.impedances
        self.stages = [
            _stage_at_probes(element, batch, sweep, probes)
            if probes > FEW_PROBES
            else element.stage(batch, sweep)
            for element in network
        ]
        self._scales: list[Array] = []
        if sweep.has_dc:
            self._scale_stages()

    def _scale_stages(self) -> None:
        """At 0 Hz, each series C or shunt L is so large that their product would overflow."""
        for k, stage in enumerate(self.stages):
            a, b, c, d = matrix_of([stage])
            scale = 1 / np.maximum(1, 1e-6 * np.maximum(np.abs(b), np.abs(c)))
            self.stages[k] = MatrixStage(a * scale, b * scale, c * scale, d * scale)
            self._scales.append(scale)

    @cached_property
    def input(self) -> Pair:
        """Voltage and current at the input, for one ampere in the load."""
        pair: Pair = (self.load, 1.0)
        for stage in reversed(self.stages):
            pair = stage.toward_source(*pair)
        return pair

    @cached_property
    def planes(self) -> list[Pair]:
        """The same before each element, and last at the load."""
        return planes_from_load(self.stages, (self.load, 1.0))

    @cached_property
    def planes_back(self) -> list[Pair]:
        """Pairs for the impedance toward the source: before each element, and last at the load."""
        return planes_from_source(self.stages, (self.source, 1.0))

    @cached_property
    def emf(self) -> Array:
        """The source voltage that drives one ampere in the load: every S-parameter's denominator."""
        v, i = self.input
        emf: Array = v + self.source * i
        return emf

    @cached_property
    def _over_emf2(self) -> Array:
        return 1 / (abs2(self.emf) + 1e-300)

    @cached_property
    def _reflected(self) -> Array:
        v, i = self.input
        return np.asarray(v - self.source.conj() * i)

    def _numerator(self, to: int, driven: int) -> Any:
        if to == driven == 0:
            return self._reflected
        if to == driven:
            v, i = self.planes_back[-1]
            return v - self.load.conj() * i
        forward = 2 * np.sqrt(self.source.real * self.load.real) * math.prod(self._scales)
        return (
            forward
            if to
            else forward * math.prod(e.reverse_ratio(self.batch, self.sweep) for e in self.network)
        )

    def s(self, to: int, driven: int) -> Array:
        s: Array = self._numerator(to, driven) / (self.emf + 1e-150)
        return s

    def s_power(self, to: int, driven: int) -> Array:
        share: Array = abs2(self._numerator(to, driven)) * self._over_emf2
        return share

    def reflection_turn(self, port: int, size: int) -> Array:
        """In the phase of S11 / S21, which is linear in each arm's immittance and needs no discount."""
        groups = self.grouped(self._numerator(port, port), size)
        first = groups[:, :1]
        over_emf2 = self.grouped(self._over_emf2, size)[:, :1]
        return np.asarray(groups * (first.conj() * np.sqrt(over_emf2 / (abs2(first) + 1e-300)))).imag

    @cached_property
    def _as_circuit(self) -> Response:
        """The nodal engine gives noise and stress when the load port is driven."""
        return NodalEngine(as_circuit(self.network, LADDER_NODES), self.sweep, self.ports).respond(self.batch)

    def noise_factor(self, to: int, driven: int) -> Array:
        if driven:
            return self._as_circuit.noise_factor(to, driven)
        ends = pairwise(self.planes_back)
        added = sum(element.added_noise(self.sweep, *next(ends)) for element in self.network)
        factor: Array = np.abs(1 + added / self.source.real)
        return factor

    def loop_gains(self) -> dict[str, Array]:
        gains: dict[str, Array] = {}
        behind: Pair = (self.source, 1.0)
        for k, (element, stage) in enumerate(zip(self.network, self.stages, strict=True)):
            if isinstance(element, Component) and element.is_active:
                own_output = _reflection(stage.toward_load(REFERENCE, 1.0))
                gains[f"the input of {element.name}"] = _reflection(behind) * _reflection(self.planes[k])
                gains[f"the output of {element.name}"] = own_output * _reflection(self.planes[k + 1])
                behind = (REFERENCE, 1.0)
            else:
                behind = stage.toward_load(*behind)
        return gains

    def flows(self, driven: int) -> list[Flow]:
        if driven:
            return self._as_circuit.flows(driven)
        found: list[Flow] = []
        to_rms2 = 4 * self.source.real * self.ports.power * self._over_emf2
        for k, element in enumerate(self.network):
            own = flows_in_element(element, self.batch, self.sweep, self.planes[k], self.planes[k + 1])
            factor = np.broadcast_to(to_rms2 * math.prod(self._scales[: k + 1]) ** 2, self.shape)
            found += [flow.times(factor) for flow in own]
        return found

    def immittances(self) -> Iterator[Any]:
        return immittances_of(self.stages)


def _stage_at_probes(element: Element, batch: Batch, sweep: Sweep, probes: int) -> Stage:
    """Most probes of a point leave an element's values as they are, and so share the stage of the first."""
    own = batch[columns_of(element), :, 0].reshape(-1, batch.shape[1] // probes, probes)
    is_new = (own != own[..., :1]).any(axis=0)
    is_new[:, 0] = True
    places = is_new.cumsum().reshape(is_new.shape) - 1
    rows = np.where(is_new, places, places[:, :1]).ravel()
    return taken(element.stage(batch[:, is_new.ravel()], sweep), rows, -2)


def _reflection(pair: Pair) -> Any:
    v, i = pair
    return (v - REFERENCE * i) / (v + REFERENCE * i + 1e-150)


def response_of(network: Sequence[Element], sweep: Sweep, ports: Ports) -> Response:
    """Of a design with no tuned values, by the engine that its shape allows."""
    if is_circuit(network):
        return NodalEngine(network, sweep, ports).respond(NO_VALUES)
    return LadderResponse(network, sweep, ports)
