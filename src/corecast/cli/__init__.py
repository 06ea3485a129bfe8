"""The `corecast` command. Each subcommand imports its library late, to start quickly."""

import atexit
import gc
import os
import sys

import typer

from corecast.cli.advice import compare, plan, predict, rank, workloads
from corecast.cli.init import init
from corecast.cli.phases import phases
from corecast.cli.read import read
from corecast.cli.run import run
from corecast.cli.watch import watch
from corecast.errors import InputError

app = typer.Typer(
    help="Predict CPU performance from public benchmarks, and program phases from counter traces.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(run)
for command in (init, read, rank, compare, plan, predict, workloads, phases, watch):
    app.command()(command)


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    if sys.argv[1:2] != ["run"]:
        # The matrices are small, so further threads would only spin.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        # Collecting while the libraries load, and again at exit, would take a fifth of the time.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    try:
        app()
    except InputError as error:
        sys.exit(f"corecast: error: {error}")
