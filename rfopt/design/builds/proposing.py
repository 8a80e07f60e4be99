"""Chooses the next build: the best chance of meeting the goals on the boards that the builds still allow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations as subsets

import numpy as np

from rfopt.arrays import Array, combinations
from rfopt.circuit.build import Fitted, plain_part
from rfopt.circuit.lumped import Lumped, TwoTerminal
from rfopt.circuit.measured_part import MeasuredPart
from rfopt.design.centering import Centering
from rfopt.design.refinement import Candidate
from rfopt.design.topology.searcher import Searcher
from rfopt.goals.goal import Goal
from rfopt.goals.grids import Grids, sparse_grid
from rfopt.goals.objective import INFEASIBLE
from rfopt.measured.parts import Nominal

CHANGED_TOGETHER = 2  # pads, over all of whose stock values a seed is varied
MOST_VALUES = 100  # of one pad; a larger stock is thinned
SHORTLIST, FINALISTS = 150, 12
FIRST_BOARDS, BOARDS = 48, 600
SOFTNESS_DB = 0.25
CHANCE_PER_CHANGE = 0.02  # what unsoldering one more part has to buy
DB_PER_CHANGE = 0.1
FAIR_CHANCE = 0.2  # below this, the goals are too far off to rank designs by


@dataclass(frozen=True, eq=False)
class Option:
    """One way to fill the pads. `margins` are on the posterior's boards, and `typical` on the likeliest."""

    candidate: Candidate
    fitted: Fitted
    typical: float
    margins: Array

    @property
    def chance(self) -> float:
        return float(np.mean(1 + np.tanh(self.margins / (2 * SOFTNESS_DB))) / 2)


def plain(part: TwoTerminal) -> TwoTerminal:
    """A part as it is known at the bench: by its kind and value alone."""
    if not isinstance(part, Lumped | MeasuredPart):
        return part
    return plain_part(Nominal(float(f"{part.nominal.value:.5g}"), part.nominal.unit))


def changes(fitted: Fitted, earlier: Fitted) -> list[int]:
    """The pads, counted from 1, whose part differs."""
    return [
        k for k, (new, old) in enumerate(zip(fitted, earlier, strict=True), 1) if plain(new) != plain(old)
    ]


class Proposer:
    def __init__(self, searcher: Searcher, goals: Sequence[Goal], built: Sequence[Fitted]) -> None:
        """`goals` include the constraints. The last of `built` is on the board now."""
        self.searcher, self.built = searcher, built
        self.grids = Grids.of(searcher.setup.problem, goals, searcher.most_values)
        self.sparse = sparse_grid(searcher.setup.problem, goals, 3, 3)
        self.centering = Centering(self.grids, for_yield=False, count=BOARDS)
        self.ladders = [searcher.candidate((stretch,), self.grids) for stretch in searcher.by_site[0]]

    def fitted(self, candidate: Candidate) -> Fitted:
        values = iter(candidate.space.final_values(candidate.point).tolist())
        parts = [option.element.part for option in candidate.topology[0]]
        return tuple(
            plain(plain_part(Nominal(next(values), part.nominal.unit))) if isinstance(part, Lumped) else part
            for part in parts
        )

    def _choices(self, ladder: Candidate, seed: Fitted) -> Iterator[list[Array]]:
        """For each few pads that may change, the values of each part of this ladder."""
        parts = [option.element.part for option in ladder.topology[0]]
        tuned = [pad for pad, part in enumerate(parts) if isinstance(part, Lumped)]
        stocks = {pad: np.array(p.stock) for pad, p in zip(tuned, ladder.space.parameters, strict=True)}
        kept = {pad: stock[np.isclose(stock, _value(seed[pad]), 1e-5, 0)] for pad, stock in stocks.items()}
        other_kind = {pad for pad, part in enumerate(parts) if type(part) is not type(seed[pad])}
        free_sets = [
            pads
            for pads in subsets(range(len(parts)), min(CHANGED_TOGETHER, len(parts)))
            if other_kind <= set(pads)
        ]
        for free in {tuple(pad for pad in pads if pad in stocks) for pads in free_sets}:
            yield [s[:: 1 + len(s) // MOST_VALUES] if pad in free else kept[pad] for pad, s in stocks.items()]

    def _near(self, ladder: Candidate, seeds: Sequence[Fitted]) -> tuple[Array, Array]:
        """The best designs of one ladder near the seeds on the likeliest board: points and merits."""
        found = [combinations(choices) for seed in seeds for choices in self._choices(ladder, seed)]
        if not sum(map(len, found)):
            return np.empty((0, len(ladder.space))), np.empty(0)
        points = ladder.space.points(np.concatenate(found))
        rough = ladder.objective.on(self.sparse).merit(points)
        points = np.unique(points[np.argsort(-rough)[: 4 * SHORTLIST]], axis=0)
        return points, ladder.objective.merit(points)

    def options(self, seeds: Sequence[Candidate], measured: Sequence[Fitted]) -> list[Option]:
        """Those not yet built, from two shortlists: near the search's designs, and near earlier builds."""
        groups = [list(dict.fromkeys(map(self.fitted, seeds))), [tuple(map(plain, own)) for own in measured]]
        found = {option.fitted: option for group in groups for option in self._shortlist(group)}
        return [option for option in found.values() if all(changes(option.fitted, b) for b in self.built)]

    def _shortlist(self, seeds: Sequence[Fitted]) -> Iterator[Option]:
        near = [self._near(ladder, seeds) for ladder in self.ladders]
        merits = np.sort(np.concatenate([own for _, own in near]))
        least = max(merits[-SHORTLIST:].min(initial=np.inf), INFEASIBLE + 1e-9)
        for ladder, (points, own) in zip(self.ladders, near, strict=True):
            if (chosen := own >= least).any():
                margins = self.centering.margins(ladder, points[chosen], FIRST_BOARDS)
                for point, typical, row in zip(points[chosen], own[chosen], margins, strict=True):
                    candidate = replace(ladder, point=point)
                    yield Option(candidate, self.fitted(candidate), typical, row)

    def _on_all_boards(self, option: Option) -> Option:
        candidate = option.candidate
        return replace(option, margins=self.centering.margins(candidate, candidate.point[None], BOARDS)[0])

    def best(self, options: Sequence[Option], is_board_known: bool) -> Option | None:
        """While the board is unknown, the design for the likeliest one is also the one that teaches most."""
        is_in_reach = max((option.chance for option in options), default=0) >= FAIR_CHANCE

        def worth(option: Option) -> float:
            count = len(changes(option.fitted, self.built[-1]))
            if is_in_reach:
                return option.chance - CHANCE_PER_CHANGE * count
            margin = float(np.median(option.margins)) if is_board_known else option.typical
            return margin - DB_PER_CHANGE * count

        finalists = map(self._on_all_boards, sorted(options, key=worth, reverse=True)[:FINALISTS])
        ranked = sorted(finalists, key=worth, reverse=True)
        return next((option for option in ranked if self.centering.is_allowed(option.candidate)), None)


def _value(part: TwoTerminal) -> float:
    return part.nominal.value if isinstance(part, Lumped) else 0.0
