"""A component's value in words, for schematics and lists of parts."""

from rfopt.circuit.component import Component
from rfopt.circuit.elements import Transformer
from rfopt.circuit.lines import Run, Stub
from rfopt.units import engineering


def value_text(part: Component, digits: int = 4) -> str:
    def quantity(key: str) -> str:
        return engineering(getattr(part, key), part.unit_of(key), digits)

    if isinstance(part, Transformer):
        return f"{quantity('turns')}:1"
    if isinstance(part, Run):
        kind = f"{part.stub} stub" if isinstance(part, Stub) else "line"
        length = f"{quantity('degrees')} at {quantity('at')}" if part.length is None else quantity("length")
        return f"{kind} {quantity('z0')} {length}"
    return part.measurement.name if part.measurement else quantity(part.main_key)
