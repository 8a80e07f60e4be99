"""`rfopt schema`."""

import json

import click

lazy from rfopt.spec.schema import spec_schema


@click.command()
def schema() -> None:
    """Print the JSON Schema of a spec, for an editor."""
    click.echo(json.dumps(spec_schema(), indent=1))
