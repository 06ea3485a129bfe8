"""What every workflow script does around its work."""

import json
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from corecast.errors import InputError


@dataclass(frozen=True)
class Job:
    input: Any
    output: Any
    wildcards: Any
    settings: dict[str, Any]
    """What the rule passed to `rerun.spec`."""
    terminal: TextIO

    def say(self, message: str) -> None:
        """Tell the user as well as the log, which is all that `print` reaches."""
        print(message, flush=True)
        print(message, file=self.terminal, flush=True)


def run(main: Callable[[Job], None]) -> None:
    """Run a script's `main`. Its output goes to the log, and the cause of a failure to both."""
    snakemake = vars(sys.modules["__main__"])["snakemake"]
    settings = json.loads(snakemake.params.spec)
    del settings["code"]
    job = Job(snakemake.input, snakemake.output, snakemake.wildcards, settings, sys.stderr)
    log = Path(snakemake.log[0]).open("w", encoding="utf-8", buffering=1)  # noqa: SIM115
    with log, redirect_stdout(log), redirect_stderr(log):
        try:
            main(job)
        except InputError as error:
            job.say(f"\ncorecast: error: {error}\n")
            sys.exit(1)
        except Exception:
            job.say(traceback.format_exc())
            sys.exit(1)
