"""Which candidates may take the place of a machine that the user has today."""

import numpy as np
import pandas as pd

from corecast.cpu.advice.instance_index import SPECIAL
from corecast.cpu.advice.question import Question
from corecast.cpu.data.instance_types import has_trait

_KEPT = ("burstable", "bare_metal")


def with_local_disks(machines: pd.DataFrame) -> pd.DataFrame:
    named = machines[["provider", "instance"]].fillna("").to_numpy()
    disks = [has_trait(provider, name, "local_disk") for provider, name in named]
    return machines.assign(local_disk=disks, **machines[list(SPECIAL)].eq(True))


class Moves:
    """Among the machines of a `Field`.

    An instance keeps its memory, its provider and what else it is rented for. Unless measurements
    show how the work scales, it also keeps its size, so that a faster type saves by a lower count.
    A type that the user measured may have any provider and size.
    """

    def __init__(self, candidates: pd.DataFrame, question: Question) -> None:
        filters, measured = question.filters, question.measured
        self._is_cpu = candidates["instance"].isna().to_numpy()
        self._threads, self._memory = candidates[["threads", "memory_gb"]].to_numpy(float).T
        self._provider = candidates["provider"].fillna("").to_numpy(str)
        self._has = {name: candidates[name].to_numpy(bool) for name in (*_KEPT, "local_disk")}
        self._is_measured = candidates["own_log_speed"].notna().to_numpy()
        is_free = question.shortlist is not None
        self.keeps_provider = not (is_free or filters.named("provider"))
        knows_scaling = measured is not None and not measured.is_one_size
        self.keeps_size = not (is_free or knows_scaling or filters.vcpus is not None)
        self._any = (
            set(_KEPT) if is_free else {name.replace("-", "_") for name in filters.named("include")}
        )

    def open_to(self, today: pd.Series) -> np.ndarray:
        if today["gpu"]:  # nothing is known of what its accelerator does
            return np.full(len(self._is_cpu), False)
        fits = ~(self._memory < today["memory_gb"]) & ~(
            np.isnan(self._memory) & (today["memory_gb"] > 0)
        )
        for name in set(_KEPT) - self._any:
            fits &= self._has[name] == today[name]
        fits &= self._has["local_disk"] >= today["local_disk"]
        measured = fits & self._is_measured
        if self.keeps_provider and pd.notna(today["provider"]):
            fits &= self._provider == today["provider"]
        if self.keeps_size:
            fits &= ~self._is_cpu & (self._threads >= today["threads"] * today["sockets"])
            fits &= self._threads == self._threads[fits].min(initial=np.inf)
        return fits | measured | self._is_cpu
