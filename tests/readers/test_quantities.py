"""Every way to write a measurement, read alike as a suite's file and as the input of `rank`."""

import datetime
import io

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from user_files import runs_of

from corecast.errors import InputError
from corecast.readers.labels import read_labels
from corecast.readers.registry import read_file
from corecast.readers.tabular.durations import parse_duration
from corecast.readers.tabular.headings import parse_heading
from corecast.readers.tabular.units import TIME_UNITS, parse_unit


@pytest.fixture(params=["suite", "rank"])
def measured(request, tmp_path):
    """The kind of a table's measurements, and their values."""

    def read(content):
        path = tmp_path / "runs"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if request.param == "rank":
            table = runs_of(path)
            kind = "seconds" if (table.better < 0).all() else "score"
            table["score"] = table.value
        else:
            table = read_file(path, "results").table
            (kind,), (_,) = set(table.unit), set(table.workload)
        return kind, pytest.approx(list(table[kind]))

    return read


def formatted(heading, value, code):
    book = openpyxl.Workbook()
    for row in (["cpu", heading], ["A100", value]):
        book.active.append(row)
    book.active["B2"].number_format = code
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("heading", "seconds"),
    [
        *[(text, 6) for text in ("score (seconds)", "score (lower is better)", "Score ↓")],
        *[(text, 6) for text in ("build time (s)", "build time", "time/s", "real", "build(s)")],
        *[(text, 6) for text in ("result [less is better]", "score_lower_is_better", "Total (s)")],
        *[(text, 6) for text in ("Seconds, Fewer Is Better", "build_s", "mean [s]", "latency")],
        *[(text, 6) for text in ("energy (J, lower is better)", "seconds per run", "s/iter")],
        *[(text, 0.006) for text in ("ms", "time_ms", "timeMs", "Score in ms", "p99 latency (ms)")],
        *[(text, 0.006) for text in ("ms/op", "score (ms/op)", "time (ms, lower is better)")],
        *[(text, 0.006) for text in ("time (ms) (lower is better)", "build (gcc) [msec]")],
        *[(text, 360) for text in ("minutes", "min", "build_min", "Runtime (mins)")],
        ("ns/op", 6e-9),
        ("time (µs)", 6e-6),
        ("hours", 21_600),
        ("days/ns", 6 * 86_400e9),
    ],
)
def test_headings_of_times(measured, heading, seconds):
    assert measured(f"cpu\t{heading}\nA100\t6") == ("seconds", [seconds])


@pytest.mark.parametrize(
    "heading",
    [
        *("requests/s", "Requests/sec", "requests_per_second", "requestsPerSecond", "req / min"),
        *("ops/s", "fps", "FPS", "QPS", "IOPS", "GFLOPS", "MB/s", "Gbps", "ns/day", "tokens/s"),
        *("ops_sec", "req_s", "read_mb_s"),
        *("redis (kops/s)", "x265 fps", "score (higher is better)", "marks (more is better)"),
        *("throughput (MiB/s)", "jobs per hour", "Cinebench score", "score (R23)", "ops/ms"),
    ],
)
def test_headings_of_rates(measured, heading):
    assert measured(f"cpu\t{heading}\nA100\t6\nB200\t9") == ("score", [6, 9])


@pytest.mark.parametrize(
    ("cell", "seconds"),
    [
        *[(text, 97.5) for text in ("1:37.5", "01:37,5", "0:01:37.500", "1m37.5s", "1m37,500s")],
        *[(text, 97.5) for text in ("1 min 37.5 s", "PT1M37.5S", "PT97.5S", "1:37.50elapsed")],
        *[(text, 97.5) for text in ("real 1m37.500s", "97.5 ± 0.3 s", "97500 ms", "1:37.5 min")],
        ("90.11user 2.03system 1:37.50elapsed 94%CPU", 97.5),
        ("0 days 00:01:37.500000", 97.5),
        ("1:37", 97),
        ("4m", 240),
        ("2.5 minutes", 150),
        *[(text, 3720) for text in ("1h 2min", "1h2m", "1 hour and 2 minutes", "1:02 h", "PT1H2M")],
        *[(text, 93_784) for text in ("1-02:03:04", "1 day, 2:03:04", "26:03:04", "P1DT2H3M4S")],
    ],
)
def test_durations(measured, cell, seconds):
    assert measured(f"cpu\ttime\nA100\t{cell}") == ("seconds", [seconds])


@pytest.mark.parametrize(
    ("content", "kind", "values"),
    [
        ("cpu,workload,score,unit\nA100,w,700,ms\nB200,w,350,ms", "seconds", [0.7, 0.35]),
        ("cpu,workload,seconds,unit\nA100,w,4,min\nB200,w,120,s", "seconds", [240, 120]),
        ("cpu,workload,value,unit\nA100,w,600,MB/s\nB200,w,1.2,GB/s", "score", [600, 1200]),
        ("cpu,score,unit\nA100,512,MiB/s\nB200,1,GiB/s", "score", [512, 1024]),
        ("cpu,score,unit\nA100,100,MB/s\nB200,1.6,Gb/s\nC300,800,Mbps", "score", [100, 200, 100]),
        ("cpu,score,unit\nA100,5,req/s\nB200,600,requests per minute", "score", [5, 10]),
        ("cpu,score,unit\nA100,5,kops/s\nB200,1,Mops/s\nC300,9,ops/ms", "score", [5, 1000, 9]),
        ("cpu,score,unit\nA100,500,GFLOPS\nB200,1,TFLOP/s", "score", [500, 1000]),
        ("cpu,score,unit\nA100,500,us/op\nB200,2,ms/op", "seconds", [5e-4, 2e-3]),
        ("cpu,score,unit\nA100,5,widgets\nB200,2,Widgets", "score", [5, 2]),
        ("cpu,score\nA100,600 MB/s\nB200,1.2 GB/s", "score", [600, 1200]),
        ("cpu,score\nA100,600 ms\nB200,1.2s", "seconds", [0.6, 1.2]),
        ("cpu,requests/s\nA100,900\nB200,1.2k\nC300,2M", "score", [900, 1200, 2e6]),
        ("cpu,score\n,ms\nA100,600", "seconds", [0.6]),
        ("cpu,build\nA100,2:05\nB200,0:45", "seconds", [125, 45]),
        ("cpu,time (h:mm)\nA100,2:05", "seconds", [7500]),
        ("cpu,time (mm:ss)\nA100,2:05", "seconds", [125]),
        ("cpu,minutes\nA100,2:05\nB200,2", "seconds", [125, 120]),
        ("cpu,time\nA100,2:05\nB200,45", "seconds", [125, 45]),
        ("Lower is better\ncpu,score\nA100,6", "seconds", [6]),
        ("Build times in ms\ncpu,time\nA100,6", "seconds", [0.006]),
        ("Score after 60 seconds\ncpu,score\nA100,6", "score", [6]),
        ("cpu,score\nA100,6\n(lower is better)", "seconds", [6]),
        ("cpu,score,notes\nA100,6,less is better", "seconds", [6]),
        ("cpu,score,unit\nA100,6,cpu-seconds", "seconds", [6]),
        ("cpu,result,unit\nA100,6,Points", "score", [6]),
        ("cpu,score,metric\nA100,600,ms\nB200,2,s", "seconds", [0.6, 2]),
        ("cpu,workload,score\nA100,link (ms),600", "seconds", [0.6]),
        ("cpu,mean (s),stddev (s),user (s),system (s)\nA100,6,1,20,2", "seconds", [6]),
        ("test,A100 (ms),B200 (s)\nlink,600,2", "seconds", [0.6, 2]),
        ("cpu,seconds,statistic\nA100,6,min", "seconds", [6]),
        ("cpu,score,higher_is_better\nA100,6,no", "seconds", [6]),
        ("cpu,value,unit,direction\nA100,6,J,lower", "seconds", [6]),
        ("cpu,duration (s),requests/s\nA100,30,6\nB200,30,9", "score", [6, 9]),
        ("cpu,date,time,score\nA100,2024-05-01,14:03:22,6", "score", [6]),
        ("cpu,mean,stddev,min,max,unit\nA100,6,1,5,8,ms", "seconds", [0.006]),
        ("cpu,min (s),median (s),max (s)\nA100,5,6,8", "seconds", [6]),
        ("cpu,run 1 (s),run 2 (s),mean (s)\nA100,5,7,6", "seconds", [5, 7]),
        ("workload (ms),A100,B200,Mean\nbuild,6,8,7", "seconds", [0.006, 0.008]),
        (formatted("time", datetime.timedelta(seconds=97.5), "[h]:mm:ss.0"), "seconds", [97.5]),
        (formatted("time", 97.5 / 86_400, "mm:ss.0"), "seconds", [97.5]),
        (formatted("time", 1.25, "[h]:mm"), "seconds", [108_000]),
        (formatted("score", 250, '0.0 "ms"'), "seconds", [0.25]),
        (formatted("score", 2500, '0.0,"k"'), "score", [2500]),
    ],
    ids=lambda value: "xlsx" if isinstance(value, bytes) else None,
)
def test_units_wherever_they_stand(measured, content, kind, values):
    assert measured(content) == (kind, values)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("cpu,score,unit\nA100,6,MB/s\nB200,9,IOPS", "line 3: .*in IOPS .*in MB/s .*line 2"),
        ("cpu,score,unit\nA100,6,MB/s\nB200,9,ms", "line 3: .*in ms .*in MB/s"),
        ("cpu,score,unit\nA100,6,MB/s\nB200,9,", "line 3: .*without a unit"),
        ("cpu,time,unit\nA100,6,ms\nB200,9,", "line 3: .*without a unit"),
        ("cpu,seconds,unit\nA100,6,MB/s", "no unit of time"),
        ("cpu,time (ms),unit\nA100,6,s", "given in s and in ms"),
        ("cpu,time,unit\nA100,6 ms,s", "given in ms and in s"),
        ("cpu,fps\nA100,6 ms", "given in ms and in fps"),
        ("cpu,seconds (higher is better)\nA100,6", "conflicting directions"),
        ("cpu,score (higher is better),unit\nA100,6,ms", "conflicting directions"),
        ("cpu,requests/s (lower is better)\nA100,6", "conflicting directions"),
        ("cpu,throughput,unit\nA100,6,ms", "conflicting directions"),
        ("Higher is better\ncpu,seconds\nA100,6", "conflicting directions"),
        ("cpu,score,unit\nA100,6,joules", "does not say whether lower or higher"),
        ("cpu,score (cycles)\nA100,6", "does not say whether lower or higher"),
        ("cpu,build\nA100,6", "does not say whether lower or higher"),
        ("cpu,score\nA100,1.2m", "not in a known unit"),
        ("cpu,time (weeks)\nA100,6", "not in a known unit"),
        ("cpu,time (mm:ss)\nA100,1.37", "not written as mm:ss"),
        ("cpu,time\nA100,1:75", "not a number"),
        ("cpu,time\nA100,0:00", "must be above 0"),
    ],
)
def test_conflicts_are_named(measured, content, message):
    with pytest.raises(InputError, match=message):
        measured(content)


def test_rank_keeps_the_users_unit():
    times = runs_of(pd.DataFrame({"cpu": ["A1", "B2"], "t (ms)": [250, "1 s"]}))
    assert (times.unit[0], times["size"][0]) == ("ms", 0.001)
    assert list(times.value) == pytest.approx([250, 1000])
    rates = runs_of(pd.DataFrame({"cpu": ["A1"], "score": ["2 GB/s"]}))
    assert (rates.value[0], rates.unit[0], rates.better[0]) == (2, "GB/s", 1)
    spans = pd.DataFrame({"cpu": ["A1"], "time": pd.to_timedelta([97.5], unit="s")})
    assert runs_of(spans).value[0] == 97.5


@given(st.integers(0, 99), st.integers(0, 59), st.integers(0, 5999))
def test_every_form_of_a_duration_agrees(hours, minutes, hundredths):
    rest = hundredths / 100
    for text in (
        f"{hours}:{minutes:02}:{rest:05.2f}",
        f"{hours}h{minutes}m{rest}s",
        f"{hours * 60 + minutes}:{rest:05.2f}",
        f"PT{hours}H{minutes}M{rest}S",
    ):
        assert parse_duration(text)[0] == pytest.approx(hours * 3600 + minutes * 60 + rest)


@given(st.sampled_from(sorted(TIME_UNITS)), st.sampled_from(["op", "frame", "widget"]))
def test_a_rate_is_the_inverse_of_a_time(time, thing):
    rate, cost = parse_unit(f"{thing}s/{time}"), parse_unit(f"{time}/{thing}")
    assert rate.factor * cost.factor == pytest.approx(1)
    assert (rate.is_rate, cost.is_time) == (True, True)


@given(st.text("smhkMB/()[]:,_ 1.$€per", max_size=14))
def test_any_heading_or_cell_is_read_or_refused(text):
    assert len(parse_heading(text).name) <= len(text) + text.count("(") + text.count("[")
    try:
        table = runs_of(pd.DataFrame({"cpu": ["A1"], "time": [text]}))
    except InputError as error:
        assert str(error).startswith("measurements")
    else:
        assert table.value[0] > 0


def test_labels_take_the_same_durations(tmp_path):
    (tmp_path / "labels").write_text("start,phase\n0:00,load\n1m0s,solve\n90000 ms,write")
    samples = pd.DataFrame({"interval": range(4), "time_s": [30, 60, 90, 120], "duration_s": 30})
    assert list(read_labels(tmp_path / "labels", samples, 4)) == ["load", "load", "solve", "write"]
