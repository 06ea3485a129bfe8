"""A number's meaning is certain, or asked. Failures are never speeds."""

import pytest
from user_files import runs_of

from corecast.errors import InputError
from corecast.readers.registry import read_file

UNCERTAIN = [
    *("rows_sec", "queries_sec", "it_s", "OpsSec", "jobs_hr", "rows sec", "docs-sec", "MB s"),
    *(
        "requests in 60 s",
        "jobs in 10 minutes",
        "jobs in ten minutes",
        "requests/60s",
        "job(s) done",
    ),
    *("x realtime", "times real time", "realtime factor", "throughput at 10 ms", "request(s)"),
    *("latency score", "time score", "score (run time)", "score_s", "energy score", "time saved"),
    *("widgets/s", "GC pauses/min", "context switches/s", "km/h", "rate", "requests over time"),
]
FAILURES = [
    *("errors/s", "timeouts/min", "dropped frames/s", "failed requests per second", "5xx/s"),
    *("retries_per_sec", "cache misses/s", "lost packets/s", "ErrorRate", "slow queries/s"),
    *("errors (ops/s)", "error score", "rejected (req/s)", "errors/s (lower is better)", "errors"),
]


@pytest.mark.parametrize("heading", UNCERTAIN)
def test_an_uncertain_heading_is_asked_about_and_the_answer_works(save, heading):
    path = save("runs.tsv", f"cpu\t{heading}\nR100\t3000\nR200\t1000")
    with pytest.raises(InputError, match=r"line 2: .*Say so with --better"):
        runs_of(path)
    with pytest.raises(InputError, match="does not say whether lower or higher is better"):
        read_file(path, "results")
    told = runs_of(path, "higher")
    assert (list(told.value), set(told.better), set(told.quantity)) == (
        [3000, 1000],
        {1},
        {heading},
    )
    stated = save("stated.tsv", f"cpu\t{heading} (higher is better)\nR100\t3000\nR200\t1000")
    assert list(read_file(stated, "results").table.score) == [3000, 1000]


@pytest.mark.parametrize("heading", FAILURES)
def test_a_count_of_failures_is_never_a_speed(save, heading):
    table = runs_of(
        save("runs.tsv", f"cpu\treq/s\t{heading}\nR100\t90\t1\nR100\t91\t0\nR200\t70\t2")
    )
    assert list(table.value) == [90, 91, 70]
    assert f"does not use: {heading}." in table.attrs["remarks"][0]
    assert "cache" in heading or "is above 0, most of all on line 4" in table.attrs["remarks"][1]
    with pytest.raises(InputError, match="counts failures"):
        runs_of(save("alone.tsv", f"cpu\t{heading}\nR100\t1\nR200\t2"), "higher")


@pytest.mark.parametrize(
    "content",
    [
        "cpu,workload,score\nR100,serve,90\nR100,errors/s,2",
        "cpu,workload,score\nR100,serve,90\nR100,timeouts,0",
        "cpu,workload,value,unit\nR100,serve,90,req/s\nR100,load,2,errors/s",
        "workload,R100\nserve (req/s),90\nerrors/s,2",
    ],
)
def test_nor_is_it_in_a_long_or_a_turned_table(save, content):
    table = runs_of(save("runs.csv", content))
    assert list(table.value) == [90] and table.attrs["remarks"]


def test_a_time_may_have_a_failure_in_its_name(save):
    table = runs_of(save("runs.csv", "cpu,fault injection (s),error correction (MB/s)\nR100,4,9"))
    assert sorted(table.value) == [4, 9]


def test_a_long_tables_latency_is_no_score(save):
    with pytest.raises(InputError, match="'score' of 'p99 latency' does not say whether"):
        runs_of(save("runs.csv", "cpu,workload,score\nR100,p99 latency,90"))


@pytest.mark.parametrize(
    ("heading", "well", "badly"),
    [
        *[
            (text, "0", "137")
            for text in ("exit_code", "Exit Status", "rc", "returncode", "status")
        ],
        ("exit code", "0", "1"),
        ("return_code", "0.0", "-9"),
        ("ExitCode", "0:0", "0:9"),
        ("State", "COMPLETED", "OUT_OF_MEMORY"),
        ("State", "COMPLETED", "CANCELLED by 1001"),
        ("status", "ok", "killed"),
        ("result", "PASS", "FAIL"),
        ("outcome", "success", "timed out"),
        ("success", "true", "false"),
        ("ok", "1", "0"),
        ("killed", "no", "yes"),
        ("timed_out", "0", "1"),
        ("failed", "", "x"),
        ("error", "", "Segmentation fault"),
        ("signal", "", "9"),
    ],
)
def test_failed_runs_are_left_out_and_counted(save, heading, well, badly):
    rows = f"R100,300,{well}\nR100,24,{badly}\nR100,,{badly}\nR200,280,{well}"
    path = save("runs.csv", f"cpu,seconds,{heading}\n{rows}")
    table, suite = runs_of(path), read_file(path, "results")
    assert list(table.value) == list(suite.table.seconds) == [300, 280]
    assert "Left out 2 (first on line 3): the run failed" in table.attrs["remarks"][0]
    assert [gone.rows for gone in suite.rejected] == [2]


@pytest.mark.parametrize(
    ("heading", "first", "second"),
    [
        ("status", "0", "1"),
        ("status", "ok", "flaky"),
        ("rc", "0", "odd"),
        ("notes", "", "OOM killed"),
    ],
)
def test_an_unclear_outcome_is_asked_about(save, heading, first, second):
    with pytest.raises(InputError, match=f"under '{heading}' .*(ended well|run failed)"):
        runs_of(save("runs.csv", f"cpu,seconds,{heading}\nR100,300,{first}\nR100,24,{second}"))


@pytest.mark.parametrize("column", ["timeout\n60\n60", "error\n0.3\n0.2", "state\nwarm\nwarm"])
def test_other_columns_of_such_names_fail_no_run(save, column):
    heading, first, second = column.split()
    path = save("runs.csv", f"cpu,seconds,{heading}\nR100,30,{first}\nR100,31,{second}")
    assert list(runs_of(path).value) == [30, 31]


def test_a_command_may_always_end_with_1_but_not_on_one_machine_alone(save):
    def export(cpu, *codes):
        result = {"command": "diff a b", "times": [5] * len(codes), "exit_codes": list(codes)}
        return save(f"{cpu}.json", {"results": [result]})

    assert len(runs_of([export("R100", 1, 1, None), export("R200", 1, 1)])) == 4
    table = runs_of([export("R100", 0, 0), export("R200", 1, 1)])
    assert set(table.cpu) == {"R100"} and "R200.json: Left out 2" in table.attrs["remarks"][0]


def test_the_k_of_a_number_is_no_unit(save):
    table = runs_of(save("runs.csv", "cpu,score\nR100,1.2k\nR200,900"))
    assert (list(table.value), set(table.unit)) == ([1200, 900], {""})


@pytest.mark.parametrize(
    "content",
    [
        "cpu,fps,bitrate\nR100,50,4000kbits/s\nR200,20,4012kbits/s",
        "cpu,frames,crf,speed\nR100,3000,23,50x\nR200,3000,23,20x",
        "cpu,count,mean,std,min,25%,50%,75%,max\nR100,3,50,1,4,5,5,5,6\nR200,8,20,1,1,2,2,2,3",
        "cpu,JobID,State,jobs/s\nR100,71,COMPLETED,50\nR100,72,OUT_OF_ME+,1\nR200,73,COMPLETED,20",
    ],
)
def test_settings_and_counts_are_no_workloads(save, content):
    assert list(runs_of(save("runs.csv", content), "higher").value) == [50, 20]


def test_user_and_system_time_are_no_workloads_in_a_long_table(save):
    path = save("runs.csv", "cpu,workload,seconds\nR100,real,5\nR100,user,40\nR100,sys,2")
    assert list(runs_of(path).value) == [5]


@pytest.mark.parametrize(
    ("names", "threads"),
    [
        (("zstd -T1", "zstd -T8"), [1, 8]),
        (("mpirun -np 2 a", "mpirun -np 8 a"), [2, 8]),
        (("sort --parallel=1", "sort --parallel=8"), [1, 8]),
        (("OMP_NUM_THREADS=1 a", "OMP_NUM_THREADS=8 a"), [1, 8]),
        (("BM/num_threads:1", "BM/num_threads:8"), [1, 8]),
        (("1 thread", "8 threads"), [1, 8]),
        (("make -j1", "make -j"), [1, 0]),
        (("make -j 2", "make -j$(nproc)"), [2, 0]),
    ],
)
def test_names_that_differ_in_their_threads_are_sizes(save, names, threads):
    rows = "".join(f"\nR100,{name},{seconds}" for name, seconds in zip(names, (8, 1), strict=True))
    table = runs_of(save("runs.csv", f"cpu,workload,seconds{rows}"))
    assert (table.workload.nunique(), list(table.threads.fillna(0))) == (1, threads)
