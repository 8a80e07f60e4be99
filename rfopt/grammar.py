"""How plain dataclasses mirror the spec's grammar.

Each field is annotated with a `Form`, which reads it, writes it and describes it in the JSON
Schema. `read_node` takes a mapping or an instance, so a spec and an object built in Python pass
the same checks.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, Field, dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, get_args, get_origin

import numpy as np

from rfopt import limits
from rfopt.errors import InputError, Where, inside, quoted, suggestion
from rfopt.parameters import ByMode, Tuned, Uncertain, Value, parse_value
from rfopt.units import (
    engineering,
    engineering_range,
    is_range,
    parse_quantity,
    parse_range,
    tidy,
    with_shared_unit,
)

Schema = dict[str, Any]


@dataclass(frozen=True)
class Style:
    """How to write: numbers as SI floats or as text with units, and what to call each file."""

    with_units: bool
    file_name: Callable[[Any], str]
    omits_package_keys: bool = True  # those of a part's keys that its package would give it anyway


@dataclass(frozen=True, repr=False)  # a repr would slow the import: dataclasses put it in docstrings
class Form:
    read: Callable[[Any, Path], Any]  # what was written, and the folder that paths start from
    schema: Schema
    write: Callable[[Any, Style], Any] = lambda value, style: write_node(value, style)
    unit: str = ""


@dataclass(frozen=True)
class Node:
    """A mapping of the grammar. With a `wrapper`, it is written as {wrapper: {...}}."""

    wrapper: ClassVar[str] = ""
    child: ClassVar[str] = ""  # the field that holds the parts below it, if it has any

    @property
    def child_keys(self) -> Where:
        """The path of keys to those parts."""
        return (self.child,)

    @classmethod
    def prepared(cls, given: dict[str, Any], folder: Path) -> dict[str, Any]:
        """For a node in which one key decides how another is read."""
        return given

    def check(self) -> None:
        """Raises InputError if the keys, each valid alone, do not go together."""

    def expanded(self) -> Any:
        """What stands for it once it is read and checked."""
        return self

    def to_grammar(self, style: Style) -> Any:
        written = {
            field.name: forms(type(self))[field.name].write(value, style)
            for field in sorted(_keys(self), key=lambda field: field.kw_only is True)
            if (value := getattr(self, field.name)) is not None and value != field.default
        }
        return {self.wrapper: written} if self.wrapper else written

    def require_one_of(self, *keys: str, optional: bool = False) -> None:
        given = [key for key in keys if getattr(self, key) is not None]
        if len(given) > 1:
            raise InputError(f"{' and '.join(given)} cannot both be given. Keep one.", (given[-1],))
        if not given and not optional:
            raise InputError(f"this needs {' or '.join(keys)}. Add one.")

    def require_with(self, key: str, needed: str) -> None:
        if getattr(self, key) is not None and getattr(self, needed) is None:
            raise InputError(f"{key} has no meaning without {needed}. Add it.", (key,))


_FORMS: dict[type[Node], dict[str, Form]] = {}


def _keys(kind: Node | type[Node]) -> list[Field[Any]]:
    """A field with no `Form` is set by rfopt, and is no part of the grammar."""
    return [field for field in fields(kind) if get_origin(field.type) is Annotated]


def fields_of(node: Node) -> dict[str, Any]:
    return {field.name: getattr(node, field.name) for field in _keys(node)}


def forms(kind: type[Node]) -> dict[str, Form]:
    if kind not in _FORMS:
        _FORMS[kind] = {field.name: get_args(field.type)[1] for field in _keys(kind)}
    return _FORMS[kind]


def required_keys(kind: type[Node]) -> list[str]:
    return [
        field.name for field in fields(kind) if field.default is MISSING and field.default_factory is MISSING
    ]


def plain_key(key: object) -> str:
    """Keys ignore letter case, and take a space or a dash for an underscore."""
    return str(key).strip().lower().replace("-", "_").replace(" ", "_")


def known_keys(written: object, known: Iterable[str]) -> dict[str, Any]:
    """The mapping under its keys' proper spellings, without empty values."""
    spellings = {name.lower(): name for name in known}
    if not isinstance(written, Mapping):
        raise InputError(
            f"expected 'key: value' pairs here, and found {quoted(written)}. Put a space after each colon. "
            f"The keys are {', '.join(spellings.values())}."
        )
    found = {}
    for key, value in written.items():
        name = spellings.get(plain_key(key))
        if name is None:
            hint = "Put a space after the colon." if ":" in str(key) else suggestion(key, spellings.values())
            raise InputError(f"{quoted(key)} is not a key here. {hint}", (str(key),))
        if name in found:
            raise InputError(f"{name} is given twice. Keep one.", (str(key),))
        found[name] = value
    return {name: value for name, value in found.items() if value is not None}


def read_node[N: Node](kind: type[N], written: object, folder: Path) -> N:
    if isinstance(written, kind):
        return _build(kind, fields_of(written), folder)
    if kind.wrapper:
        written = known_keys(written, [kind.wrapper]).get(kind.wrapper, {})
    return _build(kind, written, folder)


def _build[N: Node](kind: type[N], written: object, folder: Path) -> N:
    with inside(*filter(None, [kind.wrapper])):
        given = known_keys(written, forms(kind))
        if missing := [key for key in required_keys(kind) if key not in given]:
            raise InputError(f"{missing[0]} is missing or empty. Add it.")
        given = kind.prepared(given, folder)
        built = kind(**read_keys(kind, given, given, folder))
        built.check()
    whole: N = built.expanded()
    return whole


def read_keys(
    kind: type[Node], given: Mapping[str, Any], keys: Iterable[str], folder: Path
) -> dict[str, Any]:
    """Those of the `keys` that are given, each read by its form."""
    read = {}
    for key in keys:
        if key in given:
            with inside(key):
                read[key] = forms(kind)[key].read(given[key], folder)
    return read


def write_node(value: Any, style: Style) -> Any:
    return value.to_grammar(style) if isinstance(value, Node) else value


def reference_to(*kinds: type[Node] | str) -> Schema:
    names = [kind if isinstance(kind, str) else kind.__name__ for kind in kinds]
    return {"anyOf": [{"$ref": f"#/$defs/{name}"} for name in names]}


def node(kind: type[Node]) -> Form:
    return Form(lambda written, folder: read_node(kind, written, folder), reference_to(kind))


def read_one_of[N: Node](kinds: Mapping[str, type[N]], what: str, written: object, folder: Path) -> N:
    """The kind of node that a mapping's keys name."""
    for kind in kinds.values():
        if type(written) is kind:
            return read_node(kind, written, folder)
    if not isinstance(written, Mapping) or not written:
        raise InputError(
            f"{quoted(written)} is not {what}. Write 'KEY: ...' with one of: {', '.join(kinds)}."
        )
    keys = {plain_key(key) for key in written}
    named = [name for name in kinds if name.lower() in keys]
    if len(named) > 1:
        raise InputError(f"{' and '.join(named)} are in one entry. Give each its own, in a list.")
    if not named:
        known_keys(dict([next(iter(written.items()))]), kinds)  # raises, with a hint on the first key
    return read_node(kinds[named[0]], written, folder)


def is_list(written: object) -> bool:
    return isinstance(written, list | tuple) or (isinstance(written, np.ndarray) and written.ndim > 0)


def list_of(item: Form, most: int, least: int = 1) -> Form:
    """A list; one item may stand without the brackets."""

    def read(written: Any, folder: Path) -> tuple[Any, ...]:
        if not is_list(written):
            return (item.read(written, folder),)
        if not least <= len(written) <= most:
            raise InputError(f"this list has {len(written):,} entries; the limit is {least} to {most:,}.")
        items = []
        for index, entry in enumerate(written):
            with inside(index):
                items.append(item.read(entry, folder))
        return tuple(items)

    schema = {"anyOf": [item.schema, {"type": "array", "items": item.schema, "maxItems": most}]}
    return Form(read, schema, lambda items, style: [item.write(entry, style) for entry in items], item.unit)


NUMBER_OR_TEXT: Schema = {"type": ["number", "string"]}
_SMALLEST, _LARGEST = 1e-24, 1e18  # of any quantity in SI units, so that products stay finite


def _require_sign(number: float, unit: str, sign: str) -> None:
    if (sign == "positive" and number <= 0) or (sign == "not negative" and number < 0):
        allowed = "positive" if sign == "positive" else "zero or positive"
        raise InputError(f"{engineering(number, unit)} must be {allowed}.")
    if number and not _SMALLEST < abs(number) < _LARGEST:
        raise InputError(f"{number:g} {unit} is beyond any real circuit. Check the number and its unit.")


def write_value(number: Value, unit: str, style: Style) -> float | str:
    if isinstance(number, Uncertain):
        return f"{engineering(number, unit, None)} +- {engineering(number.spread, unit, None)}"
    if not isinstance(number, Tuned):
        plain = not style.with_units or unit in ("", "deg")
        return float(number) if plain else engineering(number, unit, None)
    if number.same_as:
        return f"same as {number.same_as}"
    start = "" if number.start is None else engineering(number.start, unit, None)
    if number.low is None or number.high is None:
        return f"tune {start}".strip()
    ends = f"{engineering(number.low, unit, None)}..{engineering(number.high, unit, None)}"
    return f"{start} in {ends}" if start else ends


def quantity(unit: str, sign: str = "positive") -> Form:
    """A fixed number. `sign` is "positive", "not negative" or "any"."""

    def read(written: object, _: Path) -> float:
        number = parse_quantity(written, unit)
        _require_sign(number, unit, sign)
        return number

    return Form(read, NUMBER_OR_TEXT, lambda number, style: write_value(number, unit, style), unit)


def tunable(unit: str, sign: str = "positive") -> Form:
    """A number that may be fixed or tuned."""

    def read(written: object, _: Path) -> Value:
        value = parse_value(written, unit)
        if isinstance(value, Tuned) and value.low is not None and sign != "any":
            _require_sign(value.low, unit, "not negative")
        for number in (value.start, value.high) if isinstance(value, Tuned) else (value,):
            if number is not None:
                _require_sign(number, unit, sign)
        return value

    return Form(read, NUMBER_OR_TEXT, lambda value, style: write_value(value, unit, style), unit)


def uncertain(plain: Form, is_signed: bool = False) -> Form:
    """The same form, which also takes a typical value and its spread: `0.25 nH +- 0.15 nH` or `50 +- 20%`."""

    def read(written: object, folder: Path) -> Any:
        if isinstance(written, Uncertain):
            return written
        texts = re.split(r" ?(?:\+/?-|±) ?", tidy(written), maxsplit=1) if isinstance(written, str) else []
        if len(texts) < 2:
            return plain.read(written, folder)
        is_share = texts[1].endswith("%")
        first, second = texts if is_share else with_shared_unit(texts)
        typical = plain.read(parse_quantity(first, plain.unit), folder)
        spread = abs(typical) * parse_quantity(second, "") if is_share else parse_quantity(second, plain.unit)
        if not 0 <= spread <= (np.inf if is_signed else typical):
            raise InputError(f"the spread in {quoted(written)} must be from zero to the typical value.")
        plain.read(typical - spread, folder)  # the low end has to be a valid value too
        return Uncertain(typical, spread) if spread else typical

    return replace(plain, read=read)


def by_mode(plain: Form, fixed: Form) -> Form:
    """The same form, which also takes a `fixed` value for each mode, like {b12: 3.1 pF, b8: 0.9 pF}."""

    def read(written: object, folder: Path) -> Any:
        if isinstance(written, ByMode):
            return written
        if isinstance(written, Mapping):
            return ByMode.of(named_entries(fixed, limits.MODES, "mode").read(written, folder))
        return plain.read(written, folder)

    def write(value: Any, style: Style) -> Any:
        if isinstance(value, ByMode):
            return {mode: plain.write(own, style) for mode, own in value.values.items()}
        return plain.write(value, style)

    return Form(read, {"type": ["number", "string", "object"]}, write, plain.unit)


def named_entries(item: Form, most: int, noun: str) -> Form:
    """A mapping from the user's own names."""

    def read(written: Any, folder: Path) -> dict[str, Any]:
        if not isinstance(written, Mapping) or not written:
            raise InputError(f"name each {noun}, like {{first: ..., second: ...}}.")
        if len(written) > most:
            raise InputError(f"{len(written):,} {noun}s are past the limit of {most:,}. Keep the extremes.")
        entries = {}
        for name, entry in written.items():
            with inside(str(name)):
                entries[NAME.read(name, folder)] = item.read(entry, folder)
        if len(entries) < len(written):
            raise InputError(f"two {noun}s have one name. Rename one.")
        return entries

    schema = {"type": "object", "additionalProperties": item.schema}
    return Form(
        read, schema, lambda entries, style: {name: item.write(e, style) for name, e in entries.items()}
    )


def span(unit: str, single: bool = False) -> Form:
    """LOW..HIGH as a pair. With `single`, one value is the pair of itself."""

    def read(written: object, _: Path) -> tuple[float, float]:
        is_pair = is_list(written) or (isinstance(written, str) and is_range(tidy(written)))
        if single and not is_pair:
            low = high = parse_quantity(written, unit)
        else:
            low, high = parse_range(written, unit)
        _require_sign(low, unit, "not negative")
        _require_sign(high, unit, "not negative" if single else "positive")
        return low, high

    def write(pair: tuple[float, float], _: Style) -> Any:
        return list(pair) if pair[0] == pair[1] and not single else engineering_range(*pair, unit, None)

    return Form(read, {"type": ["number", "string", "array"]}, write, unit)


def integer(least: int, most: int) -> Form:
    def read(written: object, _: Path) -> int:
        is_digits = re.fullmatch("[0-9]{1,30}", str(written))  # a float would round a long seed
        number = int(str(written)) if is_digits else parse_quantity(written, "")
        if number != int(number) or not least <= number <= most:
            raise InputError(
                f"{quoted(written)} must be a whole number within the limit of {least} to {most:,}."
            )
        return int(number)

    return Form(read, {"type": "integer", "minimum": least, "maximum": most})


def read_word(written: object, words: Iterable[str]) -> str:
    for word in words:
        if plain_key(word) == plain_key(written):
            return word
    raise InputError(f"{quoted(written)} is not a choice here. {suggestion(written, words)}")


def choice(*words: str) -> Form:
    return Form(lambda written, _: read_word(written, words), {"enum": list(words)})


def _read_name(written: object, _: Path) -> str:
    text = str(written).strip()
    if not isinstance(written, str | int) or not text or not text.isprintable() or len(text) > 200:
        raise InputError(f"{quoted(written)} is not a name. Use one line of up to 200 characters.")
    return text


NAME = Form(_read_name, NUMBER_OR_TEXT)
FLAG = Form(
    lambda written, _: read_word(written, ("true", "yes", "false", "no")) in ("true", "yes"),
    {"type": "boolean"},
)
LEARNING_RATE = Form(
    lambda written, folder: None if plain_key(written) == "dynamic" else quantity("").read(written, folder),
    NUMBER_OR_TEXT,
)
