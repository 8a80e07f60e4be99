"""S-parameters out, through scikit-rf."""

from typing import Any

import numpy as np
lazy import skrf

from rfopt.arrays import Array
from rfopt.circuit.deviations import LearnedLoad
from rfopt.measured.measurement import REFERENCE, Measurement, Noise


def skrf_network(f: Array, s: Array, name: str, reference: Array | float = REFERENCE) -> Any:
    z0 = np.broadcast_to(reference, s.shape[:2])
    return skrf.Network(frequency=skrf.Frequency.from_f(f, unit="Hz"), s=s, z0=z0, name=name)


def touchstone_text(f: Array, s: Array, comment: str, reference: Array | float = REFERENCE) -> str:
    network = skrf_network(f, s, "rfopt", reference)
    network.comments = f" {comment}"
    return str(
        network.write_touchstone(return_string=True, skrf_comment=False, r_ref=float(np.min(reference)))
    )


def measurement_text(data: Measurement) -> str:
    """Data that came from Python, as a file that a saved design can name."""
    origin = (
        "De-embedded by rfopt from builds"
        if isinstance(data, LearnedLoad)
        else "Saved by rfopt from a scikit-rf network"
    )
    text = touchstone_text(data.f, data.s, f"{origin}.", data.reference)
    return text + noise_text(data.noise, float(data.reference.min()))


def with_noise(network: Any, noise: Noise | None) -> Any:
    if noise is not None:
        frequency = type(network.frequency).from_f(noise.f, unit="Hz")
        network.set_noise_a(frequency, 10 * np.log10(noise.least_factor), noise.optimum, noise.resistance)
    return network


def noise_text(noise: Noise | None, reference: float = REFERENCE) -> str:
    """The block that follows a two-port's S-parameters."""
    if noise is None:
        return ""
    shift = (reference - REFERENCE) / (reference + REFERENCE)  # renormalizes from 50 ohm to `reference`
    optimum = (noise.optimum - shift) / (1 - shift * noise.optimum)
    columns = (
        noise.f,
        10 * np.log10(noise.least_factor),
        abs(optimum),
        np.angle(optimum, True),
        noise.resistance / reference,
    )
    return "".join(" ".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))
