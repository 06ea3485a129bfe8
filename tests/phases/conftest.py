import numpy as np
import pandas as pd
import pytest

from corecast.phases.history import History, known_until

CPI = np.array([0.5, 1.0, 2.0, 4.0])
MISSES = np.array([1.0, 8.0, 3.0, 20.0])


@pytest.fixture(scope="session")
def trace():
    """A function from planted phases, 0 to 3, to a synthetic table as the readers give it."""

    def make(planted, seed=0, noise=0.03):
        rng, count = np.random.default_rng(seed), len(planted)
        instructions = 3e7 / (CPI[planted] * rng.lognormal(0, noise, count))
        misses = instructions * MISSES[planted] * rng.lognormal(0, noise, count) / 1000
        return pd.DataFrame(
            {
                "interval": np.arange(count),
                "time_s": np.arange(1, count + 1) / 100,
                "duration_s": 0.01,
                "busy_cpus": 1.0,
                "cycles": 3e7,
                "instructions": instructions.round(),
                "cache-misses": misses.round(),
            }
        )

    return make


@pytest.fixture(scope="session")
def history():
    """A function from labels to a history whose one feature is the label with a little noise."""

    def make(labels, window=1):
        labels = np.asarray(labels)
        noise = np.random.default_rng(0).normal(0, 0.05, len(labels))
        features = (labels + noise).astype(np.float32)[:, None]
        return History(features, labels, known_until(len(labels), window))

    return make
