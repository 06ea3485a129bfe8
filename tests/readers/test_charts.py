import pytest
from chart_files import geekbench_chart, nanoreview, openbenchmarking, passmark
from hypothesis import given
from hypothesis import strategies as st

from corecast.cpu.data.programs import programs
from corecast.errors import InputError
from corecast.readers.charts import Rows

NAMES = [f"Fictium R{100 + at}" for at in range(24)]
HYBRID = {"name": "Fictium H10", "cores": "6", "secondaryCores": "4", "secondaryLogicals": "1"}


def losses(reading):
    return {rejection.reason: rejection.rows for rejection in reading.rejected}


def test_one_passmark_file_gives_scores_and_specifications(read):
    dual = {"name": "Fictium S20", "cpuCount": "2", "price": "$2,400.50*", "cpumark": 30000}
    dual |= {"thread": "NA", "speed": "-1", "date": "Nov 2025", "cat": "Server"}
    text = passmark(HYBRID | {"cpuCount": "2"}, HYBRID | {"price": "$99.00"}, dual)
    scores = read(text)
    assert losses(scores) == {"the chart has no such score": 1}
    assert scores.table.loc[2:3, ["workload", "score", "sockets", "parallel"]].values.tolist() == [
        ["CPU Mark", 30000, 2, True],
        ["Single Thread", 2000, 2, False],
    ]
    hybrid, server = read(text, "catalogs").table.itertuples()
    assert (hybrid.cores, hybrid.efficient_cores, hybrid.threads) == (10, 4, 16)
    assert (hybrid.price_usd, hybrid.price_kind, hybrid.price_date) == (99, "street", "2025-11")
    assert (server.price_usd, server.price_kind, server.segment) == (1200.25, "last seen", "server")
    assert not server.base_ghz > 0


def test_geekbench_chart(read):
    table = read(geekbench_chart({"name": "Fictium R100"})).table
    assert table[["workload", "score", "samples"]].values.tolist() == [
        ["Multi-Core", 5000, 7],
        ["Single-Core", 1000, 7],
    ]


def test_nanoreview_gives_only_its_subtests_and_no_range_as_a_power(read):
    table = read(nanoreview("Fictium R100")).table
    scores = dict(zip(table.workload, table.score, strict=True))
    assert scores == {"Geekbench ray tracing": 2.5, "PassMark physics": 500}
    (cpu,) = read(nanoreview("Fictium R100"), "catalogs").table.itertuples()
    assert (cpu.launch_year, cpu.segment, cpu.memory_bandwidth_gbs) == (2023.5, "mobile", 99.5)
    assert not cpu.tdp_w > 0


@pytest.mark.parametrize("kind", ["results", "catalogs"])
def test_a_damaged_chart_is_refused(read, kind):
    with pytest.raises(InputError, match="item 2: names no CPU"):
        read(passmark(HYBRID, {"name": None}), kind)
    with pytest.raises(InputError, match="cut off"):
        read(passmark(HYBRID)[:-5], kind)


@given(st.integers(1, 10**9), st.sampled_from(["{}", "{:,}", "${:,}.00*", "{} GHz"]))
def test_a_number_survives_its_decoration(number, form):
    assert Rows([{"x": form.format(number)}, {}]).numbers("x").fillna(0).tolist() == [number, 0]


def test_openbenchmarking_infers_direction_and_counts_what_it_drops(read):
    times = [
        ("2 x Fictium R1", "9"),
        *((name, f"{10 + at} +/- 2") for at, name in enumerate(NAMES)),
    ]
    times[1] = ("2 x Fictium R100", "10")
    times[2] = ("Ampere Altra ARMv8 Neoverse-N1 160-Core", "11")
    rates = [(name, f"{(30 - at) / 4:g}") for at, name in enumerate(NAMES)]
    shuffled = [(name, 100 + at % 2) for at, name in enumerate(NAMES)]
    reading = read(
        openbenchmarking(build_llvm=times, x264=rates, redis=shuffled, git=rates[:5], glmark2=rates)
    )
    assert losses(reading) == {
        "not a known test of the CPU (a GPU's, a disk's)": 24,
        "the test's direction is unclear": 24,
        "rounded too coarsely": 1,
        "the test has fewer than 20 CPUs": 5,
    }
    table = reading.table
    assert table.groupby("workload").unit.first().to_dict() == {
        "build-llvm": "seconds",
        "x264": "score",
    }
    assert table.loc[:2, ["cpu", "sockets", "seconds", "samples"]].values.tolist() == [
        ["Fictium R100", 2, 10, 4],
        ["Ampere Altra ARMv8 Neoverse-N1 80-Core", 2, 11, 4],
        ["Fictium R102", 1, 12, 4],
    ]


def test_twins_of_a_program_are_one_family():
    family = programs().set_index("program").family
    assert family.index.is_unique
    for program in family.index:
        twin = program.removeprefix("system-").removeprefix("windows-")
        assert family.get(twin, family[program]) == family[program]
    assert family["x264"] == family["x265"] != family["build-llvm"]
