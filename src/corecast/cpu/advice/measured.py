"""A user's runs and lists of names, placed on a market's machines."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from corecast.cpu.advice.likeness import Likeness
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.placing import placed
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
    def of(
        cls, market: Market, runs: pd.DataFrame, label: str, fewest: int, remarks: list[str]
    ) -> Self:
        """From the runs of one workload, as the readers of measurements give them."""
        first = runs.iloc[0]
        unit = Unit(first["unit"], bool(first["lower_is_better"]), first["seconds_per_unit"])
        machines = placed(market, runs, remarks)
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
        return UserWorkload(market, market.design(self.machines), log_speed, noise, likeness)
