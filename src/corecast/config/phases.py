"""The config of the phase study."""

from collections.abc import Collection
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from corecast.config.base import Distinct, Section
from corecast.config.sources import Example, Source
from corecast.phases.classifiers import CLASSIFIERS
from corecast.phases.predictors import PREDICTORS


def _one_of(known: Collection[str]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in known:
            raise ValueError(f"should be one of {', '.join(known)}")
        return name

    return AfterValidator(check)


class Labels(Section):
    trace: str = Field(description="The trace's name: its file's, without folder and ending.")
    file: str | Example = Field(
        description="A table with the columns `phase` and `interval` or `time_s`."
    )


class Phases(Section):
    traces: list[Source] = Field(
        default_factory=list, description="Counter traces. Each file is studied on its own."
    )
    labels: list[Labels] = Field(
        default_factory=list,
        description="Your own phase labels. A trace that has some gets the `manual` classifier.",
    )
    classifiers: Annotated[list[Annotated[str, _one_of(CLASSIFIERS)]], Distinct] = Field(
        list(CLASSIFIERS), min_length=1, description="The classifiers to compare."
    )
    predictors: Annotated[list[Annotated[str, _one_of(PREDICTORS)]], Distinct] = Field(
        list(PREDICTORS),
        description="The predictors to compare: window predictors, and NEXT_PHASE+DURATION pairs. "
        "The baselines always run. Those with `lstm` take most of the time.",
    )
    phase_count: int | None = Field(
        None,
        ge=2,
        le=32,
        description="A fixed number of phases for every classifier but `table`. "
        "By default each chooses its own.",
    )
    history: int = Field(20, ge=1, le=100, description="Samples that `dt`, `svm` and `lstm` see.")
    horizon: int = Field(20, ge=1, le=100, description="Samples that a window forecast covers.")
    tune: bool = Field(
        False,
        description="Search each predictor's hyperparameters on the validation part, instead of "
        "taking the paper's.",
    )
    max_windows: int = Field(
        20_000, ge=100, description="Cap on a window predictor's training windows, drawn at random."
    )
    max_transitions: int = Field(
        5_000, ge=50, description="Cap on a change predictor's training transitions, likewise."
    )
    lstm_steps: int = Field(
        3_000, ge=1, description="Cap on an LSTM's training steps, each on 32 examples."
    )

    @model_validator(mode="after")
    def _labels_are_usable(self) -> Self:
        traces = [labels.trace for labels in self.labels]
        if twice := [trace for trace in traces if traces.count(trace) > 1]:
            raise ValueError(f"labels names the trace {twice[0]} twice; remove one")
        real = not all(isinstance(source, Example) for source in self.traces)
        if real and any(isinstance(labels.file, Example) for labels in self.labels):
            raise ValueError("the example's labels fit only its own traces; remove them")
        return self
