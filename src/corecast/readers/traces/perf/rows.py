"""perf's output as numeric rows, in batches of whole intervals."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from corecast.readers.input_file import InputFile
from corecast.readers.traces.lines import Batch, LeftOut, Vocabulary, batches, matches, numbers
from corecast.readers.traces.perf import metrics
from corecast.readers.traces.perf.fields import Style

ROWS_PER_INTERVAL_LIMIT = 1_000_000
_CONTEXT = 200
"""More lines than one event has metrics."""

# Blank lines, comments, headers, and lines that carry only a metric.
_NO_COUNT = (
    r"^\s*(#|$|CPU +THREAD )|^\s*\d+\.\d+ [^#<]*#|^\s*\d+\.\d+\S*(,,,|;;;|\t\t\t)"
    r'|^\{[^}]*"metric(-value|-unit|group)".*\}'
    rf"|^\s*\d+\.\d+\W.*\b{metrics.GROUP}"
)
_OUTPUT_BEFORE_TIME = r'^.*?[^\d.](\d+\.\d{9}\D|\{"interval")'


def split_last_interval(file: InputFile, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of whole intervals, and those of the last, which may go on."""
    start = np.flatnonzero(np.diff(rows["time"])).max(initial=-1) + 1
    if len(rows) - start > ROWS_PER_INTERVAL_LIMIT:
        raise file.error(
            f"has more than the limit of {ROWS_PER_INTERVAL_LIMIT:,} lines with one time. "
            "Record fewer events or threads."
        )
    return rows.iloc[:start], rows.iloc[start:]


class Rows:
    """Iterates over frames of `line`, `time`, `unit`, `name`, `value`, `run` and `percent`.

    Rows that hold a metric have a `core`, which is empty unless the processor is hybrid.
    """

    def __init__(self, file: InputFile, style: Style) -> None:
        self._file, self._style = file, style
        self.units, self.names, self.left_out = Vocabulary(), Vocabulary(), LeftOut()
        self.at_end = False
        self._before = pa.array([], pa.string())

    def __iter__(self) -> Iterator[pd.DataFrame]:
        """The last interval comes in a frame of its own, so that it can be checked for gaps."""
        pending = None
        for batch in batches(self._file):
            rows = pd.concat([pending, self.parse(batch)], ignore_index=True)
            if batch.cut:
                rows = self._without_cut_line(rows, batch.first_line + len(batch.lines) - 1)
            whole, pending = split_last_interval(self._file, rows)
            if len(whole):
                yield whole
        self.at_end = True
        if pending is not None and len(pending):
            yield pending

    def parse(self, batch: Batch) -> pd.DataFrame:
        line = batch.first_line + np.arange(len(batch.lines))
        rows, is_count = self._counts(batch.lines, line)
        has_metrics = self._style.metrics and metrics.may_hold_metrics(batch.text)
        before = self._before
        self._before = pa.concat_arrays([before, batch.lines[-_CONTEXT:]])[-_CONTEXT:]
        if is_count.all() and not has_metrics:
            return rows
        rest, line = batch.lines.filter(~is_count), line[~is_count]
        # The program's own output can end without a line break, just before one of perf's lines.
        retried, is_count = self._counts(
            pc.replace_substring_regex(rest, _OUTPUT_BEFORE_TIME, r"\1", max_replacements=1), line
        )
        line, rest = line[~is_count], rest.filter(~is_count)
        line = line[~matches(rest, _NO_COUNT)]
        parts = [rows, retried]
        if has_metrics:
            groups = [
                code for code, name in enumerate(self.names) if re.search(metrics.GROUP, name)
            ]
            parts = [rows[~rows["name"].isin(groups)], retried, self._metrics(batch, before)]
            line = line[~np.isin(line, parts[-1]["line"])]
        self.left_out.add(
            "lines that hold no interval's count, such as the program's output or totals", line
        )
        parts = [parts[0], *(part for part in parts[1:] if len(part))]
        return pd.concat(parts).sort_values("line", kind="stable") if parts[1:] else parts[0]

    def _metrics(self, batch: Batch, before: pa.Array) -> pd.DataFrame:
        assert self._style.metrics
        # A metric may take its time and core type from a line in the batch before.
        lines = pa.concat_arrays([before, batch.lines])
        cores = metrics.core_types(lines)
        fields = self._style.metrics(lines)
        is_metric = np.logical_and.reduce([np.array(text.is_valid()) for text in fields.values()])
        is_metric[: len(before)] = False
        fields = {key: text.filter(is_metric) for key, text in fields.items()}
        return pd.DataFrame(
            {
                "line": batch.first_line - len(before) + np.flatnonzero(is_metric),
                "time": numbers(fields["time"]),
                "unit": self.units.encode(fields["unit"]),
                "name": self.names.encode(metrics.column_names(fields["name"])),
                "value": fields["value"].cast(pa.float64()).to_numpy(),
                "core": cores[is_metric],
            }
        )

    def _counts(self, lines: pa.Array, line: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
        fields = self._style.fields(lines)
        is_count = np.logical_and.reduce([np.array(text.is_valid()) for text in fields.values()])
        fields = {key: text.filter(is_count) for key, text in fields.items()}
        rows = {
            "line": line[is_count],
            "unit": self.units.encode(fields.pop("unit")),
            "name": self.names.encode(fields.pop("name")),
            "run": np.nan,
            "percent": np.nan,
            **{key: numbers(text) for key, text in fields.items()},
        }
        return pd.DataFrame(rows).fillna({"percent": 100.0}), is_count

    def _without_cut_line(self, rows: pd.DataFrame, last_line: int) -> pd.DataFrame:
        """Drop a last line that breaks off inside its event's name."""
        if rows.empty or rows["line"].iloc[-1] != last_line:
            return rows
        names, codes = self.names.decode(rows["name"])
        is_new = (codes == codes[-1]).sum() == 1
        if is_new and sum(name.startswith(names[codes[-1]]) for name in names) > 1:
            self.left_out.add("the last line is cut off", np.array([last_line]))
            return rows.iloc[:-1]
        return rows
