import numpy as np
import planted
import pytest
from sklearn.linear_model import QuantileRegressor

from corecast.cpu.models import dnn
from corecast.cpu.models.encoding import PaperEncoder
from corecast.cpu.models.linear import LinearModel
from corecast.cpu.models.training_loop import Recipe, initial_weights, train
from corecast.cpu.study.cases import known
from corecast.tensorflow_setup import tensorflow


@pytest.mark.parametrize("l1", [0, 0.01])
def test_linear_model_reaches_the_optimum_of_a_linear_program(l1):
    rows, targets = known(planted.suite(laws={"solve": planted.LAWS["solve"]}, noise=0.05))
    model = LinearModel(l1=l1).fit(rows, targets)
    features = model.encoder_.machines(rows)
    # The pinball loss at the median is half the absolute error.
    exact = QuantileRegressor(alpha=l1 / 2).fit(features, targets)

    def loss(estimate, weights):
        return np.abs(estimate - targets).mean() + l1 * np.abs(weights).sum()

    optimum = loss(exact.predict(features), exact.coef_)
    assert loss(model.predict(rows), model.coef_) == pytest.approx(optimum, rel=0.01)


def test_encoder_standardizes_numbers_but_not_one_hot_columns():
    rows = planted.suite()
    encoder = PaperEncoder().fit(rows)
    columns = dict(zip(encoder.machine_features, encoder.transform(rows).T, strict=False))
    assert (columns["l3_mb"].mean(), columns["l3_mb"].std()) == pytest.approx((0, 1))
    assert len(set(columns["generation"])) == 3
    assert list(columns["segment: server"]) == list(rows["segment"] == "server")
    assert (encoder.transform(rows)[:, len(columns) :].sum(axis=1) == 1).all()


@pytest.mark.parametrize(
    "recipe",
    [
        Recipe("tanh", "rmsprop", 0.01, "output"),
        Recipe("relu", "adam", 0.001, "all"),
        Recipe("sigmoid", "sgd", 0.0, "output"),
    ],
)
def test_compiled_loop_takes_the_same_steps_as_keras(recipe):
    keras, rng = tensorflow().keras, np.random.default_rng(0)
    features, targets = rng.normal(size=(96, 5)), rng.normal(size=96)
    start = initial_weights([5, 7, 7, 1], rng)
    penalty = keras.regularizers.L1(recipe.l1)
    hidden = {"kernel_regularizer": penalty if recipe.l1_layers == "all" else None}
    layers = [keras.layers.Dense(7, recipe.activation, **hidden) for _ in range(2)]
    network = keras.Sequential(
        [keras.Input((5,)), *layers, keras.layers.Dense(1, kernel_regularizer=penalty)]
    )
    network.set_weights(start)
    optimizer = {"class_name": recipe.optimizer, "config": {"learning_rate": 0.01}}
    network.compile(keras.optimizers.get(optimizer), "mae")
    network.fit(features, targets, batch_size=8, shuffle=False, verbose=0)

    ours = train(start, recipe, features, targets, np.arange(96).reshape(12, 8), np.full(12, 0.01))
    for mine, theirs in zip(ours, network.get_weights(), strict=True):
        np.testing.assert_allclose(mine, theirs, atol=1e-4)
    assert np.abs(ours[-2] - start[-2]).max() > 1e-3


def test_a_cap_trades_steps_for_a_higher_learning_rate(monkeypatch):
    rows, targets = known(planted.suite()[:64])
    monkeypatch.setattr(dnn.DeepNetwork, "_train", lambda *arguments: arguments[-1])
    for cap, steps, rate in [(0, 200, 0.001), (900, 200, 0.001), (50, 50, 0.002)]:
        model = dnn.DeepNetwork(epochs=100, max_steps=cap).fit(rows, targets)
        assert list(model.weights_) == pytest.approx([rate] * steps)
