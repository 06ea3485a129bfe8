"""The runs of a user's files as one table, with one name for each workload."""

import re

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Remark
from corecast.errors import InputError, some_of
from corecast.readers.base import Rejection
from corecast.readers.measurements import failures
from corecast.readers.measurements.source import Source

_THREADS_IN_A_NAME = re.compile(
    r"(?:(?<!\S)-?j ?|(?<!\S)(?-i:-T) ?|(?<![a-z])(?:n?threads?|jobs|workers|np|parallel)[:= _]*)"
    r"(\d{1,5}\b|\$\(nproc\)|(?<=-j)(?!\S))"
    r"|(?<![^\W_])(\d{1,5})[ _-]?(?:threads?|cores?|t)(?![^\W_])",
    re.IGNORECASE,
)
_OPTION_WITH_A_NUMBER = re.compile(r"((?<!\S)(?:--?[a-z][a-z-]*[= ]?|t))\d+\b", re.IGNORECASE)


def remarks_on(source: Source) -> list[Remark]:
    said: list[Remark] = [answers.OfFile(source.label, sentence) for sentence in source.remarks]
    said += [answers.FailuresCounted(source.label, *found) for found in source.failures]
    return said + [answers.RowsLeftOut(source.label, gone) for gone in source.rejected]


def merged(sources: list[Source], remarks: list[Remark]) -> pd.DataFrame:
    """The columns of RUNS, without the runs that failed."""
    remarks += [remark for source in sources for remark in remarks_on(source)]
    runs = pd.concat([source.runs for source in sources], ignore_index=True)
    runs["written"] = runs.written.fillna(runs.workload)
    runs = _with_sizes_from_names(runs.assign(workload=_one_spelling(runs, sources)))
    if len(sources) > 1:
        runs["workload"] = _one_name(runs, sources, remarks)
    failed = failures.have_failed(runs.exit_code, runs.workload)
    return without(runs, failed, failures.REASON, remarks)


def without(
    runs: pd.DataFrame, gone: pd.Series, reason: str, remarks: list[Remark]
) -> pd.DataFrame:
    for file, places in runs.place[gone].groupby(runs.file, sort=False):
        remarks.append(answers.RowsLeftOut(file, Rejection(reason, len(places), places.iloc[0])))
    if gone.all():
        raise InputError(f"{runs.file.iloc[0]}: holds no measurement ({reason}). Measure again.")
    return runs[~gone]


def _one_spelling(runs: pd.DataFrame, sources: list[Source]) -> pd.Series:
    """Case is ignored, unless a tool's file has both spellings, as with `grep -i` and `grep -I`."""
    key = runs.workload.str.casefold().str.rstrip(".")
    of_tools = runs.workload.where(runs.file.isin([one.label for one in sources if one.tool]))
    spellings = of_tools.groupby([key, runs.file]).transform("nunique")
    first = runs.workload.groupby(key).transform("first")
    return runs.workload.where(key.isin(key[spellings > 1]) | key.isna(), first)


def _with_sizes_from_names(runs: pd.DataFrame) -> pd.DataFrame:
    """Workloads such as `make -j1` and `make -j8` are sizes of one."""
    found = []
    for name in runs.workload.dropna().unique():
        if at := _THREADS_IN_A_NAME.search(name):
            start, end = at.span(at.lastindex or 0)
            count = int(name[start:end]) if name[start:end].isdecimal() else 0
            common = f"{name[:start].rstrip()}{{threads}}{name[end:]}"
            found.append((name, re.sub(r"(?i)(}[ _-]?(?:thread|core))s?", r"\1s", common), count))
    sized = pd.DataFrame(found, columns=["name", "common", "threads"]).set_index("name")
    sized = sized[sized.threads.groupby(sized.common).transform("nunique") > 1]
    if sized.empty:
        return runs
    return runs.assign(
        workload=runs.workload.map(sized.common).fillna(runs.workload).astype(str),
        # As `make -j` and `xz -T0` do, a run without a count has the whole machine.
        threads=np.fmin(runs.workload.map(sized.threads[sized.threads > 0]), runs.threads),
    )


def refuse_unknown_scans(runs: pd.DataFrame, sources: list[Source]) -> None:
    """Workloads that differ only in one number may be sizes, and must not be added up unasked."""
    for source in sources:
        names = pd.Series(runs.workload[runs.file == source.label].dropna().unique(), dtype=str)
        forms = names.map(lambda name: _OPTION_WITH_A_NUMBER.sub(r"\1", name))
        if source.scanned and len(names) > 1:
            raise InputError(
                f"{source.label}: scans the parameter {source.scanned!r}. If that counts threads, "
                "rename it to `threads` in the file; else choose its values with --workload."
            )
        if len(alike := names[forms.duplicated(keep=False)]):
            raise InputError(
                f"{source.label}: {some_of(alike)} differ only in a number. If that counts "
                "threads, write it as in `build threads=4`; else choose them with --workload."
            )


def _one_name(runs: pd.DataFrame, sources: list[Source], remarks: list[Remark]) -> pd.Series:
    """Files of one workload each hold the same one, unless a machine ran two of them."""
    names, unnamed = runs.workload.dropna().unique(), runs.workload.isna()
    machines = [runs.cpu.str.casefold(), runs.sockets.fillna(1)]
    standard = runs.file.isin([one.label for one in sources if one.has_standard_names])
    # A workload of which every run failed is still another one.
    lost = any(one.workloads > one.table.workload.nunique() for one in sources)
    is_one = len(names) <= 1 or not (
        lost
        or runs.workload.groupby(runs.file).nunique().max() > 1
        or runs.workload.groupby(machines).nunique().max() > 1
        or runs.workload[standard].nunique() > 1
    )
    if unnamed.any() and not is_one:
        raise InputError(
            f"{runs.file[unnamed].iloc[0]}: names no workload, while the other files hold several "
            f"({some_of(names)}). Add a column `workload`."
        )
    if not is_one:
        return runs.workload
    if len(names) > 1:
        remarks.append(answers.NamesCountAsOne(list(names)))
    files = runs.file.where(unnamed).groupby([*machines, runs.threads.fillna(0)])
    if (shared := unnamed & (files.transform("nunique") > 1)).any():
        remarks.append(answers.CountAsRepeats(list(runs.file[shared].unique())))
    return pd.Series(names[0], index=runs.index) if len(names) else runs.workload
