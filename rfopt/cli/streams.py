"""Standard streams that never stop a run, whether they are closed, full or limited to a code page."""

import errno
import io
import os
import sys
from typing import Any, BinaryIO, Literal, TextIO, cast

_READER_LEFT = (errno.EPIPE, errno.EINVAL)  # Windows reports a closed pipe as EINVAL


class Output(io.BufferedIOBase):
    """Discards everything after a failed write. `failure` is its error, unless the reader just left."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.failure: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            self.stream.buffer.write(data)
            self.stream.buffer.flush()
        except OSError as error:
            self.failure = None if error.errno in _READER_LEFT else error
            # Python flushes the stream again at exit, which would fail too and change the status.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
        return len(data)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.stream.fileno()

    def isatty(self) -> bool:
        return self.stream.isatty()


def null_stream(mode: Literal["r", "w"]) -> TextIO:
    """It takes the closed descriptor's number, which a result file or a worker's pipe would get otherwise."""
    descriptor = os.open(os.devnull, os.O_RDWR)
    os.set_inheritable(descriptor, True)
    return os.fdopen(descriptor, mode, closefd=False)


def guard(name: str) -> Output:
    """Replaces `sys.stdout` or `sys.stderr`."""
    stream = getattr(sys, name) or null_stream("w")
    output = Output(stream)
    text = io.TextIOWrapper(cast(BinaryIO, output), stream.encoding, "backslashreplace", write_through=True)
    setattr(sys, name, text)
    return output
