"""All that the suites together say about any machine."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from corecast.cpu.advice.machines import COLUMNS
from corecast.cpu.advice.part import Part, training_rows
from corecast.cpu.models.gaussian.features import FeatureSpace
from corecast.cpu.models.gaussian.prior import WorkloadPrior
from corecast.cpu.models.gaussian.prior_fit import fit_prior
from corecast.cpu.models.gaussian.profiles import Profiles
from corecast.tables import Schema, conform

WORKLOADS: Schema = {"suite": str, "workload": str, "unit": str, "parallel": bool, "scaling": float}
MEASURED: Schema = {"configuration": str, "cpu": str, "column": int, "value": float}
MEASURED |= {"submissions": int}

_ANCHOR_IS_WIDER = 1.5
_ANCHOR_KNOWS = 0.8


@dataclass(frozen=True)
class Knowledge:
    parts: list[Part]
    workloads: pd.DataFrame
    """WORKLOADS, in the order of the columns of every estimate."""
    measured: pd.DataFrame
    """MEASURED: the log runtime of a column's workload, on the machine that its part sees."""
    space: FeatureSpace
    prior: WorkloadPrior

    @classmethod
    def fit(cls, suites: Sequence[pd.DataFrame], sample_size: int, seed: int) -> Self:
        """A suite whose CPUs a much wider one also has is learned as a difference from it.

        That is how workloads last published years ago follow the overall scores of newer CPUs.
        """
        tables = [training_rows(rows) for suite in suites for _, rows in suite.groupby("parallel")]
        tables.sort(key=lambda rows: (-rows["cpu"].nunique(), rows["suite"].iloc[0]))
        parts: list[Part] = []
        for rows in tables:
            allowed = [
                _may_anchor(theirs, rows) and part.anchors.max() < 0
                for part, theirs in zip(parts, tables, strict=False)
                for _ in part.anchors
            ]
            earlier = None
            if any(allowed):
                distinct = _estimates(parts, rows.drop_duplicates("configuration"))[0]
                earlier = np.where(
                    allowed, distinct[pd.factorize(rows["configuration"])[0]], np.nan
                )
            parts.append(Part.fit(rows, earlier, sample_size, seed))

        everything = pd.concat(tables, ignore_index=True)
        named = [
            (part.suite, name, scaling)
            for part in parts
            for name, scaling in zip(part.surface.workloads, part.scaling, strict=True)
        ]
        workloads = pd.DataFrame(named, columns=["suite", "workload", "scaling"])
        workloads = workloads.merge(
            everything[["suite", "workload", "unit", "parallel"]].drop_duplicates()
        )
        columns = workloads[["suite", "workload"]].reset_index(names="column")
        measured = conform(everything.merge(columns), MEASURED)

        machines = everything.drop_duplicates("configuration")[COLUMNS]
        space = FeatureSpace.fit(machines)
        table = measured.pivot(index="configuration", columns="column", values="value")
        mean, variance = _estimates(parts, machines)
        known = Profiles.of(
            machines["configuration"], space.points(machines), (mean, variance), table
        )
        prior = fit_prior(known, seed)
        return cls(parts, conform(workloads, WORKLOADS), measured, space, prior)

    def estimates(self, machines: pd.DataFrame) -> np.ndarray:
        """Mean and variance of log runtime, stacked: machines down, workloads across."""
        return _estimates(self.parts, machines)

    def profiles(self, machines: pd.DataFrame, estimates: np.ndarray) -> Profiles:
        # Estimates throughout: a user's machine does not share the quirks of a submitted one.
        nothing = pd.DataFrame(columns=self.workloads.index, dtype=float)
        mean, variance = estimates
        return Profiles.of(
            machines["configuration"], self.space.points(machines), (mean, variance), nothing
        )

    def observed(self, machines: pd.DataFrame) -> np.ndarray:
        """Measured log runtimes in the layout of `estimates`; NaN where there is none."""
        values = self.measured.set_index(["configuration", "column"])["value"].unstack()
        tables, start = [], 0
        for part in self.parts:
            seen = machines if part.parallel else part.seen_as(machines)
            columns = range(start, start := start + len(part.anchors))
            tables.append(values.reindex(index=seen["configuration"], columns=columns).to_numpy())
        return np.hstack(tables)


def _estimates(parts: list[Part], machines: pd.DataFrame) -> np.ndarray:
    estimates = np.empty((2, len(machines), 0))
    for part in parts:
        estimates = np.concatenate([estimates, part.predict(machines, estimates)], axis=2)
    return estimates


def _may_anchor(theirs: pd.DataFrame, mine: pd.DataFrame) -> bool:
    wide, narrow = set(theirs["cpu"]), set(mine["cpu"])
    return (
        theirs["parallel"].iloc[0] == mine["parallel"].iloc[0]
        and len(wide) >= _ANCHOR_IS_WIDER * len(narrow)
        and len(wide & narrow) >= _ANCHOR_KNOWS * len(narrow)
    )
