"""The one walk over nested parts: arms, groups, ladders and the branches of a circuit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from rfopt.circuit.component import Component
from rfopt.errors import Where, inside
from rfopt.grammar import Node

type Tree = Node | Sequence[Node]


def walk(tree: Tree, is_wanted: Callable[[Any], bool], where: Where = ()) -> Iterator[tuple[Where, Any]]:
    """Every wanted node in the order written, with its path of keys.

    Nothing below a wanted node is visited.
    """
    waiting = [(where, tree)]
    while waiting:
        where, tree = waiting.pop()
        if not isinstance(tree, Node):
            waiting += [((*where, index), tree[index]) for index in range(len(tree) - 1, -1, -1)]
        elif is_wanted(tree):
            yield (*where, tree.wrapper) if tree.wrapper else where, tree
        elif tree.child:
            waiting.append((where + tree.child_keys, getattr(tree, tree.child)))


def rewritten[T: Tree](tree: T, is_wanted: Callable[[Any], bool], change: Callable[[Any], Any]) -> T:
    """The same tree with each wanted node changed.

    In a list, a node may become a list of several, or of none.
    """
    changed: Any = tree
    if not isinstance(tree, Node):
        changed = ()
        for index, item in enumerate(tree):
            with inside(index):
                new = rewritten(item, is_wanted, change)
            changed += tuple(new) if isinstance(new, list) else (new,)
    elif is_wanted(tree):
        with inside(*filter(None, [tree.wrapper])):
            changed = change(tree)
    elif tree.child:
        with inside(*tree.child_keys):
            changed = replace(tree, **{tree.child: rewritten(getattr(tree, tree.child), is_wanted, change)})
    return changed  # type: ignore[no-any-return]


def of_kind[T](tree: Tree, kind: type[T]) -> list[T]:
    return [node for _, node in walk(tree, lambda node: isinstance(node, kind))]


def _is_component(node: Node) -> bool:
    return isinstance(node, Component)


def components(tree: Tree, where: Where = ()) -> Iterator[tuple[Where, Component]]:
    return walk(tree, _is_component, where)


def map_components[T: Tree](tree: T, change: Callable[[Component], Node]) -> T:
    return rewritten(tree, _is_component, change)


def is_active(tree: Tree) -> bool:
    return any(component.is_active for _, component in components(tree))
