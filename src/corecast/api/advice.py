"""Buying advice: `predict`, `plan` and `rank`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from corecast.cpu.advice import plan as planning
from corecast.cpu.advice import predict as predicting
from corecast.cpu.advice import rank as ranking
from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.filters import Filters
from corecast.cpu.advice.store import INDEX, load_advisor
from corecast.cpu.data.catalog import is_specified, read_specifications, specifications_from
from corecast.cpu.data.schemas import SPECIFICATIONS
from corecast.errors import InputError
from corecast.readers.measurements.cpu_list import parse_cpu_list, read_cpu_list
from corecast.readers.measurements.own_table import parse_measurements, read_measurements
from corecast.tables import stack

Table: TypeAlias = str | Path | pd.DataFrame
Cpus: TypeAlias = Table | Sequence[str]
_NO_FILTERS = Filters()


def predict(
    cpus: Sequence[str] | str = (),
    *,
    specs: Table | None = None,
    suite: str | None = None,
    sockets: int = 1,
    results: str | Path | None = None,
) -> pd.DataFrame:
    """Each workload's result on the named CPUs, and on the unreleased ones in `specs`."""
    advisor, remarks = _open(results)
    rows = [advisor.find([cpus] if isinstance(cpus, str) else cpus)]
    if specs is not None:
        rows.append(_unreleased(advisor, specs, remarks))
    if (wanted := stack(rows, SPECIFICATIONS).drop_duplicates("cpu")).empty:
        raise InputError("Name a CPU, or give a table of specifications with --specs.")
    return _finish(predicting.predict(advisor, wanted, suite, sockets, remarks), advisor, remarks)


def plan(
    n: int = 10,
    *,
    available: Cpus | None = None,
    measured: Cpus | None = None,
    filters: Filters = _NO_FILTERS,
    results: str | Path | None = None,
) -> pd.DataFrame:
    """The `n` CPUs out of `available` that teach most, beyond those already `measured`."""
    advisor, remarks = _open(results)
    offered = _machines(advisor, available, "available")
    done = _machines(advisor, measured, "measured")
    return _finish(planning.plan(advisor, n, offered, done, filters, remarks), advisor, remarks)


def rank(
    measurements: Table,
    *,
    by: str = "performance",
    sockets: Sequence[int] | int = (),
    filters: Filters = _NO_FILTERS,
    results: str | Path | None = None,
) -> pd.DataFrame:
    """Every candidate for the measured workload, by `performance`, `dollar` or `watt`."""
    advisor, remarks = _open(results)
    if isinstance(measurements, pd.DataFrame):
        label, runs = "measurements", parse_measurements(measurements, "measurements")
    else:
        label, runs = str(measurements), read_measurements(measurements)
    remarks += runs.attrs.pop("remarks")
    counts = sockets if isinstance(sockets, Sequence) else [sockets]
    table = ranking.rank(advisor, runs, label, counts, filters, by, remarks)
    return _finish(table, advisor, remarks)


def _open(results: str | Path | None) -> tuple[Advisor, list[str]]:
    """Without a folder, the only one under results/; the example counts only when it is alone."""
    if results is None:
        found = sorted(index.parents[1] for index in Path("results").glob(f"*/advisor/{INDEX}"))
        found = [folder for folder in found if folder.name != "example"] or found
        if len(found) > 1:
            raise InputError(f"Choose with --results among: {', '.join(map(str, found))}.")
        results = found[0] if found else "results/NAME"
    if not Path(results, "advisor", INDEX).is_file():
        raise InputError(
            f"{results}: holds no fitted model. Check --results, or build one from public data "
            "with `corecast run --preset public advisor`."
        )
    advisor = load_advisor(Path(results, "advisor"))
    return advisor, ["Synthetic example data: none of these CPUs exists."] * advisor.synthetic


def _finish(table: pd.DataFrame, advisor: Advisor, remarks: list[str]) -> pd.DataFrame:
    if advisor.synthetic:
        table["synthetic"] = True
    table.attrs["remarks"] = remarks
    return table


def _unreleased(advisor: Advisor, specs: Table, remarks: list[str]) -> pd.DataFrame:
    if isinstance(specs, pd.DataFrame):
        label, rows = "specs", specifications_from(specs, "specs", advisor.cpus)
    else:
        label, rows = str(specs), read_specifications(specs, advisor.cpus)
    remarks += [f"{label}: {remark}" for remark in rows.attrs.pop("remarks")]
    if len(known := rows["cpu"][rows["cpu"].isin(advisor.cpus["cpu"])]):
        raise InputError(
            f"{label}: {known.iloc[0]} is already in the catalog. Ask for it by name, or rename it."
        )
    if len(vague := rows["cpu"][~is_specified(rows)]):
        raise InputError(f"{label}: {vague.iloc[0]} needs at least `cores` and a clock. Add them.")
    # What is not out yet is at least as new as the newest that is.
    newest = advisor.cpus["launch_year"].max()
    launches = advisor.cpus.groupby("microarchitecture")["launch_year"].median()
    dates = rows["launch_year"].fillna(rows["microarchitecture"].map(launches)).fillna(newest)
    # The reader takes a name's first word for the vendor, which for a code name means nothing.
    makers = advisor.cpus.groupby("microarchitecture")["vendor"].first()
    vendor = rows["vendor"].where(rows["vendor"].isin(advisor.cpus["vendor"]))
    return rows.assign(
        launch_year=dates, vendor=vendor.fillna(rows["microarchitecture"].map(makers))
    )


def _machines(advisor: Advisor, cpus: Cpus | None, label: str) -> pd.DataFrame | None:
    if isinstance(cpus, str | Path):
        label, listed = str(cpus), read_cpu_list(cpus)
    elif cpus is None:
        return None
    else:
        frame = cpus if isinstance(cpus, pd.DataFrame) else pd.DataFrame({"cpu": list(cpus)})
        listed = parse_cpu_list(frame, label)
    return ranking.measured_machines(advisor, listed, label).drop_duplicates("configuration")
