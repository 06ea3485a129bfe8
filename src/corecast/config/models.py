"""The config of each CPU model. Fields beyond those of `Model` are the estimator's arguments."""

from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from corecast.config.base import Section

Activation = Literal["tanh", "relu", "sigmoid"]
Optimizer = Literal["rmsprop", "adam", "sgd"]
L1Layers = Literal["output", "all"]


class Model(Section):
    repetitions: PositiveInt | None = Field(
        None, description="Take only the first so many of the shared repetitions."
    )
    test_sets: PositiveInt | None = Field(
        None, description="Take only the first so many of the shared test sets."
    )
    jobs: PositiveInt = Field(
        1,
        le=1000,
        description="Most jobs for each suite, and for each pair of suites. It changes no result.",
    )

    def arguments(self) -> dict[str, Any]:
        return self.model_dump(exclude=set(Model.model_fields))


class Lr(Model):
    l1: NonNegativeFloat = Field(0.01, description="Weight of the L1 penalty.")


class Dnn(Model):
    jobs: PositiveInt = Field(8, le=1000, description=Model.model_fields["jobs"].description)
    layers: PositiveInt = Field(3, description="Hidden layers.")
    width: PositiveInt = Field(100, description="Units in each hidden layer.")
    learning_rate: PositiveFloat = Field(0.001, description="The optimizer's step size.")
    epochs: PositiveInt = Field(300, description="Passes over the training rows.")
    activation: Activation = Field("tanh", description="Of the hidden layers.")
    optimizer: Optimizer = Field("rmsprop", description="With the defaults of Keras.")
    l1: NonNegativeFloat = Field(0.01, description="Weight of the L1 penalty.")
    l1_layers: L1Layers = Field("output", description="Which layers the penalty acts on.")
    batch_size: PositiveInt = Field(32, description="Rows in each step.")
    decay: bool = Field(
        False, description="Let the learning rate fall to zero, which needs far fewer epochs."
    )
    max_steps: NonNegativeInt = Field(
        0,
        description="Cap on a fit's steps, for large suites. The learning rate rises by the root "
        "of the cut. 0 is no cap.",
    )
    fine_tune_steps: NonNegativeInt = Field(
        500,
        description="For a new workload, steps of fine-tuning on each draw; 0 trains anew, as the "
        "paper does.",
    )


class Gbt(Model):
    trees: PositiveInt = Field(100, description="Boosting rounds.")
    learning_rate: PositiveFloat = Field(0.25, description="Shrinkage of each tree.")
    fine_tune_trees: NonNegativeInt = Field(
        30, description="For a new workload, further trees for each draw; 0 trains anew."
    )


class Gp(Model):
    sample_size: int = Field(
        600, ge=50, le=3000, description="Training configurations that set the hyperparameters."
    )


class Selection(Section):
    candidates: PositiveInt = Field(
        24, description="Points of the grid to try, the current `dnn` settings among them."
    )
    layers: list[PositiveInt] = Field([1, 2, 3, 4], min_length=1, description="Values to sweep.")
    width: list[PositiveInt] = Field([30, 100, 200], min_length=1, description="Values to sweep.")
    learning_rate: list[PositiveFloat] = Field(
        [0.0003, 0.001, 0.003], min_length=1, description="Values to sweep."
    )
    epochs: list[PositiveInt] = Field([100, 300], min_length=1, description="Values to sweep.")
    activation: list[Activation] = Field(
        ["tanh", "relu"], min_length=1, description="Values to sweep."
    )
    optimizer: list[Optimizer] = Field(
        ["rmsprop", "adam"], min_length=1, description="Values to sweep."
    )
    l1: list[NonNegativeFloat] = Field(
        [0, 0.001, 0.01], min_length=1, description="Values to sweep."
    )
    l1_layers: list[L1Layers] = Field(
        ["output", "all"], min_length=1, description="Values to sweep."
    )
