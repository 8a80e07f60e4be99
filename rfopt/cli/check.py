"""`rfopt check`."""

from typing import Any

import click

from rfopt.cli.common import command
from rfopt.cli.runs import run_specs, spec_options


@command
@spec_options
@click.option("--fitted", metavar="A,B,C", help="With builds, the parts to predict: 1pF,2.7nH,empty.")
def check(**options: Any) -> int:
    """Evaluate a design as written, with yield and stress.

    Results go to results/NAME-check/.
    """
    return run_specs("check", **options)
