"""Which candidates may take the place of a machine that the user has today."""

import numpy as np
import pandas as pd

from corecast.cpu.advice.instance_index import SPECIAL
from corecast.cpu.advice.question import Question
from corecast.cpu.data.instance_types import has_trait

KEPT = ("burstable", "bare_metal")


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

    def __init__(self, machines: pd.DataFrame, question: Question) -> None:
        filters, measured, is_listed = (
            question.filters,
            question.measured,
            question.shortlist is not None,
        )
        self.keeps_provider = not (is_listed or filters.named("provider"))
        knows_scaling = measured is not None and not measured.is_one_size
        self.keeps_size = not (is_listed or knows_scaling or filters.vcpus is not None)
        admitted = {name.replace("-", "_") for name in filters.named("include")}
        self._kept = [] if is_listed else [name for name in KEPT if name not in admitted]
        self._of = {
            "is_cpu": machines["instance"].isna().to_numpy(),
            "is_measured": machines["own_log_speed"].notna().to_numpy(),
            "threads": (machines["threads"] * machines["sockets"]).to_numpy(float),
            "memory_gb": machines["memory_gb"].to_numpy(float),
            **{name: pd.factorize(machines[name])[0] for name in ("provider", "configuration")},
            **{
                name: machines[name].to_numpy(bool)
                for name in (*SPECIAL, "local_disk", "is_current")
            },
        }

    def open_to(self, today: int) -> np.ndarray:
        """A mask of the candidates that may replace the machine at this place."""
        of, own = self._of, {name: values[today] for name, values in self._of.items()}
        fits = (of["memory_gb"] >= own["memory_gb"]) | np.isnan(own["memory_gb"])
        fits &= ~of["is_current"] & ~of["is_cpu"] & (of["local_disk"] >= own["local_disk"])
        for name in self._kept:
            fits &= of[name] == own[name]
        measured = fits & of["is_measured"]
        if self.keeps_provider and not own["is_cpu"]:
            fits &= of["provider"] == own["provider"]
        if self.keeps_size:
            fits &= of["threads"] >= own["threads"]
            fits &= of["threads"] == of["threads"][fits].min(initial=np.inf)
        fits |= measured | (of["is_cpu"] & ~of["is_current"])
        # Nothing is known of what an accelerator does.
        return fits & (of["configuration"] != own["configuration"]) & ~own["gpu"]
