"""The compiled training loop against `keras.Model.fit`: same network, batches and epochs.

uv run python benchmarks/dnn_training.py
"""

import time

import numpy as np

from corecast.cpu.models.training_loop import Recipe, apply, initial_weights, train
from corecast.tensorflow_setup import tensorflow

ROWS, HELD_OUT, FEATURES, BATCH, EPOCHS, SEEDS = 16_000, 4_000, 45, 32, 20, 3
RECIPE = Recipe("tanh", "rmsprop", 0.01, "output")


def race(seed: int) -> tuple[float, float, float, float]:
    """CPU seconds and held-out MAE of Keras, then of the loop, on synthetic rows."""
    keras, rng = tensorflow().keras, np.random.default_rng(seed)
    x = rng.normal(size=(ROWS + HELD_OUT, FEATURES)).astype(np.float32)
    y = np.tanh(x[:, 0] * x[:, 1]) + x[:, 2] / 2 + rng.normal(0, 0.1, len(x)).astype(np.float32)
    start = initial_weights([FEATURES, 100, 100, 100, 1], rng)

    hidden = [keras.layers.Dense(100, "tanh") for _ in range(3)]
    output = keras.layers.Dense(1, kernel_regularizer=keras.regularizers.L1(RECIPE.l1))
    network = keras.Sequential([keras.Input((FEATURES,)), *hidden, output])
    network.compile("rmsprop", "mae")
    # Neither side is charged for compiling, which a job does once for many fits.
    network.fit(x[:64], y[:64], BATCH, verbose=0)
    train(start, RECIPE, x, y, np.zeros((1, BATCH), int), np.zeros(1))
    network.set_weights(start)

    began = time.process_time()
    network.fit(x[:ROWS], y[:ROWS], BATCH, EPOCHS, verbose=0)
    keras_s, began = time.process_time() - began, time.process_time()
    batches = np.concatenate([rng.permutation(ROWS) for _ in range(EPOCHS)]).reshape(-1, BATCH)
    weights = train(start, RECIPE, x, y, batches, np.full(len(batches), 0.001))
    loop_s = time.process_time() - began

    keras_mae, loop_mae = (
        np.abs(apply(found, x[ROWS:], "tanh") - y[ROWS:]).mean()
        for found in (network.get_weights(), weights)
    )
    return keras_s, keras_mae, loop_s, loop_mae


if __name__ == "__main__":
    cpu_began, wall_began = time.process_time(), time.monotonic()
    keras_s, keras_mae, loop_s, loop_mae = np.mean([race(seed) for seed in range(SEEDS)], axis=0)
    print(f"keras.Model.fit  {keras_s / EPOCHS:.3f} s an epoch, held-out MAE {keras_mae:.3f}")
    print(f"compiled loop    {loop_s / EPOCHS:.3f} s an epoch, held-out MAE {loop_mae:.3f}")
    print(f"speed-up         {keras_s / loop_s:.1f}")
    cores = (time.process_time() - cpu_began) / (time.monotonic() - wall_began)
    print(f"cores in use     {cores:.2f}")
