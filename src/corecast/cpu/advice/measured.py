"""A user's runs and lists of names, placed on a market's machines."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from corecast.cpu.advice.cloud_market import CloudMarket
from corecast.cpu.advice.cpu_market import CpuMarket
from corecast.cpu.advice.likeness import Likeness
from corecast.cpu.advice.machines import SIZE
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.user_workload import FEWEST_TO_CHECK, UserWorkload, average_repeats
from corecast.errors import InputError

MOST_MACHINES = 300


@dataclass(frozen=True)
class Unit:
    """That of an answer. By default a speed relative to the first machine."""

    label: str = "relative speed"
    lower_is_better: bool = False
    seconds: float = np.nan
    """In one unit, if it is a time."""

    def values(self, log_speed: np.ndarray) -> np.ndarray:
        return np.exp(-log_speed if self.lower_is_better else log_speed)

    def intervals(self, log_speed: np.ndarray) -> np.ndarray:
        """From the columns estimate, low and high of log speed, the same three in this unit."""
        return self.values(log_speed[:, [0, 2, 1]] if self.lower_is_better else log_speed)

    def performance(self, log_speed: np.ndarray) -> np.ndarray:
        """Runs an hour for a time, else the score or the inverse of what is better when lower."""
        return np.exp(log_speed) * (3600 / self.seconds if self.seconds > 0 else 1)


@dataclass(frozen=True)
class Measured:
    machines: pd.DataFrame
    """One row for each, with its median `log_speed` and that median's variance, `noise`."""
    unit: Unit

    @classmethod
    def of(cls, market: Market, runs: pd.DataFrame, label: str, fewest: int) -> Self:
        """From the runs of one workload, as the readers of measurements give them."""
        first = runs.iloc[0]
        unit = Unit(first["unit"], bool(first["lower_is_better"]), first["seconds_per_unit"])
        machines = placed(market, runs)
        log_speed = np.log(runs["value"].to_numpy()) * (-1 if unit.lower_is_better else 1)
        means = average_repeats(machines["configuration"], log_speed)
        machines = machines.drop_duplicates("configuration").reset_index(drop=True)
        if (count := machines["row"].nunique()) < fewest:
            what = "CPU" if market.name == "cpu" else "instance"
            raise InputError(
                f"{label}: has {count} {what}(s), and a ranking needs {FEWEST_TO_CHECK}. Say what "
                "the workload is `--like`, or ask `corecast plan --measured` which to measure next."
            )
        if len(machines) > MOST_MACHINES:
            raise InputError(
                f"{label}: has {len(machines):,} machines, above the limit of {MOST_MACHINES}. "
                "Use so many as a suite in a config instead."
            )
        values = {"log_speed": means["value"].to_numpy(), "noise": means["noise"].to_numpy()}
        return cls(machines.assign(**values), unit)

    def workload(self, market: Market, likeness: Likeness | None) -> UserWorkload:
        log_speed, noise = self.machines[["log_speed", "noise"]].to_numpy().T
        return UserWorkload(market, market.profiles(self.machines), log_speed, noise, likeness)


def names_in(market: Market, listed: pd.DataFrame) -> pd.Series:
    """A tool's file may name a CPU inside and a machine by its own name. What is known counts."""
    if "file_name" not in listed or listed["file_name"].isna().all():
        return listed["cpu"]
    first, second = (
        ("file_name", "cpu") if isinstance(market, CloudMarket) else ("cpu", "file_name")
    )
    names = listed[first].fillna(listed[second])
    known = {name: bool(market.index.matches(name)) for name in {*names, *listed[second].dropna()}}
    use_second = ~names.map(known).astype(bool) & listed[second].map(known).eq(True)
    return names.mask(use_second, listed[second])


def placed(market: Market, listed: pd.DataFrame) -> pd.DataFrame:
    """The machine of each row, with the `stated_sockets`. An error names the row's place."""
    listed = listed.reset_index(drop=True)
    rows = market.rows_named(names_in(market, listed), listed["place"])
    sizes = listed.reindex(columns=["sockets", "cores", "threads"]).set_axis(SIZE, axis="columns")
    used = sizes.astype(float)
    if isinstance(market, CpuMarket) and sizes["enabled_threads"].notna().any():
        cores = market.slices(rows, used["enabled_threads"].to_numpy())
        cores[cores > market.table["cores"].to_numpy()[rows] * used["sockets"].fillna(1)] = np.nan
        used["enabled_cores"] = used["enabled_cores"].fillna(pd.Series(cores))
    machines = market.machines(rows, used).assign(stated_sockets=sizes["sockets"])
    if isinstance(market, CpuMarket):
        _check_sizes(machines, sizes, listed["place"])
    return machines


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
