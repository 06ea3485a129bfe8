"""The columns of a table of measurements that corecast has no use for."""

import re
from collections.abc import Iterable

import pandas as pd

from corecast.readers.measurements import layout
from corecast.readers.measurements.layout import REPEAT, heading_of
from corecast.readers.measurements.runs import Runs
from corecast.readers.measurements.values import directions
from corecast.readers.tabular import columns
from corecast.readers.tabular.sheet import Sheet, plain
from corecast.readers.tabular.summaries import is_summary, summaries_among

# What a run gives off besides its result. These differ between repeats, and tell nothing apart.
_BY_PRODUCT = re.compile(
    r"(user|sys|system|cpu)(time)?|(max|peak)(rss|memory|mem)(kb|mb)?|rss|exit(code|status)|"
    r"(cpu)?temp(erature)?c?|energyj?|powerw?|rank|speedup|index|unnamed0|time|datetime|"
    r"(start|end)(time|ed)?|no|nr|runs"
)


def account_for(runs: Runs, machines: pd.DataFrame, used: Iterable[int | None] = ()) -> list[str]:
    """A remark on the columns not `used`. One that tells apart rows of a machine is refused."""
    sheet = runs.sheet
    read = [*columns.machine_positions(sheet), sheet.position(layout.UNIT), runs.workload_at]
    if directions(sheet).any():
        read.append(sheet.position(layout.DIRECTION))
    rest = columns.other_columns(sheet, [*read, *runs.measures, *used])
    rest = [at for at in rest if not REPEAT.is_in([sheet.headings[at]])]
    if suspects := [at for at in rest if _may_tell_apart(sheet, at)]:
        keys = runs.values[["workload"]].join(machines.assign(cpu=_models(machines.cpu)))
        keys = keys.assign(workload=keys.workload.str.casefold(), sockets=keys.sockets.fillna(1))
        groups = keys.groupby(list(keys), dropna=False).ngroup()
        for at in suspects:
            _check_alike(sheet, at, groups)
    return columns.remark_on(sheet, rest)


def _may_tell_apart(sheet: Sheet, at: int) -> bool:
    if not (text := sheet.headings[at]).strip("#"):  # row numbers, as pandas and R write them
        return not (sheet.cells[at].is_unique and sheet.cells[at].str.isdigit().all())
    heading = heading_of(text)
    is_figure = layout.says_measurement(text) and not re.search(r"(?i)timeout|limit|warm", text)
    is_statistic = is_summary(heading.name) or summaries_among([heading.name])
    is_number = sheet.text_at(at).dropna().str.match(r"\d").all()
    is_known = layout.NOTES.is_in([text]) or (
        is_number and _BY_PRODUCT.fullmatch(plain(heading.name))
    )
    return not (is_figure or is_statistic or is_known)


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
            f"{cells.iloc[second][:40]!r}). Call it `workload` if it names the work, or `run` if "
            "these are repeats; else keep the rows of one value, or remove the column.",
            cells.index[second],
        )
