"""Coordinates in which a fit is well scaled, whether a parameter is 2e-14 or 2.4e9 give or take 1e3."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rfopt.arrays import Array
from rfopt.fitting.objective import Objective
from rfopt.parameters import Bounds

# A unit step of a coordinate should move the model by about the data's own spread. Outside these
# ratios, finite differences lose digits: to rounding below, and to curvature above.
TOO_FINE, TOO_COARSE = 1e-4, 100.0


@dataclass(frozen=True, eq=False)
class Frame:
    """point = origin + x * scale. A matrix `scale` mixes the axes, so bounds then act only by clipping."""

    origin: Array
    scale: Array

    def outward(self, x: Array) -> Array:
        points: Array = self.origin + (x * self.scale if self.scale.ndim == 1 else x @ self.scale)
        return points

    def around(self, objective: Objective) -> Objective:
        """The objective in this frame, where the origin is at zero."""
        inner = objective.bounds
        outward = self.outward if inner.is_open else lambda x: inner.clip(self.outward(x))
        own, theirs = self._slopes(), objective.value_slopes

        def value_slopes(x: Array) -> Array:
            return np.asarray((own(x) if callable(own) else own) @ objective.value_slopes_at(outward(x)))

        return Objective(
            objective.model,
            objective.data,
            lambda x: objective.to_values(outward(x)),
            inner if inner.is_open else self._inward(inner),
            value_slopes if callable(own) or callable(theirs) else own @ theirs,
        )

    def _slopes(self) -> Callable[[Array], Array] | Array:
        """Of `outward`: a matrix if they are the same at every point."""
        return np.diag(self.scale) if self.scale.ndim == 1 else self.scale

    def _inward(self, bounds: Bounds) -> Bounds:
        if self.scale.ndim > 1 or not self.scale.all():
            return Bounds(np.full(len(self.scale), -np.inf), np.full(len(self.scale), np.inf))
        return Bounds((bounds.low - self.origin) / self.scale, (bounds.high - self.origin) / self.scale)


class RelativeFrame(Frame):
    """Where `scale` is zero, point = origin * exp(x)."""

    def outward(self, x: Array) -> Array:
        return np.where(self.scale == 0, self.origin * np.exp(x), super().outward(x))

    def _slopes(self) -> Callable[[Array], Array]:
        identity = np.eye(len(self.scale))
        return lambda x: np.where(self.scale == 0, self.outward(x), self.scale)[:, None] * identity


def first_frame(start: Array, bounds: Bounds, logarithmic: Array) -> Frame:
    width = bounds.high - bounds.low
    size = np.where(start != 0, np.abs(start), np.where((width > 0) & (width < np.inf), width, 1.0))
    return Frame(start, np.where(logarithmic, 1.0, size))


def sensitivity(hessian: Array, spread: float) -> Array:
    """How far a unit step of each coordinate moves the model, over the data's spread."""
    return np.sqrt(hessian.diagonal() / 2) / spread


def is_well_scaled(sensitivities: Array, logarithmic: Array) -> bool:
    return bool((((sensitivities > TOO_FINE) | logarithmic) & (sensitivities < TOO_COARSE)).all())


def rescaled(
    frame: Frame, origin: Array, sensitivities: Array, logarithmic: Array, even: bool = False
) -> Frame:
    """Corrects the scales that are out of range. With `even`, every sensitivity becomes one."""
    wanted = np.where(sensitivities < TOO_FINE, 1e-2, sensitivities)
    wanted = np.where(even | (sensitivities > TOO_COARSE), 1.0, wanted)
    factor = np.where(
        np.isfinite(sensitivities), np.clip(wanted / (sensitivities + 1e-300), 1e-30, 1e6), 1e-6
    )
    scale = frame.scale * factor
    return Frame(origin, np.where(logarithmic, np.minimum(scale, 1.0), scale))
