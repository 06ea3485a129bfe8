"""From the names and sizes that a user wrote to a market's machines."""

import re

import numpy as np
import pandas as pd

from corecast.cpu.advice.cloud_market import CloudMarket
from corecast.cpu.advice.cpu_market import CpuMarket
from corecast.cpu.advice.machines import SIZE
from corecast.cpu.advice.market import Market
from corecast.errors import InputError

_VARIANT = re.compile(r"(Apple .*) (\d+)-core")
_USUAL_VCPUS = 4


def placed(market: Market, listed: pd.DataFrame, remarks: list[str]) -> pd.DataFrame:
    """The machine of each row, with the `stated_sockets`. An error names the row's place."""
    listed, said = listed.reset_index(drop=True), list[str]()
    names = _names(market, listed, said)
    sizes = listed.reindex(columns=["sockets", "cores", "threads"]).astype(float)
    sizes = sizes.set_axis(SIZE, axis="columns")
    if isinstance(market, CloudMarket):
        names = _instances_for_cpus(market, names, sizes["enabled_threads"], said)
    rows, used = market.rows_named(names, listed.get("place")), sizes.copy()
    if isinstance(market, CpuMarket):
        rows = _variants(
            market, rows, names, sizes["enabled_cores"].fillna(sizes["enabled_threads"]), said
        )
        if sizes["enabled_threads"].notna().any():
            cores = market.slices(rows, used["enabled_threads"].to_numpy())
            cores[cores > market.table["cores"].to_numpy()[rows] * used["sockets"].fillna(1)] = (
                np.nan
            )
            used["enabled_cores"] = used["enabled_cores"].fillna(pd.Series(cores))
    machines = market.machines(rows, used).assign(stated_sockets=sizes["sockets"])
    if isinstance(market, CpuMarket):
        _check_sizes(machines, sizes, listed.get("place", names))
        for row in machines[machines["sockets"] > machines["max_sockets"]].itertuples():
            said.append(f"Check `sockets`: {row.cpu} is not known to fit {row.sockets:.0f}.")
    remarks += [remark for remark in dict.fromkeys(said) if remark not in remarks]
    return machines


def _names(market: Market, listed: pd.DataFrame, remarks: list[str]) -> pd.Series:
    """A tool's file may name a CPU inside and a machine by its own name. What is known counts."""
    if "file_name" not in listed or listed["file_name"].isna().all():
        return listed["cpu"]
    cloud = isinstance(market, CloudMarket)
    first, second = ("file_name", "cpu") if cloud else ("cpu", "file_name")
    names = listed[first].fillna(listed[second])
    known = {name: market.index.matches(name) for name in {*names, *listed[second].dropna()}}
    for name, other in set(zip(names, listed[second], strict=True)):
        if known[name] and known.get(other) and known[name] != known[other]:
            remarks.append(f"The file named {other} ran on {known[name][0]}, and counts as that.")
    is_known = {name: bool(found) for name, found in known.items()}
    use_second = ~names.map(is_known).astype(bool) & listed[second].map(is_known).eq(True)
    return names.mask(use_second, listed[second])


def _instances_for_cpus(
    market: CloudMarket, names: pd.Series, vcpus: pd.Series, remarks: list[str]
) -> pd.Series:
    """A CPU's name, such as Graviton3, stands for its usual instance of that many vCPUs."""
    found = {}
    for name, count in set(zip(names, vcpus.fillna(_USUAL_VCPUS), strict=True)):
        if not market.index.matches(name) and (usual := market.index.usual_on(name, count)):
            found[name, count] = usual
            remarks.append(f"{name} is taken as {usual}.")
    pairs = zip(names, vcpus.fillna(_USUAL_VCPUS), strict=True)
    return pd.Series([found.get(pair, pair[0]) for pair in pairs])


def _variants(
    market: CpuMarket, rows: np.ndarray, names: pd.Series, cores: pd.Series, remarks: list[str]
) -> np.ndarray:
    """macOS gives one name to a chip's variants. The cores tell which; else it is the full one."""
    rows, known = rows.copy(), pd.Index(market.table["cpu"])
    for at, row in enumerate(rows):
        chip = _VARIANT.fullmatch(known[row])
        if chip and not re.search(rf"\b{chip[2]}\W?c", names[at], re.IGNORECASE):
            if (variant := f"{chip[1]} {cores[at]:.0f}-core") in known:
                rows[at] = known.get_loc(variant)
            elif known.str.fullmatch(rf"{chip[1]} \d+-core").sum() > 1:
                remarks.append(
                    f"{names[at]} is taken as {known[row]}. Give its cores if it has fewer."
                )
    return rows


def _check_sizes(machines: pd.DataFrame, stated: pd.DataFrame, places: pd.Series) -> None:
    for size in ("cores", "threads"):
        most = machines[size] * machines["sockets"]
        if (over := (machines[f"enabled_{size}"] > most) & machines["in_catalog"]).any():
            row = over.idxmax()
            raise InputError(
                f"{places[row]}: {machines['sockets'][row]:.0f} socket(s) of "
                f"{machines['cpu'][row]} have only {most[row]:.0f} {size}. "
                f"Correct `{size}`, or give `sockets`."
            )
    per_socket = (machines["sockets"] > 1) & (stated["enabled_cores"] == machines["cores"])
    if (unclear := per_socket & stated["enabled_threads"].isna()).any():
        row = unclear.idxmax()
        raise InputError(
            f"{places[row]}: `cores` is that of one socket, but must count the "
            f"whole machine. Write {machines['cores'][row] * machines['sockets'][row]:.0f}, or add "
            "`threads` if only part of the machine was used."
        )
