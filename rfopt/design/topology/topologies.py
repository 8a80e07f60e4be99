"""Every distinct ladder that a search allows.

Neighbouring arms of one kind (all in series, or all to ground) can swap places without effect, so
only one order is made. Two like parts side by side are one part, so they are made only where
values come from stock.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from math import prod
from typing import Any

from rfopt import limits
from rfopt.analysis.dc import dc_state
from rfopt.circuit.elements import Network, Series, Shunt, components
from rfopt.circuit.lines import Line, Microstrip, Stub
from rfopt.circuit.lumped import Capacitor, Inductor
from rfopt.circuit.parts import InParallel, InSeries
from rfopt.circuit.search import DC_DEMANDS, Search
from rfopt.circuit.stages import Element
from rfopt.circuit.unfitted import Empty, Link
from rfopt.errors import InputError
from rfopt.parameters import Tuned

_L, _C = Inductor(Tuned()), Capacitor(Tuned())


@dataclass(frozen=True, eq=False)
class ArmOption:
    """What one place of a ladder can hold."""

    element: Element
    place: str
    parts: int = 1
    repeats: bool = False  # whether two side by side are more than one


Ladder = tuple[ArmOption, ...]
Topology = tuple[Ladder, ...]  # a ladder for each search of the network


SPARE_PADS = [ArmOption(Series(Link()), "series", 0), ArmOption(Shunt(Empty()), "shunt", 0)]


def options_of(search: Search, on_board: bool = False) -> list[ArmOption]:
    return _options(replace(search, max_parts=None)) + (SPARE_PADS if on_board and search.pads else [])


@cache
def _options(search: Search) -> list[ArmOption]:
    lumped = [part for part in (_L, _C) if part.main_key in search.use]
    options = [
        ArmOption(arm(part), place)
        for arm, place in ((Series, "series"), (Shunt, "shunt"))
        for part in lumped
    ]
    if len(lumped) == 2 and not search.pads:
        options += [
            ArmOption(Series(InParallel((_L, _C))), "series", 2, True),
            ArmOption(Shunt(InSeries((_L, _C))), "shunt", 2, True),
        ]
    keys: dict[str, Any] = (
        {"width": search.width, "length": Tuned()}
        if search.width
        else {"z0": search.z0 or 50.0, "degrees": Tuned(), "at": search.at}
    )
    if "stub" in search.use:
        options += [ArmOption(Shunt(Stub(end, **keys)), "shunt", repeats=True) for end in ("open", "short")]
    if "line" in search.use:
        line = Microstrip(**keys) if search.width else Line(**keys)
        options.append(ArmOption(line, "line", repeats=len(line.tuned()) > 1))
    return options


def ladders(search: Search, on_board: bool, like_parts: bool) -> Iterator[Ladder]:
    every = _on_pads(search) if on_board and search.pads else _distinct_ladders(search, like_parts)
    for ladder in every:
        if search.dc is None or dc_state([option.element for option in ladder]) in DC_DEMANDS[search.dc]:
            yield ladder


def _on_pads(search: Search) -> Iterator[Ladder]:
    """On a board a spare pad still has its copper, so it matters which pads are used."""
    choices = [
        [option for option in options_of(search, True) if option.place == pad] for pad in search.pads or ()
    ]
    return (
        ladder for ladder in product(*choices) if sum(option.parts for option in ladder) <= search.most_parts
    )


def _distinct_ladders(search: Search, like_parts: bool) -> Iterator[Ladder]:
    options = options_of(search)

    def grow(ladder: Ladder, last: int, room: int) -> Iterator[Ladder]:
        yield ladder
        for index, option in enumerate(options):
            beside = bool(ladder) and ladder[-1].place == option.place
            in_order = (
                not beside
                or index > last
                or (index == last and (option.repeats or (like_parts and option.place != "line")))
            )
            longer = (*ladder, option)
            fits = not search.pads or search.pads_taken([step.place for step in longer]) is not None
            if option.parts <= room and in_order and fits:
                yield from grow(longer, index, room - option.parts)

    return grow((), 0, search.most_parts)


def searches(network: Sequence[Element]) -> list[Search]:
    return [element for element in network if isinstance(element, Search)]


def topologies_by_size(
    network: Network, on_board: bool = False, like_parts: bool = False
) -> dict[int, list[Topology]]:
    each: list[list[Ladder]] = []
    for search in searches(network):
        each.append([])
        for ladder in ladders(search, on_board, like_parts):
            each[-1].append(ladder)
            if prod(map(len, each)) > limits.TOPOLOGIES:
                raise InputError(
                    f"the search is past the limit of {limits.TOPOLOGIES:,} topologies. "
                    "Lower max_parts, or give pads.",
                    ("network", network.index(search)),
                )
    by_size: dict[int, list[Topology]] = {}
    for topology in product(*each):
        by_size.setdefault(sum(option.parts for ladder in topology for option in ladder), []).append(topology)
    return dict(sorted(by_size.items()))


def plain_topologies(network: Network, size: int, on_board: bool, like_parts: bool) -> list[Topology]:
    """Those with one part in each arm."""
    capped = [replace(e, max_parts=min(size, e.most_parts)) if isinstance(e, Search) else e for e in network]
    every = topologies_by_size(tuple(capped), on_board, like_parts).get(size, [])
    return [
        topology for topology in every if all(option.parts <= 1 for ladder in topology for option in ladder)
    ]


def spliced(network: Network, stretches: Sequence[Sequence[Element]]) -> Network:
    """The network with each search replaced by its stretch."""
    waiting = iter(stretches)
    return tuple(
        part for element in network for part in (next(waiting) if isinstance(element, Search) else [element])
    )


def network_of(network: Network, topology: Topology) -> Network:
    return spliced(network, [[option.element for option in ladder] for ladder in topology])


def pad_contents(network: Network, topology: Topology, built: Network) -> list[tuple[str, str]]:
    """For each pad, its kind and the name of its part, or "" if it has none."""
    contents, position = [], 0
    waiting = iter(topology)
    for element in network:
        if not isinstance(element, Search):
            position += 1
            continue
        ladder = next(waiting)
        arms = built[position : position + len(ladder)]
        names = ["".join(str(part.name) for _, part in components(arm)) for arm in arms]
        on_pad = dict(zip(element.pads_taken([option.place for option in ladder]) or (), names, strict=False))
        contents += [(pad, on_pad.get(index, "")) for index, pad in enumerate(element.pads or ())]
        position += len(ladder)
    return contents
