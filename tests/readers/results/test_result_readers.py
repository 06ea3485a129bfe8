import json

import pytest
from geekbench3_fixture import geekbench3_rows, write_geekbench3
from result_files import geekbench_json, spec_csv, spec_dump, spec_html, spec_text, speed_run

from corecast.errors import InputError
from corecast.readers.registry import read_file

MACHINE = ["cpu", "mhz", "memory_gb", "sockets", "cores", "threads"]
ITERATIONS = {"602.gcc_s": [(210, 19.0), (200, 19.9), (190, 21.0)], "657.xz_s": [(5, 2), (4, 3)]}


def rows(reading, *columns):
    return reading.table[list(columns)].to_numpy().tolist()


@pytest.mark.parametrize(
    "content",
    [
        spec_csv({"602.gcc_s": (200, 19.9), "657.xz_s": (5, 2)}),
        spec_text({"602.gcc_s": (200, 19.9), "657.xz_s": (5, 2)}),
        spec_html(ITERATIONS),
    ],
)
def test_disclosures_give_the_selected_base_iteration(read, content):
    reading = read(content)
    assert rows(reading, "workload", "seconds", "score", "unit", "parallel") == [
        ["602.gcc_s", 200, 19.9, "seconds", False],
        ["657.xz_s", 5, 2, "seconds", True],
    ]
    assert rows(reading, *MACHINE)[0] == ["Fictium Rack R100", 2400, 1024, 2, 32, 64]


def test_cpu2006_rate_is_told_from_speed_by_its_copies(read):
    run, title = {"403.gcc": (300, 850)}, "SPEC(R) CINT2006 Summary"
    for content in (spec_csv(run, column="Copies"), spec_text(run, title, "Copies")):
        assert rows(read(content), "benchmark", "unit") == [["SPEC CPU2006 rate", "score"]]
    assert rows(read(spec_text(run, title, "Ref.")), "benchmark") == [["SPEC CPU2006 speed"]]


def test_a_workload_that_was_not_run_is_counted(read):
    reading = read(spec_csv({"602.gcc_s": (200, 19.9), "605.mcf_s": ("", "")}))
    assert [len(reading.table), reading.rejected[0].rows] == [1, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (spec_csv({"602.gcc_s": ("NC", "NC")}), "withdrew this result and marked it NC"),
        (spec_text({"602.gcc_s": ("NC", "NC")}), "withdrew"),
        (spec_html({"602.gcc_s": [("NC", "NC")] * 3}), "withdrew"),
        (spec_csv(speed_run(), valid=0), "marked this run invalid"),
        ("# INVALID RUN -- INVALID RUN #\n" + spec_text(speed_run()), "marked this run invalid"),
        (spec_csv(speed_run())[:600], "cut off"),
        ("<html><title>All Published SPEC CPU2017 Results</title>", "index pages"),
        (
            "Geekbench 6.2.0 : https://www.geekbench.com/\nSingle-Core\n  Running Toy",
            "free edition",
        ),
        (geekbench_json("A1", "x")[:200], "cut off"),
        (geekbench_json("A1", "x", version=2), "not from Geekbench 3 to 7"),
        ('{"version": "Geekbench 6.1.0", "valid": 0}', "invalid"),
        ('{"version": "Geekbench 6.1.0", "metrics": 5}', "not a whole Geekbench export"),
        ('[["400.perlbench", "1"]]', "item 1: is not a list of 7"),
        ("cpu,build,render\nA1,3,4", "'build' does not say whether lower or higher is better"),
        ("cpu,workload,seconds\nA1,build,0", "line 2: seconds is 0"),
        ("cpu,workload,value,unit\nA1,build,3,joules", "line 2: .* lower or higher is better"),
        ("cpu,price\nA1,300", "holds a CPU catalog"),
    ],
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_dump_gives_overall_scores_and_marks_withdrawals(read):
    kinds = ["CINT2017", "CFP2017", "CINT2017rate", "CFP2017rate"]
    reading = read(spec_dump([*((kind, "A1", 10, 1) for kind in kinds), ("CFP2017", "A1", 0, 2)]))
    assert rows(reading, "workload", "parallel") == [
        ["int_speed", False],
        ["fp_speed", True],
        ["int_rate", True],
        ["fp_rate", True],
    ]
    assert reading.withdrawn == {"cpu2017-20240101-00002"}
    assert rows(reading, *MACHINE)[0] == ["A1", 2400, 1024, 2, 32, 64]


def test_a_dump_with_workload_columns_gives_base_ratios_as_seconds(read):
    extra = ',"400 Peak","400 Base","403 Peak","403 Base"'
    speed = read(spec_dump([("CINT2006", "A1", 30, 1, 99, 20, 99, 0)], extra))
    assert rows(speed, "workload", "seconds", "score") == [["400.perlbench", 9770 / 20, 20]]
    assert speed.rejected[0].rows == 1
    rate = read(spec_dump([("CINT2006rate", "A1", 30, 1, 99, 20, 99, 40)], extra))
    assert rows(rate, "benchmark", "unit", "score")[1] == ["SPEC CPU2006 rate", "score", 40]


def test_geekbench_json_is_read_by_the_name_that_the_cpu_gives(read):
    reading = read(geekbench_json("AMD EPYC 7R13 Processor", "x", (1, 4, 8)))
    assert rows(reading, "workload", "score", "parallel") == [
        ["Toy (single-core)", 1000, False],
        ["Toy (multi-core)", 4000, True],
    ]
    assert rows(reading, "cpu", "memory_gb", "threads")[0] == ["AMD EPYC 7R13 Processor", 16, 8]


def test_a_geekbench_3_page_has_the_mode_in_each_row(read):
    page = """<html><title>Box - Geekbench Browser</title><body>Geekbench 3.4.1 for Linux
    <table class="system-information">
      <tr><td>Processor</td><td>Fictium D100 @ 3.40 GHz<br>1 processor, 4 cores</td></tr></table>
    <table class="section-performance">
      <tr><td>Toy<br>Single-core</td><td>310<br>1.2 GB/sec</td></tr>
      <tr><td>Toy<br>Multi-core</td><td>1100<br>980 MB/sec</td></tr></table>"""
    assert rows(read(page), "cpu", "seen_mhz", "threads", "workload", "score", "benchmark") == [
        ["Fictium D100", 3400, 4, "Toy (single-core)", 310, "Geekbench 3"],
        ["Fictium D100", 3400, 4, "Toy (multi-core)", 1100, "Geekbench 3"],
    ]


def test_the_authors_spec_list_counts_what_is_no_number(read):
    items = [["403.gcc", time, "20", "A1", 2400, "DDR3", 0] for time in ("402.5", "NC")]
    reading = read(json.dumps(items))
    assert rows(reading, "seconds", "mhz", "memory_generation") == [[402.5, 2400, 3]]
    assert reading.table.memory_gb.isna().all()
    assert reading.rejected[0].rows == 1


@pytest.mark.parametrize("name", ["geek_data.json", "geek_data.tar.gz"])
def test_the_authors_geekbench_list_reads_in_or_out_of_its_archive(tmp_path, name):
    written = geekbench3_rows(["A1", "B2"], seed=3)
    table = read_file(write_geekbench3(tmp_path / name, ["A1", "B2"], seed=3), "results").table
    assert list(table.score) == [float(row[7]) for row in written]
    assert list(table.parallel) == [row[6] == 1 for row in written]
    assert list(table.memory_gb) == [row[4] / 1024 for row in written]


@pytest.mark.parametrize(
    "content",
    [
        "cpu,workload,seconds,score\nA100,build,90,\nA100,memory,,7\nB200,build,60,\nB200,memory,,9",
        "CPU;Test;Value;Unit\nA100;build;1,5;min\nA100;memory;7;GB/s\n"
        "B200;build;60;s\nB200;memory;9000;MB/s",
        "cpu,memory (score),host,build_s\nA100,7,a,90\nB200,9,b,60",
        "workload,A100,B200\nbuild [ms],90000,60000\nmemory (ops/s),7,9",
    ],
)
def test_own_tables_long_and_wide_agree(read, content):
    table = read(content).table
    found = table.assign(value=table.seconds.fillna(table.score))
    assert found[["cpu", "workload", "unit", "value"]].to_numpy().tolist() == [
        ["A100", "build", "seconds", 90],
        ["A100", "memory", "score", 7],
        ["B200", "build", "seconds", 60],
        ["B200", "memory", "score", 9],
    ]
