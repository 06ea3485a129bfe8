"""The paper's `gmm`: a Gaussian mixture with full covariances, fitted by EM.

A sample x gets the phase k that maximises weight[k] N(x; mean[k], covariance[k]).
"""

import numpy as np
from sklearn.mixture import GaussianMixture

from corecast.phases.classifiers.base import Classifier
from corecast.phases.metrics import ccov


class Gmm(Classifier):
    def _fit(self, features: np.ndarray, cpi: np.ndarray) -> None:
        def attempt(count: int) -> tuple[float, GaussianMixture]:
            mixture = GaussianMixture(count, random_state=self.random_state)
            return ccov(cpi, mixture.fit_predict(features)), mixture

        _, self.mixture_ = self._grow(attempt)
        self.setting_ = f"{self.mixture_.n_components} components"

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.mixture_.predict(features.astype(float))
