"""`rfopt check`."""

from pathlib import Path

import click

import rfopt
from rfopt.cli.common import MET, MISSED, command, deliver


@command
@click.argument("spec", type=click.Path(path_type=Path))
def check(spec: Path, out: Path | None, as_json: bool) -> int:
    """Evaluate a design as written. Results go to results/NAME-check/."""
    result = rfopt.check(spec)
    deliver(result, out, as_json, f"{spec.stem}-check")
    return MET if result.met else MISSED
