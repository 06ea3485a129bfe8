"""What a labelling costs to describe, and which of its phases are not worth telling apart.

The description length (Rissanen, 1978) is

    loss of the samples + LABEL_WEIGHT (code of the runs' lengths and order) + phases log(samples)

The thresholds were set by looking at real traces' timelines: docs/results.md says which.
"""

from itertools import combinations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from corecast.phases.classifiers.markov import HiddenMarkovModel, weights
from corecast.phases.metrics import run_lengths, run_starts

LEAST_CPI_STEP, LEAST_EVENT_STEP = np.log(1.04), np.log(1.5)
CPI_NOISES, EVENT_NOISES = 1.0, 2.5
"""Two phases differ by a least step and by so many times their noise, in CPI or in an event."""
DRIFT = 9
"""They must differ by this many least steps if one drifts into the other."""
LEAST_RUN, LEAST_RUN_SHARE, LEAST_SHARE = 5, 0.0007, 0.04
"""A phase has a run of this length plus this share, several nearly so long, or that share."""
MINOR_SHARE, ERRATIC = 0.015, 0.06
"""Neighbours with less than this share and more than this noise of CPI, as at start-up, are one."""
LABEL_WEIGHT = 2.0
"""Above 1, since successive samples are not independent evidence."""

_ABRUPT = 0.5
"""A step makes this share of the difference between two phases right at their boundary."""
_SHORT_RUN = 12
"""Two phases alternate quickly if they change within so many samples."""
# The least steps of CPI between phases that never meet, and between those that alternate quickly.
_NEVER_MEET, _FLICKERING = 3, 1.7


def description_length(model: HiddenMarkovModel, points: np.ndarray, labels: np.ndarray) -> float:
    """Nats for the samples, the runs and the phases. Regular runs are cheap, flicker is dear."""
    phase, lengths, count = labels[run_starts(labels)], run_lengths(labels), len(model.penalties)
    runs = np.bincount(phase)
    mean = np.bincount(phase, lengths) / runs
    spread = np.sqrt(np.bincount(phase, (lengths - mean[phase]) ** 2) / runs + (mean / runs) ** 2)
    steps = _transitions(phase, count)
    chances = (steps + 0.5) / (steps.sum(axis=1, keepdims=True) + 0.5 * max(count - 1, 1))
    code = runs @ np.log(1 + 3 * spread) - (steps * np.log(chances)).sum()
    return model.own_loss(points, labels) + LABEL_WEIGHT * code + count * np.log(len(labels))


def too_rare(labels: np.ndarray) -> np.ndarray:
    """For each phase, whether it is no more than a few outliers."""
    phase, lengths, sizes = labels[run_starts(labels)], run_lengths(labels), np.bincount(labels)
    least = LEAST_RUN + LEAST_RUN_SHARE * len(labels)
    lasts = np.bincount(phase, lengths >= least) > 0
    recurs = np.bincount(phase, lengths * (lengths >= LEAST_RUN - 1)) >= least + LEAST_RUN
    return ~(lasts | recurs | (sizes >= max(2 * LEAST_RUN, LEAST_SHARE * len(labels))))


def next_merge(
    model: HiddenMarkovModel, points: np.ndarray, labels: np.ndarray, drift: float = DRIFT
) -> tuple[tuple[int, int], bool]:
    """The two phases to merge next, and whether all phases are distinct as they are."""
    sizes, variances = np.bincount(labels), model.scales.astype(float) ** 2
    a, b = np.array(list(combinations(range(len(sizes)), 2))).T
    gaps, share = (
        np.abs(model.centres[:, a] - model.centres[:, b]),
        sizes[a] / (sizes[a] + sizes[b]),
    )
    merged = share * variances[:, a] + (1 - share) * variances[:, b] + share * (1 - share) * gaps**2
    lost = weights(len(gaps)) @ sum(sizes[k] / 2 * np.log(merged / variances[:, k]) for k in (a, b))
    steps = _transitions(labels[run_starts(labels)], len(sizes))
    saved = steps[a, b] * model.penalties[b] + steps[b, a] * model.penalties[a]

    is_cpi = np.arange(len(gaps))[:, None] == 0
    noise = np.where(is_cpi, CPI_NOISES, EVENT_NOISES) * np.sqrt(
        (variances[:, a] + variances[:, b]) / 2
    )
    apart = np.where(gaps >= noise, gaps / np.where(is_cpi, LEAST_CPI_STEP, LEAST_EVENT_STEP), 0)
    # Two levels that never meet can be one phase that drifted between its visits.
    apart[0, (saved == 0) & (apart[0] < _NEVER_MEET)] = 0
    flickers = (steps[a, b] + steps[b, a]) * _SHORT_RUN > np.minimum(sizes[a], sizes[b])
    apart[0, flickers & (apart[0] < _FLICKERING)] = 0
    minor, erratic = sizes < MINOR_SHARE * len(labels), model.scales[0] > ERRATIC
    apart[:, minor[a] & minor[b] & (erratic[a] | erratic[b]) & (saved > 0)] = 0
    order = np.argsort(lost - saved)
    for pair in order:
        clear = np.flatnonzero(apart[:, pair] >= 1)
        if apart[:, pair].max() < drift and not any(
            _is_abrupt(points[feature], labels, a[pair], b[pair], model.centres[feature])
            for feature in clear
        ):
            return (a[pair], b[pair]), False
    return (a[order[0]], b[order[0]]), True


def _is_abrupt(values: np.ndarray, labels: np.ndarray, a: int, b: int, centres: np.ndarray) -> bool:
    """Whether the values step from one phase to the other, with all other phases cut out."""
    rows = np.flatnonzero((labels == a) | (labels == b))
    level = (values[rows] - centres[a]) / (centres[b] - centres[a])
    level = running_median(level[None].clip(-1, 2), 3)[0]
    in_b = labels[rows] == b
    edges, lengths = run_starts(in_b)[1:], run_lengths(in_b)
    reach = np.maximum(np.minimum(lengths[:-1], lengths[1:]) // 4, 1)
    sums = np.r_[0, level.cumsum(dtype=float)]
    rises = sums[edges + reach] - 2 * sums[edges] + sums[edges - reach]
    # A sawtooth steps in one direction only.
    excess = np.where(in_b[edges], rises, -rises) - _ABRUPT * reach
    chance = np.abs(np.diff(level)).mean() * np.sqrt(2 * np.bincount(in_b[edges], reach))
    return bool((np.bincount(in_b[edges], excess) >= -chance).all())


def running_median(points: np.ndarray, width: int) -> np.ndarray:
    padded = np.pad(points, [(0, 0), (width // 2, width // 2)], "reflect")
    return np.sort(sliding_window_view(padded, width, axis=1))[:, :, width // 2]


def _transitions(phase: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(phase[:-1] * count + phase[1:], minlength=count**2).reshape(count, count)
