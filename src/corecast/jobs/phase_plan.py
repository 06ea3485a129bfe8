"""Which jobs the phase study has, and what each of them depends on."""

from typing import Any

from corecast.config.root import Config
from corecast.config.sources import Example
from corecast.errors import InputError
from corecast.jobs.groups import trace_folder
from corecast.phases.classifiers import CLASSIFIERS, MANUAL
from corecast.phases.predictors import BASELINES, PREDICTORS, modules_of, needs_tensorflow
from corecast.registry import module_of
from corecast.sources.local import expand
from corecast.sources.manifest import file_digest

Settings = dict[str, Any]

_LSTM_STEP_S, _OTHERS_S, _TRIES_IN_A_SEARCH = 0.007, 2, 4
"""Measured, for each classifier."""


class PhasePlan:
    def __init__(self, config: Config, traces: dict[str, str]) -> None:
        """`traces` has each trace's name by its folder name, which is what the methods take."""
        self.config, self.phases, self.traces = config, config.phases, traces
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
        # TensorFlow is slow to load, so the predictors that need it share a job of their own.
        self.batches: dict[str, list[str]] = {}
        for name in self.predictors:
            self.batches.setdefault("lstm" if needs_tensorflow(name) else "others", []).append(name)
        self.fitted = [name for name in CLASSIFIERS if name in self.phases.classifiers]

    def classifiers(self, trace: str) -> list[str]:
        return [MANUAL, *self.fitted] if trace in self.labels else self.fitted

    def example_labels(self, trace: str) -> list[str]:
        file = self.labels.get(trace)
        return [file.example] if isinstance(file, Example) else []

    def label(self, trace: str) -> Settings:
        file = self.labels[trace]
        own = {"file": file, "sha256": file_digest(file)} if isinstance(file, str) else {}
        return {"trace": self.traces[trace], "classifiers": [MANUAL], **own}

    def classify(self, trace: str) -> Settings:
        return {
            "modules": [module_of(CLASSIFIERS[name]) for name in self.fitted],
            "trace": self.traces[trace],
            "classifiers": self.fitted,
            "phases": self.phases.phase_count,
            "seed": self.config.seed,
        }

    def forecast(self, trace: str, batch: str) -> Settings:
        keys = {"history", "horizon", "max_windows", "max_transitions", "tune"}
        protocol = self.phases.model_dump(
            include=keys | {"lstm_steps"} if batch == "lstm" else keys
        )
        return {
            "modules": sorted({m for name in self.batches[batch] for m in modules_of(name)}),
            "trace": self.traces[trace],
            "classifiers": self.classifiers(trace),
            "predictors": self.batches[batch],
            "protocol": {**protocol, "seed": self.config.seed},
        }

    def seconds(self, batch: str) -> float:
        """For a batch of predictors on a trace of some ten thousand samples."""
        each = _LSTM_STEP_S * self.phases.lstm_steps if batch == "lstm" else _OTHERS_S
        return 5 + each * len(self.fitted) * (_TRIES_IN_A_SEARCH if self.phases.tune else 1)


def _one_file(pattern: str) -> str:
    first, *others = expand(pattern)
    if others:
        raise InputError(f"phases.labels: {pattern} matches several files. Name one.")
    return first
