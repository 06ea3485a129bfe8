"""The single-thread or the parallel workloads of one suite, on any machine."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from corecast.cpu.advice.machines import as_measured, enabled_share, machines_of, made_whole, merged
from corecast.cpu.models.gaussian.surface import Surface

_SLICED_SHARE = 0.2
_SCALING_DOUBT = 0.25
"""Of the slope of log runtime over log cores, where no partly enabled CPU was measured."""


@dataclass(frozen=True)
class Part:
    suite: str
    parallel: bool
    sliced: bool
    """Whether enough partly enabled CPUs were measured to learn from them."""
    surface: Surface
    scaling: np.ndarray
    """For each workload, the slope of log speed over log cores: 1 is perfect scaling."""
    anchors: np.ndarray
    """For each workload, the column of an earlier part that it is a difference from, or -1."""

    @classmethod
    def fit(
        cls, rows: pd.DataFrame, earlier: np.ndarray | None, sample_size: int, seed: int
    ) -> Self:
        """Fit to `training_rows`. `earlier` has, for each row, estimates that may anchor it."""
        values, anchors, scaling = rows["value"].to_numpy().copy(), {}, {}
        parallel = bool(rows["parallel"].iloc[0])
        for name, at in rows.groupby("workload").indices.items():
            anchors[name], scaling[name] = -1, _scaling(rows.iloc[at]) if parallel else 0.0
            if earlier is not None:
                anchors[name] = int(np.nanargmin((values[at, None] - earlier[at]).var(axis=0)))
                values[at] -= earlier[at, anchors[name]]
        # Trends beyond the measured machines are the anchor's business, not the difference's.
        surface = Surface.fit(rows, values, sample_size, seed, extrapolate=earlier is None)
        ordered = (np.array([of[name] for name in surface.workloads]) for of in (scaling, anchors))
        return cls(rows["suite"].iloc[0], parallel, _is_sliced(rows), surface, *ordered)

    def seen_as(self, machines: pd.DataFrame) -> pd.DataFrame:
        """The machines that stand in for these: one thread sees neither sockets nor idle cores."""
        if not self.parallel:
            return machines_of(machines)
        return machines if self.sliced else made_whole(machines)

    def predict(self, machines: pd.DataFrame, earlier: np.ndarray) -> np.ndarray:
        """Mean and variance of log runtime, stacked; `earlier` is the same for earlier parts."""
        seen = self.seen_as(machines)
        distinct = self.surface.predict(seen.drop_duplicates("configuration"))
        result = np.array(distinct)[:, pd.factorize(seen["configuration"])[0]]
        if self.anchors.min() >= 0:
            return result + earlier[:, :, self.anchors]
        if self.parallel and not self.sliced:
            share = np.log(enabled_share(machines))[:, None]
            result[0] -= share * self.scaling
            result[1] += (share * _SCALING_DOUBT) ** 2
        return result


def training_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """One suite's single-thread or parallel measurements, merged by the machine that they see."""
    if not rows["parallel"].iloc[0]:
        return merged(machines_of(rows))
    rows = merged(as_measured(rows))
    if _is_sliced(rows):
        return rows
    whole = pd.Series(enabled_share(rows) == 1)
    return rows[whole | ~whole.groupby(rows["workload"]).transform("any")].reset_index(drop=True)


def _is_sliced(rows: pd.DataFrame) -> bool:
    return bool((enabled_share(rows) < 1).mean() >= _SLICED_SHARE)


def _scaling(rows: pd.DataFrame) -> float:
    """Within microarchitectures, so that newer and larger are not confused."""
    logs = pd.DataFrame({"cores": np.log(rows["enabled_cores"]), "speed": -rows["value"]}).dropna()
    logs -= logs.groupby(rows["microarchitecture"]).transform("mean")
    return float(
        np.clip(logs.prod(axis=1, skipna=False).sum() / ((logs["cores"] ** 2).sum() + 1e-9), 0, 1)
    )
