"""`rfopt check`."""

from pathlib import Path
from typing import Any

import click

import rfopt
from rfopt.cli.common import MET, MISSED, command, deliver, spec_options


@command
@click.argument("spec", type=click.Path(path_type=Path))
@spec_options
def check(spec: Path, out: Path | None, as_json: bool, **options: Any) -> int:
    """Evaluate a design as written. Results go to results/NAME-check/."""
    result = rfopt.check(spec, **options)
    deliver(result, out, as_json, f"{spec.stem}-check")
    return MET if result.met else MISSED
