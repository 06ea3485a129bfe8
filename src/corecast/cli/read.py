"""`corecast read`."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def read(file: Annotated[Path, typer.Argument(help="Results, a catalog or a trace.")]) -> None:
    """Print a file as corecast understands it: CSV on stdout, remarks on stderr."""
    from corecast.readers.base import UnusableFileError
    from corecast.readers.input_file import InputFile
    from corecast.readers.measurements.roles import is_header
    from corecast.readers.registry import recognise
    from corecast.readers.results import own_table
    from corecast.readers.tabular.sheet import has_header
    from corecast.tables import spreadsheet_safe

    source = InputFile(file)
    if file.is_dir() and not source.is_standard_input:
        raise source.error("is a folder. Name a file in it, or give a recording to `phases`.")
    try:
        format = recognise(source)
    except UnusableFileError:
        if not has_header(source, is_header):
            raise
        format = own_table.OF_INSTANCES
    reading = format.read(source)
    remarks = [f"{file}: {format.name}, {len(reading.table):,} rows", *reading.remarks]
    for rejection in reading.rejected:
        place = f" ({rejection.place})" if rejection.place else ""
        remarks.append(f"Left out {rejection.rows:,}{place}: {rejection.reason}")
    print("\n".join(remarks), file=sys.stderr, flush=True)
    spreadsheet_safe(reading.table).to_csv(sys.stdout, index=False, float_format="%.15g")
