import pandas as pd
import planted
import pytest

from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.building import market_of
from corecast.cpu.advice.store import save_advisor


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    """A model of 60 synthetic CPUs, of which the last 12 were never benchmarked, and instances."""
    folder, cpus = tmp_path_factory.mktemp("planted"), planted.catalog()
    suite = planted.suite(cpus[:48])
    scores = planted.suite(cpus[:48], {"points": (0.8, 0.1, 0.1, 0)}, name="scored")
    suites = [suite, scores.assign(unit="score")]
    market = market_of(cpus, suites, planted.instances(), planted.instance_results())
    save_advisor(Advisor(market, synthetic=True), folder / "advisor")
    return folder


@pytest.fixture(scope="session")
def with_programs(tmp_path_factory):
    """Synthetic results under the names of real programs, on CPUs with every kind of price."""
    folder, cpus = tmp_path_factory.mktemp("programs"), planted.catalog()
    kinds = pd.Series(["last seen", "street", "list", "street"] * 15)
    cpus = cpus.assign(
        price_kind=kinds, launch_year=cpus["launch_year"].mask(cpus["launch_year"] < 2019, 2016)
    )
    charts = planted.suite(cpus, planted.CHARTS, name="chart")
    programs = planted.suite(cpus, planted.PROGRAMS, noise=0.03, name="programs")
    save_advisor(Advisor(market_of(cpus, [charts, programs]), synthetic=True), folder / "advisor")
    return folder


@pytest.fixture(scope="session")
def joined(tmp_path_factory):
    """Synthetic CPUs and instances, with two benchmarks that ran on both."""
    folder, cpus = tmp_path_factory.mktemp("joined"), planted.catalog()
    charts = planted.suite(cpus, planted.CHARTS, name="chart").assign(unit="score")
    suites = [charts, planted.suite(cpus)]
    scores = planted.instance_results()
    scores["score"] *= planted.GHZ_OF_AN_INSTANCE / 1e6
    market = market_of(cpus, suites, planted.instances(), scores)
    save_advisor(Advisor(market, synthetic=True), folder / "advisor")
    return folder
