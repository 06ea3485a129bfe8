import pandas as pd
import planted
import pytest

from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.cloud_market import CloudMarket
from corecast.cpu.advice.cpu_market import CpuMarket
from corecast.cpu.advice.store import save_advisor


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    """A model of 60 synthetic CPUs, of which the last 12 were never benchmarked, and instances."""
    folder, cpus = tmp_path_factory.mktemp("planted"), planted.catalog()
    suite = planted.suite(cpus[:48])
    scores = planted.suite(cpus[:48], {"points": (0.8, 0.1, 0.1, 0)}, name="scored")
    market = CpuMarket.of_suites(cpus, [suite, scores.assign(unit="score")])
    cloud = CloudMarket.of_results(planted.instances(), planted.instance_results())
    save_advisor(Advisor(market, cloud, synthetic=True), folder / "advisor")
    return folder


@pytest.fixture(scope="session")
def with_programs(tmp_path_factory):
    """Synthetic results under the names of real programs, on CPUs with every kind of price."""
    folder, cpus = tmp_path_factory.mktemp("programs"), planted.catalog()
    kinds = pd.Series(["last seen", "street", "list", "street"] * 15)
    cpus = cpus.assign(
        price_kind=kinds, launch_year=cpus["launch_year"].mask(cpus["launch_year"] < 2019, 2016)
    )
    charts = planted.suite(
        cpus, {"Single Thread": (1, 0, 0, 0), "CPU Mark": (1, 0, 0, 0.9)}, name="chart"
    )
    programs = planted.suite(cpus, planted.PROGRAMS, noise=0.03, name="programs")
    save_advisor(
        Advisor(CpuMarket.of_suites(cpus, [charts, programs]), None, True), folder / "advisor"
    )
    return folder
