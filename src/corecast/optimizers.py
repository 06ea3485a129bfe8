"""One step of SGD, RMSprop or Adam on arrays or tensors, with the defaults of Keras.

With gradient g, first moment m and second moment v, at step t from 1:

    sgd      w -= rate g
    rmsprop  v = 0.9 v + 0.1 g²;  w -= rate g / sqrt(v + eps)
    adam     m = 0.9 m + 0.1 g;  v = 0.999 v + 0.001 g²;
             w -= rate sqrt(1 - 0.999^t) / (1 - 0.9^t) m / (sqrt(v) + eps)

Adam is that of Kingma and Ba (2015). The weights and moments are values, not variables, so that
one traced graph serves every fit of a job.
"""

from typing import Any, NamedTuple

import numpy as np

_RHO, _BETA_1, _BETA_2, _EPSILON = 0.9, 0.9, 0.999, 1e-7


class State(NamedTuple):
    weights: list[Any]
    first_moments: list[Any]
    second_moments: list[Any]
    steps: Any


def initial_state(optimizer: str, weights: list[np.ndarray]) -> State:
    zeros = [np.zeros_like(weight) for weight in weights]
    return State(weights, zeros if optimizer == "adam" else [], zeros, np.zeros((), np.float32))


def glorot_uniform(inputs: int, outputs: int, rng: np.random.Generator) -> np.ndarray:
    """The first weights of a dense layer (Glorot and Bengio, 2010)."""
    limit = np.sqrt(6 / (inputs + outputs))
    return rng.uniform(-limit, limit, (inputs, outputs))


def updated(
    optimizer: str, state: State, gradients: list[Any], rate: Any, sqrt: Any = np.sqrt
) -> State:
    weights, first, second, steps = state
    moves, squares, steps = gradients, [g * g for g in gradients], steps + 1
    if optimizer == "rmsprop":
        second = _moving_average(second, squares, _RHO)
        moves = [g / sqrt(v + _EPSILON) for g, v in zip(gradients, second, strict=True)]
    elif optimizer == "adam":
        first = _moving_average(first, gradients, _BETA_1)
        second = _moving_average(second, squares, _BETA_2)
        rate *= sqrt(1 - _BETA_2**steps) / (1 - _BETA_1**steps)
        moves = [m / (sqrt(v) + _EPSILON) for m, v in zip(first, second, strict=True)]
    weights = [weight - rate * move for weight, move in zip(weights, moves, strict=True)]
    return State(weights, first, second, steps)


def _moving_average(old: list[Any], new: list[Any], decay: float) -> list[Any]:
    return [decay * a + (1 - decay) * b for a, b in zip(old, new, strict=True)]
