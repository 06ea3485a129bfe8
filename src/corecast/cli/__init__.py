"""The `corecast` command. Each subcommand imports its library late, to start quickly."""

import sys

import typer

from corecast.cli.phases import phases
from corecast.cli.read import read
from corecast.errors import InputError

app = typer.Typer(
    help="Predict CPU performance from public benchmarks, and program phases from counter traces.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(read)
app.command()(phases)


@app.callback()
def _subcommands() -> None:
    pass


def main() -> None:
    try:
        app()
    except InputError as error:
        sys.exit(f"corecast: error: {error}")
