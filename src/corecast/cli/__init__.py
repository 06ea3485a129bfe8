"""The `corecast` command: however it fails, the user gets one line and no traceback."""

import atexit
import gc
import os
import signal
import sys
from contextlib import suppress
from typing import Any, NoReturn

from corecast.errors import InputError

_INTERRUPTED = 128 + signal.SIGINT


def main() -> None:
    interrupts, verdict = _note_interrupts(), 0
    try:
        try:
            _run()
        except SystemExit as ended:
            # Typer answers a closed pipe with 1, which is also a gate's verdict.
            if not isinstance(ended.__context__, BrokenPipeError):
                verdict = int(ended.code or 0)
                raise
        finally:
            if sys.stdout:
                sys.stdout.flush()  # or else a full disk would show only as Python exits
    except BaseException as error:
        # A library that is loading may turn the interrupt into an error of its own.
        if interrupts:
            _exit("corecast: interrupted.", _INTERRUPTED)
        if isinstance(error, BrokenPipeError):  # `head` has what it wants
            _exit("", verdict)
        if isinstance(error, InputError | OSError):
            _exit(f"corecast: error: {_explained(error)}", 1)
        raise


def __getattr__(name: str) -> Any:
    """The commands are imported late, so that Ctrl-C meanwhile is caught too."""
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from corecast.cli.commands import app

    return app


def _run() -> None:
    from corecast.cli.commands import app

    if sys.stdout is None:
        sys.stdout = open(os.devnull, "w")  # noqa: PTH123, SIM115
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    if sys.argv[1:2] != ["run"]:
        # The matrices are small, so further threads would only spin.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        # Collecting while the libraries load, and again at exit, would take a fifth of the time.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    app()


def _note_interrupts() -> list[bool]:
    interrupts: list[bool] = []

    def note(*_: object) -> None:
        interrupts.append(True)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, note)
    return interrupts


def _explained(error: InputError | OSError) -> str:
    from corecast.outputs import NO_ROOM, WriteError

    if isinstance(error, InputError):
        return str(error)
    if error.filename:
        return f"{error.filename}: cannot be used ({error.strerror}). Check the path."
    # Files are written through `outputs`, which names them.
    return str(WriteError("standard output", error) if error.errno in NO_ROOM else error)


def _exit(message: str, code: int) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(OSError):
        print(message, end="\n" * bool(message), file=sys.stderr, flush=True)
    # Python flushes once more at exit, which must go nowhere.
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    sys.exit(code)
