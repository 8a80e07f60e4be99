"""What a network does to DC, which decides whether a bias needs a further part."""

from collections.abc import Sequence

from rfopt.circuit.elements import Series, Shunt, Transformer
from rfopt.circuit.lines import Stub
from rfopt.circuit.lumped import Capacitor, Resistor, TwoTerminal
from rfopt.circuit.measured_part import MeasuredPart
from rfopt.circuit.parts import InParallel, InSeries
from rfopt.circuit.stages import Element


def _conducts(part: TwoTerminal, resistors_too: bool) -> bool:
    if isinstance(part, InSeries):
        return all(_conducts(member, resistors_too) for member in part.series)
    if isinstance(part, InParallel):
        return any(_conducts(member, resistors_too) for member in part.parallel)
    if isinstance(part, Stub):
        return part.stub == "short"
    if isinstance(part, MeasuredPart):
        return not part.is_capacitor
    return resistors_too or part.R == 0 if isinstance(part, Resistor) else not isinstance(part, Capacitor)


def blocks_dc(network: Sequence[Element]) -> bool:
    """Whether the way from source to load is open."""
    return any(
        isinstance(e, Transformer) or (isinstance(e, Series) and not _conducts(e.part, True)) for e in network
    )


def shorts_dc(network: Sequence[Element]) -> bool:
    """Whether the source sees a short to ground."""
    for element in network:
        if isinstance(element, Transformer) or (
            isinstance(element, Shunt) and _conducts(element.part, False)
        ):
            return True
        if isinstance(element, Series) and not _conducts(element.part, False):
            break
    return False
