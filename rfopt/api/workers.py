"""Spreads tasks over processes or machines, through joblib."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rfopt.errors import InputError

CONNECT_SECONDS = 10


@contextmanager
def cluster(scheduler: str | None) -> Iterator[None]:
    """Inside it, joblib uses the Dask scheduler at this address, if there is one."""
    if scheduler is None:
        yield
        return
    from joblib import parallel_config

    try:
        from distributed import Client

        client = Client(scheduler, timeout=CONNECT_SECONDS)
    except ImportError:
        raise InputError("a scheduler needs Dask. Install it: pip install 'rfopt[dask]'") from None
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: {error}. Check the address.") from None
    with client, parallel_config(backend="dask"):
        yield


def shares_this_disk() -> bool:
    from joblib.parallel import get_active_backend

    return type(get_active_backend()[0]).__module__ == "joblib._parallel_backends"


def results_of(
    work: Callable[[Any], Any], tasks: Iterable[Any], jobs: int | None
) -> Generator[Any, None, None]:
    """As they finish. Only a few tasks and results are held at a time."""
    from joblib import Parallel, delayed

    parallel = Parallel(jobs, return_as="generator_unordered", max_nbytes=None)
    yield from parallel(map(delayed(work), tasks))
