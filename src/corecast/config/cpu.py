"""The config of the CPU study."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, PositiveInt, field_validator, model_validator

from corecast.config.base import Distinct, Section
from corecast.config.models import Dnn, Gbt, Gp, Lr, Model, Selection
from corecast.config.suites import CpuData
from corecast.cpu.models import MODELS

Case = Literal["new_cpu", "new_workload", "cross_suite", "next_generation"]


class Pair(Section):
    suite: str = Field(description="The suite whose workloads are predicted.")
    trained_on: str = Field(description="The suite that the model learns from.")


class Cpu(CpuData):
    cases: Annotated[list[Case], Distinct] = Field(
        list(get_args(Case)), description="The cases to evaluate."
    )
    models: Annotated[list[str], Distinct] = Field(
        list(MODELS), description="The models to evaluate."
    )
    repetitions: PositiveInt = Field(20, description="Random draws for each group.")
    measured: Annotated[list[PositiveInt], Distinct] = Field(
        [1, 5, 10, 50], min_length=1, description="On how many CPUs a new workload is measured."
    )
    test_sets: PositiveInt = Field(1, description="Fixed test sets for each new workload.")
    cross_suite_pairs: Annotated[list[Pair], Distinct] = Field(
        [], description="The directions of `cross_suite`; if empty, all of them."
    )
    never_test: list[str] = Field(
        [], description="CPUs to keep out of every test set, because they chose a setting."
    )
    advice_trials: int = Field(
        5, ge=1, description="Draws for each hidden workload in the evaluation of `rank`."
    )
    lr: Lr = Field(default_factory=Lr)
    dnn: Dnn = Field(default_factory=Dnn)
    gbt: Gbt = Field(default_factory=Gbt)
    gp: Gp = Field(default_factory=Gp)
    advisor: Model = Field(default_factory=Model)
    selection: Selection = Field(default_factory=Selection)

    def settings_of(self, model: str) -> Model:
        return getattr(self, model, None) or Model()

    @field_validator("models")
    @classmethod
    def _models_exist(cls, models: list[str]) -> list[str]:
        if unknown := [model for model in models if model not in MODELS]:
            raise ValueError(f"there is no model '{unknown[0]}'; choose from {', '.join(MODELS)}")
        return models

    @model_validator(mode="after")
    def _pairs_exist(self) -> Self:
        names = set(self.studied)
        for pair in self.cross_suite_pairs:
            if len({pair.suite, pair.trained_on} & names) < 2:
                raise ValueError(
                    f"cross_suite_pairs has {pair.suite} and {pair.trained_on}; "
                    f"name two different studied suites out of: {', '.join(sorted(names))}"
                )
        return self
