"""Phases as stretches of time in which the samples fall on the same places.

It is a hidden Markov model with a multinomial for each phase. The search starts from too many, and
merges those that are alike, that last too briefly, or that are too small. `counts` are
[block of intervals, place], and `seconds` are the blocks' lengths.
"""

from itertools import combinations

import numpy as np
import pandas as pd

from corecast.phases.classifiers.base import MAX_PHASES
from corecast.phases.classifiers.viterbi import best_path, path_costs
from corecast.phases.metrics import run_lengths, run_starts

LEAST_STAY_S = 0.08
"""Functions that take turns more quickly are steps of one phase."""
LEAST_SHARE, ENOUGH_S = 0.02, 1.0
"""A phase has this share of the busy time, or these seconds. Start-up has less."""
DISTINCT = 0.12
"""The squared Hellinger distance between two phases. A fifth of the time in new functions makes
0.11, and two threads that share a CPU as 30 to 70 and then as 70 to 30 make 0.08."""

_MOST_BLOCKS, _LEAST_BLOCKS_A_STAY = 8000, 4
_SEEDS = 2 * MAX_PHASES
_LEAST_SAMPLES = 10
"""Of a phase, and of a window from which the search starts."""
_LEAST_LOAD = 0.25
"""A phase that mostly waits counts as if it kept so many CPUs busy."""
_EVIDENCE = 5
"""A block counts as at most so many samples, since those of one moment are not independent."""
_BACKGROUND = 0.02
"""The share of a phase's samples that may fall anywhere."""
_PENALTY, _STEPS_PER_NAT = 12, 16
"""Nats for a change of phase: about one block that is wholly of another."""


def find_stages(
    intervals: pd.DataFrame, rows: np.ndarray, places: np.ndarray, count: int | None
) -> np.ndarray:
    """A label from 0 for each of the `intervals`, which have a `run`, a `spell` between two waits,
    `seconds` and `cpu_s`. Each sample has a row among them, and a place.

    `count` fixes the number of phases, as far as the code tells so many apart.
    """
    run, seconds, cpu_s = (intervals[name].to_numpy() for name in ("run", "seconds", "cpu_s"))
    size, width = -(-len(seconds) // _MOST_BLOCKS), places.max(initial=0) + 1
    block = pd.factorize(run * len(run) + np.arange(len(run)) // size)[0]
    counts = np.bincount(block[rows] * width + places, minlength=(block[-1] + 1) * width)
    counts = counts.reshape(-1, width).astype(np.float32)
    search = _Search(counts, np.bincount(block, seconds), np.bincount(block, cpu_s), run[-1] + 1)
    labels = search.labels(count)[block] if len(rows) else 0 * block
    return _without_slivers(labels, seconds, intervals["spell"].to_numpy())


def _without_slivers(labels: np.ndarray, seconds: np.ndarray, spell: np.ndarray) -> np.ndarray:
    """A brief piece of a phase joins the piece beside it, but not across a long wait."""
    pieces = spell * (labels.max() + 1) + labels
    starts = run_starts(pieces)
    own = pd.Series(labels[starts])
    lasting = own.where(np.add.reduceat(seconds, starts) >= LEAST_STAY_S / 2).groupby(spell[starts])
    joined = lasting.ffill().fillna(lasting.bfill()).fillna(own).to_numpy(int)
    return np.repeat(joined, run_lengths(pieces))


def distance(a: np.ndarray, b: np.ndarray) -> float:
    """The squared Hellinger distance of two rows of counts, less what sampling alone would give."""
    if not (a.sum() and b.sum()):
        return 0.0
    pooled, both = (a + b) / (a + b).sum(), 1 / a.sum() + 1 / b.sum()
    # A place that is too rare to be met on both sides adds up to half its share.
    chance = np.minimum(pooled / 2, both / 4 * (pooled > 0)).sum()
    return float(1 - np.sqrt(a * b).sum() / np.sqrt(a.sum() * b.sum()) - chance)


class _Search:
    def __init__(
        self, counts: np.ndarray, seconds: np.ndarray, cpu_s: np.ndarray, runs: int
    ) -> None:
        self._counts, self._seconds, self._cpu_s = counts, seconds, cpu_s
        self._samples = counts.sum(axis=1)
        self._evidence = counts * (_EVIDENCE / self._samples.clip(_EVIDENCE))[:, None]
        self._least_stay = max(LEAST_STAY_S, _LEAST_BLOCKS_A_STAY * float(np.median(seconds)))
        self._runs = max(runs / 2, 1)  # a phase may be missing from one side
        self._least_time = min(LEAST_SHARE * seconds.sum() / runs, ENOUGH_S) * self._runs

    def labels(self, count: int | None) -> np.ndarray:
        labels = self._seeded()
        for _ in range(2):
            labels = self._with_mixtures(self._fitted(labels))
        while (labels := self._fitted(labels)).max() >= (count or 1):
            totals = self._totals(labels)
            pairs = {
                (a, b): distance(totals[a], totals[b])
                for a, b in combinations(range(len(totals)), 2)
            }
            a, b = min(pairs, key=lambda pair: pairs[pair])
            if pairs[a, b] < DISTINCT:
                labels[labels == b] = a
            elif (weak := self._weakest(labels)) is not None:
                labels = self._dissolved(labels, weak)
            elif len(totals) > (count or MAX_PHASES):
                # The pair whose merging mislabels least.
                time = np.bincount(labels, self._seconds)
                a, b = min(pairs, key=lambda pair: pairs[pair] * time[list(pair)].min())
                labels[labels == b] = a
            else:
                break
        return labels

    def _seeded(self) -> np.ndarray:
        """Windows go to the nearest of some that lie far apart."""
        window, time, samples = np.empty(len(self._seconds), int), 0.0, 0.0
        number = 0
        for at, (length, more) in enumerate(zip(self._seconds, self._samples, strict=True)):
            window[at], time, samples = number, time + length, samples + more
            if time >= self._least_stay and samples >= _LEAST_SAMPLES:
                number, time, samples = number + 1, 0.0, 0.0
        totals = self._totals(window)
        points = np.sqrt(totals / totals.sum(axis=1, keepdims=True).clip(1))
        rng, likeness = (
            np.random.default_rng(0),
            [points @ np.sqrt(self._shares(totals.sum(axis=0)))],
        )
        for turn in range(_SEEDS):
            apart = (1 - np.max(likeness, axis=0)).clip(1e-9).astype(float)
            # The farthest finds a short stage, and a random one a long but faint one.
            seed = rng.choice(len(points), p=apart / apart.sum()) if turn % 2 else apart.argmax()
            likeness.append(points @ points[seed])
        return pd.factorize(np.argmax(likeness, axis=0)[window])[0]

    def _fitted(self, labels: np.ndarray) -> np.ndarray:
        """The best path through the phases as `labels` has them, numbered without gaps."""
        totals = self._totals(labels)
        anywhere = _BACKGROUND / totals.shape[1]
        losses = -np.log((1 - _BACKGROUND) * self._shares(totals) + anywhere) @ self._evidence.T
        steps = (_STEPS_PER_NAT * (losses - losses.min(axis=0))).round().astype(np.int16)
        penalties = np.full(len(totals), _STEPS_PER_NAT * _PENALTY, np.int16)
        return pd.factorize(best_path(path_costs(steps, penalties), penalties))[0]

    def _with_mixtures(self, labels: np.ndarray) -> np.ndarray:
        """Brief stays that follow each other for long get a label for each set of their phases."""
        stays = self._stays(labels)
        brief = stays[stays["seconds"] < self._least_stay]
        spell = (brief.index.to_series().diff() != 1).cumsum()
        sets = (2 ** brief["label"]).mask(
            brief.assign(spell=spell).duplicated(["spell", "label"]), 0
        )
        sets = sets.groupby(spell).transform("sum")
        sets = sets[brief["seconds"].groupby(spell).transform("sum") >= 2 * self._least_stay]
        longest = stays["seconds"][sets.index].groupby(sets).sum().nlargest(_SEEDS).index
        new = pd.Series(longest.get_indexer(sets), sets.index)
        stays.loc[new.index[new >= 0], "label"] = labels.max() + 1 + new[new >= 0]
        return np.repeat(stays["label"].to_numpy(), run_lengths(labels))

    def _weakest(self, labels: np.ndarray) -> int | None:
        """A phase that is too small, or that spends most of its time in brief stays."""
        stays = self._stays(labels)
        time = np.bincount(labels, self._seconds)
        lasting = np.bincount(
            stays["label"], stays["seconds"] * (stays["seconds"] >= self._least_stay)
        )
        is_weak = (time < self._least_time) | (lasting < time / 2)
        # A crowded machine stretches a start-up, but does not add to its CPU time.
        effort = np.maximum(np.bincount(labels, self._cpu_s), _LEAST_LOAD * time)
        is_weak |= effort < LEAST_STAY_S * self._runs
        is_weak |= np.bincount(labels, self._samples) < _LEAST_SAMPLES
        return int(np.where(is_weak, time, np.inf).argmin()) if is_weak.any() else None

    def _dissolved(self, labels: np.ndarray, weak: int) -> np.ndarray:
        """Each of its stays joins the neighbour that it is more like."""
        totals, stays = self._totals(labels), self._stays(labels)["label"]
        apart = np.array([distance(totals[weak], other) for other in totals])
        before, after = (stays.shift(by).fillna(stays.shift(-by)).astype(int) for by in (1, -1))
        nearer = before.where(apart[before] <= apart[after], after)
        return np.repeat(stays.mask(stays == weak, nearer).to_numpy(), run_lengths(labels))

    def _stays(self, labels: np.ndarray) -> pd.DataFrame:
        starts = run_starts(labels)
        return pd.DataFrame(
            {"label": labels[starts], "seconds": np.add.reduceat(self._seconds, starts)}
        )

    def _totals(self, labels: np.ndarray) -> np.ndarray:
        return pd.DataFrame(self._counts).groupby(labels).sum().to_numpy()

    @staticmethod
    def _shares(totals: np.ndarray) -> np.ndarray:
        return totals / totals.sum(axis=-1, keepdims=True).clip(1)
