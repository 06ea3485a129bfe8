"""The paper's `table`: leader-follower clustering, one sample at a time."""

import numpy as np

from corecast.phases.classifiers.base import WORTHWHILE, Classifier
from corecast.phases.metrics import ccov

THRESHOLDS = (4, 2.8, 2, 1.4, 1, 0.7, 0.5, 0.35, 0.25)
"""Manhattan distances per feature, in standard deviations, from coarse to fine."""
CAPACITY = 32


class LeaderFollower(Classifier):
    """A sample joins the nearest entry within the threshold and moves its mean, or starts one.

    Only the threshold is learned; `predict` starts from an empty table. The count of phases
    follows from the threshold, so `phases` has no effect.
    """

    def _fit(self, features: np.ndarray, cpi: np.ndarray) -> None:
        costs = {}
        for threshold in THRESHOLDS:
            labels = follow(features, threshold)
            count = labels.max() + 1
            # A single phase wins only where no threshold finds more.
            costs[threshold] = ccov(cpi, labels) / WORTHWHILE**count if count > 1 else np.inf
            if count == CAPACITY:
                break
        self.threshold_ = min(costs, key=costs.__getitem__)
        self.setting_ = f"threshold {self.threshold_:g}"

    def predict(self, features: np.ndarray) -> np.ndarray:
        return follow(features.astype(float), self.threshold_)


def follow(features: np.ndarray, threshold: float) -> np.ndarray:
    """Stream the samples through a table. Once it is full, each joins its nearest entry."""
    reach = threshold * features.shape[1]
    means, sizes, labels = features[:1].copy(), [0], []
    for sample in features:
        offsets = sample - means
        distances = np.abs(offsets).sum(axis=1)
        entry = int(distances.argmin())
        if distances[entry] > reach and len(sizes) < CAPACITY:
            entry = len(sizes)
            means = np.vstack([means, sample])
            sizes.append(1)
        else:
            sizes[entry] += 1
            means[entry] += offsets[entry] / sizes[entry]
        labels.append(entry)
    return np.array(labels)
