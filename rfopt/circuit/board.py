"""The printed board under the parts: vias, pads, traces and zero-ohm links."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from rfopt.errors import InputError
from rfopt.grammar import Form, Node, quantity, read_node, read_word, reference_to, uncertain

_INDUCTANCE = uncertain(quantity("H", "not negative"))

# For each, the unit that a bare number has probably lost, and the most that any board has.
_LARGEST = {
    "via": ("nH", 1e-6),
    "link": ("nH", 1e-6),
    "pad": ("pF", 1e-9),
    "trace": ("ps", 1e-7),
    "launch": ("ps", 1e-7),
}


@dataclass(frozen=True, kw_only=True)
class Board(Node):
    """`via` lies under each shunt part. Each part has a `pad` to ground, and then a 50 ohm `trace` with
    this delay, on its source's side. `link` is the inductance of a zero-ohm link. `launch` is the one-way
    delay from the analyzer's reference plane to the network, and matters only to builds.
    """

    via: Annotated[float | None, _INDUCTANCE] = None
    pad: Annotated[float | None, uncertain(quantity("F", "not negative"))] = None
    trace: Annotated[float | None, uncertain(quantity("s", "not negative"))] = None
    link: Annotated[float | None, _INDUCTANCE] = None
    launch: Annotated[float | None, uncertain(quantity("s", "any"), is_signed=True)] = None

    def check(self) -> None:
        for key, (unit, largest) in _LARGEST.items():
            if abs(getattr(self, key) or 0) > largest:
                raise InputError(f"no board's {key} is that large. Write the unit, like {unit}.", (key,))

    @property
    def given(self) -> dict[str, float]:
        return {key: value for key, value in vars(self).items() if value is not None}


NO_BOARD = "none"


def _read_board(written: object, folder: Path) -> Board | str:
    return read_word(written, [NO_BOARD]) if isinstance(written, str) else read_node(Board, written, folder)


BOARD = Form(_read_board, {"anyOf": [{"enum": [NO_BOARD]}, reference_to(Board)]})
