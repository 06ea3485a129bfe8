"""SPEC CPU2026 and Geekbench 7, and versions after them. All results here are synthetic."""

import pytest
from result_files import geekbench_json, spec_csv, spec_dump, spec_html, spec_text

from corecast.errors import InputError
from corecast.sources.spec_index import results_in

RUN = {"714.cpython_r": (410.0, 96.5)}


@pytest.mark.parametrize(
    "content",
    [
        spec_csv(RUN, column="Copies"),
        spec_text(RUN, "SPEC CPU(R)2026 Integer Rate Result", "Copies"),
        spec_html({"714.cpython_r": [RUN["714.cpython_r"]]}).replace("CPU2017", "CPU2026"),
        spec_dump([("CINT2026rate", "R100", 90, 1, 96.5)], ",714 Base"),
    ],
)
def test_cpu2026_is_a_benchmark_of_its_own(read, content):
    (row,) = read(content).table.itertuples()
    assert (row.workload, row.score, row.parallel) == ("714.cpython_r", 96.5, True)
    assert (row.benchmark, row.unit) == ("SPEC CPU2026 rate", "score")


def test_cpu2026_speed_is_threaded_and_alike_in_disclosures_and_dumps(read):
    dump = spec_dump([("CINT2026", "R100", 5, 1, 4.5)], ",821 Base")
    for content in (spec_csv({"821.gcc_s": (460, 4.5)}), dump):
        (row,) = read(content).table.itertuples()
        assert (row.benchmark, row.unit, row.score) == ("SPEC CPU2026 speed", "score", 4.5)
        assert row.parallel


def test_a_dump_keeps_versions_apart_and_names_a_later_one(read):
    kinds = ["CINT2017", "CINT2026", "CFP2026rate", "CINT2035rate"]
    reading = read(spec_dump([(kind, "R100", 9, n) for n, kind in enumerate(kinds)]))
    assert reading.table[["benchmark", "workload", "parallel"]].to_numpy().tolist() == [
        ["SPEC CPU2017 overall", "int_speed", False],
        ["SPEC CPU2026 overall", "int_speed", True],
        ["SPEC CPU2026 overall", "fp_rate", True],
    ]
    assert "CPU2035, a later version" in reading.rejected[0].reason


def test_an_estimate_without_its_title_is_read(read):
    text = f"""Benchmarks  Copies  Run Time  Rate\n{"=" * 40}
777.zstd_r   1   150   4.30  *
 Est. SPECrate(R)2026_int_base  4.30
777.zstd_r: ipc = 2.1
System Info:
CPU Name: Fictium Desk D900
Enabled: -1 cores, -1 chips, -1 threads/core
Memory: 4x Fictium 16 GB
"""
    reading = read(text)
    (row,) = reading.table.itertuples()
    assert (row.cpu, row.score, row.parallel) == ("Fictium Desk D900", 4.3, False)
    assert reading.table[["cores", "sockets", "memory_gb"]].isna().all(axis=None)
    assert not reading.rejected


def test_an_index_page_of_cpu2026_gives_its_results():
    page = b'<h2>Integer Rates</h2><td>Box <a href="res2026q3/cpu2026-20260704-00019.csv">CSV</a>'
    (result,) = results_in(page, "http://127.0.0.1/results/")
    assert (result.submitted, result.metric) == ("2026-07-04", "rate")


def test_geekbench_7_is_a_benchmark_of_its_own(read):
    assert set(read(geekbench_json("R100", "x", version=7)).table.benchmark) == {"Geekbench 7"}


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ('valid,1\n"SPEC CPU2035 Integer Rate Result"\n1003.toy_r,8,1,2', "SPEC CPU2035"),
        (spec_text({"903.toy_r": (1, 2)}, "SPEC CPU(R)2035 Integer Rate Result"), "SPEC CPU2035"),
        (spec_html({}).replace("CPU2017", "CPU2035"), "SPEC CPU2035"),
        (spec_dump([("CFP2035", "R100", 9, 1)]), "SPEC CPU2035"),
        ("<html><title>All SPEC CPU2035 Results</title></html>", "SPEC CPU2035"),
        (geekbench_json("R100", "x", version=8), "Geekbench 8"),
    ],
)
def test_a_later_version_is_named_as_such(read, content, named):
    with pytest.raises(InputError, match=f"{named}, a later version"):
        read(content)
