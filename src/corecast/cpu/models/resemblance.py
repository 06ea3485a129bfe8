"""Which known workloads a new one resembles, as a start for fine-tuning.

With e[k] the mean absolute error of known workload k on the n measured CPUs,

    weight[k] ~ prior[k] * (e[k] + floor) ** -(n - 1)

which is the posterior under Laplace errors of unknown scale. The reference CPU, on which every
workload has the same relative runtime, is the one that says nothing.
"""

import numpy as np
import pandas as pd

_ERROR_FLOOR = 0.02
"""Workloads that fit within this error are about as likely."""
_OTHER_KIND = 0.02
"""The prior of a serial workload for a parallel one, and the reverse."""


def are_parallel(rows: pd.DataFrame) -> np.ndarray:
    """For each workload, in the order of their names."""
    return rows.groupby("workload")["parallel"].first().to_numpy(bool)


def resemblance(measured: pd.DataFrame, residuals: np.ndarray, parallel: np.ndarray) -> np.ndarray:
    """`residuals` has a row for each of `measured`, and a column for each of `parallel`."""
    errors = np.abs(residuals).mean(axis=0) + _ERROR_FLOOR
    weights = (errors / errors.min()) ** (1 - measured["cpu"].nunique())
    weights *= np.where(parallel == measured["parallel"].iloc[0], 1, _OTHER_KIND)
    return weights / weights.sum()
