"""A user's table as one measurement a row, for a suite and for the advice alike."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

import pandas as pd

from corecast.readers.base import Rejection
from corecast.readers.measurements import failures
from corecast.readers.measurements.roles import (
    CPU_SECONDS,
    NOTES,
    OTHER_LOAD,
    PEAK_MEMORY,
    Measure,
    Role,
    Roles,
    has_cpu_columns,
    heading_of,
    name_column,
    resolve,
    transposed,
    with_cpus_among_instances,
)
from corecast.readers.measurements.signs import BY_WORD, STATED, read_values, row_signs
from corecast.readers.tabular import columns
from corecast.readers.tabular.columns import LIMIT_ROWS, TOTALS
from corecast.readers.tabular.sheet import Sheet, plain
from corecast.readers.tabular.summaries import is_summary, summaries_among
from corecast.readers.tabular.units import HIGHER

LIMIT_WIDE = 2000


@dataclass
class Runs:
    sheet: Sheet
    """With a machine on each row. The headings of the measurements are blank."""
    roles: Roles
    table: pd.DataFrame
    """On the sheet's index, with the columns of `source.RUNS` that a table can give. `both` marks
    a row that had a time and a score. An empty cell has no `value`."""
    rejected: list[Rejection]

    def unused(self, machines: pd.DataFrame, read: Iterable[int | None]) -> list[int]:
        """The columns that nobody has `read`. One that tells rows of a machine apart is refused."""
        sheet, roles, read = self.sheet, self.roles, set(read)
        rest = {*roles.at(Role.DESCRIPTION), *roles.at(Role.BY_PRODUCT)} - read
        rest = {at for at in rest if (sheet.cells[at] != "").any()}
        if suspects := sorted(rest & set(roles.at(Role.DESCRIPTION))):
            # Unlike the names of CPUs, those of instances may differ in one letter only.
            names = machines.cpu.str.casefold() if roles.instances else _models(machines.cpu)
            keys = machines.assign(cpu=names, sockets=machines.sockets.fillna(1))
            keys = self.table.workload.str.casefold().to_frame().join(keys)
            for at in suspects:
                _check_alike(sheet, at, keys.groupby(list(keys), dropna=False).ngroup())
        return sorted(rest)


def read_runs(sheet: Sheet, only_cpus: bool = False) -> Runs:
    turned = has_cpu_columns(sheet.headings) and not columns.CPU.is_in(sheet.headings)
    if sheet.cells.empty:
        raise sheet.error("has no measurements. Add one row for each run.")
    if (len(sheet.cells) if turned else len(sheet.headings)) > LIMIT_WIDE:
        raise sheet.error(
            f"has more than the limit of {LIMIT_WIDE:,} workloads for a wide table. "
            "Give it the columns cpu, workload, and seconds or score."
        )
    sheet = transposed(sheet) if turned else sheet
    name, instances = name_column(sheet, only_cpus)
    sheet, rented = with_cpus_among_instances(sheet, name) if instances else (sheet, 0.0)
    sheet, rejected = columns.cpu_rows(sheet, name)
    roles = resolve(sheet, name, instances)
    sheet, codes = _sound_rows(sheet, roles, rejected)
    if sheet.cells.empty or not (measures := roles.measures):
        why = [gone.reason for gone in rejected if sheet.cells.empty]
        why += [f"{h!r} counts failures" for h in sheet.headings if failures.counts_failures(h)]
        because = f" ({'; '.join(why)})" * bool(why)
        raise sheet.error(f"has no measurements{because}. Add a column `seconds` or `score`.")
    paired = [m.heading.is_time for m in measures if not m.workload] == [True, False]
    paired = paired and len(measures) == 2
    if len(sheet.cells) * (len(measures) - paired) > LIMIT_ROWS:
        raise sheet.error(f"has more than the limit of {LIMIT_ROWS:,} measurements. Split it.")
    named = None if (at := roles.one(Role.WORKLOAD)) is None else sheet.text_at(at)
    if named is not None:
        sheet.refuse(named.isna(), lambda _: "names no workload. Fill it in, or remove the row.")
    _check_names(sheet, [] if paired else measures)
    signs = row_signs(sheet, roles, named)
    parts = [
        read_values(sheet, measure, signs, paired)
        .reindex(sheet.cells.index)
        .assign(workload=_workloads(measure, named, len(measures) > 1), quantity=measure.text)
        for measure in measures
    ]
    table = _either(signs.unit, *parts) if paired else pd.concat(parts).assign(both=False)
    table = table.astype({"workload": str}).sort_values("workload", kind="stable")
    # A workload may be called "memory (score)" without being the machine's memory.
    headings = [
        text * (roles.of[at] is not Role.MEASUREMENT) for at, text in enumerate(sheet.headings)
    ]
    sheet = replace(sheet, headings=headings)
    table = table.join(
        columns.machines(sheet, name).assign(exit_code=codes, is_instance=rented)
    ).sort_index(kind="stable")
    table = _with_usage(table, sheet, roles)
    table = table.assign(file=sheet.label, place=f"{sheet.row_word} " + table.index.astype(str))
    return Runs(sheet, roles, _unsure_of_times(table), rejected)


def _sound_rows(sheet: Sheet, roles: Roles, rejected: list[Rejection]) -> tuple[Sheet, pd.Series]:
    """Without totals, failed runs and counts of failures; and the exit codes of the rest."""
    cells, workload = sheet.cells, roles.one(Role.WORKLOAD)
    total = pd.Series(False, index=cells.index)
    if workload is not None:
        names = {cell: heading_of(cell).name or cell for cell in cells[workload].unique()}
        summaries = summaries_among(names.values())
        total |= cells[workload].isin([cell for cell, name in names.items() if name in summaries])
        parts = cells[workload].str.lower().isin(["user", "sys", "system", "usr"])
        total |= parts & cells[workload].str.lower().isin(["real", "wall", "elapsed"]).any()
    for at in roles.at(Role.REPEAT):
        words = cells[at][~cells[at].str.match(r"\d")].unique()
        summary = cells[at].isin([cell for cell in words if is_summary(cell)])
        total |= summary & ~summary.all()
    for at in (at for at in roles.at(Role.BY_PRODUCT) if NOTES.is_in([sheet.headings[at]])):
        if (noted := failures.notes_a_failure(cells[at])).any():
            problem = "may mean that the run failed. If so remove the row, and else reword it."
            raise sheet.cell_error(at, noted, problem)
    codes = pd.Series(0.0, index=cells.index)
    for outcome in roles.outcomes:
        codes = codes.where(codes != 0, outcome)
    of = cells[workload] if workload is not None else pd.Series("", index=cells.index)
    failed = failures.have_failed(codes[~total], of[~total]).reindex(cells.index, fill_value=False)
    rejected += columns.left_out(sheet, total, TOTALS)
    rejected += columns.left_out(sheet, failed, failures.REASON)
    counts = _count_failures(sheet, roles) & ~(total | failed)
    rejected += columns.left_out(sheet, counts, "it counts failures")
    return replace(sheet, cells=cells[~(total | failed | counts)]), codes


def _with_usage(table: pd.DataFrame, sheet: Sheet, roles: Roles) -> pd.DataFrame:
    if not roles.at(Role.USAGE):
        return table
    seconds = (table.value * table["size"]).where(table.dimension == "s")
    return table.assign(
        sign=table.sign.mask(seconds.notna(), STATED),  # a time beside a CPU time is surely one
        busy=columns.within(sheet, CPU_SECONDS, 0, 1e12).reindex(table.index) / seconds,
        peak_memory_gb=columns.within(sheet, PEAK_MEMORY, 0, 1e5),
        other_load=columns.within(sheet, OTHER_LOAD, 0, 1),
    )


def _count_failures(sheet: Sheet, roles: Roles) -> pd.Series:
    """The rows of a long table whose workload or unit says so, unless they are times."""
    timed = pd.Series(all(m.heading.is_time for m in roles.measures), index=sheet.cells.index)
    counts = timed & False
    for at in (*roles.at(Role.WORKLOAD), *roles.at(Role.UNIT)):
        cells, names = sheet.cells[at], sheet.cells[at].unique()
        counts |= cells.isin(list(filter(failures.counts_failures, names)))
        timed |= cells.isin([name for name in names if heading_of(name).is_time])
    return counts & ~timed


def _unsure_of_times(table: pd.DataFrame) -> pd.DataFrame:
    """A workload called `latency` under the heading `score` may be better either way."""
    timed = [name for name in table.workload.dropna().unique() if heading_of(name).is_time]
    unsure = table.workload.isin(timed) & (table.better == HIGHER) & (table.sign == BY_WORD)
    return table.assign(better=table.better.mask(unsure, 0), sign=table.sign.mask(unsure, ""))


def _check_names(sheet: Sheet, measures: list[Measure]) -> None:
    names = pd.Series([m.heading.name or m.text for m in measures], dtype=str)
    if len(twice := names[names.duplicated()]) and sheet.row_word != "column":
        raise sheet.error(f"the workload {twice.iloc[0]!r} is there twice. Rename or remove one.")


def _workloads(measure: Measure, named: pd.Series | None, several: bool) -> pd.Series | str | None:
    if named is None:
        return measure.workload or None
    return named + " " + measure.workload if several and measure.workload else named


def _either(units: pd.Series, times: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Of a row's time and score the time counts, unless the row's unit says `score`."""
    by_score = times.value.isna() | (scores.value.notna() & (units.str.lower() == "score"))
    both = times.value.notna() & scores.value.notna()
    return pd.concat([times[~by_score], scores[by_score]]).assign(both=both)


def _models(names: pd.Series) -> pd.Series:
    """`EPYC 7763` and `AMD EPYC 7763 64-Core Processor` will be merged, so they count as one."""
    words = re.compile(r"\w*\d\w\d\w*\+?|\bv\d\b|\bpro\b")
    models = {name: " ".join(words.findall(name.lower())) or plain(name) for name in names.unique()}
    return names.map(models)


def _check_alike(sheet: Sheet, at: int, groups: pd.Series) -> None:
    cells = sheet.text_at(at).fillna("")[groups.index]
    codes = pd.Series(pd.factorize(cells.str.casefold())[0])
    members = pd.Series(range(len(codes))).groupby(groups.to_numpy())
    firsts = members.transform("first").to_numpy()
    if (differs := codes != codes.to_numpy()[firsts]).any():
        second = differs.idxmax()
        first = firsts[second]
        raise sheet.error(
            f"would be averaged with {sheet.place(cells.index[first])}, but the column "
            f"{columns.name_of(sheet, at)!r} tells them apart ({cells.iloc[first][:40]!r}, "
            f"{cells.iloc[second][:40]!r}). Call it `workload` if it names the work, `threads` if "
            "it counts them, or `run` if these are repeats; else keep the rows of one value.",
            cells.index[second],
        )
