"""`rfopt match`."""

from typing import Any

import click

from rfopt.cli.common import command, picture_options
from rfopt.cli.runs import run_specs, spec_options


@command
@spec_options
@click.option("--max-parts", "--parts", type=int, metavar="N", help="The most parts that a search may use.")
@click.option("--pick", type=int, metavar="N", help="Take a search's best design of N parts.")
@click.option("--dc", metavar="WHAT", help="What a search's network does to DC: passes, blocks or no-short.")
@click.option("--package", metavar="SIZE", help="Real parts on a real board: 0402, 0603, leaded and so on.")
@click.option("--pads", metavar="A,B,C", help="The load was measured through links on these: shunt,series.")
@click.option("--method", help="auto, gradient-descent, levenberg-marquardt or minimax.")
@click.option(
    "--maximize", metavar="WHAT", help="auto (on built boards), margin (on the typical one), or yield."
)
@picture_options
def match(**options: Any) -> int:
    """Tune or find a network.

    SPEC is a YAML spec, or a load's file with --band. Results go to results/NAME/.
    """
    return run_specs("match", **options)
