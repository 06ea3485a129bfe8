"""The paper's `pcakmeans` and `2kmeans`. k-means minimises sum_t |x_t - centre[label_t]|^2.

There x is a sample's principal components, or a window's shares of sub-phases.
"""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from corecast.phases.classifiers.base import MAX_PHASES, Classifier
from corecast.phases.metrics import ccov

VARIANCE_KEPT = 0.95
"""By the principal components. The rest is mostly noise of single events."""
SUB_PHASES = 10
WINDOWS = (5, 10, 20, 50, 100)


class PcaKMeans(Classifier):
    def _fit(self, features: np.ndarray, cpi: np.ndarray) -> None:
        self.pca_ = PCA(VARIANCE_KEPT, svd_solver="full").fit(features)
        reduced = self.pca_.transform(features)

        def attempt(count: int) -> tuple[float, KMeans]:
            model = _kmeans(reduced, count, self.random_state)
            return ccov(cpi, model.labels_), model

        _, self.kmeans_ = self._grow(attempt)
        self.setting_ = f"{self.kmeans_.n_clusters} clusters in {reduced.shape[1]} components"

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.kmeans_.predict(self.pca_.transform(features.astype(float)))


class TwoLevelKMeans(Classifier):
    """Clusters samples into sub-phases, then windows of W samples by their mix of sub-phases."""

    def _fit(self, features: np.ndarray, cpi: np.ndarray) -> None:
        self.first_ = _kmeans(features, SUB_PHASES, self.random_state)
        windows = [w for w in WINDOWS if len(cpi) >= w * MAX_PHASES] or WINDOWS[:1]
        trials = {window: self._second_level(window, cpi) for window in windows}
        self.window_ = min(trials, key=lambda window: trials[window][0])
        self.second_ = trials[self.window_][1]
        self.setting_ = f"{self.second_.n_clusters} clusters, W = {self.window_}"

    def predict(self, features: np.ndarray) -> np.ndarray:
        mixes = _mixes(self.first_.predict(features.astype(float)), self.window_)
        return np.repeat(self.second_.predict(mixes), self.window_)[: len(features)]

    def _second_level(self, window: int, cpi: np.ndarray) -> tuple[float, KMeans]:
        mixes = _mixes(self.first_.labels_, window)

        def attempt(count: int) -> tuple[float, KMeans]:
            model = _kmeans(mixes, count, self.random_state)
            return ccov(cpi, np.repeat(model.labels_, window)[: len(cpi)]), model

        return self._grow(attempt)


def _mixes(sub_phases: np.ndarray, window: int) -> np.ndarray:
    """The share of each sub-phase in each window. The last window may be short."""
    group = np.arange(len(sub_phases)) // window
    counts = np.bincount(group * SUB_PHASES + sub_phases, minlength=(group[-1] + 1) * SUB_PHASES)
    return counts.reshape(-1, SUB_PHASES) / np.bincount(group)[:, None]


def _kmeans(points: np.ndarray, count: int, seed: int) -> KMeans:
    return KMeans(min(count, len(points)), n_init=3, random_state=seed).fit(points)
