"""A model on its data, as the functions that the solvers take.

The data is processed in pieces, and only sums are kept, so memory does not grow with the points.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial, reduce

import numpy as np

from rfopt.arrays import Array, chunks, in_chunks
from rfopt.errors import InputError
from rfopt.fitting.data import Data
from rfopt.fitting.model import Model, probability
from rfopt.parameters import Bounds
from rfopt.solvers.differences import Quadratic, gauss_newton, jacobian

CENTRAL_UP_TO = 2048  # points
PIECE = 16384  # points

# Residuals and slopes that make the Gauss-Newton model, and the log loss if there is one.
Weighted = tuple[Array, Array, Array | None]


@dataclass(frozen=True, eq=False)
class Objective:
    """The cost is the weighted mean squared error, or for a classifier the mean log loss."""

    model: Model
    data: Data
    to_values: Callable[[Array], Array]
    bounds: Bounds
    # Of `to_values`, as ([points,] coordinates, values). An array if they are the same at every point.
    value_slopes: Callable[[Array], Array] | Array
    # The last point of a single run on few data. The uncertainty is then found without evaluating it again.
    _latest: dict[bytes, list[Weighted]] = field(default_factory=dict, init=False)

    def on(self, data: Data) -> Objective:
        return replace(self, data=data)

    def value_slopes_at(self, points: Array) -> Array:
        return self.value_slopes(points) if callable(self.value_slopes) else self.value_slopes

    def _pieces(self) -> Iterator[tuple[Data, Array | float]]:
        """Each piece of the data, with its points' shares of the cost."""
        data = self.data
        total, whole = data.total_weight, len(data.y) <= PIECE or not self.model.pointwise
        for piece in [data] if whole else map(data.rows, chunks(len(data), 1, PIECE)):
            yield piece, (1 if piece.weights is None else piece.weights) / total

    def _errors(self, piece: Data, points: Array) -> Array:
        """Model minus data, with real and imaginary parts side by side. For a classifier, the log odds."""
        return in_chunks(
            lambda rows: self._less_data(piece, self.model(piece.x, self.to_values(rows))),
            points,
            len(piece) // 2,
        )

    def _less_data(self, piece: Data, predicted: Array) -> Array:
        if self.model.is_classifier:
            return predicted
        if predicted.dtype.kind == "c" and not piece.is_complex:
            raise InputError("the model is complex and the data is real. Take abs() or real() in the model.")
        return as_real(predicted - piece.y)

    def _with_slopes(self, piece: Data, points: Array, central: bool) -> tuple[Array, Array]:
        """Exact where the model has them and they are finite. Beside an overflow, differences still are."""
        if self.model.with_slopes:
            value, by_value = self.model.with_slopes(piece.x, self.to_values(points).T[:, :, None])
            errors = self._less_data(piece, value if value.ndim == 2 else value[None])
            slopes = np.empty((len(points), len(by_value), len(piece)), piece.y.dtype)
            for k, slope in enumerate(by_value):
                slopes[:, k] = slope
            slopes = self.value_slopes_at(points) @ as_real(slopes)
            if errors.shape == slopes.shape[::2] and (math.isfinite(slopes.sum()) or len(points) > 1):
                return errors, slopes if len(points) == 1 else np.where(np.isfinite(slopes), slopes, 0)
        return jacobian(partial(self._errors, piece), points, self.bounds, central)

    def cost(self, points: Array) -> Array:
        def piece_cost(piece: Data, share: Array | float) -> Array:
            def of(rows: Array) -> Array:
                errors = self._errors(piece, rows)
                losses = _log_loss(errors, piece.y) if self.model.is_classifier else errors * errors
                total: Array = (losses * _per_error(share, piece)).sum(axis=1)
                return total

            return in_chunks(of, points, len(piece) // 2)

        return reduce(np.add, (piece_cost(*piece) for piece in self._pieces()))

    def weighted(self, point: Array) -> Iterable[Weighted]:
        """For each piece of the data."""
        return self._latest.get(point.tobytes()) or self._weighted(point[None], central=True)

    def _weighted(self, points: Array, central: bool) -> Iterator[Weighted]:
        for piece, share in self._pieces():
            errors, slopes = self._with_slopes(piece, points, central)
            if self.model.is_classifier:
                # Weighted by p (1 - p), this is the exact Hessian of the log loss.
                chance = probability(errors)
                root = np.sqrt(share * (chance * probability(-errors) + 1e-200) / 2)
                loss = (_log_loss(errors, piece.y) * share).sum(axis=1)
                yield (chance - piece.y) * share / (2 * root), slopes * root[:, None], loss
            else:
                root = _per_error(share, piece) ** 0.5
                yield errors * root, slopes * root, None

    def linearize(self, points: Array, runs: Array | None = None) -> Quadratic:
        """On many points, forward differences halve the work, and their error is far below the data's."""
        is_small, total = len(self.data.y) <= CENTRAL_UP_TO, None
        pieces: Iterable[Weighted] = self._weighted(points, central=is_small)
        if is_small and len(points) == 1:
            self._latest.clear()
            self._latest[points.tobytes()] = pieces = list(pieces)
        for residuals, slopes, loss in pieces:
            piece = gauss_newton(residuals, slopes)
            piece = piece if loss is None else piece._replace(cost=loss)
            total = piece if total is None else Quadratic(*map(np.add, total, piece, strict=True))
        assert total is not None
        return total


def as_real(values: Array) -> Array:
    """With real and imaginary parts side by side."""
    return np.ascontiguousarray(values).view(float) if values.dtype.kind == "c" else values


def _per_error(share: Array | float, piece: Data) -> Array | float:
    return np.repeat(share, 2) if piece.weights is not None and piece.is_complex else share


def _log_loss(log_odds: Array, classes: Array) -> Array:
    loss: Array = np.logaddexp(0, (1 - 2 * classes) * log_odds)
    return loss
