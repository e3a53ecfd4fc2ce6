"""`python -m solver`."""

import gc
import os
import signal
import sys

from solver.cli import main

if __name__ == "__main__":
    # The libraries make many objects that live until the end. Looking for garbage among them, as
    # they load and again at exit, would take a sixth of a short solve's time.
    gc.set_threshold(100_000)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as cleanly as on Ctrl-C
    try:
        status = main()
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os._exit(141)
    gc.freeze()
    sys.exit(status)
