"""The paper's deep neural network."""

import copy

import numpy as np
import pandas as pd

from corecast.cpu.models.base import RuntimeModel
from corecast.cpu.models.encoding import PaperEncoder
from corecast.cpu.models.training_loop import Recipe, Weights, apply, initial_weights, train

_NEW_SHARE = 1 / 8
"""Of a fine-tuning batch; the rest replays known workloads, so that they are not forgotten."""


class DeepNetwork(RuntimeModel):
    """The defaults are the paper's. With `fine_tune_steps` at 0, `extended` trains anew."""

    def __init__(
        self,
        layers: int = 3,
        width: int = 100,
        learning_rate: float = 0.001,
        epochs: int = 300,
        activation: str = "tanh",
        optimizer: str = "rmsprop",
        l1: float = 0.01,
        l1_layers: str = "output",
        batch_size: int = 32,
        decay: bool = False,
        fine_tune_steps: int = 0,
        random_state: int = 0,
    ) -> None:
        self.layers = layers
        self.width = width
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.activation = activation
        self.optimizer = optimizer
        self.l1 = l1
        self.l1_layers = l1_layers
        self.batch_size = batch_size
        self.decay = decay
        self.fine_tune_steps = fine_tune_steps
        self.random_state = random_state

    def _fit(self, rows: pd.DataFrame, targets: np.ndarray) -> None:
        rng = np.random.default_rng(self.random_state)
        self.encoder_ = PaperEncoder().fit(rows)
        self.centre_, self.scale_ = targets.mean(), targets.std() or 1.0
        self.features_ = self.encoder_.transform(rows)
        start = initial_weights([self.features_.shape[1], *[self.width] * self.layers, 1], rng)
        order = np.concatenate([rng.permutation(len(rows)) for _ in range(self.epochs)])
        batches = np.resize(order, (-(-len(order) // self.batch_size), self.batch_size))
        self.weights_ = self._train(start, self.features_, targets, batches, self.decay)

    def extended(self, rows: pd.DataFrame, relative_runtime: np.ndarray) -> RuntimeModel:
        if not self._builds_on_its_fit():
            return super().extended(rows, relative_runtime)
        rng = np.random.default_rng(self.random_state)
        known, steps = len(self.targets_), self.fine_tune_steps
        batches = rng.integers(known, size=(steps, self.batch_size))
        new = max(1, round(self.batch_size * _NEW_SHARE))
        batches[:, :new] = known + rng.integers(len(rows), size=(steps, new))
        measured = self.encoder_.transform(rows)
        start = self._as_closest_workload(measured, relative_runtime)
        features = np.vstack([self.features_, measured])
        targets = np.concatenate([self.targets_, relative_runtime])
        tuned = copy.copy(self)
        tuned.weights_ = self._train(start, features, targets, batches, decay=True)
        return tuned

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        output = apply(self.weights_, self.encoder_.transform(rows), self.activation)
        return output * self.scale_ + self.centre_

    def _builds_on_its_fit(self) -> bool:
        return self.fine_tune_steps > 0

    def _as_closest_workload(self, features: np.ndarray, targets: np.ndarray) -> Weights:
        """Weights in which the new workload is the known one, or their mean, that fits it best.

        From the mean alone, fine-tuning ends well short of training anew.
        """
        first, *others = self.weights_
        known = first[len(self.encoder_.machine_features) : -1]
        starts = [[np.vstack([first[:-1], row]), *others] for row in (*known, known.mean(axis=0))]
        wanted = (targets - self.centre_) / self.scale_
        return min(
            starts, key=lambda w: np.abs(apply(w, features, self.activation) - wanted).mean()
        )

    def _train(
        self,
        start: Weights,
        features: np.ndarray,
        targets: np.ndarray,
        batches: np.ndarray,
        decay: bool,
    ) -> Weights:
        rates = self.learning_rate * np.linspace(1, not decay, len(batches), endpoint=False)
        recipe = Recipe(self.activation, self.optimizer, self.l1, self.l1_layers)
        standardized = (targets - self.centre_) / self.scale_
        return train(start, recipe, features, standardized, batches, rates)
