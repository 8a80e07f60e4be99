"""`rfopt match`."""

from pathlib import Path
from typing import Any

import click

import rfopt
from rfopt.cli.common import (
    INTERRUPTED,
    MET,
    MISSED,
    command,
    deliver,
    picture_options,
    progress_bar,
    spec_options,
)


@command
@click.argument("spec", type=click.Path(path_type=Path))
@spec_options
@click.option("--max-parts", "--parts", type=int, metavar="N", help="The most parts that a search may use.")
@click.option("--pick", type=int, metavar="N", help="Take a search's best design of N parts.")
@click.option("--method", help="auto, gradient-descent, levenberg-marquardt or minimax.")
@click.option("--maximize", metavar="WHAT", help="margin (the default), or yield.")
@picture_options
def match(
    spec: Path, pick: int | None, out: Path | None, as_json: bool, surface: Any, animate: bool, **options: Any
) -> int:
    """Tune or find a network. SPEC is a YAML spec, or a load's file with --band. Results go to
    results/NAME/.
    """
    try:
        with progress_bar() as progress:
            result = rfopt.match(spec, progress=progress, **options)
    except rfopt.Interrupted as interrupt:
        deliver(interrupt.result, out, as_json, spec.stem)
        return INTERRUPTED
    result = result if pick is None else result.pick(pick)
    deliver(result, out, as_json, spec.stem, surface=surface, animate=animate)
    return MET if result.met else MISSED
