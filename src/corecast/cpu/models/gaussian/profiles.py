"""Machines described by how fast the known workloads run on them."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import pandas as pd

from corecast.cpu.models.gaussian.features import Points, hashes


@dataclass(frozen=True)
class Profiles:
    mean: np.ndarray
    """[n, w]: log runtimes."""
    variance: np.ndarray
    """Zero where the value was measured."""
    points: Points
    machine: np.ndarray
    """Equal for two rows that stand for the same machine."""

    @classmethod
    def of(
        cls,
        names: pd.Series,
        points: Points,
        estimates: tuple[np.ndarray, np.ndarray],
        measured: pd.DataFrame,
    ) -> Self:
        """Measured values, from a table indexed by `names`, and estimates in its gaps."""
        values = measured.reindex(names).to_numpy()
        gaps = np.isnan(values)
        return cls(np.where(gaps, estimates[0], values), estimates[1] * gaps, points, hashes(names))

    def __len__(self) -> int:
        return len(self.machine)

    def __getitem__(self, rows: np.ndarray) -> "Profiles":
        return Profiles(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, other: "Profiles") -> "Profiles":
        mean, variance = np.r_[self.mean, other.mean], np.r_[self.variance, other.variance]
        machine = np.r_[self.machine, other.machine]
        return Profiles(mean, variance, self.points + other.points, machine)

    def only(self, workloads: np.ndarray) -> "Profiles":
        return replace(self, mean=self.mean[:, workloads], variance=self.variance[:, workloads])
