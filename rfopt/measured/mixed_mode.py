"""Mixed-mode S-parameters, converted to single-ended ports.

For two ports p and n with one reference R, the differential wave is (a_p - a_n) / sqrt(2) against 2R, and
the common wave is (a_p + a_n) / sqrt(2) against R / 2 (Bockelman and Eisenstadt, IEEE Trans. MTT 43, 1995).
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rfopt.arrays import Array
from rfopt.errors import InputError

_DESCRIPTOR = re.compile(r"s\d{1,6}|[dc]\d{1,6},\d{1,6}")
_SIGNS = {"s": (1,), "d": (1, -1), "c": (1, 1)}
_REFERENCE_RATIO = {"s": 1.0, "d": 2.0, "c": 0.5}


class Mode(NamedTuple):
    """One row of a mixed-mode matrix. `kind` is s, d or c, and `ports` count from 0."""

    kind: str
    ports: tuple[int, ...]


def read_modes(name: str, text: str, reference: Sequence[complex]) -> list[Mode]:
    """From the lower-case text of [Mixed-Mode Order], like `d1,2 c1,2 s3`, and each port's reference."""
    words = re.sub(r"\s*,\s*", ",", text).split()
    modes = [
        Mode(word[0], tuple(int(port) - 1 for port in word[1:].split(",")))
        for word in words
        if _DESCRIPTOR.fullmatch(word)
    ]
    if len(modes) != len(words) or not _is_complete(modes, len(reference)):
        raise InputError(
            f"{name} has a [Mixed-Mode Order] that does not fit its ports. Each port is in one S entry, "
            "or in one D and one C entry, like D1,2 C1,2 S3."
        )
    if any(len({reference[port] for port in mode.ports}) > 1 for mode in modes):
        raise InputError(
            f"{name} is mixed mode, and the ports of a pair differ in reference. Make them equal."
        )
    return modes


def _is_complete(modes: Sequence[Mode], ports: int) -> bool:
    differential, common = (sorted(sorted(m.ports) for m in modes if m.kind == kind) for kind in "dc")
    named = sorted(port for mode in modes if mode.kind != "c" for port in mode.ports)
    return differential == common and named == list(range(ports))


def mode_references(modes: Sequence[Mode], z0: Array) -> Array:
    """From those of the single-ended ports. Both are (frequencies, ports)."""
    return np.stack([z0[:, mode.ports[0]] * _REFERENCE_RATIO[mode.kind] for mode in modes], axis=1)


def single_ended(modes: Sequence[Mode], s: Array) -> Array:
    to_modes = np.zeros(s.shape[1:])
    for row, (kind, ports) in zip(to_modes, modes, strict=True):
        row[list(ports)] = np.array(_SIGNS[kind]) / len(ports) ** 0.5
    return np.asarray(to_modes.T @ s @ to_modes)


def single_ended_network(name: str, network: Any) -> tuple[Any, str]:
    """A converted copy of a `skrf.Network`, and a note on its ports.

    A network does not record which ports made each pair, so only the order of `se2gmm` is taken.
    """
    order = "".join(network.port_modes)
    pairs = order.count("D")
    if order != ("D" * pairs + "C" * pairs).ljust(len(order), "S") or network.noisy:
        raise InputError(
            f"{name} is mixed mode, with noise data or its ports in an order other than that of se2gmm. "
            "Give its Touchstone file, or convert it to single-ended S-parameters."
        )
    converted = network.copy()
    converted.gmm2se(pairs)
    listed = "; ".join(f"{2 * k + 1} and {2 * k + 2}" for k in range(pairs))
    return converted, f"{name} is mixed mode. Its pairs are taken as the single-ended ports {listed}."
