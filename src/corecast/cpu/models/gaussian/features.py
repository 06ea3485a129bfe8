"""Machines as points in a space of physical quantities."""

from dataclasses import dataclass, fields
from hashlib import blake2b
from typing import Self

import numpy as np
import pandas as pd

_RIDGE = 0.02
"""Added to the features' covariance, since many are nearly collinear."""
_SMALL_CORE = 0.5
"""The throughput of a hybrid CPU's small core, in large cores."""
_SMALLEST_SCALE = 0.1
"""A feature that barely varies in training must not put every other machine infinitely far away."""


@dataclass(frozen=True)
class Points:
    position: np.ndarray
    """[n, d]: standardized features, with gaps filled."""
    missing: np.ndarray
    cpu: np.ndarray
    family: np.ndarray
    """Hashes of the CPU's and of the microarchitecture's name."""

    def __len__(self) -> int:
        return len(self.cpu)

    def __getitem__(self, rows: np.ndarray | slice) -> "Points":
        return Points(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, other: "Points") -> "Points":
        both = zip(vars(self).values(), vars(other).values(), strict=True)
        return Points(*map(np.concatenate, both))


def physical_features(machines: pd.DataFrame) -> pd.DataFrame:
    """Logs of what bounds performance, in which runtime is close to linear."""

    def log(name: str) -> np.ndarray:
        # The advisor's machines have no clock and no memory size of their own.
        values = machines[name].to_numpy(float) if name in machines else np.zeros(len(machines))
        return np.log(np.where(values > 0, values, np.nan))

    def flag(name: str, value: str) -> np.ndarray:
        # Sized so that yes and no lie two units apart, however rare either is.
        return (
            np.where(machines[name].isna(), np.nan, machines[name] == value) * 2 * _SMALLEST_SCALE
        )

    sockets, threads_a_core = log("sockets"), log("threads") - log("cores")
    share = np.minimum(log("enabled_cores") - log("cores") - sockets, 0)
    # A hybrid CPU counts as fewer cores, all of the large kind.
    small = np.nan_to_num(machines["efficient_cores"].to_numpy(dtype=float) / np.exp(log("cores")))
    small = np.where(small < 1, small, 0)
    fewer = np.log(1 - small * (1 - _SMALL_CORE))
    more_threads = np.log(np.maximum((np.exp(threads_a_core) - small) / (1 - small), 1))
    more_threads = np.nan_to_num(more_threads - threads_a_core)
    cores = log("cores") + fewer
    return pd.DataFrame(
        {
            "launch_decades": machines["launch_year"].to_numpy(dtype=float) / 10,
            "base": log("base_ghz"),
            "turbo": log("turbo_ghz"),
            "clock_over_base": log("mhz") - np.log(1000) - log("base_ghz"),
            "cores": cores,
            "threads_a_core": threads_a_core + more_threads,
            "cache": log("l3_mb"),
            "cache_a_core": log("l3_mb") - cores,
            "power": log("tdp_w"),
            "channels": log("memory_channels"),
            "bandwidth": log("memory_bandwidth_gbs"),
            "vector_width": machines["isa_level"].to_numpy(dtype=float),
            "memory": log("memory_gb"),
            "sockets": sockets,
            "enabled_cores": log("enabled_cores") + fewer,
            "enabled_threads_a_core": log("enabled_threads") - log("enabled_cores") + more_threads,
            "share_of_the_chip": share,
            "intel": flag("vendor", "Intel"),
            "amd": flag("vendor", "AMD"),
            "server": flag("segment", "server"),
            "mobile": flag("segment", "mobile"),
        }
    )


@dataclass(frozen=True)
class FeatureSpace:
    """Scales features, and imputes a gap by its mean given the others, as in a joint Gaussian."""

    names: list[str]
    centre: np.ndarray
    scale: np.ndarray
    covariance: np.ndarray

    @classmethod
    def fit(cls, machines: pd.DataFrame) -> Self:
        features = physical_features(machines)
        features = features.loc[:, features.notna().any()]
        centre = features.mean().to_numpy()
        scale = np.maximum(features.std(ddof=0).to_numpy(), _SMALLEST_SCALE)
        filled = np.nan_to_num((features.to_numpy() - centre) / scale)
        covariance = filled.T @ filled / len(filled) + _RIDGE * np.eye(len(centre))
        return cls(list(features), centre, scale, covariance)

    def points(self, machines: pd.DataFrame) -> Points:
        position = (physical_features(machines)[self.names].to_numpy() - self.centre) / self.scale
        missing = np.isnan(position)
        for gaps, rows in patterns(missing):
            given = position[np.ix_(rows, ~gaps)]
            position[np.ix_(rows, gaps)] = given @ self._regression(gaps)
        # A machine of unknown microarchitecture shares it with no other CPU.
        family = machines["microarchitecture"].astype(object).fillna(machines["cpu"])
        return Points(position, missing, hashes(machines["cpu"]), hashes(family))

    def variance_from_gaps(self, points: Points, slopes: np.ndarray) -> np.ndarray:
        """What filled gaps add to the variance of linear functions, one a column of `slopes`."""
        variance = np.zeros((len(points), slopes.shape[1]))
        for gaps, rows in patterns(points.missing):
            explained = self.covariance[np.ix_(gaps, ~gaps)] @ self._regression(gaps)
            left = self.covariance[np.ix_(gaps, gaps)] - explained
            variance[rows] = np.einsum("iw,ij,jw->w", slopes[gaps], left, slopes[gaps])
        return variance

    def _regression(self, gaps: np.ndarray) -> np.ndarray:
        given = self.covariance[~gaps]
        return np.linalg.solve(given[:, ~gaps], given[:, gaps])


def patterns(missing: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each set of gaps, and the rows that have it."""
    codes = missing @ (1 << np.arange(missing.shape[1]))
    groups = (np.flatnonzero(codes == code) for code in np.unique(codes))
    return [(missing[rows[0]], rows) for rows in groups]


def distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Euclidean, between rows. SciPy's takes longer to import than a command has."""
    squares = -2 * a @ b.T
    squares += (a**2).sum(axis=1)[:, None]
    squares += (b**2).sum(axis=1)
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def hashes(names: pd.Series) -> np.ndarray:
    """Numbers that are equal where names are. Stored advisors hold them, so they must stay."""
    digests = (blake2b(name.encode(), digest_size=8).digest() for name in names.tolist())
    return np.frombuffer(b"".join(digests), dtype="<i8")
