"""What a month on a machine costs, whether it is rented or bought."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from corecast.errors import InputError
from corecast.readers.cloud.prices.table import HOURS_A_MONTH


@dataclass(frozen=True)
class Ownership:
    years: float = 3
    kwh_price: float = 0.15
    licence_per_core: float = 0
    """For a year. A rented core needs one too."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 <= value < np.inf or self.years == 0:
                least = "more than 0" if name == "years" else "0 or more"
                raise InputError(f"--{name.replace('_', '-')} is {value:g}. Give {least}.")

    def running(self, machines: pd.DataFrame) -> pd.Series:
        """Rent or electricity, and licences. The machine works at full load all month."""
        power = machines["system_w"] / 1000 * self.kwh_price
        hourly = power.where(machines["instance"].isna(), machines["price_usd_per_hour"])
        licences = machines["cores"] * machines["sockets"] * self.licence_per_core / 12
        return HOURS_A_MONTH * hourly + (licences if self.licence_per_core else 0)

    def month(self, machines: pd.DataFrame) -> pd.Series:
        bought = machines["system_usd"].where(machines["instance"].isna(), 0)
        return self.running(machines) + bought / (12 * self.years)
