"""Runs of equal labels, and the paper's measures of a classification and a forecast."""

import numpy as np


def run_starts(labels: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.r_[True, labels[1:] != labels[:-1]])


def run_lengths(labels: np.ndarray) -> np.ndarray:
    return np.diff(run_starts(labels), append=len(labels))


def mean_duration(labels: np.ndarray) -> float:
    return len(labels) / len(run_starts(labels))


def cov(values: np.ndarray) -> float:
    return float(values.std(ddof=1) / values.mean())


def ccov(cpi: np.ndarray, labels: np.ndarray) -> float:
    """The corrected coefficient of variation of CPI within phases.

    A sample alone in its run is charged the whole trace's CoV, and so is a phase left with fewer
    than two samples. Without that, a phase for every sample would be perfect.
    """
    lengths = run_lengths(labels)
    steady = np.repeat(lengths > 1, lengths)
    values, phase = cpi[steady], labels[steady]
    count = np.bincount(phase)
    mean = np.bincount(phase, values) / np.maximum(count, 1)
    squares = np.bincount(phase, (values - mean[phase]) ** 2)
    used = count > 1
    within = count[used] * np.sqrt(squares[used] / (count[used] - 1)) / mean[used]
    return float((within.sum() + (len(cpi) - count[used].sum()) * cov(cpi)) / len(cpi))


def efp(cpi_error: float, duration: float) -> float:
    """The error-frequency product, from the mean absolute CPI error and the mean duration."""
    return 100 * cpi_error / duration
