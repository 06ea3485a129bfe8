"""What a new workload is likely to look like, judging by the known ones.

The prior is a mixture with one Gaussian process for each known workload, its anchor. Each says:
the new workload runs like the anchor, shifted towards the anchor's neighbours, plus something of
its own that varies smoothly over machines.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from corecast.cpu.gaussian.kernel import same, squared_distances
from corecast.cpu.gaussian.profiles import Profiles

DEGREES = 4.0
"""Of the Student-t scale that lets a workload be much stranger, or tamer, than usual."""

# Prior medians for the terms of `covariance`: three linear ones, then five of its own.
_AMPLITUDES = np.array([1.0, 0.1, 0.02, 0.2, 0.2, 0.05, 0.05, 0.1])
_LINEAR = 3
_PRIOR_SD = 1.5
_LEVEL = 100.0
_PULL = 0.4
_NEAREST = 0.03
_TASKS, _TASK_CPUS, _TASK_ROWS = 48, 12, 24


@dataclass(frozen=True)
class WorkloadPrior:
    centre: np.ndarray
    covariance: np.ndarray
    """Between the known workloads' log runtimes, over machines."""
    amplitudes: np.ndarray

    @classmethod
    def fit(cls, known: Profiles, seed: int) -> Self:
        """Learn the amplitudes by treating each known workload in turn as the new one."""
        covariance = np.atleast_2d(np.cov(known.mean, rowvar=False, bias=True))
        prior = cls(known.mean.mean(axis=0), covariance, _AMPLITUDES)
        tasks = _tasks(prior, known, np.random.default_rng(seed))
        return replace(prior, amplitudes=_learn(*tasks)) if tasks else prior

    def only(self, workloads: np.ndarray) -> Self:
        covariance = self.covariance[np.ix_(workloads, workloads)]
        return replace(self, centre=self.centre[workloads], covariance=covariance)

    @cached_property
    def components(self) -> "Components":
        count, own = len(self.centre), np.diag(self.covariance)
        apart = np.maximum(own[:, None] + own - 2 * self.covariance, 0) + _NEAREST**2
        others = 1 - np.eye(count) if count > 1 else np.eye(1)
        closeness = others / apart**2
        closeness /= closeness.sum(axis=1, keepdims=True)
        reach = (closeness * apart).sum(axis=1)
        steps = np.eye(count) - np.eye(count)[:, None, :]  # steps[j, k] leads from j to k
        blend = (1 - _PULL) * np.eye(count) + _PULL * closeness
        linear = [
            (steps.transpose(0, 2, 1) * closeness[:, None, :]) @ steps,
            np.broadcast_to((np.eye(count) - 1 / count) / count, (count,) * 3),
            blend[:, :, None] * blend[:, None, :],
        ]
        strangeness = np.sqrt(reach * np.median(reach))
        return Components(self, blend, np.stack(linear, axis=1), strangeness)


@dataclass(frozen=True)
class Components:
    """Arrays whose first axis runs over the components of the mixture."""

    prior: WorkloadPrior
    blend: np.ndarray
    linear: np.ndarray
    strangeness: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> "Components":
        parts = self.blend[chosen], self.linear[chosen], self.strangeness[chosen]
        return Components(self.prior, *parts)

    def mean(self, a: Profiles) -> np.ndarray:
        return self.blend @ self._centred(a).T

    def covariance(self, a: Profiles, b: Profiles) -> np.ndarray:
        own = _own_terms(self.prior, a, b)
        total = self._centred(a) @ (self._weights() @ self._centred(b).T)
        total += self.strangeness[:, None, None] * np.tensordot(self._own_amplitudes, own, 1)
        return total + self._doubt(a, b, own)

    def variance(self, a: Profiles) -> np.ndarray:
        centred = self._centred(a)
        linear = np.array([((centred @ weights) * centred).sum(1) for weights in self._weights()])
        own = self.strangeness[:, None] * self._own_amplitudes.sum()
        return linear + own + self._doubt_sd(a) ** 2 + _LEVEL

    def pooled(self) -> "Components":
        """The mixture as one Gaussian: the mean covariance plus the scatter of the means."""
        linear = self.linear.mean(axis=0)
        scatter = np.atleast_2d(np.cov(self.blend, rowvar=False, bias=True))
        linear[0] += scatter / self.prior.amplitudes[0]
        parts = self.blend.mean(axis=0), linear, self.strangeness.mean()
        return Components(self.prior, *(np.array([part]) for part in parts))

    def terms(self, a: Profiles) -> tuple[np.ndarray, np.ndarray]:
        """`covariance(a, a)` taken apart: the term of each amplitude, and the rest."""
        centred, own = self._centred(a), _own_terms(self.prior, a, a)
        scaled = self.strangeness[:, None, None, None] * own
        return np.hstack([centred @ self.linear @ centred.T, scaled]), self._doubt(a, a, own)

    @property
    def _own_amplitudes(self) -> np.ndarray:
        return self.prior.amplitudes[_LINEAR:]

    def _weights(self) -> np.ndarray:
        return np.tensordot(self.linear, self.prior.amplitudes[:_LINEAR], (1, 0))

    def _centred(self, a: Profiles) -> np.ndarray:
        return a.mean - self.prior.centre

    def _doubt_sd(self, a: Profiles) -> np.ndarray:
        return self.blend @ np.sqrt(a.variance).T

    def _doubt(self, a: Profiles, b: Profiles, own: np.ndarray) -> np.ndarray:
        """The unknown level, and the error of estimated profiles, which like machines share."""
        alike = own[[0, 2, 3, 4]].mean(axis=0)
        return self._doubt_sd(a)[:, :, None] * self._doubt_sd(b)[:, None, :] * alike + _LEVEL


def log_evidence(log_determinant: np.ndarray, misfit: np.ndarray, count: int) -> np.ndarray:
    """The Student-t log likelihood of `count` values, less one for the level, up to a constant."""
    return -(log_determinant + (DEGREES + count - 1) * np.log(DEGREES + misfit)) / 2


def _own_terms(prior: WorkloadPrior, a: Profiles, b: Profiles) -> np.ndarray:
    """Correlations by specifications, profile, microarchitecture, CPU and machine."""

    def matern(x: np.ndarray, y: np.ndarray, squared_length: float) -> np.ndarray:
        distance = np.sqrt(3 * squared_distances(x, y) / squared_length)
        return (1 + distance) * np.exp(-distance)

    # A profile's shape is what is left after the machine's overall speed.
    shapes = [p.mean - prior.centre for p in (a, b)]
    shapes = [shape - 0.7 * shape.mean(axis=1, keepdims=True) for shape in shapes]
    extent = np.trace(prior.covariance) - 0.91 * prior.covariance.sum() / len(prior.centre)
    return np.array(
        [
            matern(a.points.position, b.points.position, 3.0 * a.points.position.shape[1]),
            matern(*shapes, 4 * extent + 1e-6),
            same(a.points.family, b.points.family),
            same(a.points.cpu, b.points.cpu),
            same(a.machine, b.machine),
        ]
    )


def _tasks(prior: WorkloadPrior, known: Profiles, rng: np.random.Generator) -> list[np.ndarray]:
    """Small trials with a known workload hidden: covariance terms, their rest, and residuals."""
    count = len(prior.centre)
    measured = known.variance == 0
    usable = np.flatnonzero(measured.sum(axis=0) >= _TASK_ROWS)
    if count < 4 or not len(usable):
        return []
    tasks = []
    for hidden in np.resize(rng.permutation(usable), _TASKS):
        rows = rng.permutation(np.flatnonzero(measured[:, hidden]))
        cpus, which = np.unique(known.points.cpu[rows], return_inverse=True)
        late = rng.permutation(len(cpus))[which] // _TASK_CPUS
        rows = rows[np.argsort(late, kind="stable")[:_TASK_ROWS]]
        others = np.arange(count) != hidden
        components, profiles = prior.only(others).components, known[rows].only(others)
        residuals = known.mean[rows, hidden] - components.mean(profiles)
        tasks.append((*components.terms(profiles), residuals - residuals.mean(1, keepdims=True)))
    return [np.array(part) for part in zip(*tasks, strict=True)]


def _learn(terms: np.ndarray, rest: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    from scipy.optimize import minimize  # slow to import, and only fitting needs it

    flat, start = terms.reshape(*terms.shape[:3], -1), np.log(_AMPLITUDES)

    def objective(logs: np.ndarray) -> tuple[float, np.ndarray]:
        covariance = (np.exp(logs) @ flat).reshape(rest.shape) + rest
        precision = np.linalg.inv(covariance)
        solved = (precision @ residuals[..., None])[..., 0]
        misfit = (solved * residuals).sum(axis=-1)
        evidence = log_evidence(np.linalg.slogdet(covariance)[1], misfit, _TASK_ROWS)
        total = np.logaddexp.reduce(evidence, axis=1, keepdims=True)
        stiffness = ((DEGREES + _TASK_ROWS - 1) / (DEGREES + misfit))[..., None, None]
        slope = (precision - stiffness * solved[..., :, None] * solved[..., None, :]) / 2
        by_term = (flat @ slope.reshape(*flat.shape[:2], -1, 1))[..., 0]
        gradient = np.einsum("tj,tja->a", np.exp(evidence - total), by_term) * np.exp(logs)
        off = (logs - start) / _PRIOR_SD
        return (off @ off / 2 - total.sum()) / _TASKS, (gradient + off / _PRIOR_SD) / _TASKS

    bounds = np.column_stack([start - 6, start + 4])
    options = {"maxiter": 15, "ftol": 1e-4}
    return np.exp(minimize(objective, start, jac=True, bounds=bounds, options=options).x)
