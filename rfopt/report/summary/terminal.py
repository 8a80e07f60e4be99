"""Facts as text for a terminal."""

import io

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from rfopt.report.summary.facts import Facts, Schematic, Table
from rfopt.report.summary.text_schematic import text_schematic

_CELL_STYLES = {"met": "green", "missed": "bold red", "error": "bold red"}
_VERDICT_STYLES = {True: "bold green", False: "bold red", None: "bold"}
_RULE_UNDER_HEAD = box.Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)
_UNWRAPPED = 1000  # a pipe or a log has no width to fit


def _text(words: str, style: str = "") -> Text:
    """Never markup, and with no control character that a terminal would obey."""
    return Text("".join(c if c.isprintable() or c == "\n" else "?" for c in words), style)


def _table(table: Table) -> RichTable:
    shown = RichTable(box=_RULE_UNDER_HEAD, show_edge=False, pad_edge=False)
    for column in table.columns:
        shown.add_column(_text(column), overflow="fold")
    for row in table.rows:
        shown.add_row(*(_text(cell, _CELL_STYLES.get(cell, "")) for cell in row))
    return shown


def print_facts(facts: Facts, console: Console | None = None) -> None:
    console = console or Console()
    if not console.is_terminal:
        console.width = _UNWRAPPED
    console.print(_text(facts.verdict, _VERDICT_STYLES[facts.good]))
    after_table = True
    for shown in facts.shown():
        block = text_schematic(shown.network) if isinstance(shown, Schematic) else shown
        stands_apart = isinstance(block, Table) or "\n" in block
        if after_table or stands_apart:
            console.print()
        console.print(_table(block) if isinstance(block, Table) else _text(block))
        after_table = stands_apart


def as_text(facts: Facts) -> str:
    text = io.StringIO()
    print_facts(facts, Console(file=text, force_terminal=False, force_jupyter=False))
    lines = [line.rstrip() for line in text.getvalue().splitlines()]
    return "\n".join(lines + [f"Warning: {warning}" for warning in facts.warnings])
