"""Training the network of `lstm_layer`, with a softmax for each output.

Adam minimises the cross-entropy at a constant learning rate until that is small or stops falling.
The rate then falls to zero.
"""

import numpy as np
from scipy.special import log_softmax

from corecast.optimizers import State, initial_state, updated
from corecast.phases.predictors.lstm_layer import backward, forward, initial_weights

BATCH = 32
LEARNING_RATE = 0.007
"""Several times Adam's usual one, since a fit has only a few hundred steps."""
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
_LONGEST_GRADIENT = 1.0
"""A longer one is scaled down, as recurrent networks have rare, huge ones."""
_PREDICTED_AT_ONCE = 64


class LstmNetwork:
    def __init__(self, cells: int, max_steps: int, seed: int) -> None:
        self.cells, self.max_steps, self.seed = cells, max_steps, seed

    def fit(self, sequences: np.ndarray, targets: np.ndarray, classes: int) -> None:
        """Learn `targets[example, output]` from `sequences[example, time, feature]`."""
        rng, count = np.random.default_rng(self.seed), len(targets)
        self.outputs, self.steps = targets.shape[1], 0
        weights = initial_weights(sequences.shape[2], self.cells, self.outputs * classes, rng)
        state = initial_state("adam", weights)
        cap = min(self.max_steps, max(_LEAST_CAP, _MOST_EPOCHS * count // BATCH))
        order = np.concatenate([rng.permutation(count) for _ in range(cap * BATCH // count + 1)])

        def advance(rates: np.ndarray) -> float:
            nonlocal state
            batches = order[self.steps * BATCH :][: len(rates) * BATCH].reshape(-1, BATCH)
            state, loss = train(state, sequences, targets, batches, rates.astype(np.float32))
            self.steps += len(rates)
            return loss

        stalls, best, cooling = 0, np.inf, cap
        while self.steps + _ROUND <= (1 - _COOLING_SHARE) * cap:
            loss = advance(np.full(_ROUND, LEARNING_RATE))
            stalls, best = (0, loss) if loss < (1 - _LEAST_GAIN) * best else (stalls + 1, best)
            cooling = cap - self.steps
            if loss < _SOLVED or stalls == _PATIENCE:
                cooling = round(self.steps * _COOLING_SHARE / (1 - _COOLING_SHARE))
                break
        advance(np.linspace(LEARNING_RATE, 0, cooling, endpoint=False))
        self.weights = state.weights

    def logits(self, sequences: np.ndarray) -> np.ndarray:
        """Indexed by example, output and class."""
        pieces = np.split(sequences, range(_PREDICTED_AT_ONCE, len(sequences), _PREDICTED_AT_ONCE))
        flat = np.concatenate([forward(self.weights, piece).logits for piece in pieces])
        return flat.reshape(len(sequences), self.outputs, -1)


def train(
    state: State, sequences: np.ndarray, targets: np.ndarray, batches: np.ndarray, rates: np.ndarray
) -> tuple[State, float]:
    """A step for each batch of rows, and their mean loss."""
    total = 0.0
    for rows, rate in zip(batches, rates, strict=True):
        state, loss = _step(state, sequences[rows], targets[rows], rate)
        total += loss
    return state, total / len(rates)


def _step(
    state: State, sequences: np.ndarray, targets: np.ndarray, rate: float
) -> tuple[State, float]:
    seen = forward(state.weights, sequences)
    log_chances = log_softmax(seen.logits.reshape(targets.size, -1), axis=1)
    true = np.arange(targets.size), targets.ravel()
    errors = np.exp(log_chances)
    errors[true] -= 1
    gradients = backward(state.weights, sequences, seen, errors.reshape(len(targets), -1))
    length = np.sqrt(sum(np.vdot(gradient, gradient) for gradient in gradients))
    scale = 1 / max(targets.size, length / _LONGEST_GRADIENT)
    state = updated("adam", state, [scale * gradient for gradient in gradients], rate)
    return state, -float(log_chances[true].mean())
