"""Elements: arms, transformers, and ways to walk a network."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from rfopt.arrays import Array, reciprocal
from rfopt.circuit.board import Board
from rfopt.circuit.component import Batch, Component, Sweep, number
from rfopt.circuit.lines import Stub
from rfopt.circuit.lumped import TwoTerminal
from rfopt.circuit.parts import PART, InParallel, InSeries
from rfopt.circuit.stages import (
    Element,
    MatrixStage,
    MountedStage,
    SeriesStage,
    ShuntStage,
    Stage,
    trace_and_pad,
)
from rfopt.circuit.unfitted import Empty, Link
from rfopt.errors import Where, inside
from rfopt.grammar import Node, tunable
from rfopt.parameters import Value

Network = tuple[Element, ...]
Tree = TypeVar("Tree", bound=Node | Sequence[Node])


@dataclass(frozen=True)
class Series(Element):
    """A part in the line."""

    series: Annotated[TwoTerminal, PART]

    @property
    def part(self) -> TwoTerminal:
        return self.series

    def stage(self, batch: Batch, sweep: Sweep) -> Stage:
        arm = SeriesStage(self.series.impedance(batch, sweep))
        return MountedStage(arm, trace_and_pad(sweep)) if is_mounted(self, sweep.board) else arm


@dataclass(frozen=True)
class Shunt(Element):
    """A part from the line to ground."""

    shunt: Annotated[TwoTerminal, PART]

    @property
    def part(self) -> TwoTerminal:
        return self.shunt

    def stage(self, batch: Batch, sweep: Sweep) -> Stage:
        arm = ShuntStage(self.admittance(batch, sweep))
        return MountedStage(arm, trace_and_pad(sweep)) if is_mounted(self, sweep.board) else arm

    def admittance(self, batch: Batch, sweep: Sweep) -> Array:
        """Of the part with its via."""
        if not is_mounted(self, sweep.board):
            return self.shunt.admittance(batch, sweep)
        return reciprocal(self.shunt.impedance(batch, sweep) + sweep.of_board("via") * sweep.jw)


@dataclass(frozen=True)
class Transformer(Component, Element):
    """Ideal, turns:1, so the source sees turns squared times the load."""

    wrapper = "transformer"
    letter = "T"
    main_key = "turns"
    turns: Annotated[Value, tunable("")]

    def stage(self, batch: Batch, sweep: Sweep) -> Stage:
        turns = number(self.turns, batch)
        return MatrixStage(turns, 0, 0, 1 / turns)


Arm = Series | Shunt
_BRANCHES = (Series, Shunt, InSeries, InParallel)  # each has one field, which holds what is below it


def components(tree: Node | Sequence[Node], where: Where = ()) -> Iterator[tuple[Where, Component]]:
    """Every component from source to load, with its path of keys."""
    if isinstance(tree, Component):
        yield (*where, tree.wrapper) if tree.wrapper else where, tree
    elif isinstance(tree, _BRANCHES):
        ((key, below),) = vars(tree).items()
        yield from components(below, (*where, key))
    elif isinstance(tree, Sequence):
        for index, item in enumerate(tree):
            yield from components(item, (*where, index))


def map_components(tree: Tree, change: Callable[[Component], Node]) -> Tree:
    """The same tree with each component changed, in order from source to load."""
    changed: Any = tree
    if isinstance(tree, Component):
        with inside(*filter(None, [tree.wrapper])):
            changed = change(tree)
    elif isinstance(tree, _BRANCHES):
        ((key, below),) = vars(tree).items()
        with inside(key):
            changed = type(tree)(map_components(below, change))
    elif isinstance(tree, Sequence):
        changed = ()
        for index, item in enumerate(tree):
            with inside(index):
                changed += (map_components(item, change),)
    return changed  # type: ignore[no-any-return]


def is_mounted(element: Element, board: Board | None) -> bool:
    """Whether it sits on pads. A stub is copper itself."""
    return board is not None and isinstance(element, Arm) and not isinstance(element.part, Stub)


def is_spare_pad(element: Element) -> bool:
    return element in (Series(Link()), Shunt(Empty()))


def parts_alone(network: Sequence[Element]) -> Network:
    return tuple(element for element in network if not is_spare_pad(element))


def is_active(network: Sequence[Element]) -> bool:
    return any(component.is_active for _, component in components(network))
