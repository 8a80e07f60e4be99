"""`rfopt check`."""

from typing import Any

from rfopt.cli.common import command
from rfopt.cli.runs import run_specs, spec_options


@command
@spec_options
def check(**options: Any) -> int:
    """Evaluate a design as written, with yield and stress.

    Results go to results/NAME-check/.
    """
    return run_specs("check", **options)
