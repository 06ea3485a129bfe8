"""How well each model, and each rule of thumb, finds the best CPU of a test set."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from corecast.cpu.data.comparable import Basis, comparable
from corecast.cpu.metrics import DISTANCES, bootstrap_interval, footrule, kendall_tau, top_k_hits
from corecast.cpu.study.accuracy import on_shared_splits
from corecast.cpu.study.splits import SPLIT_KEY, Split
from corecast.cpu.study.tasks import TASK
from corecast.tables import Schema

KS = [1, 2, 3, 5, 7, 10]
BASELINES = ("frequency", "cache", "frequency+cache", "chance")
_PAPER_WEIGHT = 0.9
"""Of the clock against the cache, in the paper's rule of thumb."""
_WEIGHTS = np.arange(1, 101) / 100
_CELL = ["configuration", "workload"]
_HITS = [f"top_{k}" for k in KS]

BY_SPLIT: Schema = {
    **TASK,
    "method": str,
    **SPLIT_KEY,
    "test_cpus": int,
    **dict.fromkeys(_HITS, float),
    "footrule": float,
    "kendall_tau": float,
}
RANKING: Schema = {
    **TASK,
    "method": str,
    "n_measured": int,
    "k": int,
    "top_k_accuracy": float,
    "test_cpus": float,  # the mean number of CPUs that were ranked
    "splits": int,
    "shared_top_k_accuracy": float,  # on the splits that every method ran
}
AGREEMENT: Schema = {
    **TASK,
    "method": str,
    "n_measured": int,
    "splits": int,
    **DISTANCES,
}
WEIGHT_SWEEP: Schema = {**TASK, "weight": float, "k": int, "top_k_accuracy": float}


@dataclass(frozen=True)
class Candidates:
    """The CPUs of a test set that can be ranked against each other."""

    cells: pd.MultiIndex
    averaging: np.ndarray
    """Turns a value for each of `cells` into a mean for each CPU."""
    truth: np.ndarray
    ghz: np.ndarray
    cache_mb: np.ndarray
    generation: np.ndarray

    @classmethod
    def of(cls, basis: Basis) -> "Candidates":
        rows = basis.rows
        repeats = rows.groupby(["cpu", "workload"])["cpu"].transform("size").to_numpy()
        member = pd.get_dummies(rows["cpu"]).to_numpy().T / repeats
        averaging = member / member.sum(axis=1, keepdims=True)
        ghz = (rows["mhz"] / 1000).fillna(rows["base_ghz"])
        # Rounded, so that averaging leaves equal specifications equal.
        columns = (rows["relative_runtime"], ghz, rows["l3_mb"], rows["generation"])
        means = ((averaging @ column.fillna(0).to_numpy()).round(9) for column in columns)
        return cls(pd.MultiIndex.from_frame(rows[_CELL]), averaging, *means)

    def baseline(self, name: str, weight: float = _PAPER_WEIGHT) -> list[np.ndarray]:
        """Sort keys, with the paper's rules for ties."""
        mixed = (weight * self.ghz + (1 - weight) * self.cache_mb).round(9)
        return {
            "frequency": [-self.ghz, -self.cache_mb],
            "cache": [-self.cache_mb, -self.ghz],
            "frequency+cache": [-mixed, -self.generation],
            "chance": [np.zeros(len(self.truth))],
        }[name]

    def score(self, keys: list[np.ndarray]) -> dict[str, float]:
        place = np.unique(np.column_stack(keys), axis=0, return_inverse=True)[1]
        return {
            "test_cpus": len(self.truth),
            **dict(zip(_HITS, top_k_hits(self.truth, keys, KS), strict=True)),
            "footrule": float(footrule(self.truth, place)) if place.any() else np.nan,
            "kendall_tau": kendall_tau(self.truth, place),
        }


def candidates_of(
    suite: pd.DataFrame, splits: list[Split], per_workload: bool
) -> dict[Split, Candidates]:
    """Those of each split that has at least two comparable CPUs."""
    found: dict[Any, Candidates | None] = {}
    for split in splits:
        if (key := (split.group, split.test)) not in found:
            rows = suite[suite["cpu"].isin(split.test)]
            if per_workload:
                rows = rows[rows["workload"] == split.group]
            else:
                taught = suite.loc[suite["cpu"].isin(split.given), "workload"].unique()
                rows = rows[rows["workload"].isin(taught)]
            basis = comparable(rows)
            found[key] = Candidates.of(basis) if basis.rows["cpu"].nunique() > 1 else None
    return {split: cpus for split in splits if (cpus := found[split.group, split.test])}


def score_splits(tested: dict[Split, Candidates], models: dict[str, pd.DataFrame]) -> pd.DataFrame:
    def rows() -> Iterator[dict[str, Any]]:
        distinct = {id(cpus): cpus for cpus in tested.values()}.items()
        for name in BASELINES:
            scores = {key: cpus.score(cpus.baseline(name)) for key, cpus in distinct}
            for split, cpus in tested.items():
                yield {"method": name, **split.key, **scores[id(cpus)]}
        for name, predictions in models.items():
            cell, cells = pd.MultiIndex.from_frame(predictions[_CELL]).factorize()
            wanted = {key: cells.get_indexer(cpus.cells) for key, cpus in distinct}
            estimates = predictions["estimate"].to_numpy()
            places = predictions.groupby(list(SPLIT_KEY)).indices
            for split, cpus in tested.items():
                if (at := places.get(tuple(split.key.values()))) is not None:
                    # Out of range by default, so that a missing prediction is an error.
                    row_of = np.full(len(cells) + 1, len(estimates))
                    row_of[cell[at]] = at
                    means = cpus.averaging @ estimates[row_of[wanted[id(cpus)]]]
                    yield {"method": name, **split.key, **cpus.score([means.round(9)])}

    return pd.DataFrame(rows())


def weight_sweep(tested: dict[Split, Candidates]) -> pd.DataFrame:
    """The frequency-plus-cache baseline at each weight of frequency, over the test sets."""
    distinct = {id(cpus): cpus for cpus in tested.values()}.values()
    rows = []
    for weight in _WEIGHTS if tested else ():
        hits = [top_k_hits(c.truth, c.baseline("frequency+cache", weight), KS) for c in distinct]
        rows += [(weight, *pair) for pair in zip(KS, np.mean(hits, axis=0), strict=True)]
    return pd.DataFrame(rows, columns=["weight", "k", "top_k_accuracy"])


def top_k_table(by_split: pd.DataFrame) -> pd.DataFrame:
    keys = [*TASK, "method", "n_measured"]
    groups, shared = by_split.groupby(keys), on_shared_splits(by_split, "method").groupby(keys)
    parts = [
        groups.agg(
            top_k_accuracy=(column, "mean"),
            test_cpus=("test_cpus", "mean"),
            splits=(column, "size"),
        ).assign(k=k, shared_top_k_accuracy=shared[column].mean())
        for k, column in zip(KS, _HITS, strict=True)
    ]
    return pd.concat(parts).reset_index().sort_values([*keys, "k"])


def agreement_table(by_split: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Predicted against true rankings. Repeated draws share a test set, so those are resampled."""
    keys, rows = [*TASK, "method", "n_measured"], []
    for key, own in by_split[by_split["method"] != "chance"].groupby(keys):
        row = {**dict(zip(keys, key, strict=True)), "splits": len(own)}
        test_sets = ["group", "test_set", *([] if row["n_measured"] else ["repetition"])]
        for name in ("footrule", "kendall_tau"):
            values = own.groupby(test_sets)[name].mean().dropna().to_numpy()
            low, high = bootstrap_interval(np.mean, values, seed=seed)
            row |= {name: own[name].mean(), f"{name}_low": low, f"{name}_high": high}
        rows.append(row)
    return pd.DataFrame(rows)
