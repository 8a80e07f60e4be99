"""What the figures assume of the parts and the board."""

from rfopt.circuit.board import Board
from rfopt.circuit.lumped import Capacitor, Inductor
from rfopt.circuit.measured_part import MeasuredPart
from rfopt.circuit.packages import package_for
from rfopt.circuit.tree import components
from rfopt.design.result import Match
from rfopt.grammar import forms
from rfopt.parameters import Uncertain
from rfopt.units import engineering


def model_text(match: Match) -> str:
    problem = match.built
    board, package = problem.actual_board, problem.package
    parts = [
        part
        for _, part in components(problem.netlist)
        if isinstance(part, Inductor | Capacitor | MeasuredPart)
    ]
    if match.round:
        return f"{package} parts on the board that was learned." if package else ""
    if board:
        copper = ", ".join(
            f"{key} {_with_spread(value, forms(Board)[key].unit)}" for key, value in board.given.items()
        )
        subject = f"Generic {package} parts" if package else "Parts as written"
        return f"{subject}, on a board with {copper or 'nothing'}."
    if package:
        return f"Generic {package} parts, with no board: pads, vias and traces are left out."
    if not parts:
        return ""
    suited = package_for(problem.matched_bands[-1][1])
    advice = f"For real ones, add `parts: {{package: {suited}}}` or --package {suited}."
    if any(part.is_lossy for part in parts):
        return (
            "The parts have only what is written of them, and the board is ideal: "
            f"a soldered one will differ. {advice}"
        )
    return f"The parts and the board are ideal: soldered ones will differ. {advice}"


def _with_spread(value: float, unit: str) -> str:
    spread = f" +- {engineering(value.spread, unit, 2)}" if isinstance(value, Uncertain) else ""
    return engineering(value, unit, 3) + spread
