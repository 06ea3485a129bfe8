"""Which jobs the phase study has, and what each of them depends on."""

from collections.abc import Callable
from typing import Any

from corecast.config.root import Config
from corecast.config.sources import Example
from corecast.errors import InputError
from corecast.jobs.groups import trace_folder
from corecast.paths import file_digest
from corecast.phases.classifiers import CLASSIFIERS, MANUAL
from corecast.phases.predictors import BASELINES, PREDICTORS, modules_of
from corecast.registry import module_of
from corecast.sources.local import expand

_LSTM_STEP_S, _OTHERS_S, _TRIES_IN_A_SEARCH = 0.007, 2, 4
"""Measured, for each classifier."""


class PhasePlan:
    def __init__(
        self, config: Config, traces: dict[str, str], digest: Callable[[str], str] = file_digest
    ) -> None:
        """`traces` has each trace's name by its folder name, which is what the methods take."""
        self.config, self.phases, self.traces, self._digest = config, config.phases, traces, digest
        self.labels: dict[str, str | Example] = {}
        for labels in self.phases.labels:
            if labels.trace not in traces.values():
                raise InputError(
                    f"phases.labels: no trace is called {labels.trace}. "
                    f"Name one of: {', '.join(traces.values())}."
                )
            file = labels.file
            self.labels[trace_folder(labels.trace)] = (
                _one_file(file) if isinstance(file, str) else file
            )
        self.predictors = [*BASELINES, *(p for p in PREDICTORS if p in self.phases.predictors)]
        self.fitted = [name for name in CLASSIFIERS if name in self.phases.classifiers]
        self.classifier_modules = [module_of(CLASSIFIERS[name]) for name in self.fitted]
        self.predictor_modules = [module for name in self.predictors for module in modules_of(name)]

    def example_labels(self, trace: str) -> list[str]:
        file = self.labels.get(trace)
        return [file.example] if isinstance(file, Example) else []

    def own_labels(self, trace: str) -> dict[str, str] | None:
        file = self.labels.get(trace)
        return {"path": file, "sha256": self._digest(file)} if isinstance(file, str) else None

    def classifiers(self, trace: str) -> list[str]:
        return [MANUAL] * (trace in self.labels) + self.fitted

    def protocol(self) -> dict[str, Any]:
        keys = {"history", "horizon", "max_windows", "max_transitions", "tune", "lstm_steps"}
        return {**self.phases.model_dump(include=keys), "seed": self.config.seed}

    def seconds(self) -> float:
        """To score the predictors on a trace of some ten thousand samples."""
        has_lstm = any("lstm" in name for name in self.predictors)
        each = _OTHERS_S + has_lstm * _LSTM_STEP_S * self.phases.lstm_steps
        return 5 + each * len(self.fitted) * (_TRIES_IN_A_SEARCH if self.phases.tune else 1)


def _one_file(pattern: str) -> str:
    first, *others = expand(pattern)
    if others:
        raise InputError(f"phases.labels: {pattern} matches several files. Name one.")
    return first
