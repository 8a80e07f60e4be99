"""What every engine gives: a circuit's response for a batch of candidates over a sweep.

S-parameters are power waves against each port's own termination (Kurokawa, IEEE Trans. MTT 13, 1965), so
1 - |S11|^2 is the share of the available power that enters, and |S21|^2 the share that reaches port 2.
Ports count from 0. Each array is (candidates, points), or (points,) where all candidates are alike.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from rfopt.arrays import Array, abs2, reciprocal
from rfopt.circuit.component import Batch, Component, Sweep
from rfopt.circuit.multiport import stacked
from rfopt.circuit.netlist import NodePair
from rfopt.circuit.stages import Element, Pair


class Ports(NamedTuple):
    """The terminations at each point of a sweep. `power` is what a driven port has available, in watts.

    `retained(port, with_efficiency)` is the share of what a termination takes in that it keeps, or radiates.
    """

    pairs: Sequence[NodePair]
    impedances: Sequence[Array]
    power: float = 1.0
    retained: Callable[[int, bool], Any] = lambda port, with_efficiency: 1.0
    # A network's responses just below and just above each frequency, for slopes in frequency.
    beside: Callable[[Sequence[Element], Batch], list[Response]] | None = None


class Flow(NamedTuple):
    """The voltage at each of a component's ports and the current into it. `scale` makes their squares rms."""

    component: Component
    ports: Sequence[Pair]
    scale: Any = 1.0
    rows: Array | None = None  # the candidates that have this component, if only some do
    winding: Pair | None = None  # of a coupled coil, whose port also carries the other coils' power

    def times(self, scale: Any) -> Flow:
        return self._replace(scale=scale if self.rows is None else scale[self.rows])

    @property
    def voltage2(self) -> Any:
        """Of several ports, the highest."""
        return reduce(np.maximum, [abs2(v) for v, _ in self.ports]) * self.scale

    @property
    def current2(self) -> Any:
        return reduce(np.maximum, [abs2(i) for _, i in self.ports]) * self.scale

    @property
    def heat(self) -> Any:
        pairs = [self.winding] if self.winding else self.ports
        return reduce(np.add, [np.real(v * np.conj(i)) for v, i in pairs]) * self.scale


class Response:
    def __init__(self, network: Sequence[Element], sweep: Sweep, ports: Ports, batch: Batch) -> None:
        self.network, self.sweep, self.ports, self.batch = network, sweep, ports, batch

    @property
    def shape(self) -> tuple[int, int]:
        return self.batch.shape[1], len(self.sweep)

    def s(self, to: int, driven: int) -> Array:
        raise NotImplementedError

    def s_power(self, to: int, driven: int) -> Array:
        """|S|^2."""
        return abs2(self.s(to, driven))

    def reflection_turn(self, port: int, size: int) -> Array:
        """How far a port's reflection has moved at right angles to itself, as (groups, size, points).

        The batch is in groups of `size` probes, and each move is from the first of its group. Near the rim
        of the Smith chart a reflection follows the rim at no cost, so there the move is discounted.
        """
        groups = self.grouped(self.s(port, port), size)
        first = groups[:, :1]
        reflected = abs2(first)
        return np.asarray(groups * (np.sqrt(reflected * np.abs(1 - reflected) / 2) * reciprocal(first))).imag

    def grouped(self, values: Array, size: int) -> Array:
        whole = values if values.shape == self.shape else np.broadcast_to(values, self.shape)
        return whole.reshape(-1, size, len(self.sweep))

    def impedance_into(self, port: int) -> Array:
        """What the circuit presents to a port. It does not depend on that port's own termination."""
        s, own = self.s(port, port), self.ports.impedances[port]
        return np.asarray((own.conj() + s * own) / (1 - s + 1e-20))

    def group_delay(self, to: int, driven: int) -> Array:
        assert self.ports.beside
        below, above = self.ports.beside(self.network, self.batch)
        turn = np.angle(below.s(to, driven) * above.s(to, driven).conj())
        return np.asarray(turn / (above.sweep.w - below.sweep.w))

    def s_matrix(self) -> Array:
        """As (candidates, points, ports, ports)."""
        ports = range(len(self.ports.pairs))
        return stacked(
            [[np.broadcast_to(self.s(to, driven), self.shape) for driven in ports] for to in ports]
        )

    def into_antennas(self, driven: int, with_efficiency: bool) -> Array | None:
        """The share of the available power that they take in, or radiate. None if there are none."""
        return None

    def into_other_ports(self, driven: int) -> Any:
        return sum(self.s_power(to, driven) for to in range(len(self.ports.pairs)) if to != driven)

    def useful(self, to: int, driven: int, with_efficiency: bool) -> Array:
        """What the antennas take in, or radiate. With none, the termination at `to` stands for one."""
        found = self.into_antennas(driven, with_efficiency)
        return self.s_power(to, driven) * self.ports.retained(to, with_efficiency) if found is None else found

    def common_mode(self, to: int, driven: int) -> Array:
        """|Vp + Vn|^2 / |Vp - Vn|^2."""
        raise NotImplementedError

    def noise_factor(self, to: int, driven: int) -> Array:
        """With other ports and passive parts at 290 K, and no noise from the port `to`."""
        raise NotImplementedError

    def loop_gains(self) -> dict[str, Array]:
        """By the port where each loop is opened. The product of all 1 - gain is det(I - S_passive S_active).

        The devices' ports are connected one by one, from the last; those that are not yet connected are
        ended in 50 ohm (Ohtomo, IEEE Trans. MTT 41, 1993).
        """
        raise NotImplementedError

    def flows(self, driven: int) -> list[Flow]:
        """In every component, at the driven port's available power."""
        raise NotImplementedError

    def immittances(self) -> Iterator[Any]:
        """Of its arms. Where one has a pole, the response may have a notch narrower than any grid."""
        raise NotImplementedError
