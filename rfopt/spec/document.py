"""A YAML file as plain data, with the line of every key.

Every scalar stays text, and the grammar reads it. YAML's own guesses would turn the name `0402`
into a number and `no` into False.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

lazy from ruamel.yaml import YAML
lazy from ruamel.yaml.error import YAMLError

from rfopt import limits
from rfopt.errors import InputError, Where, quoted
from rfopt.grammar import plain_key
from rfopt.measured.text import line_error, read_lines


@dataclass(frozen=True)
class Document:
    """A spec's data. With no `path`, it came from Python, and errors are placed by their keys."""

    data: Any
    path: Path | None = None
    lines: dict[Where, int] = field(default_factory=dict)
    overridden: tuple[Where, ...] = ()
    folder: Path = field(default_factory=Path.cwd)  # where its paths start

    @contextmanager
    def placing_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self._placed(error) from None

    def _placed(self, error: InputError) -> InputError:
        where = _plain(error.where)
        is_overridden = any(where[: len(changed)] == _plain(changed) for changed in self.overridden)
        if self.path is None or is_overridden:
            keys = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in error.where)
            return InputError(f"{keys.lstrip('.')}: {error}" if keys else str(error))
        line = next((self.lines[where[:n]] for n in range(len(where), 0, -1) if where[:n] in self.lines), 1)
        return line_error(self.path, line, str(error))


def _plain(where: Where) -> Where:
    return tuple(key if isinstance(key, int) else plain_key(key) for key in where)


def read_document(path: Path) -> Document:
    lines = read_lines(path, limits.SPEC_BYTES)
    # Text pasted from a web page or a word processor has no-break spaces and curly quotes.
    root = _compose(path, _json_as_yaml(lines) or [line.translate(_PLAIN_MARKS).rstrip() for line in lines])
    reader = _Reader(path)
    data = None if root is None else reader.read(root, ())
    if data is None:
        raise InputError(f"{path.name} is empty. A spec needs at least a load and a band.")
    return Document(data, path.absolute(), reader.lines, folder=path.absolute().parent)


def read_snippet(text: str, name: str) -> Any:
    """A value typed on the command line, in the grammar of a spec."""
    root = _compose(Path(name), _json_as_yaml([text]) or [text])
    return None if root is None else _Reader(Path(name)).read(root, ())


_PLAIN_MARKS = str.maketrans("\u00a0\u202f“”", '  ""')
_JSON_TOKEN = re.compile(r'("(?:[^"\\]|\\.)*")(\s*:)?|[,\t]')


def _json_as_yaml(lines: list[str]) -> list[str] | None:
    """Valid JSON, spelled line for line as the YAML parser needs it. None if it is not JSON."""
    text = "\n".join(lines)
    try:
        json.loads(text, parse_int=str)
    except ValueError, RecursionError:
        return None
    return _JSON_TOKEN.sub(_yaml_token, text).split("\n")


def _yaml_token(token: re.Match[str]) -> str:
    """YAML wants a space after a colon or comma, a key on the line of its colon, and no surrogate pairs."""
    if token[1] is None:
        return ", " if token[0] == "," else " "
    escaped = json.loads(token[1]).encode("unicode_escape").decode().replace('"', r"\"")
    return f'"{escaped}"' + (": " + "\n" * token[2].count("\n") if token[2] else "")


def _compose(path: Path, lines: list[str]) -> Any:
    text = "\n".join(lines)
    depth = 0
    for bracket in re.finditer(r"[\[\]{}]", text):  # the parser slows badly on deep nesting
        depth = max(depth + (1 if bracket[0] in "[{" else -1), 0)
        if depth > 2 * limits.NESTING:
            raise _too_deep(path, text.count("\n", 0, bracket.start()) + 1)
    try:
        return YAML(typ="safe", pure=True).compose(text)
    except RecursionError:
        raise _too_deep(path, 1) from None
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        number = (
            min(mark.line, len(lines) - 1) if mark else text.count("\n", 0, getattr(error, "position", 0))
        )
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise line_error(
            path, number + 1, f"this is not valid YAML: {problem}. {_hint(lines[number])}"
        ) from None


def _hint(line: str) -> str:
    if "\t" in line:
        return "Use spaces in place of the tab."
    if "\\" in line or "*" in line:
        return "Put a path or pattern in single quotes."
    return "Check the indentation, the brackets, and that a space follows each colon."


def _too_deep(path: Path, line: int) -> InputError:
    return line_error(path, line, f"the nesting is past the limit of {limits.NESTING} levels. Flatten it.")


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines: dict[Where, int] = {}
        self.entries = 0

    def read(self, node: Any, where: Where) -> Any:
        line = node.start_mark.line + 1
        self.lines.setdefault(where, line)
        self.entries += 1
        if len(where) > limits.NESTING:
            raise _too_deep(self.path, line)
        if self.entries > limits.SPEC_ENTRIES:
            message = (
                f"with its aliases expanded, the spec is past the limit of {limits.SPEC_ENTRIES:,} entries."
            )
            raise line_error(self.path, line, message)
        if node.id == "scalar":
            return None if str(node.tag).endswith(":null") else node.value
        if node.id == "sequence":
            self._refuse_decimal_commas(node.value)
            return [self.read(item, (*where, index)) for index, item in enumerate(node.value)]
        self._refuse_decimal_commas([item for pair in node.value for item in pair])
        return self._mapping(node, where)

    def _mapping(self, node: Any, where: Where) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if key.id != "scalar":
                raise line_error(self.path, line, "a key must be a word. Check the brackets.")
            if key.value in own:
                raise line_error(self.path, line, f"{quoted(key.value)} is given twice. Keep one.")
            self.lines[*where, plain_key(key.value)] = line
            read = self.read(value, (*where, plain_key(key.value)))
            merges = read if isinstance(read, list) else [read]
            if key.value == "<<" and all(isinstance(merge, dict) for merge in merges):
                inherited = {name: item for merge in reversed(merges) for name, item in merge.items()}
            else:
                own[key.value] = read
        return inherited | own

    def _refuse_decimal_commas(self, nodes: list[Any]) -> None:
        """Inside brackets, YAML splits `46,5 nH` into `46` and `5 nH`."""
        for first, second in pairwise(nodes):
            if _is_split_number(first, second) and not _are_plain_numbers(nodes):
                written = f"{first.value},{second.value}"
                raise line_error(
                    self.path,
                    first.start_mark.line + 1,
                    f"inside brackets, the comma in {quoted(written)} parts two entries. "
                    "Use a decimal point, or put a space after a comma that is meant to part them.",
                )


def _is_split_number(first: Any, second: Any) -> bool:
    """Whether only a comma lies between a whole number and more digits."""
    if not first.id == second.id == "scalar" or second.start_mark.index != first.end_mark.index + 1:
        return False
    return bool(re.search(r"(?<![\d.])\d+$|\.\.\d+$", first.value) and re.match(r"\d", second.value))


def _are_plain_numbers(nodes: list[Any]) -> bool:
    return all(re.fullmatch(r"[-+.\deE]+", str(node.value)) for node in nodes)
