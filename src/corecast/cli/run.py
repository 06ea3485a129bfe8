"""`corecast run`."""

import runpy
import sys
from argparse import ArgumentParser
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from corecast.outputs import check_writable
from corecast.paths import WORKFLOW_ROOT

OWN_CONFIG = Path("corecast.yaml")
_CONFIG_FLAGS = ("--configfile", "--configfiles")


class Preset(StrEnum):
    example = "example"
    public = "public"
    paper = "paper"


def run(
    context: typer.Context,
    preset: Annotated[
        Preset | None, typer.Option(help="A config that ships with corecast.")
    ] = None,
) -> None:
    """Run the workflow in this folder. Other arguments go to Snakemake.

    With neither --preset nor --configfile, this runs ./corecast.yaml if there is one, else the
    example. --profile takes slurm and cluster-generic by name.
    """
    given = list(context.args)
    if "--" in sys.argv:  # Typer swallows it, and Snakemake needs it to end a list of files
        given.insert(len(given) - len(sys.argv[sys.argv.index("--") + 1 :]), "--")
    if not {"-h", "-v", "--version"} & set(given):
        check_writable(_working_folder(given) / ".snakemake")
    # In this process, so that signals reach Snakemake, and Ctrl-C as it loads gives no traceback.
    sys.argv[1:] = snakemake_arguments(preset, given)
    runpy.run_module("snakemake", run_name="__main__", alter_sys=True)


def _working_folder(given: list[str]) -> Path:
    parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("-d", "--directory", type=Path, nargs="?")
    return parser.parse_known_args(given)[0].directory or Path.cwd()


def snakemake_arguments(preset: Preset | None, given: list[str]) -> list[str]:
    arguments = []
    for argument in given:
        flag, equals, value = argument.partition("=")
        arguments += (
            [flag, value] if equals and flag in (*_CONFIG_FLAGS, "--profile") else [argument]
        )
    for at, argument in enumerate(arguments[1:], start=1):
        shipped = WORKFLOW_ROOT / "profiles" / argument
        if arguments[at - 1] == "--profile" and shipped.is_dir() and not Path(argument).is_dir():
            arguments[at] = str(shipped)

    own = next((at for at, argument in enumerate(arguments) if argument in _CONFIG_FLAGS), None)
    # The example needs no file: it is what a config without data gets.
    first = (
        [] if preset in (None, Preset.example) else [str(WORKFLOW_ROOT / f"config/{preset}.yaml")]
    )
    if preset is None and own is None and OWN_CONFIG.is_file():
        first = [str(OWN_CONFIG)]
    front = [] if "--profile" in arguments else ["--cores", "all"]
    if own is not None:
        arguments[own + 1 : own + 1] = first
    elif first:
        front += ["--configfile", *first]
    return [*front, "--snakefile", str(WORKFLOW_ROOT / "Snakefile"), *arguments]
