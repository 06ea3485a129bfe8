"""A new workload, given its log speed y [n] on a few machines: the mixture of `prior`, updated.

For a component with residuals r and covariance C (Rasmussen and Williams, 2006, section 2.2),

    weight ~ prior weight * N(r; 0, C)
    y(x)   ~ N(x . theta + c(x, X) C^-1 r,  c(x, x) - c(x, X) C^-1 c(X, x))

The error of leaving out measurement i is (C^-1 r)[i] / C^-1[i, i].
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from corecast.cpu.advice.model.concave import multipliers
from corecast.cpu.advice.model.draws import DRAWS, normals
from corecast.cpu.advice.model.features import SCALING, Design, constraints, more_cores
from corecast.cpu.advice.model.fitted import WorkloadFits
from corecast.cpu.advice.model.mixture import mixture_quantiles
from corecast.cpu.advice.model.prior import LEVELS, components
from corecast.cpu.advice.model.residuals import (
    INTERCEPT_VARIANCE,
    residual_draws,
    residual_kernels,
    residual_variances,
    trait_covariance,
)
from corecast.cpu.advice.model.updating import Hint, Updated, log_evidence_of_noise, updated

_OUTLIER_VARIANCES = 4.0
"""What a squared leave-one-out error has beyond so many variances is that machine's own."""
_COMPONENTS = 64
"""Resampled for quantiles and draws."""
_JITTER = 1e-12
_LEAST_GAIN = np.log(1.5)
"""A workload scales if 16 cores make it so much faster than one."""
_MANY_MACHINES, _LIKELIEST_LEVELS = 40, 4
"""So many measurements leave no doubt of the levels, and inverting for all would take seconds."""


class _Drawn(NamedTuple):
    """Some of the resampled components, which have one covariance."""

    group: Updated
    level: int
    chosen: np.ndarray
    theta: np.ndarray
    """Prior means, moved so that the updated ones keep to `features.constraints`."""
    alpha: np.ndarray


@dataclass(frozen=True)
class Posterior:
    machines: Design
    log_speed: np.ndarray
    noise: np.ndarray
    groups: list[Updated]
    levels: np.ndarray
    fits: WorkloadFits
    oddness: np.ndarray
    """[n]: the variance that each machine has beyond f. It moves that one's estimate alone."""
    log_bayes_factor: float = 0.0
    """For the measurements coming from a workload at all, against their being unrelated numbers."""

    @classmethod
    def fit(
        cls,
        fits: WorkloadFits,
        machines: Design,
        log_speed: np.ndarray,
        noise: np.ndarray,
        like: np.ndarray | None = None,
        hints: Sequence[Hint] = (),
    ) -> "Posterior":
        """`noise` is each measurement's own variance. One far from all others counts for less.

        `like` marks the known workloads that this one is said to be like.
        """
        prior, kept = components(fits, machines, like), np.arange(len(LEVELS))
        if len(machines) > _MANY_MACHINES:
            distant = [
                own._replace(shrinkages=own.shrinkages[1:2])
                for own in prior
                if own.workloads is not None
            ]
            trial = updated(fits, distant, kept, machines, log_speed, noise, hints)
            kept = np.argsort(-np.max([group.log_weight.max(axis=1) for group in trial], axis=0))
            kept = kept[:_LIKELIEST_LEVELS]

        def given(odd: np.ndarray) -> "Posterior":
            groups = list(updated(fits, prior, kept, machines, log_speed, noise + odd, hints))
            return cls(machines, log_speed, noise, groups, LEVELS[kept], fits, odd)

        first = given(np.zeros(len(noise)))
        errors, variance = first._misses(first._weights)
        excess = (errors**2 - _OUTLIER_VARIANCES * variance).clip(min=0)
        robust = given(excess) if excess.any() else first
        evidence = first._log_evidence - np.log(sum(group.share for group in first.groups))
        return replace(robust, log_bayes_factor=evidence - log_evidence_of_noise(log_speed))

    @property
    def resemblance(self) -> np.ndarray:
        """For each known workload, the probability that it is the relative."""
        shares = np.zeros(len(self.fits.weight))
        for group, weights in zip(self.groups, self._weights, strict=True):
            if group.components.workloads is not None:
                shares[group.components.workloads] += weights.sum(axis=(0, 1))
        return shares

    @cached_property
    def chance_of_scaling(self) -> float:
        """The probability that more cores make it faster."""
        return float((self.coefficients[:, SCALING] @ more_cores(16) > _LEAST_GAIN).mean())

    def left_out_errors(self) -> np.ndarray:
        """Each measurement less its prediction from the others, which also set the weights."""
        logs = [
            b.log_weight[:, None] + (b.alpha**2 / p - np.log(p)) / 2
            for b, p in zip(self.groups, self._diagonals, strict=True)
        ]
        top = np.max([log.max(axis=(0, 2)) for log in logs], axis=0)[:, None]
        weights = [np.exp(log - top) for log in logs]
        total = np.sum([weight.sum(axis=(0, 2)) for weight in weights], axis=0)[:, None]
        return self._misses([weight / total for weight in weights])[0]

    def quantiles(self, machines: Design) -> np.ndarray:
        """Log speed at the median and at the 5% and 95% points, as three columns."""
        # Most instances have twins that differ only in their memory or disks.
        own = np.where(np.isin(machines.offer, self.machines.offer), machines.size, 0)
        keys = np.column_stack([own, machines.product, machines.quirk, machines.features.sum(1)])
        _, first, twin = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        machines = machines[first]
        x, own = self._centred(machines), residual_variances(machines)
        fixed = INTERCEPT_VARIANCE + machines.trait_variance + self._odd(machines).sum(axis=1)
        means, variances = [], []
        for drawn, mean, cross, explained in self._at(machines):
            prior = ((x @ drawn.group.covariance) * x).sum(axis=1) + self.levels[
                drawn.level
            ] ** 2 @ own
            left = prior + fixed - (explained * cross).sum(axis=1)
            means.append(mean)
            variances.append(np.broadcast_to(left.clip(min=1e-6)[:, None], mean.shape))
        return mixture_quantiles(np.hstack(means), np.hstack(variances))[twin]

    def sample(self, machines: Design) -> np.ndarray:
        """[machines, DRAWS] of log speed: draws from the prior, each corrected by what it misses
        of the measurements (Matheron's rule; Wilson et al., 2020)."""
        both, count = machines + self.machines, len(machines)
        x, (f, g, found) = self._centred(both).astype(np.float32), residual_draws(both)
        found += np.float32(INTERCEPT_VARIANCE**0.5) * normals(np.zeros(1), 9)
        odd = np.flatnonzero(oddness := self._odd(both).sum(axis=1))
        found[odd] += np.sqrt(oddness[odd, None]) * normals(both.size[odd], 10)
        found[count:] += np.sqrt(self.noise[:, None]) * normals(np.arange(len(self.noise)), 11)
        of_theta, each, start = normals(np.arange(x.shape[1]), 12), DRAWS // _COMPONENTS, 0
        for drawn, mean, _, explained in self._at(machines):
            at, (s, t) = (
                slice(start, start := start + each * mean.shape[1]),
                self.levels[drawn.level].astype(np.float32),
            )
            theta = (
                np.linalg.cholesky(drawn.group.covariance + _JITTER * np.eye(x.shape[1]))
                @ of_theta[:, at]
            )
            prior = found[:, at] + s * f[:, at] + t * g[:, at] + x @ theta.astype(np.float32)
            prior[:count] -= explained.astype(np.float32) @ prior[count:]
            found[:count, at] = prior[:count] + mean.astype(np.float32).repeat(each, axis=1)
        return found[:count]

    @cached_property
    def coefficients(self) -> np.ndarray:
        """Draws of theta, a row for each."""
        x, parts, rng = self._centred(self.machines), [], np.random.default_rng(0)
        for group, level, _, theta, alpha in self._drawn:
            cross = x @ group.covariance
            left = group.covariance - cross.T @ group.precision[level] @ cross
            centres = np.repeat(theta + alpha.T @ cross, DRAWS // _COMPONENTS, axis=0)
            parts.append(centres + rng.standard_normal(centres.shape) @ np.linalg.cholesky(left).T)
        return np.vstack(parts)

    @cached_property
    def _log_evidence(self) -> float:
        """Up to the constant of the Gaussian density, and with the intercept's prior."""
        logs = np.concatenate([group.log_weight.ravel() for group in self.groups])
        return float(logs.max() + np.log(np.exp(logs - logs.max()).sum()))

    @cached_property
    def _weights(self) -> list[np.ndarray]:
        return [np.exp(group.log_weight - self._log_evidence)[:, None] for group in self.groups]

    @cached_property
    def _diagonals(self) -> list[np.ndarray]:
        return [np.einsum("sii->si", group.precision)[:, :, None] for group in self.groups]

    @cached_property
    def _drawn(self) -> list[_Drawn]:
        """`_COMPONENTS` of equal weight, by systematic resampling, grouped by their covariance."""
        cumulative = np.cumsum(np.concatenate([weights.ravel() for weights in self._weights]))
        picks = np.searchsorted(cumulative, (np.arange(_COMPONENTS) + 0.5) / _COMPONENTS)
        (matrix, limits), x, found = constraints(), self._centred(self.machines), []
        for group in self.groups:
            own, picks = np.split(picks, [np.searchsorted(picks, group.log_weight.size)])
            picks = picks - group.log_weight.size
            levels, workloads = np.divmod(own, len(group.theta))
            for level in np.unique(levels):
                chosen, pull = workloads[levels == level], group.covariance @ matrix.T
                theta, alpha = group.theta[chosen], group.alpha[level][:, chosen]
                explained = group.precision[level] @ (seen := x @ pull)
                excess = theta @ matrix.T + alpha.T @ seen - limits
                moved = multipliers(excess, matrix @ pull - seen.T @ explained)
                found.append(
                    _Drawn(
                        group, level, chosen, theta - moved @ pull.T, alpha + explained @ moved.T
                    )
                )
        return found

    def _centred(self, machines: Design) -> np.ndarray:
        return machines.features - self.machines.features.mean(axis=0)

    def _odd(self, machines: Design) -> np.ndarray:
        return (machines.size[:, None] == self.machines.size) * self.oddness

    def _misses(self, weights: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the variance of leave-one-out errors, over components of these weights."""
        each = [
            [
                (weight * group.alpha / diagonal).sum(axis=(0, 2)),
                (weight / diagonal).sum(axis=(0, 2)),
            ]
            for weight, group, diagonal in zip(weights, self.groups, self._diagonals, strict=True)
        ]
        return tuple(np.sum(each, axis=0))

    def _at(self, machines: Design) -> Iterator[tuple[_Drawn, np.ndarray, np.ndarray, np.ndarray]]:
        """The drawn components' means on these machines, c(x, X), and c(x, X) C^-1."""
        x, measured = self._centred(machines), self._centred(self.machines)
        kernels = residual_kernels(machines, self.machines)
        fixed = INTERCEPT_VARIANCE + trait_covariance(machines, self.machines) + self._odd(machines)
        for drawn in self._drawn:
            group, level, chosen, theta, alpha = drawn
            cross = x @ (group.covariance @ measured.T) + fixed
            cross += np.tensordot(self.levels[level] ** 2, kernels, 1)
            of = partial(group.components.quirks, self.fits, group.kept, chosen=chosen)
            quirks = of(machines.quirk) - of(self.machines.quirk).mean(axis=0)
            mean = self.log_speed.mean() + x @ theta.T + cross @ alpha + quirks
            yield drawn, mean, cross, cross @ group.precision[level]
