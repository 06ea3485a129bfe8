import numpy as np
import pandas as pd
import pytest

from corecast.phases.history import History, known_until


@pytest.fixture(scope="session")
def history():
    """A function from labels to a history whose one feature is the label with a little noise."""

    def make(labels, window=1):
        labels = np.asarray(labels)
        noise = np.random.default_rng(0).normal(0, 0.05, len(labels))
        features = (labels + noise).astype(np.float32)[:, None]
        return History(features, labels, known_until(len(labels), window))

    return make


@pytest.fixture(scope="session")
def counts():
    """A function from each interval's CPI, and events per cycle, to a synthetic user's table."""

    def make(cpi, seed=0, noise=0.02, **per_cycle):
        cpi = np.asarray(cpi) * np.random.default_rng(seed).lognormal(0, noise, len(cpi))
        table = pd.DataFrame({"time": np.arange(1, len(cpi) + 1) / 4, "cycles": 5e8})
        events = {name: 5e8 * np.asarray(rate) for name, rate in per_cycle.items()}
        return table.assign(instructions=(5e8 / cpi).round(), **events)

    return make
