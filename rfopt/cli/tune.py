"""`rfopt tune`."""

import sys
from pathlib import Path
from typing import Any

import click

from rfopt.cli.common import BAD_INPUT, band_option, goal_option, say
from rfopt.errors import InputError
lazy from rfopt.live.server import listening
lazy from rfopt.live.workbench import Workbench


@click.command()
@click.argument("spec", type=click.Path(path_type=Path))
@band_option
@goal_option
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Where Save writes.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any that is free.")
@click.option("--browser/--no-browser", default=True, help="Open the page, or only print its address.")
def tune(spec: Path, out: Path | None, port: int, browser: bool, **options: Any) -> None:
    """Tune by hand in the browser, until Ctrl-C.

    SPEC is a spec, a saved design.yaml, or a load's file with --band. Save writes to results/NAME-tuned/.
    """
    try:
        server, address = listening(
            Workbench(spec, options, out or Path("results", f"{spec.stem}-tuned")), port
        )
    except InputError as error:
        say(str(error))
        sys.exit(BAD_INPUT)
    click.echo(address)
    if browser:
        click.launch(address)
    server.serve_forever()
