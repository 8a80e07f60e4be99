"""`rfopt fit`."""

from pathlib import Path
from typing import Any

import click

from rfopt.cli.common import MET, MISSED, assignments, columns_option, command, deliver, picture_options
lazy from rfopt.api import fitting


@command
@click.argument("data", type=click.Path(path_type=Path))
@click.option(
    "--model", required=True, help="A formula, a built-in model, or a circuit (a name or a YAML file)."
)
@click.option(
    "--x", "inputs", multiple=True, metavar="COLUMN", help="An input column; NAME=COLUMN renames it."
)
@click.option("--y", multiple=True, metavar="COLUMN", help="The output column; twice for real and imaginary.")
@click.option("--weights", metavar="COLUMN", help="Each point's weight, like 1/sigma^2.")
@click.option("--sigma", metavar="COLUMN", help="Each point's known error, or one number for all.")
@click.option(
    "--start", multiple=True, metavar="NAME=VALUE", callback=assignments, help="A parameter's start."
)
@click.option("--bounds", multiple=True, metavar="NAME=LOW..HIGH", callback=assignments, help="Its bounds.")
@click.option(
    "--fix", "fixed", multiple=True, metavar="NAME=VALUE", callback=assignments, help="Holds it fixed."
)
@click.option("--degree", type=int, help="Of a polynomial.")
@click.option("--robust", is_flag=True, help="Give outliers little weight.")
@click.option("--test", metavar="SHARE", help="Hold back this share of the points, like 0.3.")
@click.option("--split", help="Which points to hold back: random, or order (the last).")
@click.option("--band", help="For a measurement: fit only these frequencies.")
@columns_option
@click.option("--fixture", help="For a circuit: how a two-port was measured, series or shunt.")
@click.option(
    "--method", help="auto, gradient-descent, stochastic-gradient-descent, newton or levenberg-marquardt."
)
@click.option("--learning-rate", metavar="RATE", help="A fixed rate in place of the dynamic one.")
@click.option("--max-iterations", type=int, help="The most steps to take.")
@click.option("--batch-size", type=int, help="Points in a mini-batch.")
@click.option("--seed", type=int, help="The same seed gives the same result.")
@picture_options
def fit(
    data: Path,
    model: str,
    y: tuple[str, ...],
    out: Path | None,
    as_json: bool,
    plots: bool,
    surface: Any,
    animate: bool,
    **options: Any,
) -> int:
    """Fit a model to a table, or a circuit to a measurement. Results go to results/NAME-fit/.

    Built-in models: line, polynomial N, linear, logistic, exponential, gaussian, lorentzian.
    Resonators: resonator-reflection, resonator-transmission, resonator-notch.
    Circuits: series-rlc, parallel-rlc, inductor, capacitor, crystal, transducer.
    """
    result = fitting.fit(model, data, y or None, **options)
    deliver(result, out, as_json, f"{data.stem}-fit", plots=plots, surface=surface, animate=animate)
    return MET if result.converged else MISSED
