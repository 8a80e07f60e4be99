"""The `rfopt` program: the command line, in a process that is set up for a short life."""

import gc
import os

from rfopt.cli import main


def run() -> None:
    # Starting BLAS's threads, which rfopt does not use, and collecting garbage among NumPy's and
    # SciPy's imports would each take as long as a small match.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    try:
        main(prog_name="rfopt")
    finally:
        gc.freeze()  # spares the last collection, at exit


if __name__ == "__main__":
    run()
