"""The paper's deep neural network (Wang et al., 2019).

    h_0 = x;  h_l = tanh(h_{l-1} W_l + b_l);  estimate = h_L w + b
    minimise  mean_i |y[i] - estimate[i]| + l1 * sum_j |w[j]|

where x holds the machine's features and the workload in one-hot form, and y is standardized
relative runtime.
"""

import copy
from dataclasses import dataclass

import numpy as np
import pandas as pd

from corecast.cpu.models.base import RuntimeModel
from corecast.cpu.models.encoding import PaperEncoder
from corecast.cpu.models.resemblance import are_parallel, resemblance
from corecast.cpu.models.training_loop import Recipe, Weights, apply, initial_weights, train

_FINE_TUNE_RATE = 2
"""Times the learning rate, since fine-tuning has few steps."""
_NEW_SHARE = 1 / 4
"""Of a fine-tuning batch; the rest replays known workloads, so that they are not forgotten."""


@dataclass(kw_only=True)
class DeepNetwork(RuntimeModel):
    """The defaults are the paper's. With `fine_tune_steps` at 0, `extended` trains anew."""

    layers: int = 3
    width: int = 100
    learning_rate: float = 0.001
    epochs: int = 300
    activation: str = "tanh"
    optimizer: str = "rmsprop"
    l1: float = 0.01
    l1_layers: str = "output"
    batch_size: int = 32
    decay: bool = False
    max_steps: int = 0
    fine_tune_steps: int = 0

    def _fit(self, rows: pd.DataFrame, targets: np.ndarray) -> None:
        rng = np.random.default_rng(self.random_state)
        self.encoder_, self.parallel_ = PaperEncoder().fit(rows), are_parallel(rows)
        self.centre_, self.scale_ = targets.mean(), targets.std() or 1.0
        self.features_ = self.encoder_.transform(rows).astype(np.float32)
        start = initial_weights([self.features_.shape[1], *[self.width] * self.layers, 1], rng)
        order = np.concatenate([rng.permutation(len(rows)) for _ in range(self.epochs)])
        batches = np.resize(order, (-(-len(order) // self.batch_size), self.batch_size))
        # A random walk of fewer steps gets as far if they are longer by the root of the cut.
        steps = min(len(batches), self.max_steps or len(batches))
        rate = self.learning_rate * np.sqrt(len(batches) / steps)
        rates = rate * np.linspace(1, not self.decay, steps, endpoint=False)
        self.weights_ = self._train(start, self.features_, targets, batches[:steps], rates)

    def extended(self, rows: pd.DataFrame, relative_runtime: np.ndarray) -> RuntimeModel:
        if not self._builds_on_its_fit():
            return super().extended(rows, relative_runtime)
        rng = np.random.default_rng(self.random_state)
        known, steps = len(self.targets_), self.fine_tune_steps
        batches = rng.integers(known, size=(steps, self.batch_size))
        new = max(1, round(self.batch_size * _NEW_SHARE))
        batches[:, :new] = known + rng.integers(len(rows), size=(steps, new))
        measured = self.encoder_.transform(rows)
        start = self._as_known_workloads(rows, measured, relative_runtime)
        features = np.vstack([self.features_, measured], dtype=np.float32)
        targets = np.concatenate([self.targets_, relative_runtime])
        tuned = copy.copy(self)
        rates = self.learning_rate * np.linspace(_FINE_TUNE_RATE, 0, steps, endpoint=False)
        tuned.weights_ = self._train(start, features, targets, batches, rates)
        return tuned

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        output = apply(self.weights_, self.encoder_.transform(rows), self.activation)
        return output * self.scale_ + self.centre_

    def _builds_on_its_fit(self) -> bool:
        return self.fine_tune_steps > 0

    def _as_known_workloads(
        self, rows: pd.DataFrame, features: np.ndarray, targets: np.ndarray
    ) -> Weights:
        """Weights in which the new workload is a mean of the known ones that it resembles."""
        first, *others = self.weights_
        known = first[len(self.encoder_.machine_features) : -1]

        def with_new(row: np.ndarray) -> Weights:
            return [np.vstack([first[:-1], row], dtype=np.float32), *others]

        outputs = np.array([apply(with_new(row), features, self.activation) for row in known])
        residuals = targets - (outputs * self.scale_ + self.centre_)
        return with_new(resemblance(rows, residuals.T, self.parallel_) @ known)

    def _train(
        self,
        start: Weights,
        features: np.ndarray,
        targets: np.ndarray,
        batches: np.ndarray,
        rates: np.ndarray,
    ) -> Weights:
        recipe = Recipe(self.activation, self.optimizer, self.l1, self.l1_layers)
        standardized = (targets - self.centre_) / self.scale_
        return train(start, recipe, features, standardized, batches, rates)
