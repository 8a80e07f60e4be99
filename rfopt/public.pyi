"""The public names as a type checker sees them. Each class's fields also take what a spec would hold."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from rfopt.api.batches import BatchResult as BatchResult
from rfopt.api.batches import check_many as check_many
from rfopt.api.batches import match_many as match_many
from rfopt.api.fitting import FitResult as FitResult
from rfopt.api.fitting import fit as fit
from rfopt.api.inspecting import InspectResult as InspectResult
from rfopt.api.inspecting import inspect as inspect
from rfopt.api.matching import Interrupted as Interrupted
from rfopt.api.matching import MatchResult as MatchResult
from rfopt.api.matching import check as check
from rfopt.api.matching import match as match
from rfopt.api.prepared import Prepared as Prepared
from rfopt.api.prepared import prepare as prepare
from rfopt.circuit import (
    block,
    board,
    build,
    defaults,
    elements,
    ladder,
    lines,
    lumped,
    measured_part,
    microstrip,
    model,
    multiport,
    netlist,
    parts,
    search,
    states,
    terminations,
)
from rfopt.errors import InputError as InputError
from rfopt.goals import goal, problem
from rfopt.goals.metrics import Figure as Figure
from rfopt.goals.metrics import Metric, MetricName
from rfopt.parameters import Tuned as Tuned

_Value = float | str | Tuned

class Goal(goal.Goal):
    def __init__(
        self,
        metric: MetricName | Metric,
        limit: float | str | tuple[float, float],
        band: object = ...,
        weight: float = ...,
        *,
        port: str = ...,
        from_: str = ...,
        to: str = ...,
        target: object = ...,
    ) -> None: ...

class Problem(problem.Problem):
    def __init__(
        self,
        *,
        source: object = ...,
        load: object = ...,
        ports: Mapping[str, object] = ...,
        builds: Sequence[object] = ...,
        band: object = ...,
        goals: Sequence[goal.Goal | Mapping[str, Any]] = ...,
        modes: Mapping[str, object] = ...,
        network: Sequence[object] = ...,
        circuit: Sequence[object] = ...,
        parts: object = ...,
        board: object = ...,
        substrate: object = ...,
        power: float | str = ...,
        solver: object = ...,
    ) -> None: ...

class Model(model.Model):
    def __init__(
        self,
        function: Callable[..., Any],
        frequencies: ArrayLike,
        values: Mapping[str, _Value] = ...,
        *,
        name: str = ...,
    ) -> None: ...

class Branch(netlist.Branch):
    def __init__(self, nodes: Sequence[str | Sequence[str]], part: object) -> None: ...

class Port(netlist.Port):
    def __init__(self, impedance: object = ..., nodes: Sequence[str] = ...) -> None: ...

class Coupling(netlist.Coupling):
    def __init__(self, couple: Sequence[str], k: _Value, *, name: str = ...) -> None: ...

class Inductor(lumped.Inductor):
    def __init__(self, L: _Value, **keys: object) -> None: ...

class Inductors(lumped.Inductors):
    def __init__(self, **keys: object) -> None: ...

class Capacitor(lumped.Capacitor):
    def __init__(self, C: _Value, **keys: object) -> None: ...

class Capacitors(lumped.Capacitors):
    def __init__(self, **keys: object) -> None: ...

class Resistor(lumped.Resistor):
    def __init__(self, R: _Value, **keys: object) -> None: ...

class Resistors(lumped.Resistors):
    def __init__(self, **keys: object) -> None: ...

class VCCS(multiport.VCCS):
    def __init__(self, gm: _Value, **keys: object) -> None: ...

class VCVS(multiport.VCVS):
    def __init__(self, gain: _Value, **keys: object) -> None: ...

class CCCS(multiport.CCCS):
    def __init__(self, gain: _Value, **keys: object) -> None: ...

class CCVS(multiport.CCVS):
    def __init__(self, r: _Value, **keys: object) -> None: ...

class Series(elements.Series):
    def __init__(self, series: object) -> None: ...

class Shunt(elements.Shunt):
    def __init__(self, shunt: object) -> None: ...

class Transformer(elements.Transformer):
    def __init__(self, turns: _Value, **keys: object) -> None: ...

class InSeries(parts.InSeries):
    def __init__(self, series: Sequence[object]) -> None: ...

class InParallel(parts.InParallel):
    def __init__(self, parallel: Sequence[object]) -> None: ...

class Ladder(ladder.Ladder):
    def __init__(self, network: Sequence[object]) -> None: ...

class Line(lines.Line):
    def __init__(self, **keys: object) -> None: ...

class Microstrip(lines.Microstrip):
    def __init__(self, **keys: object) -> None: ...

class Stub(lines.Stub):
    def __init__(self, stub: str, **keys: object) -> None: ...

class Block(block.Block):
    def __init__(self, block: object, **keys: object) -> None: ...

class Antenna(block.Antenna):
    def __init__(self, antenna: object, radiation_efficiency: object = ..., **keys: object) -> None: ...

class MeasuredPart(measured_part.MeasuredPart):
    def __init__(self, file: object, fixture: str = ..., **keys: object) -> None: ...

class Measured(terminations.Measured):
    def __init__(self, file: object, port: int = ..., delay: float | str = ..., **keys: object) -> None: ...

class Tabulated(terminations.Tabulated):
    def __init__(self, table: object, conjugate: bool = ...) -> None: ...

class States(states.States):
    def __init__(self, states: Mapping[str, object]) -> None: ...

class Search(search.Search):
    def __init__(self, max_parts: int | None = ..., pads: Sequence[str] = ..., **keys: object) -> None: ...

class Parts(defaults.Parts):
    def __init__(self, **keys: object) -> None: ...

class Board(board.Board):
    def __init__(self, **keys: object) -> None: ...

class Build(build.Build):
    def __init__(self, *, fitted: Sequence[object] | str, measured: object) -> None: ...

class Mode(problem.Mode):
    def __init__(self, **keys: object) -> None: ...

class Switch(parts.Switch):
    def __init__(self, switch: Sequence[object], **keys: object) -> None: ...

class Substrate(microstrip.Substrate):
    def __init__(self, **keys: object) -> None: ...

class Solver(problem.Solver):
    def __init__(self, **keys: object) -> None: ...
