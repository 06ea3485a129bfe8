"""The features of Table 1 in Wang et al., encoded as the paper says."""

from typing import Self

import numpy as np
import pandas as pd

from corecast.cpu.data.schemas import MACHINE

# The first three are integers in their natural order.
STANDARDIZED = (
    *("generation", "isa_level", "memory_generation"),
    *("l3_mb", "memory_channels", "memory_bandwidth_gbs", "base_ghz", "turbo_ghz"),
    *("cores", "threads", "tdp_w", "launch_year", *MACHINE),
)
BINARY = ("ecc", "turbo_boost", "hyper_threading")
ONE_HOT = ("segment", "vendor")


class PaperEncoder:
    """Learns scales, fill values and categories from training rows alone.

    The workloads' one-hot columns come last. The very last stands for a workload that training did
    not see, so that a fitted network can take on a new one.
    """

    def fit(self, rows: pd.DataFrame) -> Self:
        numbers = rows[[*STANDARDIZED, *BINARY]].astype(float)
        numbers = numbers.loc[:, numbers.max() > numbers.min()]
        self.fill_ = numbers.median()
        numbers = numbers.fillna(self.fill_)
        scaled = ~numbers.columns.isin(BINARY)
        self.centre_ = numbers.mean().where(scaled, 0.0).to_numpy()
        self.scale_ = numbers.std(ddof=0).where(scaled, 1.0).to_numpy()
        levels = {name: sorted(rows[name].dropna().unique()) for name in ONE_HOT}
        self.levels_ = {name: values for name, values in levels.items() if len(values) > 1}
        self.workloads_ = pd.Index(sorted(rows["workload"].unique()))
        return self

    @property
    def machine_features(self) -> list[str]:
        levels = (f"{name}: {value}" for name, values in self.levels_.items() for value in values)
        return [*self.fill_.index, *levels]

    def transform(self, rows: pd.DataFrame) -> np.ndarray:
        workloads = np.eye(len(self.workloads_) + 1)[self.workload_codes(rows)]
        return np.hstack([self.machines(rows), workloads])

    def machines(self, rows: pd.DataFrame) -> np.ndarray:
        numbers = rows[self.fill_.index].to_numpy(dtype=float)
        numbers = np.where(np.isnan(numbers), self.fill_.to_numpy(), numbers)
        levels = [
            (rows[name] == value).to_numpy(dtype=float)
            for name, values in self.levels_.items()
            for value in values
        ]
        return np.column_stack([(numbers - self.centre_) / self.scale_, *levels])

    def workload_codes(self, rows: pd.DataFrame) -> np.ndarray:
        codes = self.workloads_.get_indexer(rows["workload"])
        return np.where(codes < 0, len(self.workloads_), codes)
