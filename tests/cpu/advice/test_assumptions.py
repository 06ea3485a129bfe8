"""What a ranking assumes of the machine around a CPU, and of the size that a program needs."""

import numpy as np
import pandas as pd
import planted
import pytest

from corecast import api
from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.building import market_of
from corecast.cpu.advice.store import save_advisor
from corecast.cpu.data.programs import programs
from corecast.facts import facts

CPUS = planted.catalog(30)
CPUS.loc[:2, ["segment", "socket", "tdp_w", "load_w", "price_usd"]] = [
    ["server", "AM5", 65, 200, 500],
    ["desktop", "STR5", 300, np.nan, 3000],
    ["desktop", "AM5", 65, 65, 400],
]
CPUS.loc[3, ["cpu", "segment"]] = ["Apple M4 10-core", "mobile"]
CPUS.loc[3:, "price_usd"] = np.nan


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Instances of 1 GB a vCPU and more, with a family that is named like AWS's throttled ones."""
    folder, laws = tmp_path_factory.mktemp("assumed"), planted.CHARTS | planted.PROGRAMS
    laws |= {"rocksdb": (1, 0, 0, 0.5), "sqlite-speedtest": (1, 0, 0, 0)}
    suite = planted.suite(CPUS, laws, name="chart").assign(unit="score")
    instances, scores = (
        table.assign(instance=table["instance"].str.replace("gnu.", "gnu-flex."))
        for table in (planted.instances(), planted.instance_results())
    )
    scores["score"] *= planted.GHZ_OF_AN_INSTANCE / 1e6
    # The cheapest by far, with much memory and one vCPU.
    tiny = instances[:1].assign(instance="ant.1x", vcpus=1, cores=1, memory_gb=16)
    instances = pd.concat([instances, tiny.assign(price_usd_per_hour=0.001)], ignore_index=True)
    market = market_of(CPUS, [suite], instances, scores)
    save_advisor(Advisor(market, synthetic=True), folder / "advisor")
    return folder


def test_value_counts_the_platform_of_the_socket_and_says_so(results):
    table = api.rank(like="compile", by="dollar", candidates=list(CPUS["cpu"][:2]), results=results)
    assert table.set_index("price_usd")["system_usd"].to_dict() == {500: 1100, 3000: 5000}
    assert "socket: $2,000 workstation, $600 desktop." in " ".join(table.attrs["remarks"])


def test_watts_are_those_under_load(results):
    asked = {"like": "compile", "by": "watt", "candidates": list(CPUS["cpu"][:3])}
    table = api.rank(**asked, results=results).sort_values("cpu")
    watts = table[["tdp_w", "load_w", "system_w"]].to_numpy().tolist()
    assert watts == [[65, 200, 260], [300, 300, 420], [65, 65, 125]]
    cool = api.rank(**asked, filters=api.Filters(max_watts=65), results=results)
    assert list(cool["cpu"]) == [CPUS["cpu"][2]]


@pytest.mark.parametrize("segment", ["desktop", "mobile", ["desktop", "mobile"]])
def test_a_chip_of_laptops_and_desktops_is_among_both(results, segment):
    filters = api.Filters(segment=segment)
    table = api.rank(like="compile", candidates=["Apple M4"], filters=filters, results=results)
    assert list(table["cpu"]) == ["Apple M4 10-core"]


def test_the_verdict_begins_with_how_few_have_a_price(results):
    table = api.rank(like="compile", filters=api.Filters(budget=1000), results=results)
    assert table.attrs["verdict"].startswith("Only 3 of 30 candidates have a current price. Fast")
    assert api.rank(like="compile", results=results).attrs["verdict"].startswith("Fastest of 30")


@pytest.mark.parametrize(
    ("like", "filters", "gb", "is_tiny", "said"),
    [
        ("database", {}, 8, False, "database programs are assumed to need 8 GB and 2 vCPUs,"),
        ("rocksdb", {}, 8, False, "database programs are assumed to need 8 GB and 2 vCPUs,"),
        ("compile", {}, 4, False, "compile programs are assumed to need 4 GB and 2 vCPUs,"),
        ("database-serial", {}, 8, True, "database programs are assumed to need 8 GB,"),
        ("database", {"vcpus": (1, 64)}, 8, True, "database programs are assumed to need 8 GB,"),
        ("database", {"min_memory": 0}, 2, True, None),
    ],
)
def test_an_instance_has_room_for_the_kind_of_program(results, like, filters, gb, is_tiny, said):
    filters = api.Filters(**filters)
    table = api.rank(like=like, cloud=True, by="dollar", filters=filters, results=results)
    assert (table["memory_gb"].min(), table["instance"][0] == "ant.1x") == (gb, is_tiny)
    assumed = [remark for remark in table.attrs["remarks"] if "assumed" in remark]
    assert [said in text and "--min-memory" in text for text in assumed] == [True] * bool(said)


def test_every_kind_has_a_size_unless_its_runs_tell():
    unsized = set(programs()["kind"]) - {row["kind"] for row in facts("kind_sizes.csv")}
    assert unsized == {"llm-generation", "llm-prompt", "synthetic"}


def test_flex_types_are_called_throttled(results):
    notes = api.rank(like="compile", cloud=True, results=results).set_index("instance")["note"]
    assert notes[["gnu-flex.4x", "ant.4x"]].tolist() == ["throttled", ""]
