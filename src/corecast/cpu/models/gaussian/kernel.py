"""The covariance between machines, and fitting its hyperparameters."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from corecast.cpu.models.gaussian.features import Points, distances

# Prior medians, as variances relative to a workload's own: the Matern term, the linear term, a
# microarchitecture's level and slopes, a CPU's level, and the noise of a configuration and of a
# submission.
_AMPLITUDES = np.array([0.3, 0.03, 0.05, 0.003, 0.01, 0.01, 0.01])
_LENGTH = 5.0
_PRIOR_SD = 1.5
_LEVEL = 10.0
_ITERATIONS = 30


@dataclass(frozen=True)
class Kernel:
    """Matern 3/2 with a length for each feature, plus linear and same-name terms."""

    amplitudes: np.ndarray
    lengths: np.ndarray

    def between(self, a: Points, b: Points) -> np.ndarray:
        smooth = matern(a.position / self.lengths, b.position / self.lengths)
        return self._weighted([smooth, *_fixed_terms(a, b)])

    def diagonal(self, a: Points) -> np.ndarray:
        smooth, linear, family, family_linear, cpu = self.amplitudes[:5]
        squares = (a.position**2).sum(axis=1)
        return _LEVEL + smooth + family + cpu + (linear + family_linear) * squares

    def noise(self, support: np.ndarray) -> np.ndarray:
        """`support` has two columns: the configurations and the submissions behind each value."""
        return (1 / support) @ self.amplitudes[5:]

    def _weighted(self, terms: list[np.ndarray]) -> np.ndarray:
        weighted = (weight * term for weight, term in zip(self.amplitudes, terms, strict=False))
        return sum(weighted, np.array(_LEVEL))

    @classmethod
    def fit(cls, points: Points, support: np.ndarray, targets: np.ndarray) -> "Kernel":
        """The most probable hyperparameters for the standardized columns of `targets`."""
        from scipy.optimize import minimize  # slow to import, and only fitting needs it

        prior = np.log(np.r_[_AMPLITUDES, np.full(points.position.shape[1], _LENGTH)])
        fixed = _fixed_terms(points, points)

        def build(logs: np.ndarray) -> "Kernel":
            return cls(*np.split(np.exp(logs), [len(_AMPLITUDES)]))

        def objective(logs: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = build(logs).loss(points, support, targets, fixed)
            off = (logs - prior) / _PRIOR_SD
            return (loss + off @ off / 2) / len(points), (gradient + off / _PRIOR_SD) / len(points)

        bounds = np.column_stack([prior - 7, prior + 5])
        options = {"maxiter": _ITERATIONS, "ftol": 1e-4}
        found = minimize(objective, prior, jac=True, bounds=bounds, options=options)
        return build(found.x)

    def loss(
        self, points: Points, support: np.ndarray, targets: np.ndarray, fixed: list[np.ndarray]
    ) -> tuple[float, np.ndarray]:
        """Negative log likelihood per column, each at its best scale, and its gradient in logs.

        Columns are averaged, not summed, as workloads are far from independent witnesses.
        """
        count, columns = targets.shape
        # `matern` in two steps, since the gradient needs the decay.
        scaled = points.position / self.lengths
        distance = np.sqrt(3) * distances(scaled, scaled)
        decay = np.exp(-distance)
        terms = [(1 + distance) * decay, *fixed]
        covariance = self._weighted(terms)
        covariance[np.diag_indices(count)] += self.noise(support)
        precision, log_determinant = invert(covariance)
        solved = precision @ targets
        scales = best_scales(targets, solved)
        loss = (log_determinant + count * np.log(scales).mean()) / 2

        slope = (precision - (solved / scales) @ solved.T / columns) / 2
        by_amplitude = np.r_[
            [np.vdot(slope, term) for term in terms], np.diag(slope) @ (1 / support)
        ]
        pull = slope * decay
        spread = pull.sum(axis=1) @ scaled**2 - np.einsum("id,id->d", scaled, pull @ scaled)
        return loss, np.r_[by_amplitude * self.amplitudes, 6 * self.amplitudes[0] * spread]


def best_scales(targets: np.ndarray, solved: np.ndarray) -> np.ndarray:
    return (targets * solved).mean(axis=0) + 1e-6


def invert(covariance: np.ndarray) -> tuple[np.ndarray, float]:
    """The inverse and the log determinant."""
    factor, failed = lapack.dpotrf(covariance, lower=True)
    if failed:
        raise np.linalg.LinAlgError("the covariance is not positive definite")
    lower, _ = lapack.dpotri(factor, lower=True)
    return lower + np.tril(lower, -1).T, 2 * np.log(np.diag(factor)).sum()


def matern(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The Matern 3/2 correlation between rows, at unit length."""
    distance = np.sqrt(3) * distances(a, b)
    return (1 + distance) * np.exp(-distance)


def same(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a[:, None] == b).astype(float)


def _fixed_terms(a: Points, b: Points) -> list[np.ndarray]:
    linear, family = a.position @ b.position.T, same(a.family, b.family)
    return [linear, family, family * linear, same(a.cpu, b.cpu)]
