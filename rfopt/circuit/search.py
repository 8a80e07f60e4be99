"""A stretch of the network for rfopt to find."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from rfopt import limits
from rfopt.circuit.stages import Element
from rfopt.errors import InputError
from rfopt.grammar import choice, integer, list_of, quantity, tunable
from rfopt.parameters import Value

USUAL_PARTS = 3
# What `dc` may ask for, and the states at DC that satisfy it.
DC_DEMANDS = {"passes": {"passes"}, "blocks": {"blocks"}, "no-short": {"passes", "blocks"}}


@dataclass(frozen=True)
class Search(Element):
    """Any ladder of up to `max_parts` parts, or one that fits the `pads` already on a board.

    `use` says what it is made of. Its lines and stubs have this `z0` (50 ohm if not given) and
    their lengths in degrees `at` a frequency, or are microstrip of this `width`. `dc` says what it
    has to do to a bias on its source's side.
    """

    wrapper = "search"
    max_parts: Annotated[int | None, integer(0, limits.SEARCH_PARTS)] = None
    pads: Annotated[Sequence[str] | None, list_of(choice("series", "shunt"), limits.SEARCH_PARTS)] = None

    use: Annotated[Sequence[str], list_of(choice("L", "C", "line", "stub"), 4)] = ("L", "C")
    z0: Annotated[Value | None, tunable("ohm")] = None
    at: Annotated[float | None, quantity("Hz")] = None
    width: Annotated[Value | None, tunable("m")] = None
    dc: Annotated[str | None, choice(*DC_DEMANDS)] = None

    def check(self) -> None:
        self.require_one_of("z0", "width", optional=True)
        has_lines = not set(self.use) <= {"L", "C"}
        if has_lines and self.pads:
            raise InputError("pads hold inductors and capacitors only. Use max_parts for lines.", ("use",))
        if (self.z0 or self.width or self.at) and not has_lines:
            raise InputError("z0, at and width are for lines and stubs. Add 'use: [line, stub]'.")

    @property
    def most_parts(self) -> int:
        if self.max_parts is None:
            return len(self.pads) if self.pads else USUAL_PARTS
        return min(len(self.pads), self.max_parts) if self.pads else self.max_parts

    def pads_taken(self, places: Sequence[str]) -> list[int] | None:
        """The pad of each part, or None if they do not fit. Any other pad is a link or is left empty."""
        free = iter(enumerate(self.pads or ()))
        taken = [next((index for index, pad in free if pad == place), -1) for place in places]
        return None if -1 in taken else taken
