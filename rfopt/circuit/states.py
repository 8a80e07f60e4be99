"""A source or load that changes with its surroundings: in free space, in the hand, in its enclosure."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from rfopt import limits
from rfopt.circuit.terminations import TERMINATION, Termination
from rfopt.errors import InputError, Where, inside
from rfopt.grammar import NAME, Form, Node, Style, plain_key, read_node, reference_to


def _read_states(written: Any, folder: Path) -> dict[str, Termination]:
    if not isinstance(written, Mapping) or not written:
        raise InputError("name each state, like {free: a.s1p, hand: b.s1p}.")
    if len(written) > limits.STATES:
        raise InputError(f"{len(written):,} states are past the limit of {limits.STATES}. Keep the extremes.")
    states = {}
    for name, termination in written.items():
        with inside(str(name)):
            states[NAME.read(name, folder)] = TERMINATION.read(termination, folder)
    if len(states) < len(written):
        raise InputError("two states have one name. Rename one.")
    return states


_STATES = Form(
    _read_states,
    {"type": "object", "additionalProperties": TERMINATION.schema},
    lambda states, style: {name: TERMINATION.write(end, style) for name, end in states.items()},
)


@dataclass(frozen=True)
class States(Node):
    """Every goal must hold in every state."""

    states: Annotated[Mapping[str, Termination], _STATES]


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
