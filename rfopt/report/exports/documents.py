"""What all JSON documents share."""

import json
import math
from typing import Any

FORMAT = 1  # rises when a key changes its meaning or goes away


def json_text(document: Any) -> str:
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def finite_or_none(value: float) -> float | None:
    """JSON has no NaN or infinity."""
    return float(value) if math.isfinite(value) else None
