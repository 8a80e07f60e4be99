"""The command line: one file per command, each of which parses, calls and prints."""

import click

from rfopt import __version__
from rfopt.cli.check import check
from rfopt.cli.fit import fit
from rfopt.cli.inspect import inspect
from rfopt.cli.match import match
from rfopt.cli.schema import schema
from rfopt.cli.tune import tune


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="rfopt")
def main() -> None:
    """Tune, find and check RF matching networks, and fit curves.

    Exit status: 0 every goal met, 1 a goal missed, 2 bad input, 3 an internal error, 130 interrupted.
    """


for command in (match, check, tune, inspect, fit, schema):
    main.add_command(command)
