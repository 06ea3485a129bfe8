"""What `corecast phases` found, as tables, words and files."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from corecast.errors import InputError
from corecast.outputs import replacing_own_files
from corecast.phases.explain.analysis import Analysis
from corecast.phases.explain.compare import changes
from corecast.report import phase_changes, phase_outlook, phase_sections
from corecast.report.phase_sections import Section
from corecast.tables import spreadsheet_safe

TABLES = ("phases", "stretches", "labels", "representatives", "units", "forecast", "comparison")
FIGURES = ("timeline", "signature", "units")
FILES = (
    "report.html",
    *(f"{name}.csv" for name in TABLES),
    *(f"{name}.{ending}" for name in FIGURES for ending in ("png", "txt")),
)
RUNS = ("before", "after")


@dataclass(frozen=True, repr=False)
class Phases:
    """Each table is a DataFrame. With two traces, its first column is the `run`."""

    names: tuple[str, ...]
    runs: tuple[Analysis, ...]

    @property
    def phases(self) -> pd.DataFrame:
        return self._table(lambda run: run.description.phases)

    @property
    def stretches(self) -> pd.DataFrame:
        return self._table(lambda run: run.stretches)

    @property
    def labels(self) -> pd.DataFrame:
        return self._table(lambda run: run.labels)

    @property
    def representatives(self) -> pd.DataFrame:
        return self._table(lambda run: run.representatives)

    @property
    def signatures(self) -> pd.DataFrame:
        return self._table(lambda run: run.description.signatures)

    @property
    def units(self) -> pd.DataFrame:
        return self._table(lambda run: run.units)

    @property
    def forecast(self) -> pd.DataFrame:
        return self._table(lambda run: run.outlook.forecast)

    @property
    def scores(self) -> pd.DataFrame:
        return self._table(lambda run: run.outlook.scores)

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """Empty for one trace."""
        return changes(*self.runs) if len(self.runs) > 1 else pd.DataFrame()

    @cached_property
    def sections(self) -> list[Section]:
        if len(self.runs) > 1:
            titles = (f"{run.title()}: {name}" for run, name in zip(RUNS, self.names, strict=True))
            both = map(phase_sections.phases, self.runs, titles)
            return [phase_changes.section(self.comparison, *self.runs), *both]
        (run,) = self.runs
        return [*phase_sections.where_and_why(run), phase_outlook.section(run)]

    def write(self, folder: str | Path) -> None:
        """Write those of FILES that apply, in place of an earlier call's and of nothing else."""
        from corecast.report.phase_page import write_page

        if not isinstance(folder, str | PathLike):
            raise InputError(f"folder: is of type {type(folder).__name__}. Give a path.")
        with replacing_own_files(Path(folder)) as new:
            for name in TABLES:
                if len(table := getattr(self, name)):
                    _write_csv(table, new / f"{name}.csv", name == "labels")
            write_page(self.names, self.runs, self.sections, new)

    def _table(self, of: Callable[[Analysis], pd.DataFrame]) -> pd.DataFrame:
        table = of(self.runs[0]).copy()
        if len(self.runs) > 1:
            both = pd.concat(map(of, self.runs), keys=RUNS, names=["run", None])
            table = both.reset_index("run").reset_index(drop=True)
        table.attrs["remarks"] = [text for run in self.runs for text in phase_sections.remarks(run)]
        return table


def _write_csv(table: pd.DataFrame, path: Path, is_labels: bool) -> None:
    if is_labels:  # long, and without users' text. Arrow is ten times as fast.
        rows = pa.Table.from_pandas(table.round({"time_s": 9, "cpi": 4}))
        csv.write_csv(rows, str(path), csv.WriteOptions(quoting_style="none"))
    else:
        spreadsheet_safe(table).to_csv(path, index=False, float_format="%.15g")
