"""The jobs of the CPU study that a config asks for, and the spec of each."""

from itertools import permutations
from math import ceil

from corecast.config.root import Config
from corecast.cpu.models import MODELS
from corecast.cpu.study import BY_WORKLOAD
from corecast.jobs.rerun import spec
from corecast.registry import module_of

# Measured seconds for a fit and for one draw of a new workload; for `dnn`, an epoch and a step.
_SECONDS = {"lr": (0.2, 0.2), "gbt": (1, 1), "gp": (8, 0.1), "dnn": (0.06, 0.0001)}
_GROUPS = 50
_MARGIN = 2


class CpuJobs:
    def __init__(self, config: Config) -> None:
        self.cpu, self.seed = config.cpu, config.seed

    def tasks(self) -> list[str]:
        """`CASE/SUITE/TRAINED_ON` for each evaluation."""
        names = self.cpu.studied
        pairs = [(pair.suite, pair.trained_on) for pair in self.cpu.cross_suite_pairs]
        within, across = [(name, name) for name in names], pairs or list(permutations(names, 2))
        return [
            f"{case}/{suite}/{trained_on}"
            for case in self.cpu.cases
            for suite, trained_on in (across if case == "cross_suite" else within)
        ]

    def parts(self) -> list[str]:
        """`MODEL.JOB` for each job of a task."""
        return [
            f"{model}.{job}"
            for model in self.cpu.models
            for job in range(self.cpu.settings_of(model).jobs)
        ]

    def splits(self, case: str) -> str:
        draws: dict[str, object] = {}
        if case != "next_generation":
            draws["repetitions"] = self.cpu.repetitions
        if case in BY_WORKLOAD:
            draws |= {"sizes": sorted(self.cpu.measured), "test_sets": self.cpu.test_sets}
        return spec(
            "cpu_splits", seed=self.seed, never_test=sorted(self.cpu.never_test), draws=draws
        )

    def predict(self, case: str, model: str) -> str:
        settings = self.cpu.settings_of(model)
        arguments = settings.arguments()
        if case not in BY_WORKLOAD:
            arguments.pop("fine_tune_steps", None)
        return spec(
            "cpu_predict",
            modules=[module_of(MODELS[model])],
            seed=self.seed,
            arguments=arguments,
            **settings.model_dump(include={"repetitions", "test_sets", "jobs"}),
        )

    def minutes(self, case: str, model: str) -> int:
        """A time limit for one prediction job, on a suite as large as the largest public one."""
        settings, dnn = self.cpu.settings_of(model), self.cpu.dnn
        repetitions = min(settings.repetitions or self.cpu.repetitions, self.cpu.repetitions)
        fit_s, draw_s = _SECONDS.get(model, (60, 60))
        if model == "dnn":
            size = max(1, dnn.layers * dnn.width**2 / 30_000)
            fit_s *= dnn.epochs * size
            draw_s = draw_s * dnn.fine_tune_steps * size or fit_s
        if case in BY_WORKLOAD:
            draws = (
                repetitions * len(self.cpu.measured) * (settings.test_sets or self.cpu.test_sets)
            )
            seconds = ceil(_GROUPS / settings.jobs) * (fit_s + draws * draw_s)
        else:
            fits = _GROUPS // 2 * (repetitions if case == "new_cpu" else 1)
            seconds = ceil(fits / settings.jobs) * fit_s
        return 5 + ceil(_MARGIN * seconds / 60)

    def candidate(self) -> str:
        return spec(
            "selection_candidate",
            seed=self.seed,
            current=self.cpu.dnn.arguments(),
            grid=self.cpu.selection.model_dump(exclude={"candidates"}),
        )
