"""The jobs of the CPU study that a config asks for, and the settings of each.

One job takes a model through all cases that need a single suite, since loading a model's library
can take longer than a small case. `cross_suite` has jobs of its own, as it needs two suites.
"""

import math
from itertools import permutations
from typing import Any

from corecast.config.root import Config
from corecast.cpu.study import ACROSS, BY_WORKLOAD

_SECONDS = {"lr": (0.05, 0.01), "gbt": (1, 0.03), "gp": (1, 0.05), "dnn": (0.06, 0.0001)}
_SECONDS |= {"advisor": (1, 0.05)}
"""Measured, for a fit and for one draw of a new workload; for `dnn`, an epoch and a step."""
_WORKLOADS, _GENERATIONS = 32, 25
"""The most that a public suite has."""
_PAPER_WEIGHTS = 30_000
_SHORTEST_JOB_S = 30
"""Each job loads its libraries, and across suites it repeats the first fit."""


class CpuJobs:
    def __init__(self, config: Config) -> None:
        self.cpu, self.seed = config.cpu, config.seed
        self.cases = [case for case in self.cpu.cases if case != ACROSS]
        """Those within one suite."""

    def tasks(self) -> list[str]:
        """`CASE/SUITE/TRAINED_ON` for each evaluation."""
        names = self.cpu.studied
        pairs = [(pair.suite, pair.trained_on) for pair in self.cpu.cross_suite_pairs]
        within, across = [(name, name) for name in names], pairs or list(permutations(names, 2))
        return [
            f"{case}/{suite}/{trained_on}"
            for case in self.cpu.cases
            for suite, trained_on in (across if case == ACROSS else within)
        ]

    def parts(self, cases: list[str]) -> list[str]:
        """`MODEL.JOB` for each job of these cases on a suite."""
        return [
            f"{model}.{job}" for model in self.cpu.models for job in range(self.jobs(cases, model))
        ]

    def splits(self, model: str | None = None) -> dict[str, Any]:
        """The arguments of `draw_splits`. A model may take only the first draws."""
        draws = {"repetitions": self.cpu.repetitions, "test_sets": self.cpu.test_sets}
        if model:
            own = self.cpu.settings_of(model)
            draws = {name: min(count, getattr(own, name) or count) for name, count in draws.items()}
        shared = {"seed": self.seed, "never_test": sorted(self.cpu.never_test)}
        return {**shared, **draws, "sizes": sorted(self.cpu.measured)}

    def seconds(self, cases: list[str], model: str) -> float:
        """For one prediction job, on a suite as large as the largest public one."""
        return 5 + self._work_s(cases, model) / self.jobs(cases, model)

    def jobs(self, cases: list[str], model: str) -> int:
        worthwhile = int(self._work_s(cases, model) / _SHORTEST_JOB_S)
        return max(1, min(self.cpu.settings_of(model).jobs, worthwhile))

    def _work_s(self, cases: list[str], model: str) -> float:
        own, dnn = self.splits(model), self.cpu.dnn
        fit_s, draw_s = _SECONDS.get(model, (60, 60))
        if model == "dnn":
            size = max(1, dnn.layers * dnn.width**2 / _PAPER_WEIGHTS)
            fit_s = size * min(fit_s * dnn.epochs, draw_s * dnn.max_steps or math.inf)
            draw_s = draw_s * dnn.fine_tune_steps * size or fit_s
        if model == "gbt" and not self.cpu.gbt.fine_tune_trees:
            draw_s = fit_s
        draws = own["repetitions"] * len(own["sizes"]) * own["test_sets"] * _WORKLOADS
        fits = {
            "new_cpu": _GENERATIONS * own["repetitions"],
            "next_generation": _GENERATIONS,
            "new_workload": _WORKLOADS,
            ACROSS: 1,
        }
        return sum(fits[case] * fit_s + (case in BY_WORKLOAD) * draws * draw_s for case in cases)
