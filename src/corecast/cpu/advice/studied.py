"""The advisor as a model of the CPU study: a market of the training rows alone.

Known workloads are answered as `predict` does, and a new one as `rank` does. So it has none of the
charts and programs that a shipped advisor also learns from, and it never sees a memory size.
"""

import copy
from dataclasses import dataclass

import numpy as np
import pandas as pd

from corecast.cpu.advice.building import market_of
from corecast.cpu.advice.machines import SIZE
from corecast.cpu.advice.market import OFFERS, Market
from corecast.cpu.advice.predict import published_or_fitted
from corecast.cpu.advice.repeats import average_repeats
from corecast.cpu.advice.user_workload import UserWorkload
from corecast.cpu.models.base import RuntimeModel
from corecast.tables import stack


class _Placing:
    """Puts a study's rows on a market, where CPUs without results count as unreleased.

    They are kept for later draws, since adding them takes longer than a draw. None affects another.
    """

    def __init__(self, market: Market) -> None:
        self.trained = self.market = market
        self.added: list[pd.DataFrame] = []

    def machines(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
        """The distinct machines, and each row's place among them."""
        if len(new := rows[~rows["cpu"].isin(self.market.table["cpu"])].drop_duplicates("cpu")):
            self.added.append(new)
            self.market = self.trained.with_unreleased(pd.concat(self.added, ignore_index=True))
        at = rows.groupby(["cpu", *SIZE], dropna=False, sort=False).ngroup()
        first = rows[~at.duplicated()]
        offers = first["cpu"].map(self.market.rows).to_numpy()
        return self.market.machines(offers, first), at.to_numpy()


@dataclass(kw_only=True)
class StudiedAdvisor(RuntimeModel):
    def _fit(self, rows: pd.DataFrame, targets: np.ndarray) -> None:
        suite = rows.assign(suite="training", unit="seconds", runtime=1 + targets)
        self.placing_ = _Placing(market_of(stack([], OFFERS), [suite]))
        self.new_: UserWorkload | None = None

    def _builds_on_its_fit(self) -> bool:
        return True

    def extended(self, rows: pd.DataFrame, relative_runtime: np.ndarray) -> RuntimeModel:
        model, (machines, at) = copy.copy(self), self.placing_.machines(rows)
        log_speed, noise = average_repeats(pd.Series(at), -np.log1p(relative_runtime)).to_numpy().T
        market = self.placing_.market
        model.new_ = UserWorkload(market, market.design(machines), log_speed, noise)
        return model

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        return self.predict_interval(rows)[:, 0]

    def predict_interval(self, rows: pd.DataFrame) -> np.ndarray:
        (machines, at), market = self.placing_.machines(rows), self.placing_.market
        columns = pd.Index(market.workloads["workload"]).get_indexer(rows["workload"])
        log_speed, new = np.empty((len(rows), 3)), columns < 0
        if new.any():
            if self.new_ is None:
                raise ValueError(f"unknown workload {rows['workload'][new].iloc[0]}")
            log_speed[new] = self.new_.quantiles(market.design(machines))[at[new]]
        if not new.all():
            known = published_or_fitted(market, machines, market.workloads.index.to_numpy())
            log_speed[~new] = known.quantiles()[at[~new], columns[~new]]
        return np.expm1(-log_speed[:, [0, 2, 1]])
