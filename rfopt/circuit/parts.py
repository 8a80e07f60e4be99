"""Two-terminal parts, groups and switches. One grammar serves arms, terminations and fitted circuits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import count
from operator import add
from pathlib import Path
from typing import Annotated, Any

from rfopt import limits
from rfopt.arrays import Array, reciprocal
from rfopt.circuit.component import BARE_NUMBER, Batch, Sweep
from rfopt.circuit.lines import Stub
from rfopt.circuit.lumped import Capacitor, ConstantPhase, Inductor, Resistor, TwoTerminal
from rfopt.circuit.measured_part import MeasuredPart
from rfopt.circuit.switch import Contact, SwitchKeys
from rfopt.circuit.tree import Tree, of_kind, rewritten
from rfopt.circuit.unfitted import WORDS, Word
from rfopt.errors import InputError, Where
from rfopt.grammar import NAME, Form, Style, list_of, plain_key, quantity, read_one_of, reference_to
from rfopt.parameters import Tuned


def read_part(written: object, folder: Path) -> TwoTerminal:
    if isinstance(written, Throws):
        written = written.as_written
    if isinstance(written, Word):
        return written
    if isinstance(written, str) and plain_key(written) in WORDS:
        return WORDS[plain_key(written)]
    return read_one_of(PART_KINDS, "a part, like {L: 3.3 nH}", written, folder)


PART = Form(read_part, {"anyOf": [reference_to("part"), {"enum": list(WORDS)}]})


@dataclass(frozen=True)
class InSeries(TwoTerminal):
    child = "series"
    series: Annotated[Sequence[TwoTerminal], list_of(PART, limits.PARTS)]

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        return reduce(add, (part.impedance(batch, sweep) for part in self.series))


@dataclass(frozen=True)
class InParallel(TwoTerminal):
    child = "parallel"
    parallel: Annotated[Sequence[TwoTerminal], list_of(PART, limits.PARTS)]

    def admittance(self, batch: Batch, sweep: Sweep) -> Array:
        return reduce(add, (part.admittance(batch, sweep) for part in self.parallel))

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        return reciprocal(self.admittance(batch, sweep))


_RATINGS = ("max_voltage", "max_current", "max_power")
_SHARED_KEYS = ("ron", "coff", "position", *_RATINGS)


@dataclass(frozen=True)
class Switch(SwitchKeys, TwoTerminal):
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

    def expanded(self) -> Throws:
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

    def called(self, name: str) -> Throws:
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


def with_named_switches[T: Tree](tree: T) -> T:
    taken = {throws.first.switch_name.lower() for throws in of_kind(tree, Throws)}
    free = (name for n in count(1) if (name := f"SW{n}").lower() not in taken)
    return rewritten(
        tree,
        lambda node: isinstance(node, Throws),
        lambda own: own if own.first.name else own.called(next(free)),
    )


PART_KINDS: dict[str, type[TwoTerminal]] = {
    "R": Resistor,
    "L": Inductor,
    "C": Capacitor,
    "cpe": ConstantPhase,
    "series": InSeries,
    "parallel": InParallel,
    "stub": Stub,
    "file": MeasuredPart,
    "switch": Switch,
}
