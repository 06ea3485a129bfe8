"""A new workload, given its log speed on a few machines: the mixture of `prior`, updated.

Components that differ only in their known workload share a covariance, so a few dozen small
inversions serve thousands of them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from corecast.cpu.advice.model.features import Profiles
from corecast.cpu.advice.model.fitted import Library
from corecast.cpu.advice.model.prior import (
    ANY_KIN,
    LEVEL,
    NOISE_LEVELS,
    PLAIN_SHARE,
    Kinship,
    Relatives,
    deviation,
    own_deviation,
    relatives,
    unit_doubt,
)

_OUTLIER_VARIANCES = 4.0
_COMPONENTS = 64
_LOGISTIC_SCALE = np.sqrt(3) / np.pi


@dataclass(frozen=True)
class _Block:
    """The components of one class and kinship: S noise levels by K workloads, on n machines."""

    relatives: Relatives
    theta: np.ndarray
    covariance: np.ndarray
    log_weight: np.ndarray
    """S by K: prior times likelihood."""
    precision: np.ndarray
    """S by n by n."""
    solved: np.ndarray
    """S by n by K: the precision times the residuals."""


@dataclass(frozen=True)
class Posterior:
    machines: Profiles
    log_speed: np.ndarray
    blocks: list[_Block]
    workloads: int
    log_bayes_factor: float = 0.0
    """For the measurements coming from a workload at all, against their being unrelated numbers."""

    @classmethod
    def fit(
        cls,
        library: Library,
        machines: Profiles,
        log_speed: np.ndarray,
        noise: np.ndarray,
        kin: tuple[Kinship, ...] = ANY_KIN,
        plain_share: float = PLAIN_SHARE,
    ) -> "Posterior":
        """`noise` is each measurement's own variance. One far from all others counts for less."""

        def given(noise: np.ndarray) -> "Posterior":
            blocks = list(_blocks(library, machines, log_speed, noise, kin, plain_share))
            return cls(machines, log_speed, blocks, len(library.weight))

        first = given(noise)
        errors, variance = first._misses(first._weights)
        excess = (errors**2 - _OUTLIER_VARIANCES * variance).clip(min=0)
        robust = given(noise + excess) if excess.any() else first
        return replace(
            robust, log_bayes_factor=first._log_evidence - _log_evidence_of_noise(log_speed)
        )

    @property
    def resemblance(self) -> np.ndarray:
        """For each known workload, the probability that it is the relative."""
        shares = np.zeros(self.workloads)
        for block, weights in zip(self.blocks, self._weights, strict=True):
            if block.relatives.workloads is not None:
                shares[block.relatives.workloads] += weights.sum(axis=(0, 1))
        return shares

    @property
    def chance_of_scaling(self) -> float:
        """The probability that more cores make it faster."""
        pairs = zip(self.blocks, self._weights, strict=True)
        return float(sum(weights.sum() for block, weights in pairs if block.relatives.scales))

    def left_out_errors(self) -> np.ndarray:
        """Each measurement less its prediction from the others, which also set the weights."""
        logs = [
            b.log_weight[:, None] + (b.solved**2 / p - np.log(p)) / 2
            for b, p in zip(self.blocks, self._diagonals, strict=True)
        ]
        top = np.max([log.max(axis=(0, 2)) for log in logs], axis=0)[:, None]
        weights = [np.exp(log - top) for log in logs]
        total = np.sum([weight.sum(axis=(0, 2)) for weight in weights], axis=0)[:, None]
        return self._misses([weight / total for weight in weights])[0]

    def quantiles(self, machines: Profiles) -> np.ndarray:
        """Log speed at the median and at the 5% and 95% points, as three columns.

        Components are given logistic tails, as real results have more than Gaussian ones.
        """
        means, variances = [], []
        for mean, cross, explained, block, sd in self._components(machines):
            x = machines.features - self.machines.features.mean(axis=0)
            prior = (
                ((x @ block.covariance) * x).sum(axis=1) + LEVEL + sd**2 * own_deviation(machines)
            )
            left = prior + machines.doubt - (explained * cross).sum(axis=1)
            means.append(mean)
            variances.append(np.broadcast_to(left.clip(min=1e-6)[:, None], mean.shape))
        mean, variance = np.hstack(means), np.hstack(variances)
        width = np.sqrt(mean.var(axis=1) + variance.mean(axis=1))[:, None]
        points = mean.mean(axis=1, keepdims=True) + width * [0, -1.6, 1.6]
        middle = points[:, :1].copy()  # about which single precision is enough, and twice as fast
        points, mean = ((of - middle).astype(np.float32) for of in (points, mean))
        mean, scale = (
            mean[:, None],
            (_LOGISTIC_SCALE * np.sqrt(variance)).astype(np.float32)[:, None],
        )
        for step in (0.5, 0.5, 0.25, 0.1):  # Newton's method, in steps that cannot overshoot far
            below = (1 + np.tanh((points[:, :, None] - mean) / scale / 2)) / 2
            density = (below * (1 - below) / scale).mean(axis=2) + 1e-12
            miss = below.mean(axis=2) - [0.5, 0.05, 0.95]
            points -= np.clip(miss / density, -step * width, step * width)
        return middle + points

    def sample(self, machines: Profiles, draws: int, rng: np.random.Generator) -> np.ndarray:
        """Joint draws of log speed, a row for each. Like machines rise and fall together."""
        x = machines.features - self.machines.features.mean(axis=0)
        kernel, doubt = deviation(machines, machines), unit_doubt(machines, machines)
        parts = []
        for mean, cross, explained, block, sd in self._components(machines):
            left = x @ block.covariance @ x.T + LEVEL + sd**2 * kernel + doubt - explained @ cross.T
            factor = np.linalg.cholesky(left + 1e-6 * np.eye(len(x)))
            centres = np.repeat(mean.T, draws // _COMPONENTS, axis=0)
            parts.append(centres + rng.standard_normal(centres.shape) @ factor.T)
        return np.vstack(parts)

    @cached_property
    def _log_evidence(self) -> float:
        """Up to the constant of the Gaussian density, and with a level of variance `LEVEL`."""
        return float(
            np.logaddexp.reduce(np.concatenate([b.log_weight.ravel() for b in self.blocks]))
        )

    @cached_property
    def _weights(self) -> list[np.ndarray]:
        return [np.exp(block.log_weight - self._log_evidence)[:, None] for block in self.blocks]

    @cached_property
    def _diagonals(self) -> list[np.ndarray]:
        return [np.einsum("sii->si", block.precision)[:, :, None] for block in self.blocks]

    def _misses(self, weights: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the variance of leave-one-out errors, over components of these weights."""
        each = [
            [
                (weight * block.solved / diagonal).sum(axis=(0, 2)),
                (weight / diagonal).sum(axis=(0, 2)),
            ]
            for weight, block, diagonal in zip(weights, self.blocks, self._diagonals, strict=True)
        ]
        return tuple(np.sum(each, axis=0))

    def _components(
        self, machines: Profiles
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, _Block, float]]:
        """`_COMPONENTS` of equal weight, by systematic resampling, grouped by their covariance."""
        centre = self.machines.features.mean(axis=0)
        x, measured = machines.features - centre, self.machines.features - centre
        kernel, doubt = deviation(machines, self.machines), unit_doubt(machines, self.machines)
        cumulative = np.cumsum(np.concatenate([weights.ravel() for weights in self._weights]))
        picks = np.searchsorted(cumulative, (np.arange(_COMPONENTS) + 0.5) / _COMPONENTS)
        for block in self.blocks:
            own, picks = np.split(picks, [np.searchsorted(picks, block.log_weight.size)])
            picks = picks - block.log_weight.size
            levels, workloads = np.divmod(own, len(block.theta))
            for level in np.unique(levels):
                chosen, sd = workloads[levels == level], NOISE_LEVELS[level]
                cross = x @ (block.covariance @ measured.T) + LEVEL + sd**2 * kernel + doubt
                mean = x @ block.theta[chosen].T + cross @ block.solved[level][:, chosen]
                yield mean + self.log_speed.mean(), cross, cross @ block.precision[level], block, sd


def _log_evidence_of_noise(y: np.ndarray) -> float:
    """Of independent Gaussian values, whose deviation is log-normal about 0.5."""
    sd, count = np.geomspace(0.03, 3, 16), len(y)
    prior = -((np.log(sd / 0.5) / 0.9) ** 2) / 2
    misfit = count * y.var() / sd**2 + (count - 1) * np.log(sd**2) + np.log(sd**2 + count * LEVEL)
    return np.logaddexp.reduce(prior - misfit / 2) - np.logaddexp.reduce(prior)


def _blocks(
    library: Library,
    machines: Profiles,
    y: np.ndarray,
    noise: np.ndarray,
    kin: tuple[Kinship, ...],
    plain_share: float,
) -> Iterator[_Block]:
    x = machines.features - machines.features.mean(axis=0)
    shared = NOISE_LEVELS[:, None, None] ** 2 * deviation(machines, machines) + LEVEL
    shared += unit_doubt(machines, machines) + np.diag(noise)
    for own in relatives(library, plain_share):
        log_prior = own.log_weight()
        for pull, spread, weight in kin:
            theta = own.mean + pull * (own.theta - own.mean)
            covariance = spread * own.covariance
            total = x @ covariance @ x.T + shared
            precision, residuals = np.linalg.inv(total), (y - y.mean())[:, None] - x @ theta.T
            solved = precision @ residuals
            misfit = (solved * residuals).sum(axis=1) + np.linalg.slogdet(total)[1][:, None]
            log_weight = log_prior + np.log(weight) - misfit / 2
            yield _Block(own, theta, covariance, log_weight, precision, solved)
