"""The cells of a trace table in Parquet, checked for size before they are unpacked."""

import io
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from corecast.readers.input_file import STREAM_LIMIT_BYTES, InputFile
from corecast.readers.traces.intervals import check_size
from corecast.readers.traces.table.cells import Cells
from corecast.readers.traces.table.columns import layout_of, names_counts
from corecast.readers.traces.table.header import Header


def is_parquet(file: InputFile) -> bool:
    return file.head_bytes.startswith(b"PAR1")


def find_header(file: InputFile) -> Header | None:
    schema = _parquet(file).schema_arrow
    numeric = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    layout = layout_of(schema.names, [], [not any(f(t) for f in numeric) for t in schema.types])
    return Header(layout) if names_counts(schema.names) else None


def parquet_cells(file: InputFile, header: Header) -> Iterator[Cells]:
    parquet, used = _parquet(file), header.layout.used
    size = parquet.metadata
    if sum(size.row_group(i).total_byte_size for i in range(size.num_row_groups)) > (
        STREAM_LIMIT_BYTES
    ):
        raise file.too_large(STREAM_LIMIT_BYTES)
    check_size(file, size.num_rows * len(used))
    names, first = [header.layout.headings[at] for at in used], 1
    for at in used:
        kind = parquet.schema_arrow.types[at]
        if pa.types.is_nested(kind) or "binary" in str(kind):
            raise file.error(f"the column {header.layout.headings[at]!r} is {kind}. Remove it.")
    try:
        for batch in parquet.iter_batches(1 << 18, columns=names, use_threads=False):
            columns = {at: batch[name] for at, name in zip(used, names, strict=True)}
            for name in names:
                if _is_bulky(batch[name]):
                    raise file.error(f"the column {name!r} holds long texts. Remove it.")
            yield Cells(columns, first + np.arange(len(batch)))
            first += len(batch)
    except (OSError, KeyError, pa.ArrowException) as error:
        raise file.error(f"is a damaged Parquet file ({error}). Save it again.") from error


def _is_bulky(column: pa.Array) -> bool:
    """Whether a small dictionary would unpack into gigabytes."""
    is_text = pa.types.is_dictionary(column.type) and "string" in str(column.type)
    return is_text and (pc.max(pc.binary_length(column.dictionary)).as_py() or 0) > 500


def _parquet(file: InputFile) -> pq.ParquetFile:
    source = file.open_stored()
    if source.read(4) != b"PAR1":
        source.close()
        source = io.BytesIO(file.content)
    try:
        # Text stays in dictionaries, where a value that repeats is held once.
        schema = pq.read_schema(source)
        texts = [f.name for f in schema if f.type in (pa.string(), pa.large_string())]
        return pq.ParquetFile(source, read_dictionary=texts)
    except (OSError, pa.ArrowException) as error:
        raise file.error(f"is a damaged Parquet file ({error}). Save it again.") from error
