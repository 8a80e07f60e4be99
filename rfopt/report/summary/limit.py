"""The summary of the physical limit."""

from collections.abc import Sequence
from typing import Any

from rfopt.analysis.limit import Limit
from rfopt.goals.goal import Band
from rfopt.units import engineering, engineering_range


def bands_text(bands: Sequence[Band], digits: int = 6) -> str:
    return ", ".join(engineering_range(*band, "Hz", digits) for band in bands)


def limit_lines(limit: Limit | None, reached: float | None = None) -> list[str]:
    """`reached` is the return loss of a design, to compare."""
    if limit is None:
        return []
    if limit.remark:
        return [f"Physical limit: no estimate, since {limit.remark}."]
    advice = "" if limit.goal is None else "; more or better parts can do better"
    if limit.is_no_obstacle or limit.figure is None:
        return [f"Physical limit: the load is no obstacle over this band{advice}."]
    first = (
        f"Physical limit (an estimate): no lossless network can exceed {limit.figure:.1f} dB over this band."
    )
    if reached is not None:
        gap = limit.figure - reached
        first += (
            f" This design is {gap:.1f} dB below it."
            if gap > -0.05
            else " This design exceeds it by wasting power."
        )
    return [first, f"{_on_the_goal(limit)} {_on_the_band(limit)}".strip()]


def _on_the_goal(limit: Limit) -> str:
    if limit.goal is None or limit.figure is None:
        return ""
    goal = f"A return loss of {limit.goal:.4g} dB"
    if limit.is_impossible:
        allowance = f": even allowing for calibration error, the ceiling is {limit.ceiling:.1f} dB"
        return f"{goal} is impossible without wasting power{allowance if limit.is_measured else ''}."
    if limit.goal > limit.figure:
        return f"{goal} is likely out of reach, though an error in the data could allow it."
    return f"{goal} is possible, given enough parts." if limit.is_reachable else f"{goal} is not ruled out."


def _on_the_band(limit: Limit) -> str:
    if not limit.widest:
        return ""
    width = engineering(sum(high - low for low, high in limit.widest), "Hz", 3)
    extent = f"at least {width}" if limit.could_be_wider else f"about {width}"
    return f"The widest band for it is {extent}: {bands_text(limit.widest, 5)}."


def limit_document(limit: Limit | None) -> dict[str, Any]:
    if limit is None:
        return {}
    details = {
        "ceiling": limit.ceiling,
        "impossible": limit.is_impossible,
        "widest_band": [list(map(float, band)) for band in limit.widest] or None,
        "remark": " ".join(limit_lines(limit)),
    }
    return {"limit": limit.figure, "limit_details": details}
