"""Microstrip with its discontinuities, as ideal lines, L and C at their mid-band values."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rfopt.arrays import Array, reciprocal
from rfopt.circuit.cards import WIRE
from rfopt.circuit.component import NO_VALUES, Batch, Component, SpiceBand, Sweep, number
from rfopt.circuit.discontinuities import open_end, step, via_inductance
from rfopt.circuit.elements import Network, Series, Shunt
from rfopt.circuit.lines import Line, Stub
from rfopt.circuit.lumped import Capacitor, Inductor, TwoTerminal
from rfopt.circuit.parts import InSeries
from rfopt.circuit.stages import Element, Stage, matrix_of
from rfopt.circuit.strips import has_discontinuities, line_stage, strip
from rfopt.circuit.tree import rewritten
from rfopt.grammar import Node
from rfopt.parameters import Value

SLOPE_STEP = 1e-3  # of the frequency


@dataclass(frozen=True)
class Copper(Component, Element):
    """A ladder whose L and C stand for fields in the copper, and so have no pads."""

    letter = "TL"
    has_spice_cards = True
    elements: Network

    def stage(self, batch: Batch, sweep: Sweep) -> Stage:
        bare = Sweep(sweep.f)
        return matrix_of([element.stage(batch, bare) for element in self.elements])


@dataclass(frozen=True)
class LoadedStub(Stub):
    """An ideal line with a part across its far end."""

    end: TwoTerminal = field(kw_only=True)

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        (z0, cosh, sinh), end = self.hyperbolics(batch, sweep), self.end.impedance(batch, sweep)
        z: Array = (end * cosh + z0 * sinh) * reciprocal(end * sinh / z0 + cosh)
        return z


def without_microstrip(network: Network, band: SpiceBand) -> Network:
    """Each microstrip becomes one component, so the two networks can be compared part by part."""

    def is_microstrip(node: Node) -> bool:
        if isinstance(node, Shunt):
            return isinstance(node.part, Stub) and node.part.has_junction(band.middle)
        return isinstance(node, Line | Stub) and node.width is not None

    def ideal(node: Any) -> Node:
        if isinstance(node, Shunt):
            assert isinstance(node.part, Stub)
            return _with_junction(node.part, band)
        return _with_step(node, band) if isinstance(node, Line) else _stub(node, band)

    return rewritten(network, is_microstrip, ideal)


def _scalar(value: Any) -> float:
    return float(np.real(np.ravel(value)[0]))


def _line(width: Value, length: Value, name: str | None, band: SpiceBand) -> Line:
    ideal = Line(width=width, length=length, name=name).spice_stand_in(band)
    assert isinstance(ideal, Line)
    return ideal


def _t_section(henries: float, farads: float, name: str) -> Network:
    half = (Series(Inductor(henries / 2, name=name)),) if henries else ()
    return (*half, *((Shunt(Capacitor(farads, name=name)),) if farads else ()), *half)


def _with_step(line: Line, band: SpiceBand) -> Component:
    assert line.width
    ideal = _line(line.width, line.length or 0.0, line.name, band)
    if line.width_before in (None, line.width) or not has_discontinuities(band.middle):
        return ideal
    sides = (strip(width or 0.0, NO_VALUES, band.middle) for width in (line.width_before, line.width))
    henries, farads = map(_scalar, step(*sides))
    return Copper((*_t_section(henries, farads, f"{line.name}_step"), ideal), name=line.name)


def _arm(width: Value, length: float, name: str, band: SpiceBand) -> Network:
    """SPICE has no line of negative length, so that is the L and C with the same matrix."""
    if length >= 0:
        return (_line(width, length, name, band),)
    line, w = strip(width, NO_VALUES, band.middle), band.middle.w[0]
    z0, radians = _scalar(line.z0), _scalar(line.gamma.imag) * length
    return _t_section(2 * z0 * np.tan(radians / 2) / w, np.sin(radians) / (z0 * w), name)


def _with_junction(stub: Stub, band: SpiceBand) -> Copper:
    """The circuit of `Stub.junction_stage`. Its transformer is folded into the stub's impedance."""
    middle, name = band.middle, f"{stub.name}_tee"
    widths, (_, junction) = stub.widths_beside(middle), stub.junction(NO_VALUES, middle)
    before, after = (
        _arm(widths[k], _scalar(junction.arms[k]), name, band) if k in stub.junction_arms else ()
        for k in (0, 1)
    )
    turns2 = _scalar(junction.turns2)
    node = _t_section(0, turns2 * _scalar(junction.susceptance) / middle.w[0], name)
    branch = Shunt(_stub(stub, band, _scalar(junction.stub), 1 / turns2))
    return Copper((*before, *node, branch, *after), name=stub.name)


def _stub(stub: Stub, band: SpiceBand, extra: float = 0.0, scale: float = 1.0) -> Stub:
    """With `extra` metres of microstrip before it, and its impedance times `scale`."""
    assert stub.width
    substrate = band.middle.substrate if has_discontinuities(band.middle) else None
    length = number(stub.length or 0.0, NO_VALUES) + extra
    if substrate and stub.stub == "open":
        length += _scalar(open_end(strip(stub.width, NO_VALUES, band.middle)))
    line = _line(stub.width, length, stub.name, band)
    keys: dict[str, Any] = {key: getattr(line, key) for key in ("name", "length", "velocity_factor", "loss")}
    keys["z0"] = scale * _scalar(line.z0)
    if stub.stub == "radial" or length < 0:
        return replace(LoadedStub("short", end=_lumped(stub, band, extra, scale), **keys), length=0.0)
    if substrate and stub.stub == "short":
        henries = scale * via_inductance(substrate.height, substrate.via_diameter)
        return LoadedStub("short", end=Inductor(henries, name=f"{stub.name}_via"), **keys)
    return Stub(stub.stub, **keys)


def _lumped(stub: Stub, band: SpiceBand, extra: float, scale: float) -> TwoTerminal:
    """R, L and C in series with its mid-band impedance and slope of reactance. A short has no C."""
    assert stub.width
    near = Sweep(band.middle.f[0] * (1 + SLOPE_STEP * np.arange(-1, 2)), band.middle.substrate)
    lead = line_stage(strip(stub.width, NO_VALUES, near), extra)
    v, i = lead.toward_source(stub.impedance(NO_VALUES, near), 1.0)
    (below, z, above), w = scale * np.ravel(v / i), near.w[1]
    ohms = z.real if z.real > WIRE else 0.0  # a resistance of rounding error would ruin SPICE's matrix
    if stub.stub == "short":
        return Inductor(z.imag / w, esr=ohms, name=stub.name)
    slope = (above - below).imag / (2 * SLOPE_STEP)  # in ohms for each unit of log(f)
    coil = Inductor((slope + z.imag) / (2 * w), esr=ohms, name=stub.name)
    return InSeries((coil, Capacitor(2 / (w * (slope - z.imag)), name=stub.name)))
