"""What bounds a workload, in terms of the model's traits, as far as its measurements show."""

import numpy as np

from corecast.cpu.advice import answers
from corecast.cpu.advice.model import features
from corecast.cpu.advice.model.features import COLUMN, CORE_HINGES, DEMAND_HINGES, PARALLELISM
from corecast.cpu.advice.model.posterior import Posterior

_SURE = 0.85
"""A bound is named only with this probability, since a wrong one would steer the purchase."""
_LEAST_EFFECT = {
    "bandwidth": 0.4,
    "serial share": 0.4,
    "cache": 0.12,
    "vector units": 0.15,
    "cryptography": 0.2,
    "second threads": 0.2,
}
"""The first two are shares of the time on the machine that they hold back most. The others are the
log speed between the measured machines that have the least and the most of it."""
_UNITS = {
    "cache": ["cache", "whole_cache"],
    "vector units": ["vector", "avx2", "avx512", "matrix"],
    "cryptography": ["aes", "sha"],
}


def bounds(posterior: Posterior, stays_busy: bool) -> list[answers.Bound]:
    theta, x = posterior.coefficients, posterior.machines.features
    of_cores, of_demand = np.split(
        features.bends(x), [CORE_HINGES.stop - CORE_HINGES.start], axis=1
    )
    # On the largest machine, the share of the time that more cores would not shorten.
    largest, second = x[:, PARALLELISM].argmax(), features.THREADS
    serial = 1 - theta[:, PARALLELISM] - theta[:, CORE_HINGES] @ of_cores[largest]
    effects = {
        "bandwidth": -theta[:, DEMAND_HINGES] @ of_demand[of_demand.sum(axis=1).argmax()],
        "serial share": serial * (posterior.chance_of_scaling > _SURE),
        "second threads": theta[:, second] * np.ptp(x[:, second]),
    }
    for name, columns in _UNITS.items():
        at = [COLUMN[column] for column in columns]
        order = x[:, at].sum(axis=1).argsort()
        effects[name] = theta[:, at] @ (x[order[-1], at] - x[order[0], at])
    found = [
        name for name, least in _LEAST_EFFECT.items() if (effects[name] > least).mean() > _SURE
    ]
    if stays_busy and "serial share" in found:  # which would leave CPUs idle
        found = [name for name in found if name != "serial share"] + ["contention"] * (
            "bandwidth" not in found
        )
    return [answers.Bound(found, float(np.median(serial).clip(0, 1)))] * bool(found)
