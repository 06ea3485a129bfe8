"""What a user's own scaling curve says of the sizes beyond it, on every product.

The prior leans to how the known workloads bend, and takes part of a curve's shape for noise. Three
sizes of one product are better evidence than that.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from corecast.cpu.advice.model.features import DEMAND_HINGES, PARALLELISM, Design

_FEWEST_SIZES = 3
_SERIAL_SHARES = np.r_[0, np.geomspace(1e-4, 1, 200)]
_CLOSE = 0.04
"""The deviation of log speeds from Amdahl's law, up to which they are taken to follow it."""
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

    def limits(self, machines: Design, by_amdahl: bool) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most log speed of the curve's product, at these machines' sizes."""
        own, at = (of.features[:, PARALLELISM] for of in (self.machines, machines))
        y, least = self.log_speed, np.full(len(machines), -np.inf)
        slope = min((y[1] - y[0]) / max(own[1] - own[0], 1e-3), 1)
        most = np.where(at < own[0], y[0] - slope * (own[0] - at), np.inf)
        laws = _amdahl(own[:, None] - own[0], _SERIAL_SHARES)
        misfit = (y[:, None] - laws).std(axis=0)
        if by_amdahl and self.is_largest and misfit.min() < _CLOSE:
            above, best = at > own[-1], misfit.argmin()
            gain = _amdahl(at[above] - own[0], _SERIAL_SHARES[best]) - laws[-1, best]
            least[above] = most[above] = y[-1] + gain
        return least, most

    def resized(self, machines: Design) -> Design:
        """The curve's product at these machines' sizes: its nearer end, with their parallelism."""
        is_above = machines.features[:, PARALLELISM] > self.machines.features[0, PARALLELISM]
        ends, size = self.machines[-is_above.astype(int)], slice(PARALLELISM, DEMAND_HINGES.stop)
        ends.features[:, size], ends.size[:] = machines.features[:, size], -1
        own = machines.curve == self.machines.curve[0]
        for name, values in vars(ends).items():
            values[own] = getattr(machines, name)[own]
        return ends


def _amdahl(parallelism: np.ndarray, serial: np.ndarray) -> np.ndarray:
    return -np.log(serial + (1 - serial) * np.exp(-parallelism))
