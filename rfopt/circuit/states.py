"""A source or load that changes with its surroundings: in free space, in the hand, in its enclosure."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from rfopt import limits
from rfopt.circuit.terminations import TERMINATION, Termination
from rfopt.errors import InputError, Where
from rfopt.grammar import Form, Node, Style, named_entries, plain_key, read_node, reference_to


@dataclass(frozen=True)
class States(Node):
    """Every goal must hold in every state."""

    states: Annotated[Mapping[str, Termination], named_entries(TERMINATION, limits.STATES, "state")]


End = Termination | States


def _read_end(written: object, folder: Path) -> Any:
    has_states = isinstance(written, Mapping) and "states" in map(plain_key, written)
    if has_states or isinstance(written, States):
        return read_node(States, written, folder)
    return TERMINATION.read(written, folder)


def _write_end(end: End, style: Style) -> Any:
    return end.to_grammar(style) if isinstance(end, States) else TERMINATION.write(end, style)


END = Form(_read_end, {"anyOf": [TERMINATION.schema, reference_to(States)]}, _write_end)


def by_state(ends: Mapping[Where, End]) -> dict[str, tuple[Termination, ...]]:
    """Each port's termination in each state. With no states there is one, named ""."""
    several = {where: list(end.states) for where, end in ends.items() if isinstance(end, States)}
    names = next(reversed(several.values()), [""])
    for where, own in several.items():
        if set(own) != set(names):
            raise InputError(
                "the source and the load, or two ports, have different states. Give all the same names.",
                where,
            )
    return {
        name: tuple(end.states[name] if isinstance(end, States) else end for end in ends.values())
        for name in names
    }
