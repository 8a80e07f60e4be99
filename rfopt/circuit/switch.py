"""A switch: throws in parallel, each behind a contact.

A contact is a resistance when on, and a capacitance when off.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Annotated, Any

import numpy as np

from rfopt import limits
from rfopt.arrays import Array
from rfopt.circuit.cards import WIRE, Cards, Pins
from rfopt.circuit.catalogue import PartSpec
from rfopt.circuit.component import BARE_NUMBER, Batch, Component, Sweep, number
from rfopt.circuit.lumped import OPEN, TwoTerminal
from rfopt.circuit.parts import PART, PART_KINDS, InParallel, InSeries
from rfopt.circuit.positions import Positioned
from rfopt.circuit.tree import Tree, of_kind, rewritten
from rfopt.errors import InputError, Where
from rfopt.grammar import NAME, Style, integer, list_of, quantity
from rfopt.parameters import ByMode, Tuned


@dataclass(frozen=True, kw_only=True)
class _SwitchKeys(Positioned):
    ron: Annotated[float, quantity("ohm", "not negative")] = 0.0
    coff: Annotated[float, quantity("F", "not negative")] = 0.0


@dataclass(frozen=True, kw_only=True)
class Contact(_SwitchKeys, PartSpec, Component, TwoTerminal):
    """The contact of one `throw`. It holds all the keys of its switch."""

    letter = "SW"
    has_spice_cards = True
    description = "switch"
    throw: Annotated[int, integer(1, limits.THROWS)] = 1
    throws: Annotated[int, integer(1, limits.THROWS)] = 1

    @property
    def positions(self) -> Sequence[int]:
        return range(1, self.throws + 1)

    @property
    def switch_name(self) -> str:
        return str(self.name).rpartition(".")[0]

    @property
    def is_lossy(self) -> bool:
        return self.ron > 0

    @property
    def may_be_on(self) -> bool:
        if isinstance(self.position, ByMode):
            return self.throw in self.position.values.values()
        return isinstance(self.position, Tuned) or self.position == self.throw

    @property
    def dc_resistance(self) -> float:
        return self.ron if self.may_be_on else np.inf

    @property
    def symbol(self) -> str:
        return "M-20 0h10l19-10M10 0h10"

    def value_text(self, digits: int) -> str:
        return f"throw {self.throw}"

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        off = sweep.over_jw / self.coff if self.coff else np.full(len(sweep), OPEN, complex)
        return np.where(np.rint(number(self.position or 1.0, batch)) == self.throw, self.ron, off)

    def spice_cards(self, cards: Cards, pins: Pins) -> None:
        if self.may_be_on:
            cards.add("R", self.name, *pins[0], self.ron or WIRE)
        elif self.coff:
            cards.add("C", self.name, *pins[0], self.coff)


_RATINGS = ("max_voltage", "max_current", "max_power")
_SHARED_KEYS = ("ron", "coff", "position", *_RATINGS)


@dataclass(frozen=True)
class Switch(_SwitchKeys, TwoTerminal):
    """Each throw is in series with `ron` when chosen and `coff` when not. The ratings are each contact's."""

    switch: Annotated[Sequence[TwoTerminal], list_of(PART, limits.THROWS)]
    name: Annotated[str | None, NAME] = None
    max_voltage: Annotated[float | None, quantity("V")] = None
    max_current: Annotated[float | None, quantity("A")] = None
    max_power: Annotated[float | None, quantity("W")] = None

    @property
    def positions(self) -> Sequence[int]:
        return range(1, len(self.switch) + 1)

    def check(self) -> None:
        self.check_position()
        if of_kind(self.switch, Throws):
            raise InputError("a throw cannot hold another switch. List all throws in one.", ("switch",))
        if self.coff > BARE_NUMBER:
            raise InputError("no switch's coff is that large. Write the unit, like pF.", ("coff",))

    def expanded(self) -> "Throws":
        keys: dict[str, Any] = {key: getattr(self, key) for key in _SHARED_KEYS}
        keys["position"] = self.position or Tuned()
        contacts = (Contact(throw=k, throws=len(self.switch), **keys) for k in self.positions)
        throws = Throws(tuple(InSeries(pair) for pair in zip(contacts, self.switch, strict=True)))
        return throws.called(self.name) if self.name else throws


@dataclass(frozen=True)
class Throws(InParallel):
    """A switch as the engines see it. Each member is a contact and its part, in series."""

    @property
    def child_keys(self) -> Where:
        return ("switch",)

    @property
    def pairs(self) -> list[tuple[Contact, TwoTerminal]]:
        return [member.series for member in self.parallel]  # type: ignore[attr-defined]

    @property
    def first(self) -> Contact:
        return self.pairs[0][0]

    def called(self, name: str) -> "Throws":
        """Its contacts are NAME.1, NAME.2 and so on, and follow the first one's position."""

        def contact(own: Contact) -> Contact:
            follows = own.throw > 1 and isinstance(own.position, Tuned)
            position = Tuned(same_as=f"{name}.1") if follows else own.position
            return replace(own, name=f"{name}.{own.throw}", position=position)

        return Throws(tuple(InSeries((contact(own), part)) for own, part in self.pairs))

    @property
    def as_written(self) -> Switch:
        keys = {key: getattr(self.first, key) for key in _SHARED_KEYS}
        if isinstance(self.first.position, Tuned):
            keys["position"] = None
        return Switch(tuple(part for _, part in self.pairs), self.first.switch_name or None, **keys)

    def to_grammar(self, style: Style) -> Any:
        return self.as_written.to_grammar(style)


def with_named_switches(tree: Tree) -> Tree:
    taken = {throws.first.switch_name.lower() for throws in of_kind(tree, Throws)}
    free = (name for n in count(1) if (name := f"SW{n}").lower() not in taken)
    return rewritten(
        tree,
        lambda node: isinstance(node, Throws),
        lambda own: own if own.first.name else own.called(next(free)),
    )


PART_KINDS["switch"] = Switch  # entered here, since a switch is made of the other kinds
