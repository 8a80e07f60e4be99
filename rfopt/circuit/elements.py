"""The arms of a ladder, and the ideal transformer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from rfopt.arrays import Array, reciprocal
from rfopt.circuit.board import Board
from rfopt.circuit.cards import Cards, Pins
from rfopt.circuit.component import NO_VALUES, Batch, Component, Sweep, number
from rfopt.circuit.lines import Stub
from rfopt.circuit.lumped import TwoTerminal
from rfopt.circuit.parts import PART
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
from rfopt.grammar import tunable
from rfopt.parameters import Value

Network = tuple[Element, ...]  # a ladder's elements from the source, or the entries of a circuit


@dataclass(frozen=True)
class Series(Element):
    """A part in the line."""

    child = "series"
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

    child = "shunt"
    shunt: Annotated[TwoTerminal, PART]

    @property
    def part(self) -> TwoTerminal:
        return self.shunt

    def stage(self, batch: Batch, sweep: Sweep) -> Stage:
        if isinstance(self.shunt, Stub) and self.shunt.has_junction(sweep):
            return self.shunt.junction_stage(batch, sweep)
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
    symbol = (
        "M-20 0h8" + "a6 4 0 0 1 0 8" * 3 + "v7h24v-7" + "a6 4 0 0 1 0-8" * 3 + "h8M0 31v5m-9 0h18m-14 4h10"
    )
    has_spice_cards = True
    turns: Annotated[Value, tunable("")]

    def stage(self, batch: Batch, sweep: Sweep) -> Stage:
        turns = number(self.turns, batch)
        return MatrixStage(turns, 0, 0, 1 / turns)

    def value_text(self, digits: int) -> str:
        return f"{super().value_text(digits)}:1"

    def spice_cards(self, cards: Cards, pins: Pins) -> None:
        cards.transformer(self.name, pins, number(self.turns, NO_VALUES))


Arm = Series | Shunt


def is_mounted(element: Element, board: Board | None) -> bool:
    """Whether it sits on pads. A stub is copper itself."""
    return board is not None and isinstance(element, Arm) and not isinstance(element.part, Stub)


def is_spare_pad(element: Element) -> bool:
    return element in (Series(Link()), Shunt(Empty()))


def parts_alone(network: Sequence[Element]) -> Network:
    return tuple(element for element in network if not is_spare_pad(element))
