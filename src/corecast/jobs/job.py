"""What every workflow script does around its work. Scripts import this module first."""

import atexit
import gc
import json
import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corecast.errors import InputError
from corecast.jobs.job_log import ERROR, say
from corecast.jobs.receipts import Receipt

# Collecting garbage while the libraries load, and again at exit, takes a third of a short job.
gc.set_threshold(200_000)
atexit.register(gc.freeze)


@dataclass(frozen=True)
class Job:
    input: Any
    output: Any
    wildcards: Any
    settings: dict[str, Any]
    """The rule's spec."""
    say = staticmethod(say)


def run(main: Callable[[Job], None], snakemake: Any) -> None:
    """Run a script's `main`, with all that it and its libraries print going to the log."""
    spec, receipt = snakemake.params.spec, Receipt(snakemake.log[0])
    settings = {key: value for key, value in json.loads(spec).items() if key != "code"}
    receipt.path.unlink(missing_ok=True)
    with Path(snakemake.log[0]).open("wb") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        main(Job(snakemake.input, snakemake.output, snakemake.wildcards, settings))
        receipt.write(spec, snakemake.input, snakemake.output)
        return
    except InputError as error:
        say(f"{ERROR} {error}")
    except OSError as error:
        traceback.print_exc()
        say(f"{ERROR} {error}. Check the disk's free space and the file's permissions.")
    except Exception as error:
        traceback.print_exc()
        say(f"{ERROR} a job failed with {error!r}. Its traceback is in {snakemake.log[0]}")
    sys.exit(1)
