"""`jump`: k-means with a price on every change of phase, which labels samples as they arrive."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from corecast.phases.classifiers.base import Classifier
from corecast.phases.metrics import ccov, mean_duration

COUNTS = (2, 3, 4, 5, 6, 7, 8)
PRICES = (0.25, 0.5, 1, 2, 4, 8)
"""Of one change, in units of the trace's total variance."""
CPI_SHARE = 0.7
"""Of that variance. The other events share the rest, however many they are."""

# How `_cost` trades CCoV against the number and the length of phases.
PER_PHASE, LONG_ENOUGH, LENGTH_EXPONENT = 1.1, 1000, 0.25
_BLOCK = 200
_ROUNDS = 2


class JumpModel(Classifier):
    """Minimises the squared distances to the phases' centres plus the prices of all changes.

    Fitting alternates the best path with new centres. A sample's label is where the best path up
    to that sample ends, so it never has to be revised.
    """

    def _fit(self, features: np.ndarray, cpi: np.ndarray) -> None:
        others = features.shape[1] - 1
        shares = [CPI_SHARE, *[(1 - CPI_SHARE) / others] * others] if others else [1]
        self.weights_ = np.sqrt(shares)
        trials = (
            (_cost(cpi, labels), centres, price)
            for labels, centres, price in self._candidates(features * self.weights_)
        )
        _, self.centres_, self.price_ = min(trials, key=lambda trial: trial[0])
        self.setting_ = f"{len(self.centres_)} centres, price {self.price_:g}"

    def predict(self, features: np.ndarray) -> np.ndarray:
        distances = cdist(features * self.weights_, self.centres_, "sqeuclidean")
        return path_costs(distances, self.price_).argmin(axis=1)

    def _candidates(self, points: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
        some = np.random.default_rng(self.random_state).permutation(points)[:5000]
        for count in [self.phases] if self.phases else COUNTS:
            start = KMeans(count, n_init=2, random_state=self.random_state).fit(some)
            centres = start.cluster_centers_
            for price in PRICES:  # each starts from the centres of the one before
                costs = _costs_by_block(points, centres, price)
                for _ in range(_ROUNDS):
                    path = _in_time_order(best_path(costs, price), len(points))
                    centres = _means(points, path)
                    costs = _costs_by_block(points, centres, price)
                yield _in_time_order(costs.argmin(axis=1), len(points)), centres, price


def path_costs(distances: np.ndarray, price: float) -> np.ndarray:
    """The cost of the best path to each [sample, phase, ...], above the cheapest phase's."""
    costs = np.empty_like(distances)
    previous = np.zeros(distances.shape[1:])
    for distance, cost in zip(distances, costs, strict=True):
        np.minimum(previous, price, out=cost)
        cost += distance
        cost -= cost.min(axis=0)
        previous = cost
    return costs


def best_path(costs: np.ndarray, price: float) -> np.ndarray:
    """The cheapest labels for each block, traced back through costs[sample, phase, block]."""
    path, blocks = costs.argmin(axis=1), np.arange(costs.shape[2])
    for sample in range(len(costs) - 2, -1, -1):
        later = path[sample + 1]
        np.copyto(path[sample], later, where=costs[sample, later, blocks] <= price)
    return path


def _cost(cpi: np.ndarray, labels: np.ndarray) -> float:
    """The CCoV, raised for each phase and for short ones: twice the length is worth 19% more."""
    changes = 1 / mean_duration(labels) + 1 / LONG_ENOUGH
    phases = np.count_nonzero(np.bincount(labels))
    return (ccov(cpi, labels) + 1e-6) * PER_PHASE**phases * changes**LENGTH_EXPONENT


def _costs_by_block(points: np.ndarray, centres: np.ndarray, price: float) -> np.ndarray:
    """Fitting cuts the trace into blocks that advance together, which NumPy does quickly."""
    distances = np.pad(cdist(centres, points, "sqeuclidean"), [(0, 0), (0, -len(points) % _BLOCK)])
    by_block = distances.reshape(len(centres), -1, _BLOCK).transpose(2, 0, 1)
    return path_costs(np.ascontiguousarray(by_block), price)


def _in_time_order(by_block: np.ndarray, samples: int) -> np.ndarray:
    return by_block.T.ravel()[:samples]


def _means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The centre of each phase that has samples."""
    counts = np.bincount(labels)
    sums = np.column_stack([np.bincount(labels, column) for column in points.T])
    return sums[counts > 0] / counts[counts > 0, None]
