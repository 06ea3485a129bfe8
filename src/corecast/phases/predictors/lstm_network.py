"""One LSTM layer (Hochreiter and Schmidhuber, 1997) and a softmax for each output.

    i, f, o = sigmoid([x_t, h] W + b);  c = f c + i tanh([x_t, h] W_c + b_c);  h = o tanh(c)
    logits  = h_T D + d

Adam minimises the cross-entropy at a constant learning rate until that is small or stops falling.
The rate then falls to zero. The layer is TensorFlow's fused kernel and not Keras's, which has to
be built and traced anew for each fit: see benchmarks/lstm_cost.py.
"""

from functools import cache
from typing import Any

import numpy as np

from corecast.optimizers import State, glorot_uniform, initial_state, updated
from corecast.tensorflow_setup import tensorflow

BATCH = 32
LEARNING_RATE = 0.007
_MOST_EPOCHS, _LEAST_CAP = 15, 200
"""Longer training learns a short trace by heart. Very few examples still get this many steps."""
_ROUND = 25
"""Steps over which the loss is averaged."""
_SOLVED = 0.02
"""A loss, in nats, at which about one label in 200 is wrong."""
_PATIENCE, _LEAST_GAIN = 6, 0.02
"""The loss has stopped falling after this many rounds that gained less than this share."""
_COOLING_SHARE = 0.5
"""Of all steps: those in which the learning rate falls."""
_PREDICTED_AT_ONCE = 512


class LstmNetwork:
    def __init__(self, cells: int, max_steps: int, seed: int) -> None:
        self.cells, self.max_steps, self.seed = cells, max_steps, seed

    def fit(self, sequences: np.ndarray, targets: np.ndarray, classes: int) -> None:
        """Learn `targets[example, output]` from `sequences[example, time, feature]`."""
        tf, rng, count = tensorflow(), np.random.default_rng(self.seed), len(targets)
        self.outputs, self.steps = targets.shape[1], 0
        weights = self._initial(rng, sequences.shape[2], self.outputs * classes)
        state = tf.nest.map_structure(tf.constant, initial_state("adam", weights))
        cap = min(self.max_steps, max(_LEAST_CAP, _MOST_EPOCHS * count // BATCH))
        order = np.concatenate([rng.permutation(count) for _ in range(cap * BATCH // count + 1)])

        def train(rates: np.ndarray) -> float:
            nonlocal state
            total = 0.0
            for rate in rates.astype(np.float32):
                rows = order[self.steps * BATCH :][:BATCH]
                state, loss = _train_step()(state, sequences[rows], targets[rows], rate)
                total, self.steps = total + float(loss), self.steps + 1
            return total / len(rates)

        stalls, best, cooling = 0, np.inf, cap
        while self.steps + _ROUND <= (1 - _COOLING_SHARE) * cap:
            loss = train(np.full(_ROUND, LEARNING_RATE))
            stalls, best = (0, loss) if loss < (1 - _LEAST_GAIN) * best else (stalls + 1, best)
            cooling = cap - self.steps
            if loss < _SOLVED or stalls == _PATIENCE:
                cooling = round(self.steps * _COOLING_SHARE / (1 - _COOLING_SHARE))
                break
        train(np.linspace(LEARNING_RATE, 0, cooling, endpoint=False))
        self.weights = state.weights

    def logits(self, sequences: np.ndarray) -> np.ndarray:
        """Indexed by example, output and class."""
        pieces = np.split(sequences, range(_PREDICTED_AT_ONCE, len(sequences), _PREDICTED_AT_ONCE))
        flat = np.concatenate([forward(self.weights, piece).numpy() for piece in pieces])
        return flat.reshape(len(sequences), self.outputs, -1)

    def _initial(self, rng: np.random.Generator, inputs: int, outputs: int) -> list[np.ndarray]:
        """As Keras starts: Glorot kernels, an orthogonal recurrence and an open forget gate."""
        cells = self.cells
        recurrent = np.linalg.qr(rng.normal(size=(4 * cells, cells)))[0].T
        weights = [
            np.vstack([glorot_uniform(inputs, 4 * cells, rng), recurrent]),
            np.repeat([0, 0, 1, 0], cells),  # input gate, candidate, forget gate, output gate
            glorot_uniform(cells, outputs, rng),
            np.zeros(outputs),
        ]
        return [weight.astype(np.float32) for weight in weights]


def forward(weights: list[Any], sequences: Any) -> Any:
    tf = tensorflow()
    kernel, bias, dense, dense_bias = weights
    examples, times, cells = tf.shape(sequences)[0], tf.shape(sequences)[1], tf.shape(dense)[0]
    start, no_peephole = tf.zeros([examples, cells]), tf.zeros([cells])
    # BlockLSTMV2 has the gates in the order of Keras, but a gradient that is written for this one.
    layer = tf.raw_ops.BlockLSTM(
        seq_len_max=tf.cast(times, tf.int64),
        x=tf.transpose(sequences, [1, 0, 2]),
        w=kernel,
        b=bias,
        forget_bias=0,
        cell_clip=-1,
        **dict.fromkeys(["cs_prev", "h_prev"], start),
        **dict.fromkeys(["wci", "wcf", "wco"], no_peephole),
    )
    return layer.h[-1] @ dense + dense_bias


@cache
def _train_step() -> Any:
    tf = tensorflow()

    def step(state: State, sequences: Any, targets: Any, rate: Any) -> tuple[State, Any]:
        with tf.GradientTape() as tape:
            tape.watch(state.weights)
            logits = tf.reshape(forward(state.weights, sequences), [*targets.shape, -1])
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(targets, logits))
        gradients, _ = tf.clip_by_global_norm(tape.gradient(loss, state.weights), 1.0)
        return updated("adam", state, gradients, rate), loss

    # The matrix products dominate, so XLA would add seconds of compiling and save nothing.
    return tf.function(step, autograph=False)
