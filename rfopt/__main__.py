"""The `rfopt` program: the command line, in a process that is set up for a short life."""

import gc
import os
import sys
import traceback

import click

from rfopt.cli import main, streams
from rfopt.cli.common import BAD_INPUT, INTERNAL_ERROR, INTERRUPTED, say


def _status() -> int:
    """Click and Python would end these failures with 1, which is the status of a missed goal."""
    try:
        return int(main(prog_name="rfopt", standalone_mode=False) or 0)
    except SystemExit as ended:
        return int(ended.code or 0)
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except click.Abort, KeyboardInterrupt:
        return INTERRUPTED
    except Exception:
        traceback.print_exc()
        return INTERNAL_ERROR


def run() -> None:
    # Starting BLAS's threads, which rfopt does not use, and collecting garbage among NumPy's and
    # SciPy's imports would each take as long as a small match.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(600_000)
    sys.stdin = sys.stdin or streams.null_stream("r")
    output = streams.guard("stdout")
    streams.guard("stderr")
    status = _status()
    if output.failure:
        say(f"cannot write to standard output: {output.failure.strerror}.")
        status = max(status, BAD_INPUT)
    gc.freeze()  # spares the last collection, at exit
    sys.exit(status)


if __name__ == "__main__":
    run()
