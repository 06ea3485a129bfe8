"""The rows of a suite's files: of one benchmark, not withdrawn, and each result only once."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from corecast.cpu.data.audit import Audit
from corecast.errors import InputError
from corecast.readers.measurements import failures
from corecast.readers.results.spec_disclosure import WithdrawnError
from corecast.readers.results.spec_dump import WITHDRAWN
from corecast.readers.results.spec_workloads import RESULT_ID
from corecast.readers.results.table import RESULTS
from corecast.readers.tabular.units import Unit, parse_unit
from corecast.sources.manifest import Entry
from corecast.tables import stack

_ROWS = {**RESULTS, "file": str}
_BATCH_FILES = 200
_FINGERPRINT_WORKLOADS = 8
_LINE = ["cpu", "workload", "seconds", "score", "mhz", "memory_gb", "sockets", "cores", "threads"]
_LINE += ["copies", "repeat"]
_DUPLICATE = "the same result is counted once"


def read_runs(
    entries: Iterable[Entry], audit: Audit, named: Collection[str] = ()
) -> tuple[pd.DataFrame, set[str]]:
    """The RESULTS rows of the files with their `file`, and the ids of withdrawn results."""
    batches, pending, withdrawn = [], [], set[str]()
    for entry, _, reading in audit.read(entries, "results", named):
        withdrawn |= reading.withdrawn
        pending.append(reading.table.assign(file=entry.origin))
        # A small table weighs far more than its rows.
        if len(pending) == _BATCH_FILES:
            batches.append(stack(pending, _ROWS))
            pending = []
    for origin, error in audit.unusable:
        if isinstance(error, WithdrawnError):
            withdrawn.update(RESULT_ID.findall(origin))
    rows = stack([*batches, stack(pending, _ROWS)], _ROWS)
    return _in_one_unit(rows.astype({"file": "category"})), withdrawn


def _in_one_unit(rows: pd.DataFrame) -> pd.DataFrame:
    """Scores of one workload and dimension, such as MB/s and GB/s, in the unit of most rows."""
    own = (rows.unit == "score") & rows.repeat.notna()
    named = rows.loc[own, ["workload", "measure"]].fillna({"measure": "score"})
    if named.measure.nunique() < 2:
        return rows
    factor = named.measure.map({label: _unit_of(label).factor for label in named.measure.unique()})
    alike = [named.workload.str.casefold().str.rstrip("."), _dimensions(named.measure)]
    uses = named.groupby([*alike, named.measure]).measure.transform("size")
    ranked = named.assign(factor=factor, uses=uses).sort_values(["uses", "measure"])
    usual = ranked.groupby(alike)[["measure", "factor"]].transform("last")
    return rows.assign(
        score=rows.score * (factor / usual.factor).reindex(rows.index, fill_value=1),
        measure=usual.measure.reindex(rows.index).fillna(rows.measure),
    )


def _unit_of(label: str) -> Unit:
    unit = parse_unit(label) or Unit(label, label.casefold())
    return unit if unit.dimension else replace(unit, dimension="score")  # as in 12k


def _dimensions(measures: pd.Series) -> pd.Series:
    return measures.map({label: _unit_of(label).dimension for label in measures.dropna().unique()})


def without_withdrawn(rows: pd.DataFrame, withdrawn: Collection[str], audit: Audit) -> pd.DataFrame:
    return audit.without(rows, rows.result.isin(withdrawn), WITHDRAWN)


def without_failed(rows: pd.DataFrame, audit: Audit) -> pd.DataFrame:
    """One file cannot tell a command that always gives 1 from one that fails on its machine."""
    own = rows.dropna(subset="exit_code")
    failed = failures.have_failed(own.exit_code, own.workload)
    return audit.without(rows, failed.reindex(rows.index, fill_value=False), failures.REASON)


def one_benchmark(rows: pd.DataFrame, wanted: str | None, audit: Audit) -> pd.DataFrame:
    """Rows of own tables that name no benchmark go with any."""
    examples = rows.dropna(subset="benchmark").drop_duplicates("benchmark")
    held = " and ".join(f"{row.benchmark} ({row.file})" for row in examples.itertuples())
    if wanted is not None:
        other = rows.benchmark.notna() & (rows.benchmark.str.casefold() != wanted.casefold())
        if len(rows) and other.all():
            raise InputError(f"Suite {audit.suite} has no results of {wanted}, only {held}.")
        return audit.without(rows, other, f"not a result of {wanted}")
    if len(examples) > 1:
        raise InputError(
            f"Suite {audit.suite} mixes results that cannot be compared: {held}. Give each its own "
            f"suite, or choose one with `benchmark: {examples.benchmark.iloc[0]}`."
        )
    return rows


def one_spelling(workloads: pd.Series) -> pd.Series:
    """Names that differ only in case or a final period are one workload, spelt as most rows do."""
    spellings: dict[str, str] = {}
    counts = workloads.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    usual = {name: spellings.setdefault(name.casefold().rstrip("."), name) for name in counts.index}
    return workloads.map(usual).astype(str)


def check_units(rows: pd.DataFrame, suite: str) -> None:
    """A workload is a time or a score, and of one dimension: MB/s and IOPS do not compare."""
    kinds = rows.drop_duplicates(["workload", "unit", "measure"])
    usual = kinds.unit.map({"seconds": "s", "score": "score"})
    kinds = kinds.assign(dimension=_dimensions(kinds.measure).astype(object).fillna(usual))
    kinds = kinds.drop_duplicates(["workload", "unit", "dimension"])
    if len(mixed := kinds[kinds.workload.duplicated(keep=False)].sort_values("workload")):
        first, second = (
            f"{row.unit}{f' ({row.measure})' * pd.notna(row.measure)} in {row.file}"
            for row in mixed.head(2).itertuples()
        )
        raise InputError(
            f"Suite {suite}: the workload {mixed.workload.iloc[0]} is given as {first} and as "
            f"{second}. Use one unit for it, or give each its own name."
        )


def without_duplicates(rows: pd.DataFrame, audit: Audit) -> pd.DataFrame:
    """Of one result in several files or formats, the copy with the most digits stays."""
    value = rows.score.fillna(rows.seconds)
    short = _three_digits(value)
    rows = rows.assign(
        short=short, run=rows.groupby(["file", "result"], dropna=False, observed=True).ngroup()
    )
    rounded = (
        pd.Series(np.isclose(value, short, rtol=1e-9), rows.index)
        .groupby(rows.run)
        .transform("all")
    )
    rows = rows.loc[rounded.sort_values(kind="stable").index]
    same_id = rows.result.notna() & rows.duplicated(["result", "workload"])
    rows = audit.without(rows, same_id, _DUPLICATE, "merged")
    rows = audit.without(rows, _copied_lines(rows), _DUPLICATE, "merged")
    rows = audit.without(rows, rows.run.isin(_copied_runs(rows)), _DUPLICATE, "merged")
    return rows.drop(columns=["short", "run"]).sort_index()


def _copied_lines(rows: pd.DataFrame) -> pd.Series:
    """Own tables' lines that were pasted twice, and tables that a larger or equal one holds whole.

    Other equal values are separate runs.
    """
    own = rows.loc[rows.repeat.notna(), [*_LINE, "file"]]
    lines = own[["file"]].assign(line=pd.util.hash_pandas_object(own[_LINE], index=False))
    pasted = lines.duplicated()
    lines = lines[~pasted]
    size = lines.groupby("file", observed=True).line.transform("size")
    seen = lines.line[size.sort_values(ascending=False, kind="stable").index].duplicated()
    copied = seen.groupby(lines.file, observed=True).transform("all") & (size > 1)
    return pd.Series(rows.index.isin(pasted.index[pasted].union(copied.index[copied])), rows.index)


def _copied_runs(rows: pd.DataFrame) -> pd.Index:
    """Runs that equal an earlier one on many workloads, to the digits that every format has."""
    rows = rows[rows.repeat.isna()]
    hashes = pd.util.hash_pandas_object(rows[["cpu", "workload", "short"]], index=False)
    runs = hashes.groupby(rows.run, sort=False).agg(["sum", "size"])
    return runs.index[runs.duplicated() & (runs["size"] >= _FINGERPRINT_WORKLOADS)]


def _three_digits(values: pd.Series) -> pd.Series:
    exponent = np.floor(np.log10(values)) - 2
    return (np.floor(values / 10**exponent + 0.5 + 1e-9) * 10**exponent).round(9)
