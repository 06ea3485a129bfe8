"""The study's LSTM against Keras's: same network, batches and steps, on a synthetic trace.

OMP_NUM_THREADS=1 uv run python benchmarks/lstm_cost.py
"""

import time

import numpy as np

from corecast.phases.predictors.lstm_network import BATCH, LEARNING_RATE, LstmNetwork
from corecast.tensorflow_setup import tensorflow

WINDOWS, TESTED, LENGTH, EVENTS, CELLS, STEPS = 4000, 1000, 20, 6, 128, 500


def windows(phases: int) -> tuple[np.ndarray, np.ndarray]:
    """Noisy counters of phases that take turns, and the labels that follow each window."""
    rng = np.random.default_rng(phases)
    labels = np.repeat(np.arange(WINDOWS) % phases, rng.integers(10, 16, WINDOWS))
    counters = rng.normal(size=(phases, EVENTS))[labels] + rng.normal(0, 0.3, (len(labels), EVENTS))
    rows = np.arange(WINDOWS + TESTED)[:, None] + np.arange(LENGTH)
    return counters[rows].astype(np.float32), labels[rows + LENGTH]


def with_keras(x: np.ndarray, y: np.ndarray, phases: int, steps: int) -> np.ndarray:
    keras = tensorflow().keras
    layers = [keras.layers.LSTM(CELLS), keras.layers.Dense(LENGTH * phases)]
    network = keras.Sequential([*layers, keras.layers.Reshape((LENGTH, phases))])
    rate = keras.optimizers.schedules.CosineDecay(LEARNING_RATE, steps)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    network.compile(keras.optimizers.Adam(rate, global_clipnorm=1), loss)
    rows = np.random.default_rng(0).integers(WINDOWS, size=steps * BATCH)
    network.fit(x[rows], y[rows], BATCH, verbose=0)
    return network(x[WINDOWS:]).numpy()


if __name__ == "__main__":
    began = time.process_time()
    tensorflow().keras.Input((1,))
    print(f"loading Keras: {time.process_time() - began:.1f} s, not counted below")
    for phases in (3, 4, 6):
        (x, y), began = windows(phases), time.process_time()
        own = LstmNetwork(CELLS, STEPS, 0)
        own.fit(x[:WINDOWS], y[:WINDOWS], phases)
        ours, own_s = own.logits(x[WINDOWS:]), time.process_time() - began
        theirs = with_keras(x, y, phases, own.steps)
        ratio = (time.process_time() - began - own_s) / own_s
        right = [(logits.argmax(axis=2) == y[WINDOWS:]).mean() for logits in (ours, theirs)]
        print(
            f"{phases} phases: {own_s:.1f} s, and Keras {ratio:.1f} times that; "
            f"accuracy {right[0]:.3f} against {right[1]:.3f}"
        )
