"""The rows of a suite's files: of one benchmark, not withdrawn, and each result only once."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from corecast.cpu.data.audit import Audit
from corecast.errors import InputError
from corecast.readers.results.spec_disclosure import WithdrawnError
from corecast.readers.results.spec_dump import WITHDRAWN
from corecast.readers.results.spec_workloads import RESULT_ID
from corecast.readers.results.table import RESULTS
from corecast.sources.manifest import Entry
from corecast.tables import stack

_ROWS = {**RESULTS, "file": str}
_BATCH_FILES = 200
_FINGERPRINT_WORKLOADS = 8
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
    return rows.astype({"file": "category"}), withdrawn


def without_withdrawn(rows: pd.DataFrame, withdrawn: Collection[str], audit: Audit) -> pd.DataFrame:
    return audit.without(rows, rows.result.isin(withdrawn), WITHDRAWN)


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
    kinds = rows.drop_duplicates(["workload", "unit"])
    if len(mixed := kinds[kinds.workload.duplicated(keep=False)].sort_values("workload")):
        first, second = mixed.head(2).itertuples()
        raise InputError(
            f"Suite {suite}: the workload {first.workload} is given as {first.unit} in "
            f"{first.file} and as {second.unit} in {second.file}. Use one unit for it."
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
    cells = [
        "cpu",
        "workload",
        "seconds",
        "score",
        "mhz",
        "memory_gb",
        "sockets",
        "cores",
        "threads",
    ]
    same_line = rows.repeat.notna() & rows.duplicated([*cells, "repeat"])
    rows = audit.without(rows, same_line, _DUPLICATE, "merged")
    rows = audit.without(rows, rows.run.isin(_copied_runs(rows)), _DUPLICATE, "merged")
    return rows.drop(columns=["short", "run"]).sort_index()


def _copied_runs(rows: pd.DataFrame) -> pd.Index:
    """Runs that equal an earlier one on many workloads, to the digits that every format has."""
    rows = rows[rows.repeat.isna()]
    hashes = pd.util.hash_pandas_object(rows[["cpu", "workload", "short"]], index=False)
    runs = hashes.groupby(rows.run, sort=False).agg(["sum", "size"])
    return runs.index[runs.duplicated() & (runs["size"] >= _FINGERPRINT_WORKLOADS)]


def _three_digits(values: pd.Series) -> pd.Series:
    exponent = np.floor(np.log10(values)) - 2
    return (np.floor(values / 10**exponent + 0.5 + 1e-9) * 10**exponent).round(9)
