"""A substrate, and microstrip on it. The physics is that of scikit-rf's MLine, with its default models.

MLine is too slow to call for each candidate. Over a range of widths it is called at Chebyshev nodes
in log(width), and its answers are interpolated. A fixed width goes to it directly.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from numpy.polynomial import chebyshev
lazy from scipy.optimize import brentq
lazy from skrf import Frequency
lazy from skrf.media import MLine

from rfopt.arrays import Array
from rfopt.errors import InputError
from rfopt.grammar import FLAG, Node, quantity, uncertain
from rfopt.measured.measurement import REFERENCE
from rfopt.units import engineering

NODES = 16  # of the Chebyshev series
NARROWEST, WIDEST = 0.01, 100.0  # in heights: where the model's formulas hold
THICKEST, COARSEST = 0.1, 0.01  # metres


@dataclass(frozen=True, kw_only=True)
class Substrate(Node):
    """`er` and `loss_tangent` hold at 1 GHz. With no `thickness`, the copper is thin and lossless.

    On built boards, every width is off by up to `etch`. Tuned dimensions are multiples of `resolution`.
    """

    er: Annotated[float, uncertain(quantity(""))]
    height: Annotated[float, uncertain(quantity("m"))]
    etch: Annotated[float, quantity("m", "not negative")] = 0.0
    resolution: Annotated[float, quantity("m", "not negative")] = 1e-5
    via_diameter: Annotated[float, quantity("m")] = 3e-4
    discontinuities: Annotated[bool, FLAG] = True
    thickness: Annotated[float | None, quantity("m", "not negative")] = None
    loss_tangent: Annotated[float, quantity("", "not negative")] = 0.0

    def check(self) -> None:
        if not 1 + self.spreads.get("er", 0) < self.er <= 200:
            raise InputError("er must be above 1, and at most 200.", ("er",))
        if self.loss_tangent > 0.5:
            raise InputError("that is no board's loss tangent. Write it like 0.02.", ("loss_tangent",))
        for key, most in (("height", THICKEST), ("thickness", self.height)):
            if (size := getattr(self, key) or 0) > most:
                raise InputError(
                    f"{engineering(size, 'm')} is too thick. Write the unit, like mm, um or mil.", (key,)
                )

        for key in ("etch", "resolution", "via_diameter"):
            if getattr(self, key) > COARSEST:
                raise InputError(f"that {key} is far too large. Write the unit, like mm, um or mil.", (key,))

    @property
    def spreads(self) -> dict[str, float]:
        """Of each of its keys that varies from board to board."""
        found = {key: getattr(getattr(self, key), "spread", 0.0) for key in ("er", "height")}
        found["etch"] = self.etch
        return {key: spread for key, spread in found.items() if spread}

    def shifted(self, key: str, share: float, width: float, f: Array) -> Array:
        """`line`, with one key off by this share of its spread."""
        change = share * self.spreads[key]
        if key == "etch":
            return self.line(max(width + change, width / 10), f)
        changes: dict[str, Any] = {key: getattr(self, key) + change}
        return replace(self, **changes).line(width, f)

    @cached_property
    def feed_width(self) -> float:
        """The width of a 50 ohm line."""
        return self.width_for(REFERENCE, 1e9) or self.height

    @property
    def speed(self) -> float:
        """A rough velocity factor, from an effective permittivity of (er + 1) / 2."""
        return float(((self.er + 1) / 2) ** -0.5)

    def line(self, width: float, f: Array) -> Array:
        """The characteristic impedance and the propagation constant, as (2, frequencies)."""
        distinct, places = np.unique(np.maximum(f, 1e-3), return_inverse=True)
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")  # that the copper is thinner than three skin depths
            media = MLine(
                Frequency.from_f(distinct, unit="Hz"),
                w=width,
                h=self.height,
                t=self.thickness or None,
                ep_r=self.er,
                tand=self.loss_tangent,
            )
            return self._with_dc_resistance(media, width)[:, places]

    def _with_dc_resistance(self, media: Any, width: float) -> Array:
        """MLine has the skin effect alone, which gives thin copper less than its resistance at DC."""
        z0, gamma = media.z0_characteristic, media.gamma
        if not self.thickness:
            return np.array([z0, gamma])
        at_dc, by_skin = media.rho / (width * self.thickness), 2 * media.alpha_conductor * z0.real
        series = np.maximum(at_dc, by_skin) + 1j * gamma.imag * z0.real
        shunt = (2 * media.alpha_dielectric + 1j * gamma.imag) / z0.real
        thin = np.sqrt(series) / np.sqrt(shunt), np.sqrt(series) * np.sqrt(shunt)
        return np.where(by_skin < 2 * at_dc, thin, [z0, gamma])

    def width_for(self, z0: float, f: float) -> float | None:
        def excess(log_width: float) -> float:
            return float(self.line(np.exp(log_width), np.array([f]))[0, 0].real) - z0

        low, high = np.log([NARROWEST * self.height, WIDEST * self.height])
        return float(np.exp(brentq(excess, low, high, xtol=1e-9))) if excess(high) < 0 < excess(low) else None


def series_in_width(line: Callable[[float], Array], low: float, high: float) -> Array:
    """The Chebyshev coefficients of a line's impedance and propagation, as (nodes, 2 * frequencies)."""
    nodes = chebyshev.chebpts1(NODES)
    lines = [line(width).ravel() for width in low * (high / low) ** ((nodes + 1) / 2)]
    return np.linalg.solve(chebyshev.chebvander(nodes, NODES - 1), np.array(lines))


def lines_at(series: Array, widths: Array, low: float, high: float) -> Array:
    """As (2, widths, frequencies)."""
    x = 2 * np.log(widths / low) / (np.log(high / low) or 1) - 1
    terms = np.cos(np.arccos(np.clip(x, -1, 1)) * np.arange(NODES))
    lines: Array = (terms @ series.view(float)).view(complex).reshape(len(widths), 2, -1).swapaxes(0, 1)
    return lines
