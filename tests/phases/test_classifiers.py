from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import adjusted_rand_score

from corecast.example import traces, write_example
from corecast.phases.classifiers import CLASSIFIERS
from corecast.phases.classifiers.table import follow
from corecast.phases.classifiers.viterbi import best_path, path_costs
from corecast.phases.classify import classify, label, label_table
from corecast.phases.explain.describe import describe
from corecast.phases.features import cpi_of
from corecast.phases.metrics import mean_duration
from corecast.phases.samples import read_samples, select_samples
from corecast.registry import load

PLANTED = np.tile(np.repeat([0, 2, 1], [40, 20, 40]), 6)


@pytest.fixture(scope="module", params=["solver.csv", "encoder.dat"])
def example(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("example") / request.param
    write_example(f"traces/{request.param}", path)
    return read_samples(path, path.name).samples, getattr(traces, path.stem.upper()).planted()


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_the_examples_planted_phases_are_recovered(example, classifier):
    samples, planted = example
    assert list(samples["interval"]) == list(np.flatnonzero(planted != traces.IDLE))
    # 2kmeans cuts runs at its windows' edges, and may spend a further phase on the remains.
    # jump's causal labels wait for a second sample before they change.
    floors = {"2kmeans": (0.65, 0.65), "jump": (0.99, 0.93)}.get(classifier, (0.99, 0.99))
    for labelling, least in zip(classify(samples, classifier), floors, strict=True):
        assert adjusted_rand_score(planted[samples["interval"]], labelling.labels) >= least


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_contract(trace, classifier):
    samples = select_samples(trace(PLANTED)).samples
    model, twin = (load(CLASSIFIERS[classifier])(phases=3, random_state=7) for _ in range(2))
    features, cpi = model.features(samples, len(samples)), cpi_of(samples)
    assert model.fit(features, cpi) is model
    labels = model.hindsight(features)
    assert adjusted_rand_score(PLANTED, labels) == 1
    assert np.array_equal(twin.fit(features, cpi).hindsight(features), labels)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_flat_trace_with_only_cycles_and_instructions_has_one_phase(trace, classifier):
    samples = select_samples(
        trace(np.zeros(120, int), noise=0).drop(columns="cache-misses")
    ).samples
    assert len(set(label(samples, classifier, 120, None, 0).labels)) == 1


def test_jump_holds_on_to_phases_in_noise_that_scatters_gmm(trace):
    planted = np.tile(np.repeat([0, 1], 100), 8)
    samples = select_samples(trace(planted, noise=0.25).drop(columns="cache-misses")).samples
    jump, gmm = (label(samples, name, len(samples), None, 0).labels for name in ("jump", "gmm"))
    assert mean_duration(jump) > 5 * mean_duration(gmm)
    assert adjusted_rand_score(planted, jump) > 0.85 > adjusted_rand_score(planted, gmm)


@given(arrays(int, (3, 5), elements=st.integers(0, 9)), arrays(int, 3, elements=st.integers(0, 6)))
def test_the_path_is_the_cheapest_of_all(losses, prices):
    def cost(path):
        return losses[path, range(5)].sum() + sum(prices[b] for a, b in pairwise(path) if a != b)

    path = best_path(path_costs(losses, prices), prices)
    assert cost(path) == min(map(cost, product(range(3), repeat=5)))


def test_blocks_give_the_costs_of_a_plain_loop():
    losses, prices = np.random.default_rng(0).integers(0, 3, (3, 700)), np.array([40, 9, 25])
    previous = np.zeros(3, int)
    for loss, found in zip(losses.T, path_costs(losses, prices).T, strict=True):
        previous = np.minimum(previous, prices) + loss
        previous -= previous.min()
        assert list(found) == list(previous)


def test_leader_follower_by_hand():
    # The first entry moves to 0.45, which brings 1.4 within reach. 3 is not, and starts an entry.
    assert list(follow(np.array([[0], [0.9], [1.4], [3], [0.5]]), 1)) == [0, 0, 0, 1, 0]


def test_each_phase_is_described(trace):
    table = trace(PLANTED, noise=0)
    table.loc[PLANTED == 2, ["duration_s", "cycles", "instructions", "cache-misses"]] *= 6
    samples = select_samples(table).samples
    whole, online = classify(samples, "jump")
    found = describe(samples, label_table(samples, whole, online)["phase"].to_numpy(), whole)
    assert list(found.phases["cpi"]) == pytest.approx([0.5, 1, 2])
    assert list(found.phases["share"]) == pytest.approx([0.2, 0.2, 0.6])
    assert list(found.phases["mean_duration"]) == [40, 40, 20]
    assert list(PLANTED[found.phases["representative_interval"]]) == [0, 1, 2]
    misses = found.signatures[found.signatures["event"] == "cache-misses"]
    assert list(misses["per_1000_instructions"]) == pytest.approx([1, 8, 3])
    # Instructions are 2:1:1.5, so the whole trace has (2 * 1 + 8 + 1.5 * 3) / 4.5 misses.
    assert list(found.phases["instruction_share"]) == pytest.approx([4 / 9, 2 / 9, 3 / 9])
    assert found.phases["signature"][1] == "cache-misses x2.48"
