"""`predict` on planted results, for CPUs with and without siblings in a suite."""

import numpy as np
import pandas as pd
import planted
import pytest

from corecast import api
from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.building import market_of
from corecast.cpu.advice.machines import SIZE
from corecast.cpu.advice.predict import predict, published_or_fitted
from corecast.cpu.advice.siblings import from_siblings, processes_of
from corecast.cpu.advice.store import save_advisor
from corecast.cpu.models.base import make_model
from corecast.cpu.models.gaussian.suite import SuiteGP
from corecast.cpu.study.cases import INPUTS, known

CPUS = planted.catalog(120)
TESTED, HIDDEN = CPUS[:80], CPUS[80:]
SUITE = planted.suite(CPUS, noise=0.02)
TRAINING = SUITE[SUITE["cpu"].isin(TESTED["cpu"])]
TEST = SUITE[SUITE["cpu"].isin(HIDDEN["cpu"]) & (SUITE["sockets"] == 1)]


@pytest.fixture(scope="module")
def market():
    """Every CPU has scores in a chart, each with an error of the CPU's own, as a crowd's have."""
    laws = {"Single Thread": (1, 0, 0, 0), "CPU Mark": (1, 0, 0, 0.9)}
    chart = planted.suite(CPUS, laws, noise=0.03, name="chart")
    own = pd.Series(np.random.default_rng(0).lognormal(0, 0.1, len(CPUS)), CPUS["cpu"])
    chart["runtime"] *= chart["cpu"].map(own)
    return market_of(CPUS, [TRAINING, chart])


@pytest.fixture(scope="module")
def stored(market, tmp_path_factory):
    folder = tmp_path_factory.mktemp("predict")
    save_advisor(Advisor(market, synthetic=True), folder / "advisor")
    return folder


def rows_of(market, cpus):
    return cpus["cpu"].map(market.rows).to_numpy()


def test_hidden_cpus_are_within_a_tenth_of_gps_error_whatever_the_chart_says(stored):
    table = TEST.merge(api.predict(list(HIDDEN["cpu"]), suite="planted", results=stored))
    gp = make_model("gp", {}).fit(*known(TRAINING)).predict(table[INPUTS])
    of_gp = np.abs(np.log((1 + gp) / (1 + table["relative_runtime"]))).mean()
    assert len(table) == len(TEST)
    assert np.abs(np.log(table["estimate"] / table["runtime"])).mean() < 1.1 * of_gp
    assert 0.85 < table["runtime"].between(table["low"], table["high"]).mean() < 0.97


def test_an_unreleased_cpu_follows_the_planted_law(stored):
    specs = HIDDEN.assign(cpu=HIDDEN["cpu"].str.replace("Q1", "U9")).dropna(axis=1, how="all")
    table = api.predict(specs=specs.drop(columns="in_catalog"), suite="planted", results=stored)
    for workload, law in planted.LAWS.items():
        estimate = table["estimate"][table["workload"] == workload].to_numpy()
        assert np.abs(np.log(estimate / planted.true_seconds(specs, law))).median() < 0.02


def test_a_stored_advisor_answers_the_same_without_fitting(market, stored, monkeypatch):
    fresh = predict(market, rows_of(market, CPUS), None, 1, []).table
    monkeypatch.delattr(SuiteGP, "fit")
    table = api.predict(list(CPUS["cpu"]), results=stored)
    pd.testing.assert_frame_equal(table[fresh.columns], fresh, rtol=1e-6)


@pytest.mark.parametrize("workload", ["lookup", "solve"])
def test_compare_like_one_workload_agrees(stored, workload):
    names = [TESTED["cpu"].iloc[3], *HIDDEN["cpu"][:4]]
    seconds = api.predict(names, results=stored).query("workload == @workload")["estimate"]
    table = api.compare(names, like=workload, results=stored)
    np.testing.assert_allclose(table["relative_speed"], seconds.iloc[0] / seconds, rtol=1e-6)


def test_a_published_result_stands_and_one_thread_sees_no_second_socket(stored):
    run = TRAINING.query("workload == 'solve' and sockets == 2").iloc[0]
    names = [run["cpu"], HIDDEN.query("max_sockets == 2")["cpu"].iloc[0]]
    one, two = (
        api.predict(names, sockets=count, results=stored).set_index(["workload", "cpu"])
        for count in (1, 2)
    )
    assert two.loc[("solve", run["cpu"]), "estimate"] == pytest.approx(run["runtime"])
    np.testing.assert_allclose(one.loc["parse", "estimate"], two.loc["parse", "estimate"])


def test_nearly_all_of_a_cpu_is_nearly_as_fast_as_the_whole(market):
    """Both must come from the siblings, or the chart's error would open a step between them."""
    rows = rows_of(market, HIDDEN[HIDDEN["cores"] == 32])
    render = np.flatnonzero(market.workloads["workload"] == "render")
    part = pd.DataFrame([[1, 31, 62]] * len(rows), columns=SIZE)
    whole, nearly = (
        published_or_fitted(market, market.machines(rows, sizes), render).log_speed
        for sizes in (None, part)
    )
    np.testing.assert_allclose(whole - nearly, 0.9 * np.log(32 / 31), atol=0.01)


def test_a_design_that_never_ran_the_suite_is_placed_by_its_other_results():
    """Cedar is planted far above the trend, which only the chart's twin of `render` can show."""
    faster = SUITE["runtime"] / np.where(SUITE["microarchitecture"] == "Cedar", 1.5, 1)
    truth, is_new = SUITE.assign(runtime=faster), SUITE["microarchitecture"] == "Cedar"
    chart = truth[truth["workload"].isin(["parse", "render"])].assign(suite="chart")
    market = market_of(CPUS, [truth[~is_new], chart])
    rows = rows_of(market, CPUS[CPUS["microarchitecture"] == "Cedar"])
    table = predict(market, rows, "planted", 1, []).table.query("workload == 'render'")
    table = table.merge(truth[["cpu", "sockets", "workload", "runtime"]])
    assert np.abs(np.log(table["estimate"] / table["runtime"])).median() < 0.1
    assert table["runtime"].between(table["low"], table["high"]).mean() > 0.85


def test_siblings_say_nothing_of_a_segment_or_a_socket_count_that_they_lack(market):
    server = market.machines(rows_of(market, HIDDEN[HIDDEN["segment"] == "server"][:1]))
    asked = pd.concat([server, server.assign(segment="mobile"), server.assign(sockets=4.0)])
    render = np.flatnonzero(market.workloads["workload"] == "render")
    assert np.isfinite(from_siblings(market, asked, render)[0, :, 0]).tolist() == [1, 0, 0]


def test_programs_small_suites_and_tests_of_instances_have_no_process():
    programs = planted.suite(TESTED, planted.PROGRAMS, name="programs")
    small = planted.suite(CPUS[:10], name="small")
    marks = planted.suite(TESTED, {"CPU Mark": (1, 0, 0, 0.9)}, name="mark").assign(unit="score")
    cloud = planted.instances(), planted.instance_results()
    market = market_of(CPUS, [TRAINING, programs, small, marks], *cloud)
    with_one = [name for name in set(market.workloads["suite"]) if processes_of(market, name)]
    assert with_one == ["planted"]


def test_the_study_scores_what_predict_answers():
    model = make_model("advisor", {}).fit(*known(TRAINING))
    market = market_of(CPUS, [TRAINING])
    table = TEST.merge(predict(market, rows_of(market, HIDDEN), None, 1, []).table)
    reference = (table["runtime"] / (1 + table["relative_runtime"])).to_numpy()[:, None]
    studied = (1 + model.predict_interval(table[INPUTS])) * reference
    np.testing.assert_allclose(studied, table[["estimate", "low", "high"]], rtol=1e-3)
