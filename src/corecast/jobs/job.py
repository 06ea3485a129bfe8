"""What every workflow script does around its work. Scripts import this module first."""

import atexit
import gc
import json
import os
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from corecast.errors import InputError
from corecast.jobs.earlier import rescue
from corecast.jobs.job_log import ERROR, say
from corecast.jobs.reads import Reads
from corecast.jobs.receipts import Receipt, files_in, spec_of
from corecast.jobs.writes import Writes
from corecast.outputs import BEFORE_REPLACING, replacing_own_files, writing_to

# Collecting garbage while the libraries load, and again at exit, takes a third of a short job.
gc.set_threshold(200_000)
atexit.register(gc.freeze)
# rules/patches.smk has held Ctrl-C back. Until the job has a log, it ends the job without a word.
if signal.SIGINT in signal.pthread_sigmask(signal.SIG_BLOCK, []):
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])


@dataclass(frozen=True)
class Job:
    input: Any
    output: Any
    wildcards: Any
    settings: dict[str, Any]
    """The rule's params, as its receipt will hold them."""
    reads: Reads
    """The way to every file that is not among the rule's inputs."""
    say = staticmethod(say)

    def filling(self, output: str) -> AbstractContextManager[Path]:
        """An empty folder, whose files then go to a directory() output."""
        results = Path(*Path(output).parts[:2])
        return replacing_own_files(Path(output), lambda paths: say(rescue(results, paths)))


def run(main: Callable[[Job], None], snakemake: Any) -> None:
    """Run a script's `main`, with all that it and its libraries print going to the log."""
    spec, log, reads = spec_of(snakemake.params), snakemake.log[0], Reads()
    settings = {key: value for key, value in json.loads(spec).items() if key != "code"}
    try:
        receipt = Receipt.of_log(log)
        with writing_to(log):
            receipt.path.unlink(missing_ok=True)
            _print_to(log)
        # From here on, Ctrl-C lets the job tidy up.
        if signal.getsignal(signal.SIGINT) == signal.SIG_DFL:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        BEFORE_REPLACING.append(Writes(receipt, snakemake.output).guard)
        read = {str(path): reads.digest(path) for path in files_in(snakemake.input)}
        try:
            main(Job(snakemake.input, snakemake.output, snakemake.wildcards, settings, reads))
        except Exception:
            reads.check()  # a file that was being saved is the likelier cause
            raise
        reads.check()
        receipt.write(spec, snakemake.input, read, snakemake.output)
    except KeyboardInterrupt:
        _fail("a job was interrupted. The same command resumes the run.")
    except InputError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error}. Check the disk's free space and the file's permissions.", trace=True)
    except Exception as error:
        _fail(f"a job failed with {error!r}. Its traceback is in {log}", trace=True)


def _print_to(log: str) -> None:
    with Path(log).open("wb") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]


def _fail(message: str, trace: bool = False) -> NoReturn:
    with suppress(OSError):  # the log's disk may be what is full
        if trace:
            traceback.print_exc()
        say(f"{ERROR} {message}")
    sys.exit(1)
