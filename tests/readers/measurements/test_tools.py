"""The files of benchmark tools. All that are written here are synthetic."""

import json
import shutil
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from result_files import entries, suite_of
from user_files import runs_of

from corecast.api.inputs import read_names
from corecast.errors import InputError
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
    for table in (runs_of(path), read_names(path, "")[0].runs):
        assert (table.cpu[0], table.sockets.fillna(0)[0]) == (cpu, sockets)
    assert list(read_file(path, "results").table.cpu) == [cpu, cpu]


def test_failed_runs_are_no_timings(hyperfine):
    table = runs_of(hyperfine("R100.json", {"make": [3, -0.1, 5]}))
    assert rows(table, "workload", "value", "unit") == [
        ["make", 3, "seconds"],
        ["make", 5, "seconds"],
    ]
    assert "Left out 1 (command 1, run 2): the run failed" in table.attrs["remarks"][0]
    with pytest.raises(InputError, match=r"R200.json: holds no measurement \(the run failed"):
        runs_of(hyperfine("R200.json", {"make": [-1]}))


@pytest.mark.skipif(not shutil.which("hyperfine"), reason="needs hyperfine")
def test_both_exports_of_the_installed_hyperfine_agree(tmp_path):
    whole, csv = tmp_path / "R100.json", tmp_path / "R100.csv"
    exports = ["--export-json", whole, "--export-csv", csv]
    command = ["hyperfine", "-N", "-r3", "-L", "t", "0.01,0.05", "sleep {t}", *exports]
    subprocess.run(command, check=True, capture_output=True)
    means = runs_of(whole).groupby("workload").value.mean()
    assert means["sleep 0.05"] >= 0.05
    assert dict(rows(runs_of(csv), "workload", "value")) == pytest.approx(dict(means))


def test_a_parameter_of_threads_gives_the_sizes_of_one_command(save):
    results = [{"command": "build", "mean": 8 / j, "parameters": {"j": str(j)}} for j in (1, 4)]
    csv = "command;mean;stddev;user;system;parameter_j\nbuild;8,0;0;0;0;1\nbuild;2,0;0;0;0;4"
    csv += "\nTotal;10;;;;"
    for path in (save("R100.json", {"results": results}), save("R100.csv", csv)):
        table = runs_of(path)
        assert rows(table, "workload", "threads", "value") == [["build", 1, 8], ["build", 4, 2]]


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
    table = runs_of(path)
    assert list(table.workload) == ["sort/8", "sort/8", "hash", "rolling_mean"]
    assert list(table.value) == pytest.approx([10, 14, 7, 9])
    assert rows(table, "unit", "size", "vcpus") == [["us", 1e-6, 8]] * 4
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
    table = runs_of(save("c7g.xlarge.json", document))
    assert rows(table, "cpu", "file_name", "vcpus")[0] == ["Fictium R100", "c7g.xlarge", 4]
    assert dict(rows(table, "workload", "value")) == {
        "test_x (a.py)": 2,
        "test_x (b.py)": 3,
        "test_y": 4,
    }
    assert runs_of(save("2x R100.json", document)).sockets[0] == 2
    assert runs_of(save("sleep-10-2s.json", document)).sockets.isna().all()


def test_phoronix_gives_each_system_and_both_directions(save):
    content = phoronix(
        {"big": BIG, "small": SMALL},
        result("Build", "Seconds", "LIB", big=20.5, small=""),
        result("Build", "Bytes", "LIB", test="", big=900),
        result("RSA", "sign/s", "HIB", big=300, small=100),
        result("RSA", "verify/s", "HIB", big=7000),
    )
    table = runs_of(save("composite.xml", content))
    assert rows(table, "file_name", "workload", "value", "unit", "better") == [
        ["big", "Build", 20.5, "seconds", -1],
        ["big", "RSA (sign/s)", 300, "sign/s", 1],
        ["small", "RSA (sign/s)", 100, "sign/s", 1],
        ["big", "RSA (verify/s)", 7000, "verify/s", 1],
    ]
    assert rows(table.fillna({"cores": 0}), "cpu", "sockets", "cores", "vcpus")[1:3] == [
        ["Fictium R100 16-Core", 2, 32, 64],
        ["Fictium R200", 1, 0, 8],
    ]
    assert "Left out 1 (line 5): the test gave no result" in table.attrs["remarks"][0]


def test_two_tests_of_phoronix_never_count_as_one(save):
    paths = [
        save("a.xml", phoronix({"a": BIG}, result("Build", "Seconds", "LIB", a=20))),
        save("b.xml", phoronix({"b": SMALL}, result("Encode", "Seconds", "LIB", b=9))),
    ]
    assert list(runs_of(paths).workload) == ["Build", "Encode"]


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
        runs_of(save("R100", content))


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
        assert (runs_of(save("R100.json", {key: [entry]})).value > 0).all()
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
        runs, results = runs_of(path), read_file(path, "results").table
        assert list(runs.written) == list(results.workload)
        in_seconds = runs.seconds.fillna(runs.value)
        assert list(in_seconds) == pytest.approx(list(results.seconds.fillna(results.score)))


@pytest.mark.parametrize("name", ["threads", "j", "jobs", "NUM_THREADS", "nproc", "workers"])
def test_two_commands_of_a_sweep_stay_two_workloads(save, name):
    results = [
        {"command": f"pack -{level} -T {n} part1", "mean": level / n, "parameters": {name: str(n)}}
        for n in (1, 4)
        for level in (1, 9)
    ]
    table = runs_of(save("R100.json", {"results": results}))
    assert rows(table, "workload", "threads", "value") == [
        ["pack -1 -T {threads} part1", 1, 1],
        ["pack -9 -T {threads} part1", 1, 9],
        ["pack -1 -T {threads} part1", 4, 0.25],
        ["pack -9 -T {threads} part1", 4, 2.25],
    ]


def threaded(version, threads, time):
    context = {"num_cpus": 64} | ({"library_version": version} if version else {})
    entry = {"name": f"BM_Work/threads:{threads}", "real_time": time, "time_unit": "ms"}
    return {"context": context, "benchmarks": [entry]}


@pytest.mark.parametrize(
    ("version", "written"), [(None, 1.5), ("v1.8.5", 1.5), ("v1.9.0", 12), ("v1.10.2-3-gab", 12)]
)
def test_google_benchmark_gives_one_threads_time_in_every_version(save, version, written):
    path = save("R100.json", threaded(version, 8, written))
    assert rows(runs_of(path), "workload", "threads", "value") == [["BM_Work", 8, 12]]
    assert list(read_file(path, "results").table.seconds) == pytest.approx([0.012])


def test_google_benchmark_of_an_unknown_version_is_asked_for_it(save):
    with pytest.raises(InputError, match=r"library_version 'v0\.0\.0'.*Write the version"):
        runs_of(save("R100.json", threaded("v0.0.0", 8, 1.5)))
    assert runs_of(save("R100.json", threaded("v0.0.0", 1, 1.5))).value[0] == 1.5


def test_pytest_benchmarks_threads_are_a_size(save):
    tests = [
        {"name": f"test_x[{n}-8]", "params": {"threads": n, "size": 8}, "stats": {"mean": 8 / n}}
        for n in (1, 8)
    ]
    table = runs_of(save("R100.json", {"machine_info": {}, "benchmarks": tests}))
    assert (set(table.workload), list(table.threads)) == ({"test_x[{threads}-8]"}, [1, 8])


def test_a_suite_keeps_sizes_apart_and_drops_a_machine_that_always_fails(tmp_path):
    def export(code, **times):
        results = [
            {"command": "make", "times": [t], "exit_codes": [code], "parameters": {"j": n[1:]}}
            for n, t in times.items()
        ]
        return json.dumps({"results": results})

    files = {"R100.json": export(0, j4=40, j16=12, j32=10), "R200.json": export(2, j4=0.1)}
    catalog = "cpu,cores,threads,base_ghz\nFictium R100,16,32,2.4\nFictium R200,8,16,3"
    suite = suite_of(entries(tmp_path, files), entries(tmp_path, {"cpus.csv": catalog}))[0]
    found = rows(suite, "enabled_cores", "enabled_threads", "runtime")
    assert found == [[4, 4, 40], [16, 16, 12], [16, 32, 10]]


def test_a_suite_refuses_systems_that_differ_in_their_compiler(save):
    content = phoronix({"a": BIG, "b": BIG}, result("Build", "Seconds", "LIB", a=20, b=30))
    for compiler in ("GCC 13", "Clang 18"):
        content = content.replace(
            "</Hardware></System>",
            f"</Hardware><Software>Compiler: {compiler}</Software></System>",
            1,
        )
    with pytest.raises(InputError, match=r"'Compiler: GCC 13', 'Compiler: Clang 18'"):
        read_file(save("composite.xml", content), "results")


def test_an_argument_called_threads_is_not_the_librarys(save):
    entries = [{"name": f"BM/threads:{n}", "threads": 1, "real_time": 8 / n} for n in (1, 8)]
    table = runs_of(save("R100.json", {"context": {"num_cpus": 8}, "benchmarks": entries}))
    assert rows(table, "threads", "value", "per_thread") == [[1, 8, 0], [8, 1, 0]]
