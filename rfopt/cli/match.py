"""`rfopt match`."""

from pathlib import Path
from typing import Any

import click

import rfopt
from rfopt.cli.common import MET, MISSED, command, deliver, picture_options, progress_bar


@command
@click.argument("spec", type=click.Path(path_type=Path))
@click.option("--method", help="auto, gradient-descent, levenberg-marquardt or minimax.")
@click.option("--seed", type=int, help="The same seed gives the same result.")
@picture_options
def match(
    spec: Path, method: str | None, seed: int | None, out: Path | None, as_json: bool, **pictures: Any
) -> int:
    """Tune the network of a spec. Results go to results/NAME/."""
    with progress_bar() as progress:
        result = rfopt.match(spec, method=method, seed=seed, progress=progress)
    deliver(result, out, as_json, spec.stem, **pictures)
    return MET if result.met else MISSED
