"""A suite's data set: one runtime per configuration and workload, relative to a reference."""

from collections.abc import Collection
from dataclasses import dataclass
from math import nan

import pandas as pd

from corecast.cpu.data import describe, like_runs, runs
from corecast.cpu.data.audit import Audit
from corecast.cpu.data.catalog import too_old, too_old_reason
from corecast.cpu.data.microarchitectures import from_code_name, known
from corecast.cpu.data.names import CpuIndex
from corecast.cpu.data.reference import best_covered_cpu, relative_to
from corecast.cpu.data.schemas import MACHINE, MEASUREMENTS
from corecast.errors import InputError
from corecast.tables import conform

_CONFIGURATION = ["cpu", *MACHINE]
_RUN = ["workload", "parallel", "unit", "runtime", "samples", "note"]
_AVERAGED = "averaged with other submissions of its configuration"


@dataclass(frozen=True)
class Recipe:
    """The config's choices for one suite."""

    name: str
    since_year: int
    reference: str | None = None
    benchmark: str | None = None
    configuration_key: str = "machine"
    microarchitectures: Collection[str] = ()
    study: bool = True


def build_dataset(
    rows: pd.DataFrame, listed: pd.DataFrame, recipe: Recipe, audit: Audit
) -> pd.DataFrame:
    """The MEASUREMENTS of a suite's `rows`, given every CPU that the catalogs have `listed`."""
    rows = runs.one_benchmark(rows, recipe.benchmark, audit)
    rows = audit.without(rows, rows.cpu.isna(), "the result names no CPU")
    rows = runs.without_failed(rows.assign(workload=runs.one_spelling(rows.workload)), audit)
    runs.check_units(rows, recipe.name)
    rows = rows.assign(workload=like_runs.single_threads_apart(rows))
    rows, cpus = _joined(rows, listed, recipe, audit)
    if rows.empty:
        raise audit.nothing_left(f"Suite {recipe.name}", "Check its files and cpu.catalogs.")
    rows = runs.without_duplicates(rows, audit)
    cpus = like_runs.with_witnessed_threads(cpus, rows)
    runtime = rows.seconds.where(rows.unit == "seconds", 1 / rows.score)
    rows = rows.assign(runtime=runtime, **describe.machines(rows, _aligned(cpus, rows)))
    if recipe.configuration_key == "paper":
        rows = rows.assign(sockets=nan, enabled_cores=nan, enabled_threads=nan, note="")
    else:
        rows = like_runs.as_used(rows, _aligned(cpus, rows), audit)
        rows = like_runs.without_misstated_cores(rows, _aligned(cpus, rows), audit)
        rows = like_runs.without_outliers(rows, audit)
    if rows.empty:
        raise audit.nothing_left(f"Suite {recipe.name}", "Add runs that give their size.")
    rows = rows.assign(samples=rows.samples.fillna(1))
    rows = rows[["file", *_CONFIGURATION, *_RUN]]

    reference_cpu = _reference_cpu(rows, recipe)
    covered = rows.workload.isin(rows.workload[rows.cpu == reference_cpu].unique())
    covered |= not recipe.study
    for workload, lost in rows[~covered].groupby("workload"):
        audit.record(lost, "dropped", f"the reference CPU has no result for {workload}")
    rows = rows[covered]
    again = rows.duplicated([*_CONFIGURATION, "workload"])
    for (merged, note), alike in rows.groupby([again, "note"]):
        reason = _AVERAGED if merged else "in the data set"
        audit.record(alike, "merged" if merged else "kept", f"{reason}; {note}" if note else reason)

    table = relative_to(_averaged(rows).merge(cpus, on="cpu"), reference_cpu)
    table = table.assign(suite=recipe.name).sort_values([*_CONFIGURATION, "workload"])
    return conform(table, MEASUREMENTS)


def summary(measurements: pd.DataFrame) -> dict[str, object]:
    """The suite's row of the SUITES table."""
    references = measurements[measurements.reference]
    main = references.groupby("configuration", sort=False).size().idxmax()
    stand_ins = references[references.configuration != main].groupby("configuration").workload
    return {
        "suite": measurements.suite.iloc[0],
        "cpus": measurements.cpu.nunique(),
        "cpus_in_catalog": measurements.cpu[measurements.in_catalog].nunique(),
        "configurations": measurements.configuration.nunique(),
        "workloads": measurements.workload.nunique(),
        "rows": len(measurements),
        "submissions": measurements.submissions.sum(),
        "reference_cpu": references.cpu.iloc[0],
        "reference_configuration": main,
        "other_references": "; ".join(f"{name}: {', '.join(of)}" for name, of in stand_ins),
    }


def _aligned(cpus: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    needed = ["cores", "threads", "base_ghz", "turbo_ghz", "max_sockets", "in_catalog", "overruled"]
    return cpus.set_index("cpu").filter([*needed, "segment"]).loc[rows.cpu].set_axis(rows.index)


def _joined(
    rows: pd.DataFrame, listed: pd.DataFrame, recipe: Recipe, audit: Audit
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of CPUs that belong in the suite, under corecast's names, and those CPUs."""
    names = describe.resolve_names(rows, listed)
    rows = audit.without(rows, names.isna(), "the name fits several CPUs")
    rows = rows.assign(written=rows.cpu, cpu=names[rows.index])
    cpus = describe.specifications_of(rows, listed)
    left_out = {
        "no catalog has the CPU, and the result does not describe it": ~rows.cpu.isin(cpus.cpu),
        too_old_reason(recipe.since_year): rows.cpu.isin(
            cpus.cpu[too_old(cpus, recipe.since_year) & recipe.study]
        ),
    }
    if wanted := {from_code_name(name) or name for name in recipe.microarchitectures}:
        if unknown := wanted - {
            *known("launch_year"),
            *listed.microarchitecture,
            *cpus.microarchitecture,
        }:
            raise InputError(
                f"Suite {recipe.name}: the microarchitecture {min(unknown)!r} is unknown. "
                f"Its CPUs have: {', '.join(sorted(cpus.microarchitecture.unique()))}."
            )
        others = cpus.cpu[~cpus.microarchitecture.isin(wanted)]
        left_out["not one of the suite's microarchitectures"] = rows.cpu.isin(others)
    for reason, gone in left_out.items():
        rows = audit.without(rows, gone[rows.index], reason)
    virtual = describe.has_too_many_sockets(rows, _aligned(cpus, rows))
    rows = audit.without(rows, virtual, "a number of sockets that the named CPU cannot have")
    wrong = describe.contradicts(rows, _aligned(cpus, rows))
    return audit.without(rows, wrong, "more cores to a socket than the named CPU has"), cpus


def _reference_cpu(rows: pd.DataFrame, recipe: Recipe) -> str:
    if recipe.reference is None:
        return best_covered_cpu(rows)
    try:
        return CpuIndex(rows.cpu.unique()).find(recipe.reference)
    except InputError as error:
        problem = str(error).replace("is not a known CPU", "has no usable result in this suite")
        raise InputError(
            f"Suite {recipe.name}: the reference CPU {problem} "
            "Without `reference`, corecast takes the CPU with the most results."
        ) from None


def _averaged(rows: pd.DataFrame) -> pd.DataFrame:
    # Summing in order of size makes the mean the same whatever the order of the files.
    rows = rows.assign(total=rows.runtime * rows.samples).sort_values(["runtime", "samples"])
    groups = rows.groupby([*_CONFIGURATION, "workload", "unit"], dropna=False)
    table = groups.agg(
        total=("total", "sum"), submissions=("samples", "sum"), deviation=("runtime", "std")
    ).reset_index()
    table["runtime"] = table.total / table.submissions
    machines = table[_CONFIGURATION].drop_duplicates()
    machines["configuration"] = [_label(*machine) for machine in machines.itertuples(index=False)]
    return table.merge(machines).assign(
        spread=lambda table: table.deviation / table.runtime,
        parallel=lambda table: table.workload.map(rows.groupby("workload").parallel.any()),
    )


def _label(cpu: str, *sizes: float) -> str:
    units = ("MHz", "GB", "sockets", "cores", "threads")
    parts = [
        f"{size:.10g} {unit.removesuffix('s') if size == 1 else unit}"
        for size, unit in zip(sizes, units, strict=True)
        if size > 0
    ]
    return ", ".join([cpu, *parts])
