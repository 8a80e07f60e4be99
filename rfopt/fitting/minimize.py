"""Runs the chosen method on a fit's objective, in well-scaled coordinates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rfopt.arrays import Array, chunks
from rfopt.fitting import frame as frames
from rfopt.fitting.frame import Frame, RelativeFrame
from rfopt.fitting.objective import Objective
from rfopt.fitting.residuals import LEAST_POINTS, Residuals
from rfopt.fitting.restarts import restart_points
from rfopt.fitting.seeding import seeded_points
from rfopt.fitting.settings import FitSettings
from rfopt.fitting.uncertainty import Spectrum, spectrum
from rfopt.parameters import Space
from rfopt.solvers.outcome import Cost, Outcome, Step, Stop
from rfopt.solvers.protocol import Minimization, Settings
from rfopt.solvers.table import SOLVERS

TOLERANCE = 1e-11
PATIENCE = 60  # iterations
RESCALINGS = 4
WARM_UP_POINTS = 2000
MOST_BATCHES = 100  # in one pass of a stochastic descent
SEPARATED = 1e-7  # a log loss this small means separable classes, which have no finite optimum
BETTER = 0.999  # another start must beat the user's by more than rounding


@dataclass(frozen=True, eq=False)
class Minimum:
    """`spectrum` is in the coordinates of `frame`, and None if the cost is not finite."""

    point: Array
    cost: float
    stop: Stop
    steps: list[Step]
    frame: Frame
    spectrum: Spectrum | None

    def sides(self, space: Space) -> Array:
        """-1 where a value sits on its low bound, 1 on its high bound, else 0."""
        return space.on_bounds(self.point, 1e-9 * self.frame.scale)


class Minimizer:
    def __init__(self, objective: Objective, space: Space, settings: FitSettings) -> None:
        self.objective, self.space, self.settings = objective, space, settings
        y = objective.data.y
        size = float(np.vdot(y, y).real / len(y)) ** 0.5
        is_classifier = objective.model.is_classifier
        self.spread = 0.35 if is_classifier else max(float(y.std()), 1e-6 * size) or 1.0
        self.good_enough = SEPARATED if is_classifier else (4e-16 * size) ** 2
        self.solver = SOLVERS[settings.solver_name]
        self.is_least_squares = self.solver.minimizes == "linearize"
        self.iterations = settings.max_iterations or self.solver.fit_iterations
        self.has_starts = all(parameter.start_given for parameter in space.parameters)
        self._residuals: dict[bytes, Residuals] = {}

    def residuals(self, values: Array) -> Residuals:
        """At one row of all the values. The last are kept, since the verdict on the fit reads them too."""
        if (key := values.tobytes()) not in self._residuals:
            model, data = self.objective.model, self.objective.data
            self._residuals = {key: Residuals(data, model.output(data.x, values)[0])}
        return self._residuals[key]

    def run(self, start: Array) -> Minimum:
        if self.settings.method != "auto":
            return self.from_start(start)
        model, seed, has_starts = self.objective.model, self.settings.seed, self.has_starts
        best = self._improved(None, [start]) if has_starts or model.is_convex or model.known else None

        def from_data() -> list[Array]:
            return seeded_points(self.objective, self.space, seed)

        def from_near() -> list[Array]:
            nearby = restart_points(self.objective, self.space, best.point if best else start, seed)
            return nearby if has_starts else [start, *nearby]

        # Of minima that are equally good, such as two terms swapped, the one near a given start comes first.
        for more_starts in (from_near, from_data) if has_starts else (from_data, from_near):
            if best and not self._is_in_doubt(best):
                break
            best = self._improved(best, more_starts())
        assert best
        return best

    def _improved(self, best: Minimum | None, starts: Sequence[Array]) -> Minimum:
        for start in starts:
            other = self._warmed_up(start)
            if best is None or best.spectrum is None:
                best = other
                continue
            only_it_converged = other.stop is Stop.CONVERGED and best.stop is not Stop.CONVERGED
            to_beat = best.cost * (1 + 1e-9 if only_it_converged else BETTER) - self.good_enough * 1e4
            if other.cost < to_beat and other.spectrum:
                best = _joined(best, other)
        assert best
        return best

    def _warmed_up(self, start: Array) -> Minimum:
        """On many points, most of the way is found on a sample of them."""
        data = self.objective.data
        if len(data) <= 4 * WARM_UP_POINTS or not self.objective.model.pointwise:
            return self._with_log_fallback(start)
        sample = Minimizer(self.objective.on(data.thinned(WARM_UP_POINTS)), self.space, self.settings)
        rough = sample._with_log_fallback(start)
        return _joined(rough, self.from_start(rough.point))

    def _with_log_fallback(self, start: Array) -> Minimum:
        """A slow run continues for a while in the logarithms of the values.

        Slowness usually means a curved valley, where an amplitude falls by decades as another value moves.
        In the logarithms, such a valley is nearly straight.
        """
        if self.settings.max_iterations:
            return self.from_start(start)
        found = self.from_start(start, PATIENCE)
        if found.stop is not Stop.MAX_ITERATIONS:
            return found
        frame = RelativeFrame(found.point, np.where(self.space.logarithmic, 1.0, 0.0))
        log_steps = self._outward(self._solve(frame.around(self.objective), 4 * PATIENCE), frame)
        found = replace(found, steps=found.steps + log_steps[1:])
        return _joined(found, self.from_start(log_steps[-1].point))

    def _is_in_doubt(self, found: Minimum) -> bool:
        """Whether another start might do better, as a poor fit or autocorrelated residuals suggest."""
        if self.objective.model.is_convex:
            return False
        if found.stop is not Stop.CONVERGED or not found.spectrum or len(found.spectrum.null_space):
            return True
        if found.cost <= 1e-20 * self.spread**2:
            return False
        if self._stopped_early(found) or found.cost > self.spread**2 / 2:
            return True
        if not self.has_starts and self._are_residuals_unreadable():
            return True
        return self.residuals(self.objective.to_values(found.point[None])).has_structure

    def _are_residuals_unreadable(self) -> bool:
        """Whether a wrong minimum could leave residuals that look like noise."""
        data = self.objective.data
        return len(data.x) > 1 or len(data) < 4 * LEAST_POINTS or bool(self.space.logarithmic.any())

    def from_start(self, start: Array, iterations: int | None = None) -> Minimum:
        """Solves, and continues in new coordinates if the result is badly scaled or ill-conditioned."""
        logarithmic, steps = self.space.logarithmic, list[Step]()
        frame, most = self._starting_frame(start), iterations or self.iterations
        for _ in range(RESCALINGS):
            framed = frame.around(self.objective)
            outcome = self._solve(framed, most - len(steps[1:]))
            steps += self._outward(outcome, frame)[1 if steps else 0 :]
            x, cost = outcome.best[:2]
            point = self.objective.bounds.clip(frame.outward(x))
            hessian = framed.linearize(x[None]).hessian[0] if outcome.hessian is None else outcome.hessian
            if not np.isfinite(cost + hessian.trace()):
                return Minimum(point, np.inf, Stop.NOT_FINITE, steps, frame, None)
            found = Minimum(
                point, cost, outcome.stop, steps, frame, spectrum(framed, x, hessian, self.spread)
            )
            size = np.maximum(np.abs(x), 1)
            sensitivities = frames.sensitivity(hessian, self.spread) * size
            if (
                (frames.is_well_scaled(sensitivities, logarithmic) and not self._stopped_early(found))
                or not self.is_least_squares
                or outcome.stop is not Stop.CONVERGED
            ):
                break
            frame = frames.rescaled(Frame(point, frame.scale * size), point, sensitivities, logarithmic)
        return self._preconditioned(found) if self.is_least_squares else found

    def _stopped_early(self, found: Minimum) -> bool:
        """In a flat, curved valley, damped steps gain nothing while a full one still promises much."""
        is_inside = self.space.bounds.is_open or not found.sides(self.space).any()
        return bool(
            is_inside
            and found.spectrum
            and found.spectrum.remaining > 1e-6 * found.cost + 1e4 * self.good_enough
        )

    def _starting_frame(self, start: Array) -> Frame:
        logarithmic = self.space.logarithmic
        if self.settings.learning_rate:  # a fixed rate acts on the values as they are written
            return Frame(start, np.ones(len(start)))
        frame = frames.first_frame(start, self.objective.bounds, logarithmic)
        if self.is_least_squares and start.all() and not logarithmic.any():
            return frame
        for _ in range(RESCALINGS):
            hessian = frame.around(self.objective).linearize(np.zeros((1, len(start)))).hessian[0]
            sensitivities = frames.sensitivity(hessian, self.spread)
            # A slope of zero may only mean that another value starts at zero.
            if not self.objective.model.is_convex:
                sensitivities = np.where(sensitivities < frames.TOO_FINE, 1.0, sensitivities)
            frame = frames.rescaled(frame, start, sensitivities, logarithmic, even=not self.is_least_squares)
            if frames.is_well_scaled(sensitivities, logarithmic):
                break
        return frame

    def _preconditioned(self, found: Minimum) -> Minimum:
        """The normal equations square the condition number, so this continues along the singular vectors."""
        axes = found.spectrum
        if (
            not axes
            or not axes.is_ill_conditioned
            or len(axes.null_space)
            or self.objective.model.is_classifier
        ):
            return found
        frame = Frame(found.point, axes.directions * found.frame.scale * self.spread)
        outcome = self._solve(
            frame.around(self.objective),
            self.settings.max_iterations - len(found.steps[1:]) if self.settings.max_iterations else PATIENCE,
        )
        if not outcome.best.cost < found.cost:
            return found
        steps = self._outward(outcome, frame)
        return replace(
            found,
            point=steps[-1].point,
            cost=outcome.best.cost,
            stop=outcome.stop,
            steps=found.steps + steps[1:],
        )

    def _outward(self, outcome: Outcome, frame: Frame) -> list[Step]:
        points = self.objective.bounds.clip(frame.outward(np.array([step.point for step in outcome.steps])))
        return [Step(point, *step[1:]) for point, step in zip(points, outcome.steps, strict=True)]

    def _solve(self, framed: Objective, iterations: int) -> Outcome:
        problem = Minimization(
            framed.cost,
            np.zeros(framed.bounds.low.shape),
            framed.bounds,
            framed.linearize,
            draw_pass=self._passes(framed).__next__,
        )
        settings = Settings(
            iterations,
            TOLERANCE,
            self.good_enough,
            damping=1e-9 if framed.model.is_convex else 1e-5,
            least_damping_factor=0.03,
            learning_rate=self.settings.learning_rate,
        )
        return self.solver.minimize(problem, settings)

    def _passes(self, framed: Objective) -> Iterator[Sequence[Cost]]:
        """The costs of the mini-batches of each pass over the data."""
        random, data, size = np.random.default_rng(self.settings.seed), framed.data, self.settings.batch_size
        while True:
            rows = random.choice(len(data), min(len(data), MOST_BATCHES * size), replace=False)
            batches = np.array_split(rows, len(chunks(len(rows), 1, size)))
            yield [framed.on(data.rows(batch)).cost for batch in batches]


def _joined(earlier: Minimum, later: Minimum) -> Minimum:
    return replace(later, steps=earlier.steps + later.steps)
