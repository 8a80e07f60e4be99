"""Checks that a circuit's nodes and couplings make sense, and names the node or entry that does not."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeGuard

import numpy as np

from rfopt import limits
from rfopt.circuit.component import NO_VALUES, number
from rfopt.circuit.lumped import Inductor
from rfopt.circuit.netlist import GROUND, Branch, Coupling, Port
from rfopt.circuit.stages import Element
from rfopt.circuit.tree import of_kind
from rfopt.errors import InputError, Where, inside, quoted, suggestion


def check_wiring(ports: Mapping[str, Port], circuit: Sequence[Element]) -> None:
    uses: dict[str, list[Where]] = {}
    for name, port in ports.items():
        for node in port.pair(name):
            uses.setdefault(node, []).append(("ports", name))
    for index, branch in enumerate(circuit):
        for node in _nodes_of(branch):
            uses.setdefault(node, []).append(("circuit", index, "nodes"))
    uses.pop(GROUND, None)
    if len(uses) > limits.NODES:
        raise InputError(f"{len(uses):,} nodes are past the limit of {limits.NODES}.", ("circuit",))
    _require_two_uses(uses)
    _check_couplings(circuit)
    _require_connected(ports, circuit)


def _nodes_of(entry: Element) -> list[str]:
    """Each node as often as the entry uses it. A coupling has none."""
    return [node for pair in entry.pairs for node in pair] if isinstance(entry, Branch) else []


def _require_two_uses(uses: Mapping[str, list[Where]]) -> None:
    """A misspelt node is used only once. Those in `circuit` go first, as the likelier mistake."""
    for node, places in sorted(uses.items(), key=lambda item: item[1][0][0]):
        if len(places) == 1 and places[0][0] == "ports":
            raise InputError(
                f"the port {quoted(places[0][1])} reaches nothing: no entry has the node {quoted(node)}.",
                places[0],
            )
        if len(places) == 1:
            others = [*(name for name in uses if name != node), GROUND]
            raise InputError(
                f"the node {quoted(node)} is used only once. {suggestion(node, others)} "
                "To leave it open, put `part: empty` between it and gnd.",
                places[0],
            )


def _require_connected(ports: Mapping[str, Port], circuit: Sequence[Element]) -> None:
    """Every entry is joined to some port, and every port to the first, by more than ground."""
    groups = [set(_nodes_of(entry)) - {GROUND} for entry in circuit]
    by_name = {str(e.part.name).lower(): set(e.nodes) - {GROUND} for e in circuit if _is_inductor(e)}
    groups += [
        by_name[a.lower()] | by_name[b.lower()] for a, b in (e.couple for e in of_kind(circuit, Coupling))
    ]
    port_nodes = {name: set(port.pair(name)) - {GROUND} for name, port in ports.items()}
    joined = merged_sets([*groups, *port_nodes.values()])
    reached = next(nodes for nodes in joined if nodes & next(iter(port_nodes.values())))
    for name, nodes in port_nodes.items():
        if not nodes & reached:
            raise InputError(
                f"the port {quoted(name)} has no way to the first port but through gnd.", ("ports", name)
            )
    for index, branch in enumerate(circuit):
        if isinstance(branch, Branch) and reached.isdisjoint(_nodes_of(branch)):
            raise InputError(
                "this entry has no way to any port. Check its nodes.", ("circuit", index, "nodes")
            )


def merged_sets(sets: Iterable[set[str]]) -> list[set[str]]:
    """With those that share a member joined."""
    joined: list[set[str]] = []
    for members in sets:
        merged = members.union(*(other for other in joined if other & members))
        joined = [*(other for other in joined if not other & members), merged]
    return joined


def _is_inductor(entry: Element) -> TypeGuard[Branch]:
    return isinstance(entry, Branch) and isinstance(entry.part, Inductor)


def _check_couplings(circuit: Sequence[Element]) -> None:
    names = {str(e.part.name).lower(): e.part.name for e in circuit if _is_inductor(e) and e.part.name}
    seen = set()
    for index, entry in enumerate(circuit):
        if not isinstance(entry, Coupling):
            continue
        with inside("circuit", index, "couple"):
            for name in entry.couple:
                if name.lower() not in names:
                    hint = suggestion(name, names.values()) if names else "Give one a `name`."
                    raise InputError(f"no inductor with its own entry is named {quoted(name)}. {hint}")
            if (pair := frozenset(name.lower() for name in entry.couple)) in seen:
                raise InputError("these two are coupled twice. Keep one entry.")
            seen.add(pair)
    require_real_coils(circuit)


def require_real_coils(circuit: Sequence[Element]) -> None:
    """Stored energy cannot be negative, so the matrix of couplings is positive semidefinite.

    Tuned couplings pass until they have their values.
    """
    couplings = of_kind(circuit, Coupling)
    if not couplings or any(entry.tuned() for entry in couplings):
        return
    names = sorted({name.lower() for entry in couplings for name in entry.couple})
    matrix = np.eye(len(names))
    for entry in couplings:
        j, k = (names.index(name.lower()) for name in entry.couple)
        matrix[j, k] = matrix[k, j] = number(entry.k, NO_VALUES)
    if np.linalg.eigvalsh(matrix).min() < -1e-9:
        listed = ", ".join(f"{entry.k:.3g} of {' and '.join(entry.couple)}" for entry in couplings)
        raise InputError(
            f"no real coils have these couplings at once: {listed}. Check their sizes, signs and ranges.",
            ("circuit",),
        )
