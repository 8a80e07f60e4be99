"""Tells the format of a data file from its first lines. The name counts only where they leave it open."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

Format = Literal["touchstone", "citi", "mdif", "table"]

TOUCHSTONE_NAME = re.compile(r"\.(?:[syzgh](\d+)p|ts)(?:\.txt)?$", re.IGNORECASE)  # Notepad adds the .txt
SAMPLE_LINES = 2000

_OPTION_LINE = re.compile(r"#(?:[\s,;=]|[kmg]?hz\b|[syzgh]\b|ri\b|ma\b|db\b|r|ohms?\b|[-+.\dej()])*")
_NUMBERS = re.compile(r"\(?[-+]?[.,]?\d[^:]*[\s,;|][^:]*\d[^:]*")


def _content(lines: Iterable[str]) -> Iterator[str]:
    texts = (line.partition("!")[0].replace('"', "").strip().lower()[:200] for line in lines)
    return (text for text in texts if text.strip(",;"))


def format_of(path: Path, lines: list[str]) -> Format:
    lines = lines[:SAMPLE_LINES]
    texts = list(_content([line for line in lines if not line.lstrip()[:1].isdigit()]))
    if any(text.startswith("citifile") for text in texts):
        return "citi"
    begin = next((k for k, text in enumerate(texts) if re.match(r"begin\s", text)), len(texts))
    if any(re.match(r"%.*(\((real|complex|[13])\)|\bn11x\b)", text) for text in texts[begin:]):
        return "mdif"
    first = next((text for text in _content(lines) if not text.startswith("#")), "")
    options = [text for text in texts if _OPTION_LINE.fullmatch(text)]
    if re.match(r"\[(version|number of ports)\]", first):
        return "touchstone"
    if TOUCHSTONE_NAME.search(path.name):
        return "table" if not options and re.search("freq|hz", first) else "touchstone"
    states_format = any(re.search(r"\b(s|ri|ma|db|r ?[\d.]+)\b", text) for text in options)
    return "touchstone" if states_format and _NUMBERS.fullmatch(first) else "table"


def is_mostly_numbers(lines: list[str]) -> bool:
    """True of a table, and not of a spec or of prose."""
    texts = [text for text in _content(lines[:SAMPLE_LINES]) if not text.startswith(("#", "%"))]
    rows = sum(bool(_NUMBERS.fullmatch(text)) for text in texts)
    return rows > 0 and 2 * rows >= len(texts)
