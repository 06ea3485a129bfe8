"""The prior of theta: a mean and a covariance for each class of workloads that scale alike."""

import numpy as np

from corecast.cpu.advice.model import features
from corecast.cpu.advice.model.fitted import CLASSES

_LIMITS, _CORES = (0.25, 0.7), 16
"""Classes go by the scaling up to this many cores."""
_ODD_BEYOND = 1.5
"""Times the median squared Mahalanobis distance from the class."""
_DEFAULT_PRIOR_SHARE = 0.3
"""How much of a class's covariance is the default prior's, were all workloads in that class."""
_DEFAULT_MEAN_SHARE = 0.003
"""The same for its mean: just enough to define that of an empty class."""


def class_of(x: np.ndarray, y: np.ndarray) -> int:
    """By the slope of log speed over parallelism, with one core's speed taken out."""
    parallelism = x[:, features.PARALLELISM].clip(max=np.log(_CORES))
    parallelism -= parallelism.mean()
    slope = parallelism @ (y - x[:, features.SPEED]) / (parallelism @ parallelism + 1e-3)
    return int(np.digitize(slope, _LIMITS))


def moments(
    theta: np.ndarray, theta_covariance: np.ndarray, weight: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A few odd programs, such as those that need one instruction set, must not widen a class."""
    kept = weight
    for _ in range(3):
        means, covariances = _moments(theta, theta_covariance, kept, classes)
        apart = theta - means[classes]
        squares = (
            np.einsum("ki,kij,kj->k", apart, np.linalg.inv(covariances)[classes], apart) + 1e-9
        )
        kept = weight * np.minimum(1, _ODD_BEYOND * np.median(squares) / squares) ** 2
    return _moments(theta, theta_covariance, kept, classes)


def _moments(
    theta: np.ndarray, theta_covariance: np.ndarray, weight: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Shrunk towards the default prior."""
    default, variance = features.default_prior()
    means, covariances, steady = [], [], _DEFAULT_PRIOR_SHARE / CLASSES
    for own in range(CLASSES):
        share = weight * (classes == own) / weight.sum()
        means.append(
            (share @ theta + _DEFAULT_MEAN_SHARE * default) / (share.sum() + _DEFAULT_MEAN_SHARE)
        )
        apart = theta - means[-1]
        scatter = (apart.T * share) @ apart + np.tensordot(share, theta_covariance, 1)
        covariances.append((scatter + steady * np.diag(variance)) / (share.sum() + steady))
    return np.array(means), np.array(covariances)
