"""Changes to a spec from a script or the command line, such as `parts.L.q=30` or `network.0.series.L=3nH`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from rfopt.circuit.data_file import DataFile
from rfopt.errors import InputError, Where, quoted
from rfopt.grammar import Node, Style, fields_of, plain_key
from rfopt.measured.files import names_data_file
from rfopt.spec.document import Document, read_snippet

_AS_IT_IS = Style(with_units=False, file_name=lambda data: data)


def overridden(document: Document, overrides: Mapping[str, Any]) -> Document:
    data, changed = document.data, []
    for dotted, value in overrides.items():
        keys = dotted.replace("[", ".").replace("]", "").split(".")
        where: Where = tuple(int(key) if key.isdecimal() else key for key in keys)
        data = _with(data, where, _parsed(value, dotted), dotted)
        changed.append(where)
    return replace(document, data=data, overridden=(*document.overridden, *changed))


def value_at(data: Any, key: str) -> Any:
    """What a spec has under one of its top keys, in the grammar; None if it has nothing."""
    given = fields_of(data) if isinstance(data, Node) else data
    if not isinstance(given, Mapping):
        return None
    value = next((given[name] for name in given if plain_key(name) == key), None)
    return fields_of(value) if isinstance(value, DataFile) else value


def _parsed(value: Any, dotted: str) -> Any:
    """Text in brackets is a list or a mapping, as it would be in the spec."""
    is_structured = isinstance(value, str) and value.lstrip().startswith(("[", "{"))
    return read_snippet(value, dotted) if is_structured else value


def _with(data: Any, where: Where, value: Any, dotted: str) -> Any:
    """A copy of the data with one place changed."""
    if not where:
        return value
    data = data.to_grammar(_AS_IT_IS) if isinstance(data, Node) else data
    data = {"file": data} if isinstance(data, str | Path) and names_data_file(data) else data
    key, *rest = where
    if isinstance(key, int) and isinstance(data, list | tuple) and key < len(data):
        return [
            _with(item, tuple(rest), value, dotted) if index == key else item
            for index, item in enumerate(data)
        ]
    if isinstance(key, str) and key and isinstance(data, Mapping | None):
        data = data or {}
        own = next((name for name in data if plain_key(name) == plain_key(key)), key)
        return {**data, own: _with(data.get(own), tuple(rest), value, dotted)}
    raise InputError(
        f"cannot set {quoted(dotted)}: the spec has no {quoted(key)} there. Entries of a list count from 0."
    )
