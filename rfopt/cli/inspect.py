"""`rfopt inspect`."""

from pathlib import Path
from typing import Any

import click

from rfopt.cli.common import MET, band_option, columns_option, command, deliver
lazy from rfopt.api import inspecting


@command
@click.argument("file", type=click.Path(path_type=Path))
@band_option
@click.option("--goal", metavar="DB", help="The return loss for the limit (30) and for bandwidths (6).")
@click.option("--port", type=int, default=1, help="Which port of a larger file.")
@click.option("--delay", metavar="TIME", help="A one-way port extension to take out, like 42ps.")
@columns_option
@click.option("--z0", metavar="OHMS", help="The reference of a table's S-parameters, if not 50 ohm.")
def inspect(file: Path, out: Path | None, as_json: bool, plots: bool, **options: Any) -> int:
    """Show what a file holds, and the best match that physics allows.

    The plot goes to results/NAME-inspect/.
    """
    deliver(inspecting.inspect(file, **options), out, as_json, f"{file.stem}-inspect", plots=plots)
    return MET
