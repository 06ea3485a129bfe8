"""What all models have in common."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from corecast.cpu.models import MODELS
from corecast.registry import load


@dataclass(kw_only=True)
class RuntimeModel:
    """Predicts relative runtime from rows that each name a machine and a workload.

    A model's settings are its dataclass fields. As in scikit-learn, what `fit` learns has a name
    that ends in an underscore.
    """

    random_state: int = 0

    def fit(self, rows: pd.DataFrame, relative_runtime: np.ndarray) -> Self:
        self.rows_, self.targets_ = rows, np.asarray(relative_runtime, dtype=float)
        self._fit(self.rows_, self.targets_)
        return self

    def prepare(self, rows: pd.DataFrame, relative_runtime: np.ndarray) -> Self:
        """Like `fit`, if only `extended` follows: training anew needs no first fit."""
        if self._builds_on_its_fit():
            return self.fit(rows, relative_runtime)
        self.rows_, self.targets_ = rows, np.asarray(relative_runtime, dtype=float)
        return self

    def extended(self, rows: pd.DataFrame, relative_runtime: np.ndarray) -> "RuntimeModel":
        """A model of the one new workload that `rows` measure. `self` is unchanged.

        This trains anew; a subclass that can build on its fit does so instead.
        """
        return replace(self).fit(
            pd.concat([self.rows_, rows], ignore_index=True),
            np.concatenate([self.targets_, relative_runtime]),
        )

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        raise NotImplementedError

    def predict_interval(self, rows: pd.DataFrame) -> np.ndarray:
        """Columns estimate, low and high. The 90% bounds are NaN for a model that has none."""
        unknown = np.full(len(rows), np.nan)
        return np.column_stack([self.predict(rows), unknown, unknown])

    def _builds_on_its_fit(self) -> bool:
        return False

    def _fit(self, rows: pd.DataFrame, targets: np.ndarray) -> None:
        raise NotImplementedError


def make_model(name: str, settings: dict[str, Any]) -> RuntimeModel:
    return load(MODELS[name])(**settings)
