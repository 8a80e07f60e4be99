"""Which panels the picture of a match has. A view is a goal with no limit or band: what one panel plots."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rfopt.circuit.block import Antenna, noise_span
from rfopt.circuit.tree import is_active, of_kind
from rfopt.design.result import Match
from rfopt.goals.goal import Goal
from rfopt.goals.metrics import METRICS, OtherSide

MOST_PANELS = 12


def view_of(goal: Goal) -> Goal:
    """Goals with the same view share a panel."""
    if isinstance(goal.kind, OtherSide) and goal.metric != "vswr":
        return view_of(replace(goal, own_metric=None if goal.metric in METRICS else goal.kind.base))
    metric = "return_loss" if goal.kind.is_reflection else goal.kind.panel or goal.metric
    place = " at the output" if goal.kind.default_port and not goal.place else goal.place
    keys = {key: getattr(goal, key) for key in ("target", "driven", "receiving", "own_metric", "z0")}
    if goal.metric == "phase":  # it is wrapped about the middle of its window
        keys["other_limit"] = goal.limit + (goal.other_limit or 0.0)
    if metric == "stability":
        keys |= {"from_": goal.from_, "to": goal.to}
    return Goal(metric, 0.0, place=place, **keys)


def is_same_view(first: Goal, second: Goal) -> bool:
    return replace(first, place="") == replace(second, place="")


def distinct(views: Iterable[Goal]) -> list[Goal]:
    kept: list[Goal] = []
    for view in views:
        if not any(is_same_view(view, other) for other in kept):
            kept.append(view)
    return kept


def views_of(match: Match) -> list[Goal]:
    """The usual metrics, those of the goals, and the delivered power unless one of those shows it."""
    ports = list(match.problem.terminals)
    usual = [Goal(metric, 0.0).among(ports) for metric in _usual_metrics(match)]
    views = distinct(map(view_of, [*usual, *(result.goal for result in match.design.goal_results)]))
    has_outlet = len(ports) > 1 or of_kind(match.design.network, Antenna)
    if has_outlet and match.has_source and not any(view.kind.wants_delivery for view in views):
        return [*views[:MOST_PANELS], Goal("delivery", 0.0)]
    return views[:MOST_PANELS]


def _usual_metrics(match: Match) -> Iterator[str]:
    """Those that are plotted even with no goal on them."""
    network = match.design.network
    if match.has_source:
        yield "return_loss"
    if not is_active(network):
        return
    if len(match.problem.terminals) > 1:
        yield from ("output_return_loss", "gain")
        low, high = noise_span(network)
        if low <= high:
            yield "noise_figure"
    yield "stability"


def axis_label(name: str, view: Goal) -> str:
    unit = f" ({view.kind.unit})" if view.kind.unit else ""
    return name[0].upper() + name[1:] + unit


def as_plotted(goal: Goal, figure: float) -> float:
    """Every goal on reflection is plotted as return loss."""
    return goal.as_return_loss(figure) if goal.kind.is_reflection else figure
