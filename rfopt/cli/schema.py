"""`rfopt schema`."""

import json

import click


@click.command()
def schema() -> None:
    """Print the JSON Schema of a spec, for an editor."""
    from rfopt.spec.schema import spec_schema

    click.echo(json.dumps(spec_schema(), indent=1))
