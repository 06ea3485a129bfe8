"""What the phase study would cost if its LSTMs trained in TensorFlow, in a compiled loop as `dnn`.

uv run python benchmarks/lstm_cost.py TRACE...

Each trace is studied twice, in a process of its own as in the workflow, with the public preset's
caps. Both ways take the same batches, and stop by the same rule.
"""

import os
import resource
import subprocess
import sys
from functools import cache
from typing import Any

import numpy as np

from corecast.optimizers import State, updated
from corecast.phases.predictors import lstm_network
from corecast.tensorflow_setup import tensorflow

PADDED_STEPS = 256


@cache
def compiled() -> Any:
    tf = tensorflow()

    def step(state: State, sequences: Any, targets: Any, rate: Any) -> tuple[State, Any]:
        with tf.GradientTape() as tape:
            tape.watch(state.weights)
            kernel, recurrent, bias, dense, dense_bias = state.weights
            h = c = tf.zeros((sequences.shape[0], recurrent.shape[0]))
            for z in tf.unstack(tf.tensordot(sequences, kernel, 1) + bias, axis=1):
                i, f, g, o = tf.split(z + h @ recurrent, 4, axis=1)
                c = tf.sigmoid(f) * c + tf.sigmoid(i) * tf.tanh(g)
                h = tf.sigmoid(o) * tf.tanh(c)
            logits = tf.reshape(h @ dense + dense_bias, (*targets.shape, -1))
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(targets, logits))
        slopes = tf.clip_by_global_norm(tape.gradient(loss, state.weights), 1.0)[0]
        return updated("adam", state, slopes, rate, tf.sqrt), loss

    @tf.function(jit_compile=True, autograph=False)
    def run(state: State, sequences: Any, targets: Any, rates: Any, count: Any) -> Any:
        def body(at: Any, state: State, total: Any) -> Any:
            state, loss = step(state, sequences[at], targets[at], rates[at])
            return at + 1, state, total + loss

        return tf.while_loop(lambda at, *_: at < count, body, (0, state, 0.0))[1:]

    return run


def in_tensorflow(
    state: State, sequences: np.ndarray, targets: np.ndarray, batches: np.ndarray, rates: np.ndarray
) -> tuple[State, float]:
    """In place of `lstm_network.train`. The steps are padded, so that each shape compiles once."""
    steps = np.arange(PADDED_STEPS).clip(max=len(rates) - 1)
    inputs = sequences[batches[steps]].astype(np.float32), targets[batches[steps]].astype(np.int32)
    state, total = compiled()(state, *inputs, rates[steps], np.array(len(rates), np.int32))
    return tensorflow().nest.map_structure(np.asarray, state), float(total) / len(rates)


def study(trace: str) -> float:
    """The mean accuracy of the window LSTM."""
    from corecast.config.phases import Phases
    from corecast.phases.classifiers import CLASSIFIERS
    from corecast.phases.classify import classify, label_table
    from corecast.phases.predictors.base import Protocol
    from corecast.phases.samples import read_samples
    from corecast.phases.study.cpi import cpi_scores
    from corecast.phases.study.forecast import Forecaster

    samples, right = read_samples(trace, trace).samples, []
    protocol = Protocol(max_windows=10_000, max_transitions=3000, lstm_steps=500)
    for classifier in CLASSIFIERS:
        labels = label_table(samples, *classify(samples, classifier))
        scores = Forecaster(samples, labels, protocol).scores(Phases().predictors)
        right += list(scores.set_index("predictor").reindex(columns=["accuracy"]).loc["lstm"])
    cpi_scores(samples, protocol.horizon)
    return float(np.nanmean(right))


if __name__ == "__main__":
    if way := os.environ.get("LSTM_WAY"):
        if way == "TensorFlow":
            lstm_network.train = in_tensorflow
        print(study(sys.argv[1]), sum(resource.getrusage(resource.RUSAGE_SELF)[:2]))
        sys.exit()
    for trace in sys.argv[1:]:
        ours, theirs = (
            np.array(
                subprocess.check_output(
                    [sys.executable, __file__, trace],
                    env=os.environ | {"LSTM_WAY": way, "OMP_NUM_THREADS": "1"},
                ).split(),
                float,
            )
            for way in ("NumPy", "TensorFlow")
        )
        print(
            f"{trace}: {ours[1]:.1f} s, and {theirs[1] / ours[1]:.2f} times that in TensorFlow; "
            f"accuracy {ours[0]:.3f} against {theirs[0]:.3f}",
            flush=True,
        )
