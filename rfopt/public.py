"""Every name that `import rfopt` offers."""

from rfopt.api.batches import BatchResult, check_many, match_many
from rfopt.api.fitting import FitResult, fit
from rfopt.api.inspecting import InspectResult, inspect
from rfopt.api.matching import Interrupted, MatchResult, check, match
from rfopt.api.prepared import Prepared, prepare
from rfopt.circuit.block import Antenna, Block
from rfopt.circuit.board import Board
from rfopt.circuit.build import Build
from rfopt.circuit.defaults import Parts
from rfopt.circuit.elements import Series, Shunt, Transformer
from rfopt.circuit.ladder import Ladder
from rfopt.circuit.lines import Line, Microstrip, Stub
from rfopt.circuit.lumped import Capacitor, Capacitors, Inductor, Inductors, Resistor, Resistors
from rfopt.circuit.measured_part import MeasuredPart
from rfopt.circuit.microstrip import Substrate
from rfopt.circuit.model import Model
from rfopt.circuit.multiport import CCCS, CCVS, VCCS, VCVS
from rfopt.circuit.netlist import Branch, Coupling, Port
from rfopt.circuit.parts import InParallel, InSeries, Switch
from rfopt.circuit.search import Search
from rfopt.circuit.states import States
from rfopt.circuit.terminations import Measured, Tabulated
from rfopt.errors import InputError
from rfopt.goals.goal import Goal
from rfopt.goals.metrics import Figure
from rfopt.goals.problem import Mode, Problem, Solver
from rfopt.parameters import Tuned

__all__ = [
    "CCCS",
    "CCVS",
    "VCCS",
    "VCVS",
    "Antenna",
    "BatchResult",
    "Block",
    "Board",
    "Branch",
    "Build",
    "Capacitor",
    "Capacitors",
    "Coupling",
    "Figure",
    "FitResult",
    "Goal",
    "InParallel",
    "InSeries",
    "Inductor",
    "Inductors",
    "InputError",
    "InspectResult",
    "Interrupted",
    "Ladder",
    "Line",
    "MatchResult",
    "Measured",
    "MeasuredPart",
    "Microstrip",
    "Mode",
    "Model",
    "Parts",
    "Port",
    "Prepared",
    "Problem",
    "Resistor",
    "Resistors",
    "Search",
    "Series",
    "Shunt",
    "Solver",
    "States",
    "Stub",
    "Substrate",
    "Switch",
    "Tabulated",
    "Transformer",
    "Tuned",
    "check",
    "check_many",
    "fit",
    "inspect",
    "match",
    "match_many",
    "prepare",
]
