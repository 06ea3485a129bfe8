"""The account of every input row: kept, merged, or dropped and why."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Literal

import pandas as pd

from corecast.cpu.data.schemas import AUDIT
from corecast.errors import InputError
from corecast.readers.base import Format, Kind, Reading, UnusableFileError
from corecast.readers.member import file_of
from corecast.readers.registry import recognise
from corecast.sources.manifest import Entry
from corecast.tables import stack

Outcome = Literal["kept", "merged", "dropped"]
CATALOGS = "(catalogs)"
"""Stands in the `suite` column for the rows of catalogs."""

_EXAMPLES, _REMARKS = 5, 10


class Audit:
    def __init__(self, suite: str) -> None:
        self.suite = suite
        self.unusable: list[tuple[str, UnusableFileError]] = []
        self._remarks: list[str] = []
        self._counted: list[dict[str, object]] = []
        self._recorded: list[pd.DataFrame] = []

    def record(self, rows: pd.DataFrame, outcome: Outcome, reason: str) -> None:
        """Account for rows that have the columns `file` and `cpu`."""
        if rows.empty:
            return
        counts = rows.groupby("file", observed=True).size().rename("rows").to_frame()
        if outcome == "dropped":
            names = rows[["file", "cpu"]].dropna().drop_duplicates().groupby("file", observed=True)
            first = names.head(_EXAMPLES).groupby("file", observed=True)
            counts["examples"] = first.cpu.agg("; ".join)
        counts = counts.reset_index().astype({"file": str})
        self._recorded.append(counts.assign(outcome=outcome, reason=reason))

    def without(
        self, rows: pd.DataFrame, gone: pd.Series, reason: str, outcome: Outcome = "dropped"
    ) -> pd.DataFrame:
        """The rows that remain once those that are `gone` are accounted for."""
        self.record(rows[gone], outcome, reason)
        return rows[~gone] if gone.any() else rows

    def read(
        self, entries: Iterable[Entry], kind: Kind, named: Collection[str] = ()
    ) -> Iterator[tuple[Entry, Format, Reading]]:
        """Read each file, and account for what its reader left out.

        An unusable run never stops the others. Nor does a file of another kind that a folder or a
        glob swept up, but one that is `named` on its own does.
        """
        for entry in entries:
            file, format = file_of(entry), None
            try:
                format = recognise(file, kind)
                reading = format.read(file)
            except UnusableFileError as error:
                if format is None and entry.origin in named:
                    raise
                self.skip(entry.origin, error)
                continue
            self.note(entry.origin, reading)
            yield entry, format, reading

    def skip(self, file: str, error: UnusableFileError) -> None:
        self.unusable.append((file, error))
        self._count(file, f"the whole file: {error.reason}", 1)

    def note(self, file: str, reading: Reading) -> None:
        """Account for what a reader left out, and keep its remarks."""
        for rejection in reading.rejected:
            self._count(file, rejection.reason, rejection.rows)
        self._remarks += [f"{file}: {remark}" for remark in reading.remarks]

    def table(self) -> pd.DataFrame:
        frames = [pd.DataFrame(self._counted), *self._recorded]
        table = stack((frame.assign(suite=self.suite) for frame in frames), AUDIT)
        return table.sort_values(["file", "outcome", "reason"], ignore_index=True)

    def nothing_left(self, subject: str, remedy: str) -> InputError:
        if len(self.unusable) == len(self._counted) > 0 and not self._recorded:
            return InputError(f"{subject} has no usable file. {self.unusable[0][1]}")
        return InputError(f"{subject} has no usable row. {self._losses()}. {remedy}")

    def summarise(self, say: Callable[[str], None]) -> None:
        """Tell the user about remarks and losses, which are easy to miss in a table."""
        for remark in self._remarks[:_REMARKS]:
            say(remark)
        if more := self._remarks[_REMARKS:]:
            say(f"{self.suite}: the job's log has {len(more):,} more remarks.")
            print(*more, sep="\n")
        if losses := self._losses():
            say(f"{self.suite}: {losses}. data/audit.csv has the details.")
        for _, error in self.unusable[:3]:
            say(f"{self.suite}: skipped {error}")

    def _losses(self) -> str:
        table = self.table()
        dropped = table[table.outcome == "dropped"]
        if dropped.empty:
            return ""
        reasons = dropped.reason.str.replace(r"^the whole file: .*", "unusable file", regex=True)
        largest = dropped.groupby(reasons).rows.sum().nlargest(3)
        causes = "; ".join(f"{rows:,}: {reason}" for reason, rows in largest.items())
        return f"Dropped {dropped.rows.sum():,} of {table.rows.sum():,} rows ({causes})"

    def _count(self, file: str, reason: str, rows: int) -> None:
        self._counted.append({"file": file, "outcome": "dropped", "reason": reason, "rows": rows})
