"""Spreads tasks over processes or machines, through joblib."""

import logging
import signal
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, closing, contextmanager
from itertools import chain, islice, starmap
from typing import Any

lazy from distributed import Client
lazy from joblib import Parallel, delayed, parallel_config
lazy from joblib.parallel import get_active_backend

from rfopt.errors import InputError

CONNECT_SECONDS = 10


@contextmanager
def cluster(scheduler: str | None) -> Iterator[None]:
    """Inside it, joblib uses the Dask scheduler at this address, if there is one."""
    if scheduler is None:
        yield
        return
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)
    except ImportError:
        raise InputError("a scheduler needs Dask. Install it: pip install distributed") from None
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: {error}. Check the address.") from None
    with client, parallel_config(backend="dask"):
        yield


def shares_this_disk() -> bool:
    return type(get_active_backend()[0]).__module__ == "joblib._parallel_backends"


def results_of(
    work: Callable[[Any], Any], tasks: Iterable[Any], jobs: int | None, lost: Callable[[Any], Any]
) -> Generator[Any]:
    """Yields results as they finish. Only a few tasks and results are held at a time.

    When a worker dies, joblib ends every task under way and does not say which one killed it. So each
    runs again alone, and `lost` gives the result of any whose worker dies a second time.
    """
    waiting, under_way = enumerate(tasks), dict[int, Any]()
    while True:
        try:
            yield from _tracked(work, waiting, under_way, jobs)
            return
        except BrokenExecutor:
            logging.getLogger("rfopt").warning("A worker was killed. The runs under way start again.")
        for place, task in list(under_way.items()):
            try:
                yield from _tracked(work, [(place, task)], {}, jobs)
            except BrokenExecutor:
                yield lost(task)
        under_way.clear()


def _tracked(
    work: Callable[[Any], Any], tasks: Iterable[tuple[int, Any]], under_way: dict[int, Any], jobs: int | None
) -> Generator[Any]:
    """`under_way` holds the tasks that were handed out and have not come back."""

    def handed_out(place: int, task: Any) -> Any:
        under_way[place] = task
        return delayed(_numbered)(work, place, task)

    parallel = Parallel(jobs, return_as="generator_unordered", max_nbytes=None)
    calls = starmap(handed_out, tasks)
    first = list(islice(calls, 1))  # taken now, so that a batch ends even if no worker can start
    if not first:
        return
    with _ignoring_ctrl_c():
        starting = parallel([delayed(int)()])  # any task starts every worker
    list(starting)
    with closing(parallel(chain(first, calls))) as results:
        for place, result in results:
            del under_way[place]
            yield result


def _numbered(work: Callable[[Any], Any], place: int, task: Any) -> tuple[int, Any]:
    return place, work(task)


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """Workers started inside it ignore Ctrl-C too, and so print no traceback. Their parent ends them."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():  # no other may set a handler
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield
