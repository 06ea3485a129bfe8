"""Joining results to the catalog, and describing the CPUs that it lacks from the results."""

import re
from math import nan

import numpy as np
import pandas as pd

from corecast.cpu.data import microarchitectures
from corecast.cpu.data.catalog import complete, is_specified
from corecast.cpu.data.names import CpuIndex, parse_name
from corecast.cpu.data.schemas import SPECIFICATIONS
from corecast.readers.catalogs.table import LISTING
from corecast.tables import conform, stack

_IDLE_BELOW_MHZ = 1500
_TURBO_ABOVE_MHZ = 4100
_QEMU_L3_MB = 16
_MOST_SOCKETS = 8


def resolve_names(rows: pd.DataFrame, listed: pd.DataFrame) -> pd.Series:
    """Each row's CPU under corecast's name; missing where the text fits several CPUs."""
    index, identity = CpuIndex(listed.cpu), ["cpu", "cpuid", "mhz", "seen_mhz"]
    distinct = rows[identity].drop_duplicates()
    spellings: dict[str, str] = {}
    names = []
    for written, cpuid, mhz, seen_mhz in distinct.itertuples(index=False):
        name = parse_name(written)
        if found := index.matches(written):
            names.append(found[0] if len(found) == 1 else None)
        elif _is_masked(written) and isinstance(cpuid, str):
            names.append(_masked_name(name.vendor, cpuid, mhz if mhz > 0 else seen_mhz))
        elif name.model:
            names.append(spellings.setdefault(name.key, name.text))
        else:
            names.append(spellings.setdefault(written.casefold(), written))
    named = distinct.assign(name=pd.Series(names, index=distinct.index, dtype=str))
    return rows[identity].merge(named, how="left").name.set_axis(rows.index)


def _is_masked(written: str) -> bool:
    return parse_name(written).model.strip("0") == ""


def _masked_name(vendor: str, cpuid: str, mhz: float) -> str:
    family = microarchitectures.from_cpuid(cpuid)[0] or cpuid
    return f"{vendor} masked CPU ({family}, {mhz / 1000:.1f} GHz)".strip()


def specifications_of(rows: pd.DataFrame, listed: pd.DataFrame) -> pd.DataFrame:
    """The SPECIFICATIONS of the rows' CPUs, without those that nothing describes well enough."""
    listed = listed.set_index("cpu", drop=False)
    specified = listed[is_specified(listed)]
    clocked = rows.cpu[rows[["mhz", "seen_mhz", "turbo_mhz"]].notna().any(axis=1)]
    unlisted = rows[rows.cpu.isin(clocked) & ~rows.cpu.isin(specified.index[~specified.from_chart])]
    own_fields = [_from_results(str(cpu), runs) for cpu, runs in unlisted.groupby("cpu")]
    described = conform(pd.DataFrame(list(filter(None, own_fields))), LISTING)
    # A row that has only a price, or only some fields, still beats the results.
    partial = listed[list(LISTING)].replace(
        {"microarchitecture": {microarchitectures.UNIDENTIFIED: None}}
    )
    names = described.cpu
    described = described.set_index("cpu", drop=False)
    described = partial[~listed.from_chart].reindex(names).combine_first(described)
    described = described.combine_first(partial.reindex(names))  # a chart only fills gaps
    described = complete(conform(described, LISTING)).assign(in_catalog=False)
    places = microarchitectures.generations(listed)
    described["generation"] = microarchitectures.generation_of(described, places)
    wanted = specified.cpu.isin(rows.cpu) & ~specified.cpu.isin(names)
    return stack([specified[wanted], described], SPECIFICATIONS)


def _from_results(cpu: str, runs: pd.DataFrame) -> dict[str, object] | None:
    family, isa_level = microarchitectures.from_cpuid(_usual(runs.cpuid) or "")
    family = family or microarchitectures.identify(cpu, _usual(runs.microarchitecture))
    base_mhz, turbo_mhz = _clocks(runs)
    l3_mb = runs.l3_mb
    if is_virtual := runs.cpuid.notna().all():
        # A guest sees a slice of the cores, and of AMD's L3; QEMU makes an L3 up.
        counts = runs.written.drop_duplicates().str.extract(r"(\d+)-Core", flags=re.IGNORECASE)[0]
        cores = counts.astype(float).max()
        l3_mb = l3_mb.where((l3_mb != _QEMU_L3_MB) & ("Intel" in runs.cpuid.iloc[0]))
    else:
        cores = (runs.cores / runs.sockets.fillna(1)).max()
    names_a_sku = not re.search(r"\bpower ?\d|sparc|itanium", cpu, re.IGNORECASE)
    clocked = base_mhz > 0 or turbo_mhz > 0
    if not (clocked and names_a_sku and (cores > 0 or (is_virtual and family))):
        return None
    launch = microarchitectures.known("launch_year").get(family or "", nan)
    return {
        "cpu": cpu,
        "microarchitecture": family,
        "segment": "server" if re.search("Xeon|EPYC|Ampere|masked", cpu) else None,
        "launch_year": runs.year.min() if runs.year.notna().any() else launch,
        "cores": cores,
        "threads": cores * (runs.threads / runs.cores).max(),
        "base_ghz": base_mhz / 1000,
        "turbo_ghz": turbo_mhz / 1000,
        "l3_mb": l3_mb.quantile(0.5, interpolation="lower"),
        "isa_level": isa_level,
        "memory_generation": runs.memory_generation.max(),
    }


def _clocks(runs: pd.DataFrame) -> tuple[float, float]:
    """Base and turbo MHz. Of the clocks that systems reported, the lowest may be the base."""
    running = runs.seen_mhz.where(runs.seen_mhz >= _IDLE_BELOW_MHZ).round(-1)
    base = runs.mhz.quantile(0.5, interpolation="lower")
    if not base > 0:
        base = running.where(running <= _TURBO_ABOVE_MHZ).min()
    return base, runs.turbo_mhz.fillna(running.mask(running <= 1.05 * base)).max()


def _usual(values: pd.Series) -> str | None:
    return next(iter(values.mode()), None)


def machines(rows: pd.DataFrame, cpus: pd.DataFrame) -> pd.DataFrame:
    """The MACHINE columns of each row. `cpus` has each row's specifications on the same index."""
    guest = rows.cpuid.notna()
    # Some hypervisors show each virtual CPU as a socket, or each thread as a core.
    invented = guest & ((rows.sockets > _MOST_SOCKETS) | (rows.sockets == rows.threads))
    needed = np.ceil((rows.threads / cpus.threads).fillna(rows.cores / cpus.cores))
    sockets = rows.sockets.mask(invented, needed.fillna(1)).fillna(needed)
    whole = sockets * cpus.cores
    cores = rows.cores.mask(guest & (rows.cores > whole), whole)
    per_core = cpus.threads / cpus.cores
    # A program's threads get a core each, as far as there are cores.
    spread = np.minimum(rows.copies, whole).where(
        rows.repeat.notna() & (rows.copies == rows.threads)
    )
    cores = cores.fillna(spread).fillna(np.ceil(rows.threads / per_core)).fillna(whole)
    return pd.DataFrame(
        {
            "mhz": _nominal_mhz(rows, cpus),
            "memory_gb": rows.memory_gb,
            "sockets": sockets,
            "enabled_cores": cores,
            "enabled_threads": rows.threads.fillna((cores * per_core).round()),
        }
    )


def _nominal_mhz(rows: pd.DataFrame, cpus: pd.DataFrame) -> pd.Series:
    """A reported clock may be the idle or the turbo one, so it counts only if beyond the turbo."""
    base = (cpus.base_ghz * 1000).round()
    overclocked = rows.seen_mhz.where(cpus.in_catalog & (rows.seen_mhz > cpus.turbo_ghz * 1100))
    mhz = overclocked.fillna(rows.mhz).fillna(base)
    return mhz.mask((mhz / base - 1).abs() < 0.005, base)


def has_too_many_sockets(rows: pd.DataFrame, cpus: pd.DataFrame) -> pd.Series:
    """Whether a chart's row is of virtual machines, whose virtual CPUs it took for sockets."""
    most = cpus.max_sockets.fillna(cpus.segment.map({"desktop": 1, "mobile": 1}))
    return rows.samples.notna() & ((rows.sockets > most) | ~rows.sockets.isin([1, 2, 4, 8]))


def contradicts(rows: pd.DataFrame, cpus: pd.DataFrame) -> pd.Series:
    """Whether a result had more cores to a socket than its CPU has, so that its name is wrong."""
    return rows.cpuid.isna() & cpus.in_catalog & (rows.cores > rows.sockets * cpus.cores)
