"""What `match` and `check` share: their options, and running one spec or many."""

import gc
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from rfopt.cli.common import (
    INTERRUPTED,
    MET,
    MISSED,
    assignments,
    band_option,
    columns_option,
    deliver,
    goal_option,
    progress_bar,
    results_folder,
    show,
)
lazy from rfopt.api.batches import check_many, match_many
lazy from rfopt.api.matching import Interrupted, check, match
lazy from rfopt.api.planning import is_pattern
lazy from rfopt.api.shown import SAVE_OPTIONS
lazy from rfopt.measured.files import names_data_file

_OPTIONS = [
    click.argument("specs", nargs=-1, required=True, metavar="SPEC..."),
    band_option,
    goal_option,
    click.option("--source", help="The source's impedance, like 12+5j, or its file."),
    click.option("--load", "loads", multiple=True, help="In place of the spec's; 'units/*.s1p' runs each."),
    columns_option,
    click.option(
        "--set",
        "overrides",
        multiple=True,
        metavar="KEY=VALUE",
        callback=assignments,
        help="Overrides the spec, like parts.L.q=30.",
    ),
    click.option("--trials", type=int, metavar="N", help="Simulated boards, for yield."),
    click.option("--seed", type=int, help="The same seed gives the same result."),
    click.option(
        "--jobs", "-j", type=int, metavar="N", help="Processes for many runs; by default, one per core."
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler."),
]


def spec_options(run: Callable[..., int]) -> Callable[..., int]:
    for option in reversed(_OPTIONS):
        run = option(run)
    return run


def run_specs(
    command: str,
    specs: Sequence[str],
    loads: Sequence[str],
    out: Path | None,
    as_json: bool,
    jobs: int | None,
    scheduler: str | None,
    **options: Any,
) -> int:
    if loads and not all(map(names_data_file, specs)):  # the shell has expanded `--load units/*.s1p`
        loads = [*loads, *filter(names_data_file, specs)]
        specs = [spec for spec in specs if not names_data_file(spec)]
    has_one_spec = len(specs) == 1 and not is_pattern(specs[0])
    name = Path(specs[0]).stem + ("-check" if command == "check" else "")
    if has_one_spec and len(loads) < 2 and not any(map(is_pattern, loads)) and scheduler is None:
        folder = f"{name}/{Path(loads[0]).stem}" if loads and names_data_file(loads[0]) else name
        return _run_one(command, specs[0], out, as_json, folder, load=next(iter(loads), None), **options)
    out = results_folder(out, as_json, name if has_one_spec and loads else "")
    return _run_many(
        command, specs, loads, out, as_json, jobs=-1 if jobs is None else jobs, scheduler=scheduler, **options
    )


def _run_many(
    command: str, specs: Sequence[str], loads: Sequence[str], out: Path | None, as_json: bool, **options: Any
) -> int:
    gc.set_threshold(2000)  # the program starts with collections put off, which a long batch cannot afford
    many: Any = match_many if command == "match" else check_many
    try:
        with progress_bar() as progress:
            batch = many(specs, loads or None, out=out, progress=progress, **options)
    except Interrupted as interrupt:
        batch = interrupt.result
    show(batch, as_json, lambda: out if batch.runs else None)
    return int(batch.status) if len(batch.runs) == batch.planned else INTERRUPTED


def _run_one(command: str, spec: str, out: Path | None, as_json: bool, name: str, **options: Any) -> int:
    saving = {key: options.pop(key) for key in SAVE_OPTIONS if key in options}
    pick = options.pop("pick", None)
    try:
        with progress_bar() as progress:
            result = (
                match(spec, progress=progress, **options) if command == "match" else check(spec, **options)
            )
    except Interrupted as interrupt:
        deliver(interrupt.result, out, as_json, name, plots=saving["plots"])
        return INTERRUPTED
    result = result if pick is None else result.pick(pick)
    deliver(result, out, as_json, name, **saving)
    return MET if result.met else MISSED
