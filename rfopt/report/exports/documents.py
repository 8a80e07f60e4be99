"""What all JSON documents share."""

import json
from typing import Any

FORMAT = 1  # rises when a key changes its meaning or goes away


def json_text(document: Any) -> str:
    return json.dumps(document, indent=2, allow_nan=False) + "\n"
