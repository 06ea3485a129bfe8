"""From the names and sizes that a user wrote to a market's machines."""

import re

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Remark
from corecast.cpu.advice.cloud_market import CloudMarket
from corecast.cpu.advice.cpu_market import CpuMarket
from corecast.cpu.advice.machines import SIZE, running
from corecast.cpu.advice.market import Market
from corecast.errors import InputError
from corecast.readers.measurements.source import where

_VARIANT = re.compile(r"(Apple .*) (\d+)-core")
_USUAL_VCPUS = 4
_STATED = ["sockets", "cores", "vcpus", "threads"]


def placed(market: Market, listed: pd.DataFrame, remarks: list[Remark]) -> pd.DataFrame:
    """The machine of each row of RUNS. An error names the row's place.

    It has the `stated_sockets`, and says whether the row states a size at all (`sized`), whether
    that is a program's threads (`spread`), and whether these are more than it has (`crowded`).
    """
    listed, said = listed.reset_index(drop=True), list[Remark]()
    names, stated = _names(market, listed, said), listed.reindex(columns=_STATED).astype(float)
    places = listed.apply(where, axis="columns") if "file" in listed and len(listed) else None
    if isinstance(market, CloudMarket):
        names = _instances_for_cpus(market, names, stated, said)
    rows = market.rows_named(names, places)
    if isinstance(market, CpuMarket):
        most = stated["threads"].groupby(rows).transform("max")
        counts = stated["cores"].fillna(stated["vcpus"]).fillna(most)
        rows = _variants(market, rows, names, counts, said)
    machines = at_size(market, rows, stated)
    _check_sizes(machines, stated, names if places is None else places)
    if isinstance(market, CpuMarket):
        for row in machines[machines["sockets"] > machines["max_sockets"]].itertuples():
            said.append(answers.TooManySockets(row.cpu, int(row.sockets)))
    remarks += [remark for remark in dict.fromkeys(said) if remark not in remarks]
    return machines.assign(stated_sockets=stated["sockets"], sized=stated.notna().any(axis=1))


def at_size(market: Market, rows: np.ndarray, stated: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """A machine has its `sockets`, `cores` and `vcpus`, on which a program runs its `threads`."""
    stated = pd.DataFrame(dict(stated), index=range(len(rows))).reindex(columns=_STATED)
    sizes = stated[_STATED[:3]].set_axis(SIZE, axis="columns")
    if isinstance(market, CpuMarket):
        # Of a CPU that is known only by its slices, the threads are those of a virtual machine.
        is_virtual = market.table["cores"].isna().to_numpy()[rows]
        sizes["enabled_threads"] = stated["vcpus"].fillna(stated["threads"].where(is_virtual))
        if sizes["enabled_threads"].notna().any():
            cores = market.slices(rows, sizes["enabled_threads"].to_numpy())
            most = market.table["cores"].to_numpy()[rows] * sizes["sockets"].fillna(1)
            sizes["enabled_cores"] = stated["cores"].fillna(pd.Series(cores).mask(cores > most))
    machines = market.machines(rows, sizes)
    crowded = stated["threads"] > machines["enabled_threads"]
    machines = market.machines(rows, running(machines, stated["threads"]))
    return machines.assign(spread=stated["threads"].notna(), crowded=crowded)


def _names(market: Market, listed: pd.DataFrame, remarks: list[Remark]) -> pd.Series:
    """A tool's file may name a CPU inside and a machine by its own name. What is known counts."""
    if "file_name" not in listed or listed["file_name"].isna().all():
        return listed["cpu"]
    cloud = isinstance(market, CloudMarket)
    first, second = ("file_name", "cpu") if cloud else ("cpu", "file_name")
    names = listed[first].fillna(listed[second])
    known = {name: market.index.matches(name) for name in {*names, *listed[second].dropna()}}
    for name, other in zip(names, listed[second], strict=True):
        if known[name] and known.get(other) and known[name] != known[other]:
            remarks.append(answers.TakenAs(other, known[name][0], "file"))
    is_known = {name: bool(found) for name, found in known.items()}
    use_second = ~names.map(is_known).astype(bool) & listed[second].map(is_known).eq(True)
    return names.mask(use_second, listed[second])


def _instances_for_cpus(
    market: CloudMarket, names: pd.Series, stated: pd.DataFrame, remarks: list[Remark]
) -> pd.Series:
    """A CPU's name, such as Graviton3, stands for its usual instance of that many vCPUs."""
    vcpus = stated["vcpus"].fillna(stated["threads"]).fillna(_USUAL_VCPUS)
    found = {}
    for name, count in dict.fromkeys(zip(names, vcpus, strict=True)):
        if not market.index.matches(name) and (usual := market.index.usual_on(name, count)):
            found[name, count] = usual
            remarks.append(answers.TakenAs(name, usual, "instance"))
    return pd.Series([found.get(pair, pair[0]) for pair in zip(names, vcpus, strict=True)])


def _variants(
    market: CpuMarket, rows: np.ndarray, names: pd.Series, cores: pd.Series, remarks: list[Remark]
) -> np.ndarray:
    """macOS gives one name to a chip's variants. The cores tell which; else it is the full one."""
    rows, known = rows.copy(), pd.Index(market.table["cpu"])
    for at, row in enumerate(rows):
        chip = _VARIANT.fullmatch(known[row])
        if chip and not re.search(rf"\b{chip[2]}\W?c", names[at], re.IGNORECASE):
            if (variant := f"{chip[1]} {cores[at]:.0f}-core") in known:
                rows[at] = known.get_loc(variant)
            elif known.str.fullmatch(rf"{chip[1]} \d+-core").sum() > 1:
                remarks.append(answers.TakenAs(names[at], known[row], "variant"))
    return rows


def _check_sizes(machines: pd.DataFrame, stated: pd.DataFrame, places: pd.Series) -> None:
    if "instance" in machines:
        if (over := stated[["cores", "vcpus"]].max(axis=1) > machines["vcpus"]).any():
            machine = machines[over].iloc[0]
            raise InputError(
                f"{places[over.idxmax()]}: {machine.instance} has only {machine.vcpus} vCPUs. "
                "Correct the name or the size."
            )
        return
    # Twice a CPU's threads, and no run on fewer, is more likely a socket that was not stated.
    least = stated["threads"].groupby([machines["row"], machines["sockets"]]).transform("min")
    doubled = least.where(least >= 2 * machines["threads"] * machines["sockets"])
    for column, size, counts in (
        ("cores", "cores", stated["cores"]),
        ("vcpus", "threads", stated["vcpus"]),
        ("threads", "threads", doubled.where(stated["vcpus"].isna())),
    ):
        most = machines[size] * machines["sockets"]
        if (over := (counts > most) & machines["in_catalog"]).any():
            row = over.idxmax()
            raise InputError(
                f"{places[row]}: {machines['sockets'][row]:.0f} socket(s) of "
                f"{machines['cpu'][row]} have only {most[row]:.0f} {size}. "
                f"Correct `{column}`, or give `sockets`."
            )
    per_socket = (machines["sockets"] > 1) & (stated["cores"] == machines["cores"])
    if (unclear := per_socket & stated[["vcpus", "threads"]].isna().all(axis=1)).any():
        row = unclear.idxmax()
        raise InputError(
            f"{places[row]}: `cores` is that of one socket, but must count the "
            f"whole machine. Write {machines['cores'][row] * machines['sockets'][row]:.0f}, or add "
            "`threads` if only part of the machine was used."
        )
