"""`corecast read`."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def read(file: Annotated[Path, typer.Argument(help="Results, a catalog or a trace.")]) -> None:
    """Print a file as corecast understands it: CSV on stdout, remarks on stderr."""
    from corecast.readers.input_file import InputFile
    from corecast.readers.registry import recognise
    from corecast.tables import spreadsheet_safe

    source = InputFile(file)
    format = recognise(source)
    reading = format.read(source)
    print(f"{file}: {format.name}, {len(reading.table):,} rows", file=sys.stderr)
    for remark in reading.remarks:
        print(remark, file=sys.stderr)
    for rejection in reading.rejected:
        place = f" ({rejection.place})" if rejection.place else ""
        print(f"Left out {rejection.rows:,}{place}: {rejection.reason}", file=sys.stderr)
    spreadsheet_safe(reading.table).to_csv(sys.stdout, index=False, float_format="%.15g")
