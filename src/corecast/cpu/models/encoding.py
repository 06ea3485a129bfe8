"""The features of Table 1 in Wang et al., encoded as the paper says."""

from itertools import compress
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
        names = [*STANDARDIZED, *BINARY]
        numbers = _numbers(rows, names)
        varies = np.fmax.reduce(numbers) > np.fmin.reduce(numbers)
        self.numeric_, numbers = list(compress(names, varies)), numbers[:, varies]
        gaps = np.isnan(numbers)
        self.fill_ = np.array([np.median(c[~g]) for c, g in zip(numbers.T, gaps.T, strict=True)])
        numbers, scaled = np.where(gaps, self.fill_, numbers), ~np.isin(self.numeric_, BINARY)
        self.centre_ = np.where(scaled, numbers.mean(axis=0), 0)
        self.scale_ = np.where(scaled, numbers.std(axis=0), 1)
        levels = {name: sorted(rows[name].dropna().unique()) for name in ONE_HOT}
        self.levels_ = {name: values for name, values in levels.items() if len(values) > 1}
        self.workloads_ = pd.Index(sorted(rows["workload"].unique()))
        return self

    @property
    def machine_features(self) -> list[str]:
        levels = (f"{name}: {value}" for name, values in self.levels_.items() for value in values)
        return [*self.numeric_, *levels]

    def transform(self, rows: pd.DataFrame) -> np.ndarray:
        workloads = np.eye(len(self.workloads_) + 1)[self.workload_codes(rows)]
        return np.hstack([self.machines(rows), workloads])

    def machines(self, rows: pd.DataFrame) -> np.ndarray:
        numbers = _numbers(rows, self.numeric_)
        numbers = np.where(np.isnan(numbers), self.fill_, numbers)
        levels = [
            rows[name].to_numpy(object, na_value=None)[:, None] == np.array(values, object)
            for name, values in self.levels_.items()
        ]
        return np.column_stack([(numbers - self.centre_) / self.scale_, *levels])

    def workload_codes(self, rows: pd.DataFrame) -> np.ndarray:
        codes = self.workloads_.get_indexer(rows["workload"])
        return np.where(codes < 0, len(self.workloads_), codes)


def _numbers(rows: pd.DataFrame, names: list[str]) -> np.ndarray:
    """Column-major, since all that follows works column by column."""
    return np.array([rows[name].to_numpy(float) for name in names]).reshape(-1, len(rows)).T
