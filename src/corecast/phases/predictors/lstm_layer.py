"""One LSTM layer (Hochreiter and Schmidhuber, 1997) under a dense one, and its gradient.

    z = x_t W + h U + b;    i, f, g, o = sigmoid(z_i), sigmoid(z_f), tanh(z_g), sigmoid(z_o)
    c = f c + i g;          h = o tanh(c);          logits = h_T D + d

The weights are [W, U, b, D, d], as Keras lays them out, and the tests hold both passes to Keras's.
This is NumPy because a study fits hundreds of these small networks, and TensorFlow's import,
compiling and kernels would double its cost: see benchmarks/lstm_cost.py.
"""

from typing import NamedTuple

import numpy as np

from corecast.optimizers import glorot_uniform

Weights = list[np.ndarray]


class Activations(NamedTuple):
    gates: np.ndarray
    """[time, example, 4 cells]"""
    memory: np.ndarray
    hidden: np.ndarray
    """c and h: [1 + time, example, cell], from zeros."""
    logits: np.ndarray


def initial_weights(inputs: int, cells: int, outputs: int, rng: np.random.Generator) -> Weights:
    """As Keras starts: Glorot kernels, an orthogonal recurrence and an open forget gate."""
    weights = [
        glorot_uniform(inputs, 4 * cells, rng),
        np.linalg.qr(rng.normal(size=(4 * cells, cells)))[0].T,
        np.repeat([0, 1, 0, 0], cells),
        glorot_uniform(cells, outputs, rng),
        np.zeros(outputs),
    ]
    return [np.ascontiguousarray(weight, np.float32) for weight in weights]


def forward(weights: Weights, sequences: np.ndarray) -> Activations:
    """`sequences` are [example, time, feature]."""
    kernel, recurrent, bias, dense, dense_bias = weights
    (examples, times, _), cells = sequences.shape, len(recurrent)
    gates = (_by_time(sequences) @ kernel + bias).reshape(times, examples, -1)
    memory, hidden = np.zeros((2, times + 1, examples, cells), np.float32)
    scale = _tanh_scale(cells)
    for t, z in enumerate(gates):
        z += hidden[t] @ recurrent
        z *= scale
        np.tanh(z, out=z)
        z *= scale
        z += 1 - scale
        i, f, g, o = _apart(z)
        memory[t + 1] = f * memory[t] + i * g
        hidden[t + 1] = o * np.tanh(memory[t + 1])
    return Activations(gates, memory, hidden, hidden[-1] @ dense + dense_bias)


def backward(
    weights: Weights, sequences: np.ndarray, seen: Activations, d_logits: np.ndarray
) -> Weights:
    """The gradient of a loss by the weights, from that by the logits: backpropagation in time."""
    _, recurrent, _, dense, _ = weights
    cells, transposed = len(recurrent), np.ascontiguousarray(recurrent.T)
    scale, d_gates = _tanh_scale(cells), np.empty_like(seen.gates)
    d_h, d_c = d_logits @ dense.T, np.zeros_like(seen.memory[0])
    for t in reversed(range(len(d_gates))):
        (i, f, g, o), squashed = _apart(seen.gates[t]), np.tanh(seen.memory[t + 1])
        d_c += d_h * o * (1 - squashed**2)
        np.concatenate([d_c * g, d_c * seen.memory[t], d_c * i, d_h * squashed], 1, out=d_gates[t])
        d_gates[t] *= scale**2 - (seen.gates[t] - (1 - scale)) ** 2
        d_h, d_c = d_gates[t] @ transposed, d_c * f
    d_z = d_gates.reshape(-1, 4 * cells)
    return [
        _by_time(sequences).T @ d_z,
        seen.hidden[:-1].reshape(-1, cells).T @ d_z,
        d_z.sum(axis=0),
        seen.hidden[-1].T @ d_logits,
        d_logits.sum(axis=0),
    ]


def _tanh_scale(cells: int) -> np.ndarray:
    """With this s, all four gates are s tanh(s z) + 1 - s."""
    return np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), cells)


def _apart(gates: np.ndarray) -> np.ndarray:
    return gates.reshape(len(gates), 4, -1).swapaxes(0, 1)


def _by_time(sequences: np.ndarray) -> np.ndarray:
    return sequences.swapaxes(0, 1).reshape(-1, sequences.shape[2]).astype(np.float32)
