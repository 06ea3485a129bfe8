"""Parquet tables with one declared schema each, and their CSV twins."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from corecast.errors import InputError
from corecast.outputs import atomic

FORMAT_VERSION = 3
_VERSION_KEY = b"corecast.format"
_Cell = TypeVar("_Cell")
_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}

Schema = dict[str, type]
"""Column name to `str`, `int`, `float` or `bool`, in order. Any value may be missing."""


def conform(frame: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """Exactly the schema's columns and types; a column that `frame` lacks comes out missing."""
    absent = [name for name in schema if name not in frame]
    return _to_pandas(_to_arrow(frame.assign(**dict.fromkeys(absent)), schema))


def write_table(frame: pd.DataFrame, path: str | Path, schema: Schema, csv: bool = False) -> None:
    """Store the schema's columns of `frame`; with `csv`, also beside it as a spreadsheet."""
    table = _to_arrow(conform(frame, schema) if frame.empty else frame, schema)
    with atomic(path) as partial:
        pq.write_table(table.replace_schema_metadata({_VERSION_KEY: str(FORMAT_VERSION)}), partial)
    if csv:
        whole_numbers = {pa.int64(): pd.Int64Dtype()}.get
        with atomic(Path(path).with_suffix(".csv")) as partial:
            spreadsheet_safe(table.to_pandas(types_mapper=whole_numbers)).to_csv(
                partial, index=False
            )


def read_table(path: str | Path) -> pd.DataFrame:
    try:
        table = pq.ParquetFile(path).read()
    except (OSError, pa.ArrowInvalid) as error:
        raise InputError(f"{path}: cannot be read ({error}). Delete it and run again.") from error
    version = int((table.schema.metadata or {}).get(_VERSION_KEY, 0))
    if version > FORMAT_VERSION:
        raise InputError(f"{path}: written by a newer corecast. Upgrade corecast to open it.")
    frame = _to_pandas(table) if version >= 2 else _from_format_1(_to_pandas(table))
    return frame if version >= 3 else _from_format_2(frame)


def read_tables(paths: Iterable[str | Path], schema: Schema) -> pd.DataFrame:
    return stack((read_table(path) for path in paths), schema)


def stack(frames: Iterable[pd.DataFrame], schema: Schema) -> pd.DataFrame:
    """The frames one below the other, with the schema's columns even when there are none."""
    filled = [frame for frame in frames if len(frame)]
    return conform(pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(), schema)


def as_text(value: _Cell) -> _Cell | str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    risky = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if risky else value


def spreadsheet_safe(frame: pd.DataFrame) -> pd.DataFrame:
    safe = frame.copy()
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        safe[name] = frame[name].map(as_text)
    return safe.rename(columns=as_text)


def _from_format_1(frame: pd.DataFrame) -> pd.DataFrame:
    """Only catalogs have changed. They held vendors' downloads and the user's own files."""
    if not {"key", "price_usd", "source"} <= set(frame) or "price_kind" in frame:
        return frame
    kinds = frame.source.str.match("https?://").map({True: "list", False: "own"}).astype(str)
    return frame.drop(columns="source").assign(
        price_kind=kinds.where(frame.price_usd.notna()),
        price_date=pd.Series(index=frame.index, dtype=str),
        candidate=True,
        from_chart=False,
        source=frame.source,
    )


def _from_format_2(frame: pd.DataFrame) -> pd.DataFrame:
    """Catalogs, and advisors' copies of them, had no sockets and no power under load."""
    if not {"tdp_w", "candidate"} <= set(frame):
        return frame
    return frame.assign(socket=pd.Series(index=frame.index, dtype=str), load_w=float("nan"))


def _to_arrow(frame: pd.DataFrame, schema: Schema) -> pa.Table:
    columns = {
        name: pa.array(frame[name], from_pandas=True).cast(_TYPES[kind])
        for name, kind in schema.items()
    }
    return pa.table(columns)


def _to_pandas(table: pa.Table) -> pd.DataFrame:
    """Before pyarrow 19, text would come out as objects."""
    text = dict.fromkeys([pa.string(), pa.large_string()], pd.StringDtype(na_value=float("nan")))
    return table.to_pandas(types_mapper=text.get)
