"""Which candidates may take the place of a machine that the user has today."""

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.instance_index import SPECIAL
from corecast.cpu.advice.question import Question
from corecast.cpu.advice.unlisted import is_unlisted
from corecast.cpu.data.instance_types import MOVE_TRAITS, has_trait

STAYS = {"gpu": "has a GPU", "storage": "is made for storage", "confidential": "is confidential"}
"""Nothing is known of what such a type is rented for."""
KEPT = ("burstable", "bare_metal")


def with_traits(machines: pd.DataFrame) -> pd.DataFrame:
    named = machines[["provider", "instance"]].fillna("").to_numpy()
    traits = {
        trait: [has_trait(provider, name, trait) for provider, name in named]
        for trait in MOVE_TRAITS
    }
    return machines.assign(**traits, **machines[list(SPECIAL)].eq(True))


class Moves:
    """Among the machines of a `Field`.

    An instance keeps its memory, its provider and what else it is rented for. Unless measurements
    show how the work scales, it also keeps its size, so that a faster type saves by a lower count.
    A bought machine has at least today's threads then, and a platform that can hold the memory.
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
            "is_unlisted": is_unlisted(machines).to_numpy(),
            "most_gb": machines["most_gb"].to_numpy(float),
            "threads": (machines["threads"] * machines["sockets"]).to_numpy(float),
            "memory_gb": machines["memory_gb"].to_numpy(float),
            **{name: pd.factorize(machines[name])[0] for name in ("provider", "configuration")},
            **{
                name: machines[name].to_numpy(bool)
                for name in (*SPECIAL, *MOVE_TRAITS, "is_current")
            },
        }

    def remark(self, machines: pd.DataFrame) -> answers.MovesKeep:
        """For today's and the proposed ones among these."""
        is_rented = bool(machines["provider"][machines["is_current"]].notna().any())
        has_cpus = machines["instance"][~machines["is_current"]].isna().any()
        return answers.MovesKeep(self.keeps_provider and is_rented, self.keeps_size, has_cpus)

    def open_to(self, today: int) -> np.ndarray:
        """A mask of the candidates that may replace the machine at this place."""
        of, own = self._of, {name: values[today] for name, values in self._of.items()}
        is_open = ~of["is_current"] & (of["configuration"] != own["configuration"])
        is_open &= not any(own[name] for name in STAYS)
        room = np.where(of["is_cpu"], of["most_gb"], of["memory_gb"])
        fits = is_open & ((room >= own["memory_gb"]) | np.isnan(own["memory_gb"]))
        keeps_size = self.keeps_size and not own["is_unlisted"]
        fits &= (of["threads"] >= own["threads"]) | (not keeps_size)
        rented = fits & ~of["is_cpu"] & ~of["is_unlisted"] & (of["local_disk"] >= own["local_disk"])
        for name in self._kept:
            rented &= of[name] == own[name]
        if self.keeps_provider and not (own["is_cpu"] or own["is_unlisted"]):
            rented &= of["provider"] == own["provider"]
        if keeps_size:
            rented &= of["threads"] == of["threads"][rented].min(initial=np.inf)
        # The user has measured and priced an unlisted type in order to compare it.
        return rented | (fits & of["is_cpu"]) | (is_open & of["is_unlisted"])
