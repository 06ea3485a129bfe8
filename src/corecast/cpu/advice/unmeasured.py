"""A workload that is known only by what it is like."""

import numpy as np
import pandas as pd

from corecast.cpu.advice.likeness import Likeness, mean_log_speed
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.model.draws import normals
from corecast.cpu.advice.predict import published_or_fitted
from corecast.cpu.advice.speeds import Speeds
from corecast.cpu.advice.user_workload import UserWorkload


def speeds_like(
    market: Market, likeness: Likeness, machines: pd.DataFrame
) -> tuple[UserWorkload, Speeds]:
    """They have no level, and mean something only `relative_to` one of the machines.

    One named workload is as uncertain as `predict` says. Several have the spread of the model's
    prior for them, moved to lie about their geometric mean.
    """
    mean, design = mean_log_speed(market, likeness, machines), market.design(machines)
    # The prior needs a machine to start from, and any of the right kind will do.
    is_of_the_kind = market.is_instance == machines["instance"].notna().any()
    first = market.machines(np.argmax(market.samples * is_of_the_kind, keepdims=True))
    workload = UserWorkload(market, market.design(first), np.zeros(1), np.full(1, 1e-6), likeness)
    columns = np.flatnonzero(likeness.chosen)
    if likeness.is_kind or len(columns) > 1:
        apart = workload.posterior.sample(design)
        apart -= apart.mean(axis=1, keepdims=True)
    else:
        variance = published_or_fitted(market, machines, columns).variance
        apart = np.sqrt(variance, dtype=np.float32) * normals(design.size, 0)
    return workload, Speeds(np.tile(mean, (3, 1)).T, apart + mean[:, None].astype(np.float32))
