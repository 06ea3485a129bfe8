"""One LSTM layer and a dense layer with a softmax for each output, trained by Adam.

The weights are arguments of the training graph, not variables, so that all fits of one shape in a
job share it.
"""

from functools import cache
from typing import Any

import numpy as np

from corecast.tensorflow_setup import tensorflow

BATCH = 64
LEARNING_RATE = 0.005
MAX_EPOCHS = 40
_MIN_STEPS = 200
_PREDICTED_AT_ONCE = 2048


class LstmNetwork:
    def __init__(self, cells: int, max_steps: int, seed: int) -> None:
        self.cells, self.max_steps, self.seed = cells, max_steps, seed

    def fit(self, sequences: np.ndarray, targets: np.ndarray, classes: int) -> None:
        """Learn `targets[example, output]` from `sequences[example, time, feature]`."""
        rng = np.random.default_rng(self.seed)
        self.outputs = targets.shape[1]
        weights = self._initial(rng, sequences.shape[2], self.outputs * classes)
        steps = min(self.max_steps, max(_MIN_STEPS, MAX_EPOCHS * len(targets) // BATCH))
        epochs = -(-steps * BATCH // len(targets))
        order = np.concatenate([rng.permutation(len(targets)) for _ in range(epochs)])
        state = (weights, *[[np.zeros_like(w) for w in weights]] * 2)
        state = tensorflow().nest.map_structure(tensorflow().constant, state)
        for step, rows in enumerate(order[: steps * BATCH].reshape(steps, BATCH), start=1):
            # A rate that falls to zero makes the most of a fixed number of steps.
            rate = LEARNING_RATE * min(1, 2 * (1 - (step - 1) / steps))
            rate *= np.sqrt(1 - 0.999**step) / (1 - 0.9**step)
            state = _train_step()(state, sequences[rows], targets[rows], np.float32(rate))
        self.weights = state[0]

    def logits(self, sequences: np.ndarray) -> np.ndarray:
        """Indexed by example, output and class."""
        pieces = np.split(sequences, range(_PREDICTED_AT_ONCE, len(sequences), _PREDICTED_AT_ONCE))
        flat = np.concatenate([forward(self.weights, piece).numpy() for piece in pieces])
        return flat.reshape(len(sequences), self.outputs, -1)

    def _initial(self, rng: np.random.Generator, inputs: int, outputs: int) -> list[np.ndarray]:
        """As Keras starts: Glorot kernels, an orthogonal recurrence and an open forget gate."""

        def glorot(rows: int, columns: int) -> np.ndarray:
            return rng.uniform(-1, 1, (rows, columns)) * np.sqrt(6 / (rows + columns))

        cells = self.cells
        recurrent = np.linalg.qr(rng.normal(size=(4 * cells, cells)))[0].T
        kernel = np.vstack([glorot(inputs, 4 * cells), recurrent])
        weights = [
            kernel,
            np.repeat([0, 1, 0, 0], cells),
            glorot(cells, outputs),
            np.zeros(outputs),
        ]
        return [weight.astype(np.float32) for weight in weights]


def forward(weights: list[Any], sequences: Any) -> Any:
    tf = tensorflow()
    kernel, bias, dense, dense_bias = weights
    hidden = cell = tf.zeros([tf.shape(sequences)[0], tf.shape(dense)[0]])
    for inputs in tf.unstack(sequences, axis=1):
        gates = tf.concat([inputs, hidden], axis=1) @ kernel + bias
        admit, keep, candidate, emit = tf.split(gates, 4, axis=1)
        cell = tf.sigmoid(keep) * cell + tf.sigmoid(admit) * tf.tanh(candidate)
        hidden = tf.sigmoid(emit) * tf.tanh(cell)
    return hidden @ dense + dense_bias


@cache
def _train_step() -> Any:
    tf = tensorflow()

    def step(state: Any, sequences: Any, targets: Any, rate: Any) -> Any:
        weights, means, squares = state
        with tf.GradientTape() as tape:
            tape.watch(weights)
            logits = tf.reshape(forward(weights, sequences), [*targets.shape, -1])
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(targets, logits))
        slopes, _ = tf.clip_by_global_norm(tape.gradient(loss, weights), 1.0)
        means = [0.9 * m + 0.1 * g for m, g in zip(means, slopes, strict=True)]
        squares = [0.999 * s + 0.001 * g * g for s, g in zip(squares, slopes, strict=True)]
        moves = [rate * m / (tf.sqrt(s) + 1e-7) for m, s in zip(means, squares, strict=True)]
        return [w - move for w, move in zip(weights, moves, strict=True)], means, squares

    # The matrix products dominate, so XLA would add seconds of compiling and save nothing.
    return tf.function(step, autograph=False)
