"""Seeded splits by whole CPUs, which every model shares.

Each draw has its own seed, made from what the draw is for. So more repetitions, test sets or sizes
only add splits.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from corecast.seeds import derive_seed
from corecast.tables import Schema, conform

SPLIT_KEY: Schema = {"group": str, "test_set": int, "n_measured": int, "repetition": int}
SPLITS: Schema = {**SPLIT_KEY, "role": str, "cpu": str}

NEW_CPU_SHARE = 0.1
NEW_WORKLOAD_SHARE = 0.2
"""The test shares of the CPUs. The first is the paper's, which gives none for the second."""
_FEWEST_IN_A_GENERATION = 3
_FEWEST_TO_LEARN_FROM = 5
_FEWEST_EARLIER = 15


@dataclass(frozen=True)
class Split:
    group: str
    """The microarchitecture or the workload that is held out."""
    test: tuple[str, ...]
    given: tuple[str, ...]
    """The CPUs to train on or, for a new workload, those on which it was measured."""
    test_set: int = 0
    n_measured: int = 0
    repetition: int = 0

    @property
    def key(self) -> dict[str, str | int]:
        return {name: getattr(self, name) for name in SPLIT_KEY}


@dataclass(frozen=True)
class Skip:
    reason: str
    group: str = ""
    n_measured: int = 0


@dataclass(frozen=True)
class Splitter:
    """Draws the splits of one suite. The reference CPU is never tested."""

    measurements: pd.DataFrame
    seed: int = 0
    never_test: Sequence[str] = ()

    def new_cpu(self, repetitions: int) -> Iterator[Split | Skip]:
        """Case 1: a tenth of one microarchitecture's CPUs."""
        everyone = set(self.measurements["cpu"])
        for name, rows in self.measurements.groupby("microarchitecture"):
            size, testable = rows["cpu"].nunique(), self._testable(rows)
            count = min(max(1, round(NEW_CPU_SHARE * size)), len(testable))
            if size < _FEWEST_IN_A_GENERATION or not count:
                yield Skip(f"too few CPUs: {size}, of which {len(testable)} may be tested", name)
            elif len(everyone) - count < _FEWEST_TO_LEARN_FROM:
                yield Skip(f"the suite has only {len(everyone)} CPUs", name)
            else:
                for repetition in range(repetitions):
                    test = self._shuffled(testable, "new_cpu", name, repetition)[:count]
                    given = _ordered(everyone - set(test))
                    yield Split(name, _ordered(test), given, repetition=repetition)

    def new_workload(
        self, repetitions: int, sizes: Sequence[int], test_sets: int = 1
    ) -> Iterator[Split | Skip]:
        """Cases 2 and 3: a fixed fifth of a workload's CPUs, and draws from the others."""
        for name, rows in self.measurements.groupby("workload"):
            others = set(rows.loc[~rows["reference_cpu"], "cpu"])
            testable = self._testable(rows)
            count = min(max(1, round(NEW_WORKLOAD_SHARE * len(others))), len(testable))
            left = len(others) - count if count else 0
            for size in (size for size in sizes if size > left):
                yield Skip(f"too few CPUs: {left} are left beside the test set", name, size)
            for test_set in range(test_sets):
                test = _ordered(self._shuffled(testable, "test_set", name, test_set)[:count])
                for repetition in range(repetitions):
                    pool = self._shuffled(others - set(test), "draw", name, test_set, repetition)
                    for size in (size for size in sizes if size <= left):
                        yield Split(name, test, _ordered(pool[:size]), test_set, size, repetition)

    def next_generation(self) -> Iterator[Split | Skip]:
        """A whole microarchitecture, from the CPUs launched before its first."""
        # The date of a CPU that no catalog has is a guess. So it counts as the last of its kind,
        # and sets the cut only where nothing else can.
        dated = self.measurements["launch_year"].where(self.measurements["in_catalog"])
        kinds = self.measurements["microarchitecture"]
        launches = dated.fillna(self.measurements["launch_year"].groupby(kinds).transform("max"))
        for name, rows in self.measurements.groupby("microarchitecture"):
            first = dated[rows.index].min()
            first = rows["launch_year"].min() if np.isnan(first) else first
            earlier = set(self.measurements.loc[(launches < first) & (kinds != name), "cpu"])
            if np.isnan(first):
                yield Skip("its launch date is unknown", name)
            elif len(earlier) < _FEWEST_EARLIER:
                yield Skip(f"only {len(earlier)} CPUs were launched before it", name)
            elif test := self._testable(rows):
                yield Split(name, _ordered(test), _ordered(earlier))
            else:
                yield Skip("none of its CPUs may be tested", name)

    def _testable(self, rows: pd.DataFrame) -> set[str]:
        return set(rows.loc[~rows["reference_cpu"], "cpu"]) - set(self.never_test)

    def _shuffled(self, cpus: set[str], *purpose: object) -> list[str]:
        rng = np.random.default_rng(derive_seed(self.seed, *purpose))
        names = sorted(cpus)
        return [names[position] for position in rng.permutation(len(names))]


def _ordered(cpus: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(cpus))


def splits_to_table(splits: Iterable[Split]) -> pd.DataFrame:
    rows = [
        {**split.key, "role": role, "cpu": getattr(split, role)}
        for split in splits
        for role in ("test", "given")
    ]
    return conform(pd.DataFrame(rows, columns=list(SPLITS)).explode("cpu"), SPLITS)
