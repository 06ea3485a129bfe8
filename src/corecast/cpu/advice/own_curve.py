"""What a user's own scaling curve says of the sizes beyond it, on every product.

The prior leans to how the known workloads bend, and takes part of a curve's shape for noise. Three
sizes of one product are better evidence than that.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from corecast.cpu.advice.market import Market
from corecast.cpu.advice.model.features import (
    LEAST_SLOPE,
    PARALLELISM,
    SECOND_THREAD,
    SOCKETS,
    THREADS,
    Design,
    amdahls_law,
)
from corecast.cpu.advice.size_curves import Estimate, unmeasured

_FEWEST_SIZES = 3
_SERIAL_SHARES = np.r_[0, np.geomspace(1e-4, 1, 200)]
_CLOSE = 0.04
"""The deviation of log speeds from Amdahl's law, up to which they are taken to follow it."""
_ENDED = 0.1
"""A curve whose last slope is below this has ended, and no larger size gains more."""
_SAME_SIZE = 0.35
"""In parallelism: second threads or a slower droop make no larger machine."""


@dataclass(frozen=True)
class OwnCurve:
    """The measured sizes of the product that has most, from the smallest."""

    machines: Design
    log_speed: np.ndarray
    is_largest: bool
    """Whether nothing larger was measured on another product."""

    @classmethod
    def of(cls, measured: Design, log_speed: np.ndarray) -> Self | None:
        keys = np.column_stack([measured.curve, measured.log_cores])
        sizes, first, of = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        curves, counts = np.unique(sizes[:, 0], return_counts=True)
        if counts.max(initial=0) < _FEWEST_SIZES:
            return None
        own, levels = sizes[:, 0] == curves[counts.argmax()], measured.features[:, PARALLELISM]
        is_largest = levels[first[own]].max() > levels.max() - _SAME_SIZE
        return cls(
            measured[first[own]], (np.bincount(of, log_speed) / np.bincount(of))[own], is_largest
        )

    def shift(
        self, market: Market, machines: Design, median: Estimate, by_amdahl: bool
    ) -> np.ndarray:
        """What the `median` of the curve's product lacks at these machines' sizes."""
        resized, shift = self._resized(market, machines), np.zeros(len(machines))
        least, most = self._limits(resized, by_amdahl)
        if len(rows := np.flatnonzero(np.isfinite(most))):
            middle = median(resized[rows])
            shift[rows] = middle.clip(least[rows], most[rows]) - middle
        return shift

    def _limits(self, machines: Design, by_amdahl: bool) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most log speed of these sizes of the curve's product."""
        own, at = (of.features[:, PARALLELISM] for of in (self.machines, machines))
        y, least = self.log_speed, np.full(len(machines), -np.inf)
        slope = min((y[1] - y[0]) / max(own[1] - own[0], 1e-3), 1)
        most = np.where(at < own[0], y[0] - slope * (own[0] - at), np.inf)
        last = np.clip((y[-1] - y[-2]) / max(own[-1] - own[-2], 1e-3), LEAST_SLOPE, 1)
        if self.is_largest and last < _ENDED:
            most[at > own[-1]] = y[-1] + last * (at[at > own[-1]] - own[-1])
        laws = amdahls_law(own[:, None] - own[0], _SERIAL_SHARES)
        misfit = (y[:, None] - laws).std(axis=0)
        if by_amdahl and self.is_largest and misfit.min() < _CLOSE:
            above, best = at > own[-1], misfit.argmin()
            gain = amdahls_law(at[above] - own[0], _SERIAL_SHARES[best]) - laws[-1, best]
            least[above] = most[above] = y[-1] + gain
        return least, most

    def _resized(self, market: Market, machines: Design) -> Design:
        """The curve's product with as many cores as each of these, and its own memory bandwidth."""
        sockets, threads = self.machines.features[0, [SOCKETS, THREADS]]
        cores = machines.log_cores + SECOND_THREAD * (machines.features[:, THREADS] - threads)
        counts = np.exp(np.column_stack([sockets + 0 * cores, cores, cores + threads]))
        nearer_end = self.machines[-(cores > self.machines.log_cores[0]).astype(int)]
        quirk = np.where(machines.curve == nearer_end.curve, machines.quirk, nearer_end.quirk)
        return unmeasured(market, nearer_end.product, quirk, counts)
