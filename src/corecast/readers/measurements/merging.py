"""The runs of several files as one table, with one name and one unit for each workload."""

from dataclasses import dataclass

import pandas as pd

from corecast.errors import InputError
from corecast.readers.measurements.remarks import some_of

COLUMNS = {
    "cpu": str,
    "file_name": str,
    "workload": str,
    "value": float,
    "unit": str,
    "lower_is_better": bool,
    "seconds_per_unit": float,
    "sockets": float,
    "cores": float,
    "threads": float,
    "price_usd": float,
    "place": str,
}
_UNIT = ["unit", "dimension", "size", "lower_is_better"]


@dataclass(frozen=True)
class Source:
    """What one file holds."""

    label: str
    table: pd.DataFrame
    """With each row's own unit: `unit`, its `dimension` and `size`, and `lower_is_better`."""
    remarks: list[str]
    workloads: int
    has_standard_names: bool = False
    instances: bool = False


def merged(sources: list[Source]) -> pd.DataFrame:
    remarks = [remark for source in sources for remark in source.remarks]
    runs = pd.concat([source.table for source in sources], keys=range(len(sources)))
    runs = runs.droplevel(1).reset_index(names="source")
    runs = runs.reindex(columns=list({*runs, *COLUMNS}))
    runs = runs.astype({name: kind for name, kind in COLUMNS.items() if kind is str})
    if len(sources) > 1:
        runs["workload"] = _one_spelling(runs)
        runs["workload"] = _one_name(runs, sources, remarks)
    table = _in_one_unit(runs)[list(COLUMNS)].astype(COLUMNS)
    table.attrs = {"remarks": remarks, "instances": any(source.instances for source in sources)}
    return table


def machine_numbers(runs: pd.DataFrame, by_file_name: bool = False) -> pd.Series:
    """A number for each run's machine, counted in the order of their first runs."""
    keys = runs[["cores", "threads", *["file_name"] * by_file_name]].assign(
        cpu=runs.cpu.str.casefold(), sockets=runs.sockets.fillna(1)
    )
    groups = keys.groupby(list(keys), dropna=False).ngroup()
    return pd.Series(pd.factorize(groups)[0], index=runs.index)


def _one_spelling(runs: pd.DataFrame) -> pd.Series:
    """Case is ignored, unless one file has both spellings, as with `grep -i` and `grep -I`."""
    key = runs.workload.str.casefold()
    spellings = runs.workload.groupby([key, runs.source]).transform("nunique")
    first = runs.workload.groupby(key).transform("first")
    return runs.workload.where(key.isin(key[spellings > 1]) | key.isna(), first)


def _one_name(runs: pd.DataFrame, sources: list[Source], remarks: list[str]) -> pd.Series:
    """Files of one workload each hold the same one, unless a machine ran two of them."""
    names, unnamed = runs.workload.dropna().unique(), runs.workload.isna()
    machines = machine_numbers(runs)
    standard = runs.source.isin([at for at, one in enumerate(sources) if one.has_standard_names])
    is_one = len(names) <= 1 or (
        all(source.workloads <= 1 for source in sources)
        and runs.workload.groupby(machines).nunique().max() <= 1
        and runs.workload[standard].nunique() <= 1
    )
    if unnamed.any() and not is_one:
        raise InputError(
            f"{sources[runs.source[unnamed.idxmax()]].label}: names no workload, while the other "
            f"files hold several ({some_of(names)}). Add a column `workload`."
        )
    if not is_one:
        return runs.workload
    if len(names) > 1:
        remarks.append(
            f"The files name their workloads differently ({some_of(names)}). They count as one."
        )
    if (shared := runs.source[unnamed].groupby(machines).transform("nunique") > 1).any():
        labels = some_of(sources[at].label for at in runs.source[unnamed][shared].unique())
        remarks.append(
            f"{labels} name no workload, and count as repeats of one. If they are not, add a "
            "column `workload`."
        )
    return pd.Series(names[0], index=runs.index) if len(names) else runs.workload


def _in_one_unit(runs: pd.DataFrame) -> pd.DataFrame:
    first = runs[[*_UNIT, "place"]].groupby(runs.workload.fillna("")).transform("first")
    differs = (runs.dimension != first.dimension) | (runs.lower_is_better != first.lower_is_better)
    if differs.any():
        run, other = runs.loc[differs.idxmax()], first.loc[differs.idxmax()]
        name = repr(run.workload) if pd.notna(run.workload) else "the workload"
        raise InputError(
            f"{run.place}: {name} is given {_in_words(run)} here, but {_in_words(other)} in "
            f"{other.place}. Measure it the same way on every machine."
        )
    is_time = first.lower_is_better & first.dimension.str.match(r"s(?:/|$)")
    # A clock's 1:23 is no unit to answer in.
    in_seconds = (first.dimension == "s") & ((first["size"] == 1) | first.unit.str.contains(":"))
    size = first["size"].mask(in_seconds, 1.0)
    return runs.assign(
        value=runs.value * (runs["size"] / size),
        unit=first.unit.mask(in_seconds, "seconds").replace({"": "score", "m": "min"}),
        seconds_per_unit=size.where(is_time),
    )


def _in_words(run: pd.Series) -> str:
    unit = run.unit or ("seconds" if run.dimension == "s" else "points")
    return f"in {unit} ({'lower' if run.lower_is_better else 'higher'} is better)"
