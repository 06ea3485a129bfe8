"""From the names and sizes that a user wrote to a market's machines."""

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Remark
from corecast.cpu.advice.generations import generation_in
from corecast.cpu.advice.machines import SIZE, running
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.naming import rows_of
from corecast.errors import InputError
from corecast.readers.measurements.source import where

_STATED = ["sockets", "cores", "vcpus", "threads"]


def placed(
    market: Market, listed: pd.DataFrame, remarks: list[Remark], rented: bool = False
) -> pd.DataFrame:
    """The machine of each row of RUNS. An error names the row's place.

    It has the `stated_sockets`, and says whether the row states a size at all (`sized`), whether
    that is a program's threads (`spread`), and whether these are more than it has (`crowded`).
    """
    listed, said = listed.reset_index(drop=True), list[Remark]()
    stated = listed.reindex(columns=_STATED).astype(float)
    machines = at_size(market, rows_of(market, listed.assign(**stated), rented, said), stated)
    _check_sizes(machines, stated, listed)
    for row in machines[machines["sockets"] > machines["max_sockets"]].itertuples():
        said.append(answers.TooManySockets(row.cpu, int(row.sockets)))
    remarks += [remark for remark in dict.fromkeys(said) if remark not in remarks]
    return machines.assign(stated_sockets=stated["sockets"], sized=stated.notna().any(axis=1))


def at_size(market: Market, rows: np.ndarray, stated: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """A machine has its `sockets`, `cores` and `vcpus`, on which a program runs its `threads`."""
    stated = pd.DataFrame(dict(stated), index=range(len(rows))).reindex(columns=_STATED)
    sizes = stated[_STATED[:3]].set_axis(SIZE, axis="columns")
    offers, rented = (
        market.table[["cores", "threads"]].iloc[rows].set_axis(stated.index),
        market.is_instance[rows],
    )
    # Of a CPU that is known only by its slices, the threads are those of a virtual machine.
    sizes["enabled_threads"] = stated["vcpus"].fillna(
        stated["threads"].where(offers["cores"].isna())
    )
    # People call an instance's vCPUs its cores, and its name already says how many sockets it has.
    sizes["enabled_cores"] = stated["cores"].clip(upper=offers["cores"].where(rented))
    sizes["sockets"] = stated["sockets"].mask(rented)
    machines = market.machines(rows, sizes)
    crowded = stated["threads"] > machines["enabled_threads"]
    machines = market.machines(rows, running(machines, stated["threads"]))
    return machines.assign(spread=stated["threads"].notna(), crowded=crowded)


def _check_sizes(machines: pd.DataFrame, stated: pd.DataFrame, listed: pd.DataFrame) -> None:
    def place(row: int) -> str:
        return (where(listed.iloc[row]) if "file" in listed else "") or listed["cpu"][row]

    for row, cpu in machines["cpu"][machines["enabled_threads"].isna()].drop_duplicates().items():
        if generation_in(cpu):
            raise InputError(f"{place(row)}: {cpu} does not say how large it is. Give its `vcpus`.")
    if (over := stated[["cores", "vcpus"]].max(axis=1) > machines["vcpus"]).any():
        machine = machines[over].iloc[0]
        raise InputError(
            f"{place(over.idxmax())}: {machine.instance} has only {machine.vcpus:.0f} vCPUs. "
            "Correct the name or the size."
        )
    # Twice a CPU's threads, and no run on fewer, is more likely a socket that was not stated.
    least = stated["threads"].groupby([machines["row"], machines["sockets"]]).transform("min")
    doubled = least.where(least >= 2 * machines["threads"] * machines["sockets"])
    for column, size, counts in (
        ("cores", "cores", stated["cores"]),
        ("vcpus", "threads", stated["vcpus"]),
        ("threads", "threads", doubled.where(stated["vcpus"].isna())),
    ):
        most = machines[size] * machines["sockets"]
        if (over := (counts > most) & machines["in_catalog"] & machines["instance"].isna()).any():
            row = over.idxmax()
            raise InputError(
                f"{place(row)}: {machines['sockets'][row]:.0f} socket(s) of "
                f"{machines['cpu'][row]} have only {most[row]:.0f} {size}. "
                f"Correct `{column}`, or give `sockets`."
            )
    per_socket = (machines["sockets"] > 1) & (stated["cores"] == machines["cores"])
    if (unclear := per_socket & stated[["vcpus", "threads"]].isna().all(axis=1)).any():
        row = unclear.idxmax()
        raise InputError(
            f"{place(row)}: `cores` is that of one socket, but must count the "
            f"whole machine. Write {machines['cores'][row] * machines['sockets'][row]:.0f}, or add "
            "`threads` if only part of the machine was used."
        )
