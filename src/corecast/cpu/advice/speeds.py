"""What is believed of a workload's log speed on some machines."""

from dataclasses import dataclass

import numpy as np

_TAIL = 0.05


@dataclass(frozen=True)
class Speeds:
    quantiles: np.ndarray
    """[machines, 3]: the estimate, and its 5% and 95% points."""
    draws: np.ndarray
    """[machines, draws]. They are joint: like machines rise and fall together."""

    def __getitem__(self, rows: np.ndarray) -> "Speeds":
        return Speeds(self.quantiles[rows], self.draws[rows])

    def __add__(self, other: "Speeds") -> "Speeds":
        both = zip(vars(self).values(), vars(other).values(), strict=True)
        return Speeds(*map(np.vstack, both))

    def relative_to(self, at: int) -> "Speeds":
        """What the machines have in common with that one cancels."""
        draws = self.draws - self.draws[at]
        return Speeds(with_interval(self.quantiles[:, 0] - self.quantiles[at, 0], draws), draws)


def with_interval(estimate: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Three columns: the estimate, and the ends of the 90% interval of each row's draws."""
    tail = int(_TAIL * draws.shape[1])
    low, high = np.sort(draws, axis=1)[:, [tail, -1 - tail]].T
    return np.column_stack([estimate, np.minimum(low, estimate), np.maximum(high, estimate)])
