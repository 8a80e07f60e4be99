"""Two-terminal parts and their groups. One grammar serves arms, terminations and fitted circuits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from pathlib import Path
from typing import Annotated

from rfopt import limits
from rfopt.arrays import Array, reciprocal
from rfopt.circuit.component import Batch, Sweep
from rfopt.circuit.lines import Stub
from rfopt.circuit.lumped import Capacitor, ConstantPhase, Inductor, Resistor, TwoTerminal
from rfopt.circuit.measured_part import MeasuredPart
from rfopt.circuit.unfitted import WORDS, Word
from rfopt.grammar import Form, list_of, plain_key, read_one_of, reference_to


def read_part(written: object, folder: Path) -> TwoTerminal:
    written = getattr(written, "as_written", written)
    if isinstance(written, Word):
        return written
    if isinstance(written, str) and plain_key(written) in WORDS:
        return WORDS[plain_key(written)]
    return read_one_of(PART_KINDS, "a part, like {L: 3.3 nH}", written, folder)


PART = Form(read_part, {"anyOf": [reference_to("part"), {"enum": list(WORDS)}]})


@dataclass(frozen=True)
class InSeries(TwoTerminal):
    child = "series"
    series: Annotated[Sequence[TwoTerminal], list_of(PART, limits.PARTS)]

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        return reduce(add, (part.impedance(batch, sweep) for part in self.series))


@dataclass(frozen=True)
class InParallel(TwoTerminal):
    child = "parallel"
    parallel: Annotated[Sequence[TwoTerminal], list_of(PART, limits.PARTS)]

    def admittance(self, batch: Batch, sweep: Sweep) -> Array:
        return reduce(add, (part.admittance(batch, sweep) for part in self.parallel))

    def impedance(self, batch: Batch, sweep: Sweep) -> Array:
        return reciprocal(self.admittance(batch, sweep))


PART_KINDS: dict[str, type[TwoTerminal]] = {
    "R": Resistor,
    "L": Inductor,
    "C": Capacitor,
    "cpe": ConstantPhase,
    "series": InSeries,
    "parallel": InParallel,
    "stub": Stub,
    "file": MeasuredPart,
}
