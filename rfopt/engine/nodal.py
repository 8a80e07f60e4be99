"""The engine for any circuit: nodal analysis, reduced to the nodes of the parts that vary.

With Y the nodal matrix of the terminated circuit, and B the incidence of the pairs of nodes that are
observed, everything follows from Z = B' inv(Y) B. The nodes that only fixed parts touch are eliminated
once for each frequency (a Schur complement), which leaves Z = D + L inv(A + Y_varying) R.
The adjoint solution, inv(A + Y_varying)' L', then gives the slope of Z in every value (Director and
Rohrer, IEEE Trans. CT 16, 1969).
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from rfopt.arrays import Array, abs2
from rfopt.circuit.block import Antenna
from rfopt.circuit.component import NO_VALUES, Batch, Sweep
from rfopt.circuit.deviations import TYPICAL
from rfopt.circuit.multiport import Matrix, Multiport, stacked
from rfopt.circuit.netlist import GROUND, NodePair
from rfopt.circuit.stages import Element
from rfopt.circuit.wiring import merged_sets
from rfopt.engine.response import Flow, Ports, Response
from rfopt.engine.stamps import SourceStamp, Stamp, Term, stamps_of
from rfopt.measured.measurement import REFERENCE
lazy from rfopt.engine.kernels.nodal import nodal_voltages

WIRE = 3e-8  # of the system's impedance: see stamps.py
LEAK = 1e-10  # of the system's admittance, from each node to ground, so that a floating one has a voltage
COMPILE_FROM = 6e6  # matrix entries solved on one sweep, by when LAPACK has cost what Numba takes to load
SYSTEM_OHMS = (0.1, 1e4)  # a port beyond these is nearly a short or an open, and does not set the scale


class Reduced(NamedTuple):
    """Each is (points, rows, columns).

    An inner node's voltage is `inner` less `by_kept` times the kept ones.
    """

    matrix: Array
    right: Array
    left: Array
    direct: Array
    inner: Array
    by_kept: Array


class NodalEngine:
    """Prepared once for a circuit on a sweep."""

    def __init__(self, circuit: Sequence[Element], sweep: Sweep, ports: Ports) -> None:
        self.circuit, self.sweep, self.ports = circuit, sweep, ports
        self.system = _system_impedance(ports)
        self.wire, self.leak = WIRE * self.system, LEAK / self.system
        self.impedances = [np.where(np.abs(z) < self.wire, self.wire, z) for z in ports.impedances]
        self.stamps = stamps_of(circuit, sweep)
        self.boards = (sweep.deviations or TYPICAL).count
        self.varying = list(filter(self._is_kept, self.stamps))
        pairs = [*ports.pairs, *(pair for stamp in self.stamps for pair in stamp.pairs)]
        kept = _nodes_of([pair for stamp in self.varying for pair in stamp.pairs])
        self.node = {name: k for k, name in enumerate(kept | _nodes_of(pairs))}
        self.kept = len(kept)
        self.observed, self.rows = self._observed()
        self.reduced = self._reduce()
        self.is_reciprocal = all(stamp.multiport is None for stamp in self.stamps)

    def _is_kept(self, stamp: Stamp) -> bool:
        """Whether it varies, or is an ideal source, whose nodes have no admittance to be eliminated by."""
        return (
            bool(stamp.columns) or isinstance(stamp, SourceStamp) or (self.boards > 1 and not stamp.multiport)
        )

    def _observed(self) -> tuple[list[NodePair], dict[Stamp, range]]:
        """The ports; each balanced port's first node; then the ports of antennas and of noisy devices."""
        pairs, rows = [*self.ports.pairs, *((p, GROUND) for p, n in self.ports.pairs if n != GROUND)], {}
        for stamp in self.stamps:
            if (part := stamp.multiport) and (part.has_own_noise or isinstance(part, Antenna)):
                rows[stamp] = range(len(pairs), len(pairs) + len(stamp.pairs))
                pairs += stamp.pairs
        return pairs, rows

    def terminals(self, pair: NodePair) -> list[tuple[int, int]]:
        """The index and sign of each node that is not ground."""
        return [(self.node[name], sign) for name, sign in zip(pair, (1, -1), strict=True) if name != GROUND]

    def _places(self, pairs: Sequence[NodePair]) -> list[tuple[int, int, int, int]]:
        """For each entry of a stamp, row by row: its index, and the row, column and sign where it adds."""
        ends = list(map(self.terminals, pairs))
        return [
            (entry, j, k, sign * other_sign)
            for entry, (row_ends, column_ends) in enumerate(product(ends, ends))
            for (j, sign), (k, other_sign) in product(row_ends, column_ends)
        ]

    def add(self, matrix: Array, pairs: Sequence[NodePair], y: Matrix) -> None:
        entries = [entry for row in y for entry in row]
        for entry, j, k, sign in self._places(pairs):
            (np.add if sign > 0 else np.subtract)(matrix[..., j, k], entries[entry], out=matrix[..., j, k])

    def solve(self, admittances: Sequence[Matrix], candidates: int, is_adjoint: bool) -> Array:
        """The kept nodes' voltages for the varying stamps' admittances: (nodes, observed, candidates,
        points).
        """
        solved = self.sweep.once("systems solved", lambda: [0])
        solved[0] += candidates * len(self.sweep) * self.kept**2
        if solved[0] > COMPILE_FROM and candidates > 1:
            return self._solve_compiled(admittances, candidates, is_adjoint)
        matrix = np.repeat(self.reduced.matrix[None], candidates, axis=0)
        for stamp, y in zip(self.varying, admittances, strict=True):
            self.add(matrix, stamp.pairs, y)
        voltages = (
            _solve(matrix.mT, self.reduced.left.mT[None])
            if is_adjoint
            else _solve(matrix, self.reduced.right[None])
        )
        return np.ascontiguousarray(voltages.transpose(2, 3, 0, 1))

    @cached_property
    def _kernel_inputs(self) -> list[tuple[Array, Array]]:
        """The fixed system and the places of the varying entries: forward, and adjoint."""
        firsts = np.cumsum([0, *(len(stamp.pairs) ** 2 for stamp in self.varying)])
        places = np.array(
            [
                (first + entry, *rest)
                for first, s in zip(firsts, self.varying, strict=False)
                for entry, *rest in self._places(s.pairs)
            ]
        )
        matrix, right, left, *_ = self.reduced
        systems = (
            np.concatenate(pair, axis=2).transpose(1, 2, 0)
            for pair in ((matrix, right), (matrix.mT, left.mT))
        )
        return [
            (np.ascontiguousarray(system), np.ascontiguousarray(own))
            for system, own in zip(systems, (places, places[:, [0, 2, 1, 3]]), strict=True)
        ]

    def _solve_compiled(self, admittances: Sequence[Matrix], candidates: int, is_adjoint: bool) -> Array:
        entries = [entry for y in admittances for row in y for entry in row]
        values = np.empty((len(entries), candidates, len(self.sweep)), complex)
        for own, entry in zip(values, entries, strict=True):
            own[:] = entry
        fixed, places = self._kernel_inputs[is_adjoint]
        return nodal_voltages(fixed, values.reshape(len(entries), -1), places).reshape(
            self.kept, -1, *values.shape[1:]
        )

    def _floating_pairs(self) -> Iterator[NodePair]:
        """One pair of nodes in each section that has no path to ground: a port's, if the section has one."""
        paths = [*self.ports.pairs, *(pair for s in self.stamps for pair in s.paths(self.sweep.board))]
        for nodes in merged_sets(map(set, paths)):
            if GROUND not in nodes:
                yield next(pair for pair in paths if pair[0] in nodes)

    def _fixed_matrix(self) -> Array:
        """What is fixed is the same on every board, so it is computed on the first.

        A floating section is grounded at the midpoint of one pair. No current flows there, and the
        section's common-mode voltage is then defined rather than left to rounding.
        """
        sweep = self.sweep.first_board
        y = np.tile(self.leak * np.eye(len(self.node), dtype=complex), (len(sweep), 1, 1))
        for pair, z in zip(self.ports.pairs, self.impedances, strict=True):
            self.add(y, [pair], [[1 / z[: len(sweep)]]])
        for pair in self._floating_pairs():
            self.add(y, [(node, GROUND) for node in pair], [[1 / self.system] * 2] * 2)
        for stamp in (stamp for stamp in self.stamps if stamp not in self.varying):
            self.add(y, stamp.pairs, stamp.evaluate(NO_VALUES, sweep, self.wire)[0])
        return y

    def _reduce(self) -> Reduced:
        y, k = self._fixed_matrix(), self.kept
        incidence = np.zeros((*y.shape[:2], len(self.observed)))
        for column, pair in enumerate(self.observed):
            for node, sign in self.terminals(pair):
                incidence[:, node, column] += sign
        solved = _solve(y[:, k:, k:], np.concatenate([y[:, k:, :k], incidence[:, k:]], axis=2))
        by_kept, inner, out = solved[..., :k], solved[..., k:], incidence[:, k:].mT
        parts = (
            y[:, :k, :k] - y[:, :k, k:] @ by_kept,
            incidence[:, :k] - y[:, :k, k:] @ inner,
            incidence[:, :k].mT - out @ by_kept,
            out @ inner,
        )
        return Reduced(*(np.tile(part, (self.boards, 1, 1)) for part in parts), inner, by_kept)  # type: ignore[call-arg]

    def respond(self, batch: Batch, probes: int = 1) -> NodalResponse:
        """With `probes`, the batch is in groups of that size: a point, then forward differences from it."""
        return NodalResponse(self, batch, 1 if self.sweep.has_dc or not self.varying else probes)


def _system_impedance(ports: Ports) -> float:
    """The geometric mean of the lowest and the highest port impedance."""
    sizes = np.clip([np.median(np.abs(z)) for z in ports.impedances], *SYSTEM_OHMS)
    return float(np.sqrt(sizes.min() * sizes.max()))


def _nodes_of(pairs: Sequence[NodePair]) -> dict[str, None]:
    """In order, without ground."""
    return dict.fromkeys(node for pair in pairs for node in pair if node != GROUND)


def _solve(matrix: Array, right: Array) -> Array:
    """Beside a link, the leak can be lost in rounding. A singular matrix is retried with a larger one."""
    for leak in (0.0, 1e-14, 1e-10):
        with suppress(np.linalg.LinAlgError):
            return np.linalg.solve(
                matrix + leak * np.abs(matrix) * np.eye(matrix.shape[-1]) if leak else matrix, right
            )
    return np.full((*matrix.shape[:-1], right.shape[-1]), np.nan, complex)


class NodalResponse(Response):
    def __init__(self, engine: NodalEngine, batch: Batch, probes: int) -> None:
        super().__init__(engine.circuit, engine.sweep, engine.ports, batch)
        self.engine, self.probes, self.base = engine, probes, batch[:, ::probes]
        self.states = {stamp: stamp.evaluate(self.base, self.sweep, engine.wire) for stamp in engine.varying}
        self.voltages = self._solved(is_adjoint=False)
        self._z: dict[tuple[int, int], Array] = {}

    def _solved(self, is_adjoint: bool) -> Array:
        return self.engine.solve([y for y, _ in self.states.values()], self.base.shape[1], is_adjoint)

    def _state(self, stamp: Stamp) -> tuple[Matrix, Any]:
        if stamp in self.states:
            return self.states[stamp]
        return self.sweep.once(stamp, lambda: stamp.evaluate(NO_VALUES, self.sweep, self.engine.wire))

    def _across(self, voltages: Array, stamp: Stamp) -> list[Any]:
        return [
            sum(sign * voltages[node] for node, sign in self.engine.terminals(pair)) + 0 * voltages[0]
            for pair in stamp.pairs
        ]

    @cached_property
    def _first_order(self) -> tuple[Array, list[Term]]:
        """Each probe's share of each column's step, as (groups, probes, columns), and the steps' terms."""
        engine, columns = self.engine, len(self.batch)
        deltas = self.batch.reshape(columns, -1, self.probes) - self.base
        steps = deltas.sum(axis=2, keepdims=True)
        moves = {
            k: self.base + steps * (np.arange(columns) == k)[:, None, None]
            for k in range(columns)
            if steps[k].any()
        }
        adjoints = self.voltages if engine.is_reciprocal else self._solved(is_adjoint=True)
        terms = [
            term
            for stamp, state in self.states.items()
            for term in stamp.changes(
                state,
                moves,
                self.sweep,
                engine.wire,
                self._across(self.voltages, stamp),
                self._across(adjoints, stamp),
            )
        ]
        return (deltas / np.where(steps == 0, 1, steps)).transpose(1, 2, 0), terms

    def z(self, to: int, driven: int) -> Array:
        """The voltage across one observed pair, for one ampere into another."""
        if (to, driven) not in self._z:
            reduced = self.engine.reduced
            left, voltages = reduced.left[:, to], self.voltages[:, driven]
            z = np.broadcast_to(reduced.direct[:, to, driven], voltages.shape[1:])
            for node in np.flatnonzero(left.any(axis=0)):
                z = z + left[:, node] * voltages[node]
            self._z[to, driven] = z if self.probes == 1 else self._at_probes(z, to, driven)
        return self._z[to, driven]

    def _at_probes(self, z: Array, to: int, driven: int) -> Array:
        shares, terms = self._first_order
        changes = np.zeros((len(z), len(self.batch), z.shape[1]), complex)
        for column, adjoint, change in terms:
            changes[:, column] += adjoint[to] * change[driven]
        return np.asarray(z[:, None] + (shares @ changes.view(float)).view(complex)).reshape(self.shape)

    def s(self, to: int, driven: int) -> Array:
        z_to, z_driven = self.engine.impedances[to], self.engine.impedances[driven]
        s: Array = self.z(to, driven) * (2 * np.sqrt(z_to.real * z_driven.real) / (z_to * z_driven))
        return s - z_to.conj() / z_to if to == driven else s

    def _per_available_watt(self, driven: int) -> Array:
        """The square of the current that stands for a driven port with one watt available."""
        return np.asarray(4 * np.real(1 / self.engine.impedances[driven]))

    def into_antennas(self, driven: int, with_efficiency: bool) -> Array | None:
        stamps = [stamp for stamp in self.engine.rows if isinstance(stamp.multiport, Antenna)]
        total = sum(self._into_antenna(stamp, driven, with_efficiency) for stamp in stamps)
        return np.asarray(total * self._per_available_watt(driven)) if stamps else None

    def _into_antenna(self, stamp: Stamp, driven: int, with_efficiency: bool) -> Any:
        """An efficiency for each port leaves the cross terms unknown. With unequal ones, the estimate
        can exceed the power taken in, so it is capped at that.
        """
        form = self.sweep.once(
            (stamp, with_efficiency), partial(self._radiation_form, stamp, with_efficiency)
        )
        power = _hermitian_form(form, [self.z(row, driven) for row in self.engine.rows[stamp]])
        return np.minimum(power, self._into_antenna(stamp, driven, False)) if with_efficiency else power

    def _radiation_form(self, stamp: Stamp, with_efficiency: bool) -> Array:
        """In its ports' voltages. With Y its admittance, the incident waves are (1 + z0 Y) v / 2 sqrt(z0)."""
        antenna, y = stamp.parts[0], stacked(self._state(stamp)[0])
        reference = antenna.measurement.reference[:, None]
        waves = (np.eye(antenna.ports) + reference * y) / (2 * reference**0.5)
        return np.asarray(waves.conj().mT @ antenna.radiation(self.sweep, with_efficiency) @ waves)

    def common_mode(self, to: int, driven: int) -> Array:
        across = self.z(to, driven)
        first = self.z(self.engine.observed.index((self.ports.pairs[to][0], GROUND)), driven)
        return abs2(2 * first - across) / (abs2(across) + 1e-300)

    def _devices(self) -> Iterator[tuple[Multiport, range, Array]]:
        """Each one with gain or noise of its own, its rows among the observed, and its admittance matrix."""
        for stamp, rows in self.engine.rows.items():
            if (device := stamp.multiport) and device.has_own_noise:
                y = (
                    stamp.evaluate(self.batch, self.sweep, self.engine.wire)
                    if stamp.columns
                    else self._state(stamp)
                )
                yield device, rows, stacked(y[0])

    def noise_factor(self, to: int, driven: int) -> Array:
        """A passive circuit at 290 K has the noise voltage 4kT Re Z at `to` (Twiss's theorem).

        Each device's term in that is then replaced by its own noise correlation matrix.
        """
        conductances = [np.real(1 / self.engine.impedances[port]) for port in (to, driven)]
        total = self.z(to, to).real - conductances[0] * abs2(self.z(to, to))
        for device, rows, y in self._devices():
            excess = -(y + y.conj().mT) / 2
            if (at_input := device.input_noise(self.sweep)) is not None:
                to_currents = stacked([[-y[..., 0, 0], 1], [-y[..., 1, 0], 0]])
                excess = excess + to_currents @ at_input @ to_currents.conj().mT
            total = total + _hermitian_form(excess, [self.z(to, row).conj() for row in rows])
        return np.asarray(np.abs(total) / (conductances[1] * abs2(self.z(to, driven)) + 1e-300))

    def loop_gains(self) -> dict[str, Array]:
        devices = [found for found in self._devices() if found[0].is_active]
        rows = [row for _, own, _ in devices for row in own]
        if not rows:
            return {}
        identity, y = np.eye(len(rows)), np.zeros((*self.shape, len(rows), len(rows)), complex)
        for _, own, admittance in devices:
            place = slice(rows.index(own[0]), rows.index(own[-1]) + 1)
            y[..., place, place] = REFERENCE * admittance
        z = stacked([[self.z(j, k) for k in rows] for j in rows]) / REFERENCE
        passive = 2 * _solve(identity + z @ (identity - y), z) - identity
        remaining = identity - passive @ _solve(identity + y, identity - y)
        places = [(device, k) for device, own, _ in devices for k in range(len(own))]
        gains = {}
        for device, k in reversed(places):  # Gaussian elimination from the last port: a pivot is 1 - gain
            pivot = remaining[..., -1:, -1:]
            if k < device.ports:  # the rest are a source's inner nodes
                gains[f"port {k + 1} of {device.name}"] = 1 - pivot[..., 0, 0]
            remaining = remaining[..., :-1, :-1] - remaining[..., :-1, -1:] * remaining[..., -1:, :-1] / pivot
        return gains

    def flows(self, driven: int) -> list[Flow]:
        if self.probes > 1:
            return self.engine.respond(self.batch).flows(driven)
        reduced, kept = self.engine.reduced, self.voltages[:, driven]
        inner, by_kept = (np.tile(a, (self.engine.boards, 1, 1)) for a in (reduced.inner, reduced.by_kept))
        voltages = np.concatenate(
            [kept, inner[:, :, driven].T[:, None] - np.einsum("pik,kcp->icp", by_kept, kept)]
        )
        factor = np.broadcast_to(self.ports.power * self._per_available_watt(driven), self.shape)
        return [
            flow.times(factor)
            for stamp in self.engine.stamps
            for flow in stamp.flows(self._state(stamp), self.batch, self.sweep, self._across(voltages, stamp))
        ]

    def immittances(self) -> Iterator[Any]:
        for stamp in self.engine.stamps:
            yield from () if stamp.multiport else stamp.immittances(self._state(stamp))


def _hermitian_form(matrix: Array, vector: Sequence[Array]) -> Any:
    """x* M x."""
    size = range(len(vector))
    crossed = sum((vector[j].conj() * matrix[..., j, k] * vector[k]).real for j in size for k in size[:j])
    return sum(matrix[..., k, k].real * abs2(vector[k]) for k in size) + 2 * crossed
