"""Results that are not independent: a workload's on one product, and its products in one line.

Each such group shares a *quirk*, a random effect. Generalised least squares then splits into three
ordinary parts (Fuller and Battese, 1973): results about their product's mean, those means about
their line's, and the lines' means. So a thousand results on ten designs count as ten for designs.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array


@dataclass(frozen=True)
class Groups:
    """Runs of consecutive rows."""

    starts: np.ndarray
    of: np.ndarray
    """Each row's group."""

    @classmethod
    def by(cls, *keys: np.ndarray) -> Self:
        is_first = np.r_[True, np.any([key[1:] != key[:-1] for key in keys], axis=0)]
        return cls(np.flatnonzero(is_first), is_first.cumsum() - 1)

    @property
    def slices(self) -> list[slice]:
        return list(map(slice, self.starts, [*self.starts[1:], len(self.of)]))

    def totals(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.starts)

    def means(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        shares = weights / self.totals(weights)[self.of]
        rows = len(shares)
        return csr_array((shares, np.arange(rows), np.r_[self.starts, rows])) @ values


@dataclass(frozen=True)
class Nesting:
    """The weights of the three parts, for results in the order of workload, line and product."""

    pairs: Groups
    """The results of one workload on one product."""
    cells: Groups
    """The pairs of one workload in one line."""
    of_results: np.ndarray
    of_pairs: np.ndarray
    of_cells: np.ndarray
    pair_variance: np.ndarray
    cell_variance: np.ndarray

    @classmethod
    def of(
        cls,
        pairs: Groups,
        cells: Groups,
        precision: np.ndarray,
        pair_variance: np.ndarray,
        cell_variance: np.ndarray,
    ) -> Self:
        of_pairs = 1 / (1 / pairs.totals(precision) + pair_variance)
        of_cells = 1 / (1 / cells.totals(of_pairs) + cell_variance)
        return cls(pairs, cells, precision, of_pairs, of_cells, pair_variance, cell_variance)

    def means(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of each pair, and of each cell."""
        of_pairs = self.pairs.means(values, self.of_results)
        return of_pairs, self.cells.means(of_pairs, self.of_pairs)

    def quirks(self, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The best estimates of each pair's own quirk, and of each cell's."""
        of_pairs, of_cells = self.means(residuals)
        shared = of_cells * self.of_cells * self.cell_variance
        return (of_pairs - shared[self.cells.of]) * self.of_pairs * self.pair_variance, shared
