"""What the fit is given."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Results:
    """Every array has a row for each result, in the order of workload, line and product."""

    workload: np.ndarray
    machine: np.ndarray
    log_speed: np.ndarray
    samples: np.ndarray


@dataclass(frozen=True)
class Roles:
    """Every array has a row for each workload."""

    weight: np.ndarray
    is_marker: np.ndarray
    """As in `WorkloadFits`."""
    trait_weight: np.ndarray
    """How much its results count for the traits."""
    is_parallel: np.ndarray
    is_throughput: np.ndarray
    """Whether only the hardware limits its scaling, so that it shows how far the cores droop."""
    is_stream: np.ndarray
    """Whether it only moves memory, and so shows a product's bandwidth."""
