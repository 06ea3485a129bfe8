"""The boundaries that `jump` finds in planted traces, against those of ruptures' PELT.

uv run python benchmarks/phase_boundaries.py [FIRST_SEED]

Both get log CPI alone. An error is a planted boundary with none found within two samples, or the
reverse. ruptures gets the one penalty, fixed or scaled by noise and length, that suits these very
traces best. jump's constants were chosen on seeds below 100.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import ruptures

from corecast.phases.classifiers.jump import JumpModel
from corecast.phases.metrics import run_starts

KINDS = ("steps", "short periods", "drift", "spikes", "noise")
SEEDS_BY_SIZE = {200: 6, 1_000: 4, 5_000: 2, 30_000: 2}
TOLERANCE = 2
FIXED, SCALED = (0.1, 0.2, 0.4, 0.8, 1.6), (1, 2, 3, 5, 8, 14, 25)


def planted(kind: str, samples: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Synthetic log CPI, and its phases: two to five levels that lie 20% to 100% apart."""
    rng = np.random.default_rng([seed, samples, KINDS.index(kind)])
    count = rng.integers(2, 6)
    levels = rng.permutation(np.cumsum(rng.uniform(np.log(1.2), np.log(2), count))) - 1.2
    if kind == "short periods":
        phase = np.arange(samples) % count
        lengths = rng.integers(3, 10, count)[phase] + (rng.random(samples) < 0.2)
    else:
        phase = rng.integers(1, count, samples).cumsum() % count
        lengths = (samples ** rng.uniform(0.45, 0.7) * rng.uniform(0.5, 2.5, samples)).astype(int)
    runs = np.searchsorted(lengths.cumsum(), samples) + 1
    truth = np.repeat(phase[:runs], lengths[:runs])[:samples]
    noise = rng.uniform(0.12, 0.25) if kind == "noise" else rng.uniform(0.02, 0.07)
    values = levels[truth] + rng.normal(0, noise, samples)
    if kind == "drift":
        values += rng.uniform(0.05, 0.15) * np.sin(np.linspace(0, rng.uniform(2, 9), samples))
    if kind == "spikes":
        values += (rng.random(samples) < 0.02) * rng.uniform(0.5, 3, samples)
    return values, truth


def errors(found: np.ndarray, truth: np.ndarray) -> int:
    """Missed and false boundaries. Each found one can match only one that was planted."""
    wanted, matched, at = run_starts(truth)[1:], 0, 0
    for boundary in wanted:
        at = max(at, int(np.searchsorted(found, boundary - TOLERANCE)))
        if at < len(found) and found[at] <= boundary + TOLERANCE:
            matched, at = matched + 1, at + 1
    return len(wanted) + len(found) - 2 * matched


def by_jump(values: np.ndarray) -> np.ndarray:
    return run_starts(JumpModel().fit(values[:, None]).hindsight(values[:, None]))[1:]


def by_pelt(values: np.ndarray, penalty: float, scaled: bool) -> np.ndarray:
    """KernelCPD is ruptures' exact PELT in C, many times as fast as its class Pelt."""
    if scaled:
        penalty *= (np.median(np.abs(np.diff(values))) / 0.954) ** 2 * np.log(len(values))
    return np.array(ruptures.KernelCPD("linear", min_size=2).fit(values).predict(pen=penalty)[:-1])


def trials(first_seed: int) -> Iterator[dict[str, object]]:
    methods: dict[str, Callable[[np.ndarray], np.ndarray]] = {"jump": by_jump}
    for scaled, penalties in enumerate((FIXED, SCALED)):
        for penalty in penalties:
            name = f"PELT, {penalty:g}{' x variance x log n' * scaled}"
            methods[name] = partial(by_pelt, penalty=penalty, scaled=bool(scaled))
    for kind, (samples, seeds) in product(KINDS, SEEDS_BY_SIZE.items()):
        for seed, (name, method) in product(range(seeds), methods.items()):
            values, truth = planted(kind, samples, first_seed + seed)
            start = time.process_time()
            found = method(values)
            row = {"seconds": time.process_time() - start, "errors": errors(found, truth)}
            row["per boundary"] = row["errors"] / (len(run_starts(truth)) - 1)
            yield {"kind": kind, "samples": samples, "method": name, **row}


if __name__ == "__main__":
    table = pd.DataFrame(trials(int(sys.argv[1]) if sys.argv[1:] else 100))
    for measure, summary in {"errors": "sum", "per boundary": "mean"}.items():
        totals = table.groupby("method")[measure].agg(summary)
        rival = totals.drop("jump").idxmin()
        both = table[table["method"].isin(["jump", rival])]
        print(f"\n{measure} ({summary}): {totals['jump'] / totals[rival]:.2f} of ruptures' best")
        print(both.pivot_table(measure, "kind", "method", summary, margins=True).round(3))
        calm = table[table["kind"] != "spikes"].groupby("method")[measure].agg(summary)
        print(
            f"Without spikes, against the best then: {calm['jump'] / calm.drop('jump').min():.2f}"
        )
    print("\nCPU seconds a trace")
    print(both.pivot_table("seconds", "samples", "method").round(3))
    values, start = planted("steps", max(SEEDS_BY_SIZE), 100)[0], time.process_time()
    ruptures.Pelt("l2").fit(values).predict(pen=1.6)
    print(f"ruptures.Pelt on one of the longest: {time.process_time() - start:.1f}")
