"""`corecast init`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from corecast.cli.run import OWN_CONFIG
from corecast.errors import InputError


def init(
    files: Annotated[
        list[str] | None, typer.Argument(help="Files, folders or globs; by default this folder.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The config to write.")] = OWN_CONFIG,
) -> None:
    """Write a commented config for your own results, catalogs and traces."""
    from corecast.jobs.starter import starter_config, survey
    from corecast.outputs import check_writable, write_text

    if os.path.lexists(out):
        raise InputError(f"{out} exists already. Remove it, or choose another name with --out.")
    check_writable(out)
    found = survey(files or ["."], print)
    write_text(out, starter_config(found, "mine" if out == OWN_CONFIG else out.stem))
    flag = "" if out == OWN_CONFIG else f" --configfile {out}"
    print(
        f"Wrote {out}: {len(found.suites)} suite(s), {len(found.catalogs)} catalog(s) and "
        f"{len(found.traces)} trace(s). Check it, then start it with: corecast run{flag}"
    )
