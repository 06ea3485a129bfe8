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

from corecast.tensorflow_setup import tensorflow

Weights = list[np.ndarray]
"""Kernel and bias of each layer in turn."""

_STEPS_A_CALL = 1024
_EPSILON = 1e-7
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
        limit = np.sqrt(6 / (inputs + outputs))
        weights += [rng.uniform(-limit, limit, (inputs, outputs)), np.zeros(outputs)]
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
    run = _compiled(recipe)
    features, targets = features.astype(np.float32), targets.astype(np.float32)
    first = [np.zeros_like(weight) for weight in weights] if recipe.optimizer == "adam" else []
    state = weights, first, [np.zeros_like(weight) for weight in weights]
    for start in range(0, len(batches), _STEPS_A_CALL):
        # Padded to one shape, because XLA compiles anew for every shape.
        steps = np.arange(start, start + _STEPS_A_CALL).clip(max=len(batches) - 1)
        count = np.array(min(_STEPS_A_CALL, len(batches) - start), dtype=np.int32)
        step_rates = rates[steps]
        if recipe.optimizer == "adam":
            step_rates = step_rates * np.sqrt(1 - 0.999 ** (steps + 1)) / (1 - 0.9 ** (steps + 1))
        rows = batches[steps]
        state = run(state, features[rows], targets[rows], step_rates.astype(np.float32), count)
    return [np.asarray(weight) for weight in state[0]]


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

    def step(state: Any, features: Any, targets: Any, rate: Any) -> Any:
        weights, first, second = state
        moves = slopes = gradients(weights, features, targets)
        if recipe.optimizer == "rmsprop":
            second = [0.9 * v + 0.1 * g * g for v, g in zip(second, slopes, strict=True)]
            moves = [g * tf.math.rsqrt(v + _EPSILON) for v, g in zip(second, slopes, strict=True)]
        elif recipe.optimizer == "adam":
            first = [0.9 * m + 0.1 * g for m, g in zip(first, slopes, strict=True)]
            second = [0.999 * v + 0.001 * g * g for v, g in zip(second, slopes, strict=True)]
            moves = [m / (tf.sqrt(v) + _EPSILON) for m, v in zip(first, second, strict=True)]
        return [w - rate * move for w, move in zip(weights, moves, strict=True)], first, second

    @tf.function(jit_compile=True, autograph=False)
    def run(state: Any, features: Any, targets: Any, rates: Any, count: Any) -> Any:
        return tf.while_loop(
            lambda i, _: i < count,
            lambda i, state: (i + 1, step(state, features[i], targets[i], rates[i])),
            (0, state),
        )[1]

    return run
