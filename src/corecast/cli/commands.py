"""The subcommands. Each imports its library late, to start quickly."""

import typer

from corecast.cli.advice import compare, plan, predict, rank, workloads
from corecast.cli.init import init
from corecast.cli.measure import measure
from corecast.cli.phases import phases
from corecast.cli.prices import prices
from corecast.cli.read import read
from corecast.cli.record import record
from corecast.cli.run import run
from corecast.cli.watch import watch

app = typer.Typer(
    help="Predict CPU performance from public benchmarks, and program phases from counter traces.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(run)
# The first word that is no option of ours starts the command.
for runner in (measure, record):
    app.command(context_settings={"allow_interspersed_args": False})(runner)
for command in (init, read, rank, compare, plan, predict, workloads, prices, phases, watch):
    app.command()(command)
