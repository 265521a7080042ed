"""The process of the `naga` command, set up for a quick start and a quick end."""

import atexit
import gc
import io
import os
import signal
import sys


def start() -> int:
    status: int | None = None
    atexit.register(lambda: _leave(status))  # registered first, so it runs last
    # Threads for linear algebra take longer to start than all our matrices take to solve.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # finding none still reads every package
    gc.set_threshold(50_000)  # studies make many objects and little garbage
    # Python has None for a stream that the shell closed.
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")

    from naga_cli.main import main

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = main()
    return status


def _leave(status: int | None) -> None:
    """Without freeing every module, which takes a tenth as long as a short command."""
    if status is not None:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)


if __name__ == "__main__":
    sys.exit(start())
