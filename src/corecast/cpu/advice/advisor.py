"""The fitted model with the CPUs that it can be asked about."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from corecast.cpu.advice.knowledge import Knowledge
from corecast.cpu.advice.machines import machines_of
from corecast.cpu.data.microarchitectures import UNIDENTIFIED
from corecast.cpu.data.names import CpuIndex
from corecast.cpu.data.schemas import SPECIFICATIONS
from corecast.cpu.models.gaussian.features import hashes
from corecast.cpu.models.gaussian.profiles import Profiles
from corecast.tables import stack

_PREPARED_SOCKETS = (1, 2)


@dataclass(frozen=True)
class Advisor:
    knowledge: Knowledge
    cpus: pd.DataFrame
    """SPECIFICATIONS of every CPU in a catalog or a suite."""
    prepared: np.ndarray
    prepared_estimates: np.ndarray
    """Name hashes and estimates of the usual machines, which spare a command most of its work."""
    synthetic: bool

    @classmethod
    def fit(
        cls,
        catalog: pd.DataFrame,
        suites: Sequence[pd.DataFrame],
        sample_size: int,
        seed: int,
        synthetic: bool = False,
    ) -> Self:
        knowledge = Knowledge.fit(suites, sample_size, seed)
        cpus = stack([catalog, *suites], SPECIFICATIONS)
        # A suite whose runs all had a CPU's second threads off does not know of them.
        most = cpus.groupby("cpu")[["threads", "hyper_threading"]].transform("max")
        cpus = cpus.assign(**most).drop_duplicates("cpu")
        cpus = cpus.sort_values("cpu").reset_index(drop=True)
        seen = pd.concat(suites).groupby("cpu")["sockets"].max()
        cpus["max_sockets"] = cpus["max_sockets"].fillna(cpus["cpu"].map(seen)).fillna(1)
        usual = whole_machines(cpus, _PREPARED_SOCKETS)
        return cls(
            knowledge, cpus, hashes(usual["configuration"]), knowledge.estimates(usual), synthetic
        )

    def find(self, names: Sequence[str]) -> pd.DataFrame:
        """The specifications of CPUs, named as people write them."""
        return self.cpus.set_index("cpu").loc[[self.index.find(n) for n in names]].reset_index()

    @cached_property
    def index(self) -> CpuIndex:
        return CpuIndex(self.cpus["cpu"])

    def profiles(self, machines: pd.DataFrame) -> Profiles:
        """Of machines whose CPUs are in `cpus`."""
        at = pd.Index(self.prepared).get_indexer(hashes(machines["configuration"]))
        estimates = self.prepared_estimates[:, at]
        if (at < 0).any():
            estimates[:, at < 0] = self.knowledge.estimates(machines[at < 0])
        return self.knowledge.profiles(machines, estimates)

    def evidence(self, cpus: pd.DataFrame) -> np.ndarray:
        """What the estimates for each CPU rest on."""
        benchmarked = self.cpus[self.cpus["cpu"].isin(self.knowledge.measured["cpu"])]
        generations = set(benchmarked["microarchitecture"].dropna()) - {UNIDENTIFIED}
        return np.select(
            [
                cpus["cpu"].isin(benchmarked["cpu"]),
                cpus["microarchitecture"].isin(generations),
            ],
            ["benchmarked", "same generation"],
            "unseen generation",
        )


def whole_machines(cpus: pd.DataFrame, sockets: Sequence[int]) -> pd.DataFrame:
    """Each CPU at each socket count that it supports; none that is known only by its slices."""
    cpus = cpus.dropna(subset="cores")
    machines = [machines_of(cpus[cpus["max_sockets"] >= count], count) for count in sockets]
    return pd.concat(machines, ignore_index=True)
