"""`python -m solver`."""

import gc
import os
import sys

if __name__ == "__main__":
    # `python -m` looks for modules in the current folder first, where a user's own resources.py or
    # signal.py would stand in for ours. Only a checkout has to be searched.
    in_checkout = __file__ == f"{sys.path[0]}{os.sep}solver{os.sep}__main__.py"
    if not (in_checkout or sys.flags.safe_path):
        del sys.path[0]
        os.environ["PYTHONSAFEPATH"] = "1"  # for the processes of a batch

    import signal

    from solver.cli import main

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
