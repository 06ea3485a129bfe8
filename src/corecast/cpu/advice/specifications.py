"""What a CPU's specifications say of its traits, for those that have few results or none."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from corecast.cpu.advice.machines import machines_of
from corecast.cpu.advice.model.fitted import Products
from corecast.cpu.advice.model.markers import robust_ridge
from corecast.cpu.data.microarchitectures import UNIDENTIFIED
from corecast.cpu.models.gaussian.features import FeatureSpace, Points, distances
from corecast.cpu.models.gaussian.generations import as_predecessors

_COVARIATES = ["threads_a_core", "cache_a_core", "bandwidth", "vector_width", "turbo", "power"]
_COVARIATES += ["cores", "amd", "intel", "server", "mobile"]
_FARTHEST = 2
"""Standard deviations beyond which a specification has no further effect of its own."""
_TWIN_DISTANCE = 1.0
"""The length scale, in standardized specifications, over which relatives share a residual."""
_FEWEST_RELATIVES = 3
_BEST_SAMPLES = 20
"""The best known CPU counts as so many samples, and the others by their precision."""
_UNTESTED_SPREAD = 1.3
"""How far an untested CPU lies from the regression, in scales of its residuals."""
_GENERATION_STEP = 0.12
"""The log speed that a new microarchitecture may gain or lose beyond the trend."""


@dataclass(frozen=True)
class Space:
    """All CPUs of a table as points, scaled on those that have results."""

    features: FeatureSpace
    points: Points
    tested: np.ndarray
    """Rows."""

    @classmethod
    def of(cls, cpus: pd.DataFrame, tested: np.ndarray) -> Self:
        families = cpus["microarchitecture"]
        # CPUs of unidentified designs have at least their vendor in common.
        families = families.mask(families == UNIDENTIFIED, cpus["vendor"].fillna("") + "?")
        machines = machines_of(cpus.assign(microarchitecture=families))
        features = FeatureSpace.fit(machines.iloc[tested])
        return cls(features, features.points(machines), tested)

    @property
    def covariates(self) -> np.ndarray:
        columns = [self._column(self.points, name) for name in _COVARIATES]
        return np.column_stack(columns).clip(-_FARTHEST, _FARTHEST)

    @property
    def log_cores(self) -> np.ndarray:
        if "cores" not in self.features.names:
            return np.zeros(len(self.points))
        at = self.features.names.index("cores")
        return self.points.position[:, at] * self.features.scale[at] + self.features.centre[at]

    def basis(self, points: Points) -> np.ndarray:
        """A constant, the specifications, power shared among cores, and the microarchitecture."""
        cores, power = (self._column(points, name) for name in ("cores", "power"))
        families = points.family[:, None] == np.unique(self.points.family[self.tested])
        curves = np.column_stack([cores**2, power**2, cores * power]) / 4
        return np.column_stack([np.ones(len(points)), points.position, curves, families])

    def extrapolated(self, products: Products) -> Products:
        """With traits for untested CPUs: a regression on the tested, plus what the nearest of them
        has beyond it. An unseen generation takes its predecessor's, and gains by the trend."""
        rows = np.setdiff1d(np.arange(len(products)), self.tested)
        if not len(rows):
            return products
        known = self.points[self.tested]
        points, gain = as_predecessors(
            self.points[rows], known, self.features, self._established(known)
        )
        basis, samples = (
            self.basis(known),
            products.variance[self.tested, 1].min() / products.variance[self.tested, 1],
        )
        fits = [
            robust_ridge(basis, trait, _BEST_SAMPLES * samples)
            for trait in products.traits[self.tested].T
        ]
        coefficients, residuals, scale = (np.array(part).T for part in zip(*fits, strict=True))

        apart = distances(points.position, known.position) + 1e3 * (
            points.family[:, None] != known.family
        )
        likeness = np.exp(-((apart.min(axis=1) / _TWIN_DISTANCE) ** 2) / 2)[:, None]
        traits, variance, family = (
            products.traits.copy(),
            products.variance.copy(),
            products.family.copy(),
        )
        traits[rows] = (
            self.basis(points) @ coefficients + likeness * residuals[apart.argmin(axis=1)]
        )
        traits[rows, :2] += gain[:, None]
        slopes = coefficients[1 : 1 + points.position.shape[1]]
        variance[rows] = (
            np.median(products.variance[self.tested], axis=0) + (_UNTESTED_SPREAD * scale) ** 2
        )
        variance[rows] += self.features.variance_from_gaps(points, slopes)
        unseen = points.family != self.points.family[rows]
        variance[rows[unseen], :2] += _GENERATION_STEP**2
        family[rows], covariates = points.family, products.covariates.copy()
        covariates[rows] = replace(self, points=points).covariates
        return replace(
            products, traits=traits, variance=variance, family=family, covariates=covariates
        )

    def _established(self, known: Points) -> np.ndarray:
        """To be a predecessor, a CPU needs relatives and most of its specifications."""
        _, family, members = np.unique(known.family, return_inverse=True, return_counts=True)
        gaps = known.missing.sum(axis=1)
        sound = (members[family] >= _FEWEST_RELATIVES) & (gaps <= np.median(gaps) + 1)
        return sound if sound.any() else ~sound

    def _column(self, points: Points, name: str) -> np.ndarray:
        names = self.features.names
        return points.position[:, names.index(name)] if name in names else np.zeros(len(points))
