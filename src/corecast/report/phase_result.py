"""What `corecast phases` found, as tables, words and files."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from corecast.errors import InputError
from corecast.outputs import replacing_own_files
from corecast.phases.code.changes import function_changes
from corecast.phases.code.lead import Lead, lead_of
from corecast.phases.code.usage import Usage
from corecast.phases.explain.analysis import Analysis
from corecast.phases.explain.compare import Comparison, compare
from corecast.phases.explain.event_changes import event_changes
from corecast.report import (
    phase_exports,
    phase_functions,
    phase_outlook,
    phase_sections,
    phase_verdict,
)
from corecast.report.phase_changes import Wording
from corecast.report.phase_sections import Section
from corecast.tables import spreadsheet_safe

TABLES: tuple[str, ...] = (
    "phases",
    "stretches",
    "labels",
    "representatives",
    "units",
    "forecast",
    "comparison",
)
TABLES += ("functions", "function_changes")
FIGURES = ("timeline", "signature", "units")
FILES = (
    "report.html",
    *phase_exports.FILES,
    *(f"{name}.csv" for name in TABLES),
    *(f"{name}.{ending}" for name in FIGURES for ending in ("png", "txt")),
)
RUNS = ("before", "after")


@dataclass(frozen=True, repr=False)
class Phases:
    """Each table is a DataFrame. With two traces, its first column is the `run`."""

    names: tuple[str, ...]
    runs: tuple[Analysis, ...]
    fail_above: float | None = None
    exports: tuple[str, ...] = ()
    folder: Path | None = None
    """Where `record` wrote it."""

    @property
    def phases(self) -> pd.DataFrame:
        return self._table(lambda run: run.phases)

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

    @property
    def functions(self) -> pd.DataFrame:
        """Empty without call stacks."""
        return self._table(lambda run: run.usage.table if run.usage else pd.DataFrame())

    @cached_property
    def function_changes(self) -> pd.DataFrame:
        """Empty unless two sides have call stacks."""
        if len(usages := self._usages) < 2:
            return pd.DataFrame()
        return function_changes(*usages).drop(columns="row")

    @property
    def exit_code(self) -> int:
        """Of the first recorded run that failed, or 0."""
        profiles = filter(None, (run.selection.profile for run in self.runs))
        return next((code for profile in profiles for code in profile.exit_codes), 0)

    @property
    def comparison(self) -> pd.DataFrame:
        """Each phase's change. This and the next two are empty for one trace."""
        return self._compared.phases.copy() if self._compared else pd.DataFrame()

    @property
    def factors(self) -> pd.DataFrame:
        return self._compared.factors.copy() if self._compared else pd.DataFrame()

    @cached_property
    def events(self) -> pd.DataFrame:
        """What changed within the first phase that changed beyond the noise."""
        if not self._compared or (sure := self.comparison.query("significant")).empty:
            return pd.DataFrame()
        return event_changes(self.runs[0], self.runs[1], sure["phase"].iloc[0])

    @property
    def failed(self) -> bool:
        """Whether a slowdown beyond the noise is above `fail_above`."""
        limit = self.fail_above
        return bool(self._compared and limit is not None and self._compared.slowdown > limit)

    @cached_property
    def sections(self) -> list[Section]:
        """The finding first, and the bookkeeping last."""
        last = self.runs[-1]
        if self._compared:
            words = Wording(self._compared, self.runs[0], last)
            body = [words.finding(self._lead(), self.events, self.fail_above), *words.tables()]
            if len(self.function_changes):
                body.append(phase_functions.changes_section(self.function_changes))
            body += filter(None, [phase_sections.why(last, "Why, after the change")])
        else:
            body = [phase_verdict.section(last), *phase_sections.where_and_why(last)]
            body[2:2] = filter(None, [phase_functions.section(last)])
            body.append(phase_outlook.section(last))
        body[0].before.extend(phase_functions.cautions(self.runs))
        return [*body, phase_sections.notes(self.runs)]

    def summary(self) -> dict[str, Any]:
        """What `--format json` prints."""
        found: dict[str, Any] = {"finding": self.sections[0].before}
        tables = ["phases"]
        if compared := self._compared:
            found |= {
                "unit": compared.unit,
                **json.loads(compared.total.to_json(double_precision=15)),
            }
            found["repeats"] = dict(zip(RUNS, (run.repeats for run in self.runs), strict=True))
            found |= {"slowdown": compared.slowdown, "fail_above": self.fail_above}
            found["failed"] = self.failed
            tables = ["factors", "comparison", "events", *tables]
        if self._usages:
            tables += ["functions", *["function_changes"] * bool(compared)]
        for name in tables:
            found[name] = json.loads(
                getattr(self, name).to_json(orient="records", double_precision=15)
            )
        return found | {"remarks": self.sections[-1].before}

    @cached_property
    def _compared(self) -> Comparison | None:
        return compare(*self.runs) if len(self.runs) > 1 else None

    @property
    def _usages(self) -> list[Usage]:
        return [run.usage for run in self.runs if run.usage]

    def _lead(self) -> Lead | None:
        if not (self._usages and self._compared):
            return None
        before, after = self._usages
        whole = self._compared.slowdown * self._compared.total["before"]
        return lead_of(before, after, whole)

    @cached_property
    def exported(self) -> dict[str, str]:
        """The text of each file of the `exports`, by its name."""
        made = (phase_exports.EXPORTS[name](self.names, self.runs) for name in self.exports)
        return dict(chain.from_iterable(made))

    def write(self, folder: str | Path) -> None:
        """Write those of FILES that apply, in place of an earlier call's and of nothing else."""
        from corecast.report.phase_page import write_page

        if not isinstance(folder, str | PathLike):
            raise InputError(f"folder: is of type {type(folder).__name__}. Give a path.")
        with replacing_own_files(Path(folder)) as new:
            for name in TABLES:
                if len(table := getattr(self, name)):
                    _write_csv(table, new / f"{name}.csv", name == "labels")
            for name, text in self.exported.items():
                (new / name).write_text(text, encoding="utf-8")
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
