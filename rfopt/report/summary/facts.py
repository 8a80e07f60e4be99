"""One set of facts about a result, which the terminal, the notebook and the report all show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rfopt.circuit.elements import Network
from rfopt.circuit.netlist import Port


@dataclass(frozen=True)
class Table:
    """A column that is empty in every row is not shown."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def trimmed(self) -> Table:
        kept = [k for k in range(len(self.columns)) if any(row[k] for row in self.rows)]
        return Table(
            self.title, [self.columns[k] for k in kept], [[row[k] for k in kept] for row in self.rows]
        )


@dataclass(frozen=True)
class Schematic:
    """Each view draws the network in its own way."""

    network: Network
    ports: Mapping[str, Port] | None = None  # needed to draw a circuit


Block = Table | Schematic | str  # text is a paragraph


@dataclass(frozen=True)
class Facts:
    """`good` is None where there is nothing to pass or fail. Only the report shows the sections' titles."""

    verdict: str
    good: bool | None
    sections: Mapping[str, Sequence[Block]]
    warnings: Sequence[str] = ()

    def shown(self, *titles: str) -> list[Block]:
        """The blocks that hold anything, of these sections or of all."""
        blocks = [block for title in titles or self.sections for block in self.sections[title]]
        filled = [block for block in blocks if (block.rows if isinstance(block, Table) else block)]
        return [block.trimmed() if isinstance(block, Table) else block for block in filled]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """A share below 1 is never rounded up to 100%."""
    return f"{100 * (min(share, 0.999) if share < 1 - 1e-9 else share):.1f}%"
