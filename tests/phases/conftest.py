import numpy as np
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
