"""What the commands share: options, exit statuses, progress and output."""

import json
import re
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from pathlib import Path
from typing import Any, NoReturn

import click
lazy from rich.console import Console
lazy from rich.progress import Progress

from rfopt.errors import InputError
lazy from rfopt.api.shown import Shown
lazy from rfopt.report.exports.documents import json_text
lazy from rfopt.report.summary.terminal import print_facts

MET, MISSED, BAD_INPUT, INTERNAL_ERROR, INTERRUPTED = 0, 1, 2, 3, 130
QUIET_SECONDS = 0.5  # work that ends sooner shows no progress bar


def command(run: Callable[..., int]) -> click.Command:
    """Makes a command of a function that returns its exit status, with the options for its output."""

    @click.command(name=run.__name__)
    @click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Where to write the results.")
    @click.option(
        "--json", "as_json", is_flag=True, help="Print one JSON document; write files only with --out."
    )
    @click.option("--plots/--no-plots", default=True, help="Without plots and report, saving is far quicker.")
    @wraps(run)
    def guarded(**options: Any) -> None:
        try:
            status = run(**options)
        except InputError as error:
            _fail(str(error), BAD_INPUT, options["as_json"])
        except KeyboardInterrupt:
            _fail("Interrupted.", INTERRUPTED, options["as_json"])
        except Exception as error:
            traceback.print_exc()
            _fail(
                f"Internal error: {error!r}. Please report it, with the input.",
                INTERNAL_ERROR,
                options["as_json"],
            )
        sys.exit(status)

    return guarded


def _bands(_: object, __: object, texts: tuple[str, ...]) -> list[str] | None:
    # A comma between two digits is a decimal mark; any other separates two bands.
    return [band for text in texts for band in re.split(r"(?<!\d),|,(?!\d)", text.strip("[]"))] or None


band_option = click.option(
    "--band", multiple=True, callback=_bands, help="Like 2400..2484MHz; repeat it for more."
)

goal_option = click.option("--goal", metavar="DB", help="A return loss in dB, or METRIC=LIMIT, like vswr=2.")

columns_option = click.option(
    "--columns", metavar="A,B,C", help="What a table's columns hold, like MHz,R,X or Hz,real,imag."
)


def picture_options(run: Callable[..., int]) -> Callable[..., int]:
    def names(_: object, __: object, text: str | None) -> list[str] | None:
        return None if text is None else [name.strip() for name in text.split(",")]

    surface = click.option(
        "--surface", metavar="A,B", callback=names, help="Also plot the cost over two values."
    )
    animate = click.option("--animate", is_flag=True, help="Also write a GIF of the solver's path.")
    return surface(animate(run))


def assignments(_: object, __: object, texts: tuple[str, ...]) -> dict[str, str]:
    """The values of a repeated NAME=VALUE option."""
    if wrong := [text for text in texts if "=" not in text]:
        raise click.BadParameter(f"{wrong[0]!r} is not NAME=VALUE.")
    return {name.strip(): value for name, _, value in (text.partition("=") for text in texts)}


def _fail(message: str, status: int, as_json: bool) -> NoReturn:
    say(message)
    if as_json:
        click.echo(json.dumps({"error": message}))
    sys.exit(status)


def say(message: str) -> None:
    click.echo(message, err=True)


def results_folder(out: Path | None, as_json: bool, name: str) -> Path | None:
    """`out`, or by default results/`name`. With --json, nothing is saved by default."""
    return out or (None if as_json else Path("results", name))


def deliver(result: Shown, out: Path | None, as_json: bool, name: str, **saving: Any) -> None:
    """Prints a result, and saves it in its folder."""
    folder = results_folder(out, as_json, name)
    show(result, as_json, lambda: folder and result.save(folder, **saving))


def show(result: Shown, as_json: bool, save: Callable[[], Path | None]) -> None:
    """`save` gives the folder of the results. It runs after the printing, since plots are slow."""
    try:
        if not as_json:
            print_facts(result.facts())
        for warning in result.warnings:
            say(f"Warning: {warning}")
    finally:  # a failure or Ctrl-C while printing must not cost the files
        folder = save()
    if folder:
        click.echo(f"Results are in {folder}", err=as_json)
    if as_json:
        click.echo(json_text(result.to_dict()), nl=False)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """A bar on standard error, if that is a terminal and the work takes a while."""
    began = time.perf_counter()
    bar: Any = None
    with ExitStack() as stack:

        def update(task: str, share: float) -> None:
            nonlocal bar
            if not sys.stderr.isatty() or time.perf_counter() - began < QUIET_SECONDS:
                return
            if bar is None:
                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                bar.add_task(task, total=1)
            bar.update(bar.task_ids[0], description=task, completed=share)

        yield update
