"""The files of benchmark tools. All that are written here are synthetic."""

import shutil
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from result_files import entries, suite_of

from corecast.errors import InputError
from corecast.readers.measurements.cpu_list import read_cpu_list
from corecast.readers.measurements.own_table import read_measurements
from corecast.readers.registry import read_file

BIG = "2 x Fictium R100 16-Core @ 2.40GHz (32 Cores / 64 Threads)"
SMALL = "Fictium R200 @ 3.00GHz (8 Cores)"


def phoronix(systems, *results):
    described = "".join(
        f"<System><Identifier>{name}</Identifier>"
        f"<Hardware>Processor: {cpu}, Memory: 8GB</Hardware></System>\n"
        for name, cpu in systems.items()
    )
    body = described + "".join(results)
    return f"<?xml version='1.0'?>\n<PhoronixTestSuite>{body}</PhoronixTestSuite>"


def result(title, scale, way, test="pts/x-1.0.0", **values):
    data = "".join(
        f"<Entry><Identifier>{name}</Identifier><Value>{value}</Value></Entry>\n"
        for name, value in values.items()
    )
    return (
        f"<Result><Identifier>{test}</Identifier><Title>{title}</Title><Scale>{scale}</Scale>"
        f"<Proportion>{way}</Proportion><Data>{data}</Data></Result>"
    )


def rows(table, *names):
    return table[list(names)].to_numpy().tolist()


@pytest.mark.parametrize(
    ("name", "cpu", "sockets"),
    [
        ("EPYC 7443P.json", "EPYC 7443P", 0),
        ("2x EPYC 7763.JSON", "EPYC 7763", 2),
        ("2x_EPYC_7763.json", "EPYC 7763", 2),
        ("2x-EPYC-7763.json", "EPYC-7763", 2),
        ("c7g.xlarge.json", "c7g.xlarge", 0),
        ("c7g.xlarge", "c7g.xlarge", 0),
        ("Standard_D4s_v5.json", "Standard_D4s_v5", 0),
    ],
)
def test_a_file_that_names_no_cpu_is_named_after_it(hyperfine, name, cpu, sockets):
    path = hyperfine(name, {"make": [3, 5]})
    for table in (read_measurements(path), read_cpu_list(path)):
        assert (table.cpu[0], table.sockets.fillna(0)[0]) == (cpu, sockets)
    assert list(read_file(path, "results").table.cpu) == [cpu, cpu]


def test_failed_runs_are_no_timings(hyperfine):
    table = read_measurements(hyperfine("R100.json", {"make": [3, -0.1, 5]}))
    assert rows(table, "workload", "value", "unit") == [
        ["make", 3, "seconds"],
        ["make", 5, "seconds"],
    ]
    assert "Left out 1 (command 1): the command failed" in table.attrs["remarks"][0]
    with pytest.raises(InputError, match=r"R200.json: holds no measurement \(the command failed"):
        read_measurements(hyperfine("R200.json", {"make": [-1]}))


@pytest.mark.skipif(not shutil.which("hyperfine"), reason="needs hyperfine")
def test_both_exports_of_the_installed_hyperfine_agree(tmp_path):
    json, csv = tmp_path / "R100.json", tmp_path / "R100.csv"
    exports = ["--export-json", json, "--export-csv", csv]
    command = ["hyperfine", "-N", "-r3", "-L", "t", "0.01,0.05", "sleep {t}", *exports]
    subprocess.run(command, check=True, capture_output=True)
    means = read_measurements(json).groupby("workload").value.mean()
    assert means["sleep 0.05"] >= 0.05
    assert dict(rows(read_measurements(csv), "workload", "value")) == pytest.approx(dict(means))


def test_parameters_tell_apart_commands_of_one_name(save):
    results = [{"command": "build", "mean": 8 / j, "parameters": {"j": str(j)}} for j in (1, 4)]
    csv = "command;mean;stddev;user;system;parameter_j\nbuild;8,0;0;0;0;1\nbuild;2,0;0;0;0;4"
    csv += "\nTotal;10;;;;"
    for path in (save("R100.json", {"results": results}), save("R100.csv", csv)):
        table = read_measurements(path)
        assert rows(table, "workload", "value") == [["build (j 1)", 8], ["build (j 4)", 2]]


def test_google_benchmark_counts_repetitions_and_else_their_mean(save):
    def entry(name, time, statistic=None, **more):
        kind = {"run_type": "aggregate", "aggregate_name": statistic} if statistic else {}
        return {"name": name, "real_time": time, "cpu_time": 1, "time_unit": "us", **kind, **more}

    benchmarks = [
        entry("sort/8", 10),
        entry("sort/8", 0.014, time_unit="ms"),
        entry("sort/8_mean", 12, "mean"),
        entry("sort/8_stddev", 2),
        entry("hash_median", 6, "median"),
        entry("hash_mean", 7, "mean"),
        entry("hash_cv", 0.1, "cv"),
        entry("rolling_mean", 9, run_type="iteration"),
        {"name": "sort_BigO", "aggregate_name": "BigO", "real_coefficient": 3},
        entry("open", 5, error_occurred=True),
        entry("avx", 0, skipped=True),
    ]
    path = save("R100.json", {"context": {"num_cpus": 8}, "benchmarks": benchmarks})
    table = read_measurements(path)
    assert list(table.workload) == ["sort/8", "sort/8", "hash", "rolling_mean"]
    assert list(table.value) == pytest.approx([10, 14, 7, 9])
    assert rows(table, "unit", "seconds_per_unit", "threads") == [["us", 1e-6, 8]] * 4
    reading = read_file(path, "results")
    assert list(reading.table.seconds) == pytest.approx([10e-6, 14e-6, 7e-6, 9e-6])
    assert [gone.rows for gone in reading.rejected] == [5, 2]


@pytest.mark.parametrize("key", ["brand", "brand_raw"])
def test_pytest_benchmark_names_its_cpu_and_keeps_the_file_s_name(save, key):
    tests = [
        {"name": name, "fullname": f"{module}::{name}", "stats": {"mean": mean, "min": 0.1}}
        for module, name, mean in [
            ("a.py", "test_x", 2),
            ("b.py", "test_x", 3),
            ("b.py", "test_y", 4),
        ]
    ]
    document = {"machine_info": {"cpu": {key: "Fictium R100", "count": 4}}, "benchmarks": tests}
    table = read_measurements(save("c7g.xlarge.json", document))
    assert rows(table, "cpu", "file_name", "threads")[0] == ["Fictium R100", "c7g.xlarge", 4]
    assert dict(rows(table, "workload", "value")) == {
        "test_x (a.py)": 2,
        "test_x (b.py)": 3,
        "test_y": 4,
    }
    assert read_measurements(save("2x R100.json", document)).sockets[0] == 2
    assert read_measurements(save("sleep-10-2s.json", document)).sockets.isna().all()


def test_phoronix_gives_each_system_and_both_directions(save):
    content = phoronix(
        {"big": BIG, "small": SMALL},
        result("Build", "Seconds", "LIB", big=20.5, small=""),
        result("Build", "Bytes", "LIB", test="", big=900),
        result("RSA", "sign/s", "HIB", big=300, small=100),
        result("RSA", "verify/s", "HIB", big=7000),
    )
    table = read_measurements(save("composite.xml", content))
    assert rows(table, "file_name", "workload", "value", "unit", "lower_is_better") == [
        ["big", "Build", 20.5, "seconds", True],
        ["big", "RSA (sign/s)", 300, "sign/s", False],
        ["small", "RSA (sign/s)", 100, "sign/s", False],
        ["big", "RSA (verify/s)", 7000, "verify/s", False],
    ]
    assert rows(table.fillna({"cores": 0}), "cpu", "sockets", "cores", "threads")[1:3] == [
        ["Fictium R100 16-Core", 2, 32, 64],
        ["Fictium R200", 1, 0, 8],
    ]
    assert "Left out 1 (line 5): the test gave no result" in table.attrs["remarks"][0]


def test_two_tests_of_phoronix_never_count_as_one(save):
    paths = [
        save("a.xml", phoronix({"a": BIG}, result("Build", "Seconds", "LIB", a=20))),
        save("b.xml", phoronix({"b": SMALL}, result("Encode", "Seconds", "LIB", b=9))),
    ]
    assert list(read_measurements(paths).workload) == ["Build", "Encode"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE x [<!ENTITY a "1">]><PhoronixTestSuite>&a;</PhoronixTestSuite>', "DOCTYPE"),
        ("<PhoronixTestSuite><Result>", "not valid XML"),
        ("<PhoronixTestSuite/>", "lists no run"),
        (phoronix({"a": BIG}, result("x", "s", "LIB", b=1)), "describes no system 'b'"),
        ('{"results": [{"command": "make", "times": [1', "not valid JSON"),
        ('{"results": [{"command": "make"}]}', "not laid out as hyperfine's JSON"),
        ('{"results": [{"command": "make", "times": [0, NaN, "1"]}]}', "not above 0"),
    ],
)
def test_a_broken_file_is_named(save, content, message):
    with pytest.raises(InputError, match=f"R100: .*{message}"):
        read_measurements(save("R100", content))


KEYS = st.sampled_from(["command", "times", "exit_codes", "mean", "name", "real_time", "stats"])
VALUES = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(KEYS, VALUES, max_size=3), st.sampled_from(["results", "benchmarks"]))
def test_any_json_gives_positive_values_or_a_message(save, changes, key):
    entry = {"command": "x", "times": [1], "name": "x", "real_time": 1} | changes
    try:
        assert (read_measurements(save("R100.json", {key: [entry]})).value > 0).all()
    except InputError as error:
        assert "R100.json" in str(error)


def test_tools_files_make_a_suite(tmp_path):
    export = '{{"results": [{{"command": "make", "times": {}}}]}}'.format
    files = entries(tmp_path, {"R100.json": export([9, 9, 12]), "R200.json": export([20])})
    catalog = "cpu,cores,threads,base_ghz\nFictium R100,16,32,2.4\nFictium R200,8,16,3"
    suite = suite_of(files, entries(tmp_path, {"cpus.csv": catalog}), reference="R100")[0]
    assert sorted(suite.runtime) == pytest.approx([10, 20])


@pytest.mark.real_data
def test_every_real_file_is_read_alike_for_rank_and_for_a_suite(samples):
    paths = sorted((samples / "measurements").iterdir())
    assert paths
    for path in paths:
        runs, results = read_measurements(path), read_file(path, "results").table
        assert list(runs.workload) == list(results.workload)
        in_seconds = runs.value * runs.seconds_per_unit.fillna(1)
        assert list(in_seconds) == pytest.approx(list(results.seconds.fillna(results.score)))
