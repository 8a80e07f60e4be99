"""A stretch of the network for rfopt to find."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from rfopt import limits
from rfopt.circuit.stages import Element
from rfopt.grammar import choice, integer, list_of

USUAL_PARTS = 3


@dataclass(frozen=True)
class Search(Element):
    """Any ladder of up to `max_parts` parts, or one that fits the `pads` already on a board."""

    wrapper = "search"
    max_parts: Annotated[int | None, integer(0, limits.SEARCH_PARTS)] = None
    pads: Annotated[Sequence[str] | None, list_of(choice("series", "shunt"), limits.SEARCH_PARTS)] = None

    @property
    def most_parts(self) -> int:
        room = len(self.pads) if self.pads else USUAL_PARTS if self.max_parts is None else self.max_parts
        return room if self.max_parts is None else min(room, self.max_parts)

    def pads_taken(self, places: Sequence[str]) -> list[int] | None:
        """The pad of each part, or None if they do not fit. Any other pad is a link or is left empty."""
        free = iter(enumerate(self.pads or ()))
        taken = [next((index for index, pad in free if pad == place), -1) for place in places]
        return None if -1 in taken else taken
