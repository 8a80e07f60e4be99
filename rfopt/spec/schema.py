"""The JSON Schema of a spec, for editors, from the same forms that read one."""

import inspect
from typing import Any

from rfopt.circuit.parts import PART_KINDS
from rfopt.goals.problem import Problem
from rfopt.grammar import Node, Schema, forms, reference_to, required_keys


def spec_schema() -> Schema:
    """It knows each key's plain spelling only; rfopt itself also ignores letter case."""
    kinds = {kind.__name__: kind for kind in _subclasses(Node)}
    root = _mapping(Problem)
    definitions: dict[str, Schema] = {}
    while missing := sorted(_references([root, definitions]) - set(definitions)):
        for name in missing:
            definitions[name] = (
                reference_to(*PART_KINDS.values()) if name == "part" else _mapping(kinds[name])
            )
    heading = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "rfopt spec"}
    needs_one = {"anyOf": [{"required": [key]} for key in ("load", "ports", "builds")]}
    return heading | root | needs_one | {"$defs": definitions}


def _subclasses(kind: type[Node]) -> list[type[Node]]:
    return [kind, *(below for child in kind.__subclasses__() for below in _subclasses(child))]


def _mapping(kind: type[Node]) -> Schema:
    schema = _object({key: form.schema for key, form in forms(kind).items()}, required_keys(kind))
    schema = _object({kind.wrapper: schema}, [kind.wrapper]) if kind.wrapper else schema
    about = inspect.cleandoc(kind.__doc__ or "")
    is_signature = about.startswith(f"{kind.__name__}(")  # what a dataclass has for want of a docstring
    return schema if is_signature else {"description": " ".join(about.split())} | schema


def _object(properties: dict[str, Schema], required: list[str]) -> Schema:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _references(schema: Any) -> set[str]:
    if isinstance(schema, dict):
        own = {schema["$ref"].rpartition("/")[2]} if "$ref" in schema else set()
        return own | _references(list(schema.values()))
    return set().union(*map(_references, schema)) if isinstance(schema, list) else set()
