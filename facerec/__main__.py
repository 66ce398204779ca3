"""The `facerec` program."""

import gc
import os
import signal
import sys


def main() -> None:
    # By default OpenBLAS's idle threads spin for tens of milliseconds, on cores that the workers need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    if sys.platform == "linux":
        os.environ.setdefault("FACEREC_START_METHOD", "fork")
    from facerec.parallel.cores import quota

    if cores := quota():  # OpenBLAS would start a thread for each of the host's cores
        os.environ.setdefault("OPENBLAS_NUM_THREADS", str(cores))
    gc.set_threshold(100_000)  # importing makes many objects and no garbage
    try:
        from facerec.cli.app import run

        status = run()
    except KeyboardInterrupt:
        status = None
    if status is None:
        gc.collect()  # ends the workers of any unfinished job
        # Dying by the signal, rather than exiting, tells a shell loop or make to stop too.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    gc.freeze()  # spares a last collection of everything
    sys.exit(status)


if __name__ == "__main__":
    main()
