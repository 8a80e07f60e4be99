"""The keys that `parts` and a package give to each part of a design."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any

from rfopt.circuit.catalogue import PartSpec
from rfopt.circuit.component import Component, is_same
from rfopt.circuit.lumped import Capacitors, Inductors, Lumped, Resistors
from rfopt.circuit.measured_part import MeasuredPart
from rfopt.circuit.packages import PACKAGE, PACKAGES
from rfopt.errors import InputError
from rfopt.grammar import Node, fields_of, node

# These say which values may be chosen, and nothing about a part once its value is known.
_CHOOSING_KEYS = ("range", "values")
_RIVALS = {"cp": "srf", "srf": "cp", "kit": "values"}  # a part with the second takes no default for the first


@dataclass(frozen=True, kw_only=True)
class Parts(Node):
    """Defaults for every L, C and R of the network. An element's own key wins."""

    L: Annotated[Inductors | None, node(Inductors)] = None
    C: Annotated[Capacitors | None, node(Capacitors)] = None
    R: Annotated[Resistors | None, node(Resistors)] = None
    package: Annotated[str | None, PACKAGE] = None

    def setting(self, part: Component, key: str) -> Any:
        """The part's own value of a key, else the default for its kind."""
        own = getattr(part, key, None)
        return getattr(getattr(self, part.main_key, None), key, None) if own is None else own

    def _defaults(self, part: Component) -> dict[str, Any]:
        """A measured part has its own loss, so it takes only the tolerance and ratings of its kind."""
        if not isinstance(part, Lumped | MeasuredPart):
            return {}
        kind = getattr(self, part.designator) or PartSpec()
        keys = [field.name for field in fields(PartSpec if isinstance(part, MeasuredPart) else kind)]
        own = {key: getattr(kind, key) for key in keys if key not in _CHOOSING_KEYS}
        if part.setting_key:  # a tunable part is not one of the package's chips, nor of a kit
            return {key: value for key, value in own.items() if key not in ("package", "kit", "reels")}
        return own | {"package": kind.package or self.package}

    def taken_from(self, part: Component) -> Component:
        """The inverse of `applied_to`, so that a change to `parts` still reaches a saved design."""
        inherited = [key for key, value in self._defaults(part).items() if is_same(getattr(part, key), value)]
        own = replace(part, **dict.fromkeys(inherited))
        if not part.package_keys:
            return own
        bare = replace(own, **dict.fromkeys(part.package_keys))
        # A key that equals the package's has to stay if `parts` would give it another value.
        wanted, restored = (fields_of(self._completed(each)).values() for each in (part, bare))
        return bare if all(map(is_same, wanted, restored, strict=True)) else own

    def _completed(self, part: Component) -> Component:
        defaults = self._defaults(part)
        if part.main_key not in part.tuned():
            defaults.pop("kit", None)
        part = _with_defaults(part, defaults)
        return _with_defaults(part, _from_package(part))

    def applied_to(self, part: Component) -> Component:
        if getattr(part, "kit", None) and part.main_key not in part.tuned():
            raise InputError(
                "a fixed value cannot come from a kit. Write 'tune', or {file: ...} for one part.", ("kit",)
            )
        part = self._completed(part)
        if hasattr(part, "q"):
            part.require_with("q_at", "q")
            part.require_with("q_exponent", "q_at")
        return part


def _with_defaults(part: Component, defaults: Mapping[str, Any]) -> Component:
    missing = {
        key: value
        for key, value in defaults.items()
        if value is not None and getattr(part, key) is None and getattr(part, _RIVALS.get(key, key)) is None
    }
    return replace(part, **missing)


def _from_package(part: Component) -> dict[str, Any]:
    """A measured part has its own loss. A written `q` is constant, so it takes no `q_at` from here."""
    if not isinstance(part, PartSpec) or part.package is None:
        return {}
    keys = dict(PACKAGES[part.package].keys[part.designator])
    if isinstance(part, MeasuredPart) or getattr(part, "kit", None):
        return {"tolerance": keys["tolerance"]}
    return keys | ({"q_at": None} if getattr(part, "q", None) else {})


NO_DEFAULTS = Parts()
