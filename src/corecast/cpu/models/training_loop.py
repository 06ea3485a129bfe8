"""A multilayer perceptron trained by TensorFlow in one compiled loop.

`keras.Model.fit` spends most of its time between steps when batches are this small. Here a
thousand steps run in one XLA call.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from corecast.optimizers import State, glorot_uniform, initial_state, updated
from corecast.tensorflow_setup import tensorflow

Weights = list[np.ndarray]
"""Kernel and bias of each layer in turn."""

_STEPS_A_CALL = 1024
_INPUT_MULTIPLE = 16
"""XLA takes a second to compile for each shape, so steps and inputs are padded to few shapes."""
_ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "tanh": np.tanh,
    "relu": lambda values: np.maximum(values, 0),
    "sigmoid": lambda values: (1 + np.tanh(values / 2)) / 2,
}


@dataclass(frozen=True)
class Recipe:
    activation: str
    optimizer: str
    l1: float
    l1_layers: str


def initial_weights(sizes: list[int], rng: np.random.Generator) -> Weights:
    """Glorot-uniform kernels and zero biases, as in Keras."""
    weights = []
    for inputs, outputs in pairwise(sizes):
        weights += [glorot_uniform(inputs, outputs, rng), np.zeros(outputs)]
    return [weight.astype(np.float32) for weight in weights]


def forward(weights: Any, values: Any, activate: Callable[[Any], Any]) -> Any:
    """The network's output, for NumPy arrays and for tensors."""
    for kernel, bias in zip(weights[:-2:2], weights[1:-2:2], strict=True):
        values = activate(values @ kernel + bias)
    return (values @ weights[-2] + weights[-1])[:, 0]


def apply(weights: Weights, features: np.ndarray, activation: str) -> np.ndarray:
    return forward(weights, features, _ACTIVATIONS[activation])


def train(
    weights: Weights,
    recipe: Recipe,
    features: np.ndarray,
    targets: np.ndarray,
    batches: np.ndarray,
    rates: np.ndarray,
) -> Weights:
    """Minimise MAE. Step i uses the rows `batches[i]` and the learning rate `rates[i]`."""
    run, inputs = _compiled(recipe), features.shape[1]
    padding = -inputs % _INPUT_MULTIPLE
    first, targets = np.pad(weights[0], [(0, padding), (0, 0)]), targets.astype(np.float32)
    state = initial_state(recipe.optimizer, [first, *weights[1:]])
    padded = np.zeros((_STEPS_A_CALL, batches.shape[1], inputs + padding), np.float32)
    for start in range(0, len(batches), _STEPS_A_CALL):
        steps = np.arange(start, start + _STEPS_A_CALL).clip(max=len(batches) - 1)
        count = np.array(min(_STEPS_A_CALL, len(batches) - start), dtype=np.int32)
        padded[:count, :, :inputs] = features[batches[steps[:count]]]
        state = run(state, padded, targets[batches[steps]], rates[steps].astype(np.float32), count)
    first, *others = map(np.asarray, state.weights)
    return [first[:inputs], *others]


@cache
def _compiled(recipe: Recipe) -> Any:
    tf = tensorflow()

    def gradients(weights: Any, features: Any, targets: Any) -> Any:
        with tf.GradientTape() as tape:
            tape.watch(weights)
            errors = forward(weights, features, getattr(tf.nn, recipe.activation)) - targets
            kernels = weights[::2] if recipe.l1_layers == "all" else weights[-2:-1]
            penalty = tf.add_n([tf.reduce_sum(tf.abs(kernel)) for kernel in kernels])
            loss = tf.reduce_mean(tf.abs(errors)) + recipe.l1 * penalty
        return tape.gradient(loss, weights)

    def step(state: State, features: Any, targets: Any, rate: Any) -> State:
        slopes = gradients(state.weights, features, targets)
        return updated(recipe.optimizer, state, slopes, rate, tf.sqrt)

    @tf.function(jit_compile=True, autograph=False)
    def run(state: State, features: Any, targets: Any, rates: Any, count: Any) -> State:
        return tf.while_loop(
            lambda i, _: i < count,
            lambda i, state: (i + 1, step(state, features[i], targets[i], rates[i])),
            (0, state),
        )[1]

    return run
