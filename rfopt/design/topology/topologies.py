"""Every distinct ladder that a search allows.

Neighbouring arms of one kind (all in series, or all to ground) can swap places without effect, so
only one order is made. Two like parts side by side are one part, so they are made only where
values come from stock.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, product
from typing import Any

from rfopt import limits
from rfopt.analysis.dc import dc_state
from rfopt.circuit.component import Component
from rfopt.circuit.elements import Arm, Network, Series, Shunt
from rfopt.circuit.lines import Line, Microstrip, Stub
from rfopt.circuit.lumped import Capacitor, Inductor
from rfopt.circuit.parts import InParallel, InSeries
from rfopt.circuit.search import DC_DEMANDS, Search
from rfopt.circuit.stages import Element
from rfopt.circuit.tree import components, rewritten, walk
from rfopt.circuit.unfitted import AnyPart, Empty, Link
from rfopt.errors import InputError, inside
from rfopt.grammar import Node
from rfopt.parameters import Tuned

_L, _C = Inductor(Tuned()), Capacitor(Tuned())


@dataclass(frozen=True, eq=False)
class ArmOption:
    """What one place of a ladder can hold."""

    element: Any  # an element, or for `any` a two-terminal part
    place: str
    parts: int = 1
    repeats: bool = False  # whether two side by side are more than one


Stretch = tuple[ArmOption, ...]
Topology = tuple[Stretch, ...]  # what fills each site of the network
Site = (
    Search | Arm | AnyPart
)  # a place whose parts rfopt picks: a search, or `any` with the arm that it fills


SPARE_PADS = [ArmOption(Series(Link()), "series", 0), ArmOption(Shunt(Empty()), "shunt", 0)]


_ANY_PART = [ArmOption(_L, ""), ArmOption(_C, ""), ArmOption(Link(), "", 0), ArmOption(Empty(), "", 0)]


def options_of(site: Site, on_board: bool = False) -> list[ArmOption]:
    """For `any`, the last has no part."""
    if isinstance(site, Search):
        return _options(replace(site, max_parts=None)) + (SPARE_PADS if on_board and site.pads else [])
    if isinstance(site, AnyPart):
        return _ANY_PART
    return [option for option in options_of(Search(pads=("series",)), True) if option.place == site.child]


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


def stretches(site: Site, on_board: bool, like_parts: bool) -> list[Stretch]:
    if not isinstance(site, Search):
        return [(option,) for option in options_of(site)]
    every = _on_pads(site) if on_board and site.pads else _distinct_ladders(site, like_parts)
    allowed = (
        s
        for s in every
        if site.dc is None or dc_state([option.element for option in s]) in DC_DEMANDS[site.dc]
    )
    found = list(islice(allowed, limits.TOPOLOGIES + 1))
    if len(found) > limits.TOPOLOGIES:
        raise InputError(
            f"the search is past the limit of {limits.TOPOLOGIES:,} topologies. Lower max_parts, "
            "or give pads."
        )
    if not found:
        raise InputError(
            "no ladder of this search does to DC what `dc` asks. Allow a series capacitor, or drop `dc`."
        )
    return found


def _on_pads(search: Search) -> Iterator[Stretch]:
    """On a board a spare pad still has its copper, so it matters which pads are used."""
    choices = [
        [option for option in options_of(search, True) if option.place == pad] for pad in search.pads or ()
    ]
    return (
        ladder for ladder in product(*choices) if sum(option.parts for option in ladder) <= search.most_parts
    )


def _distinct_ladders(search: Search, like_parts: bool) -> Iterator[Stretch]:
    options = options_of(search)

    def grow(ladder: Stretch, last: int, room: int) -> Iterator[Stretch]:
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


def is_site(node: Node) -> bool:
    return isinstance(node, Search | AnyPart) or (isinstance(node, Arm) and isinstance(node.part, AnyPart))


def searches(network: Sequence[Element]) -> list[Site]:
    return [site for _, site in walk(network, is_site)]


def stretches_by_site(
    network: Network, on_board: bool = False, like_parts: bool = False
) -> list[list[Stretch]]:
    found = []
    for where, site in walk(network, is_site):
        with inside(*where):
            found.append(stretches(site, on_board, like_parts))
    return found


def size_of(topology: Topology) -> int:
    return sum(option.parts for stretch in topology for option in stretch)


def topologies_by_size(by_site: Sequence[Sequence[Stretch]]) -> dict[int, list[Topology]]:
    by_size: dict[int, list[Topology]] = {}
    for topology in product(*by_site):
        by_size.setdefault(size_of(topology), []).append(topology)
    return dict(sorted(by_size.items()))


def plain_topologies(network: Network, size: int, on_board: bool, like_parts: bool) -> list[Topology]:
    """Those with one part in each arm."""
    by_site = [
        [s for s in stretches(site, on_board, like_parts) if all(option.parts <= 1 for option in s)]
        for site in (
            replace(s, max_parts=min(size, s.most_parts)) if isinstance(s, Search) else s
            for s in searches(network)
        )
    ]
    return topologies_by_size(by_site).get(size, [])


def spliced(network: Network, contents: Sequence[Sequence[Any]]) -> Network:
    """The network with each site replaced by its contents."""
    waiting = iter(contents)
    return rewritten(
        network, is_site, lambda site: list(next(waiting)) if isinstance(site, Search) else next(waiting)[0]
    )


def network_of(network: Network, topology: Topology) -> Network:
    return spliced(network, [[option.element for option in stretch] for stretch in topology])


def pad_contents(network: Network, topology: Topology, built: Network) -> list[tuple[str, str]]:
    """For each pad, its kind and the name of its part, or "" if it has none."""
    contents: list[tuple[str, str]] = []
    names, waiting = (str(part.name) for _, part in components(built)), iter(topology)
    for _, node in walk(network, lambda node: is_site(node) or isinstance(node, Component)):
        if isinstance(node, Component):
            next(names)
            continue
        stretch = next(waiting)
        own = ["".join(islice(names, option.parts)) for option in stretch]
        if isinstance(node, Search) and node.pads:
            on_pad = dict(zip(node.pads_taken([option.place for option in stretch]) or (), own, strict=True))
            contents += [(pad, on_pad.get(index, "")) for index, pad in enumerate(node.pads)]
    return contents
