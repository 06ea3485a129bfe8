import gzip
import json
from math import nan

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corecast.errors import InputError
from corecast.readers.traces import intervals, lines

RAW = "cpu/event=0xd1,umask=0x20/"
COUNTS = [
    (
        1.001043210,
        {"cycles": 2500000000, "instructions": 4000000000, RAW: 912, "task-clock": 999.5},
    ),
    (2.002000000, {"cycles": 2400000000, "instructions": 1200000, RAW: 7, "task-clock": 1000.25}),
    (2.500000000, {"cycles": 1000, "instructions": 123456, RAW: 0, "task-clock": 0.75}),
]


def written(event, value, mark=".", group=""):
    text = f"{value:_.2f}" if event == "task-clock" else f"{value:_}"
    return text.replace(".", mark).replace("_", group), "msec" * (event == "task-clock")


def separated(sep=",", mark=".", unit=(), after=()):
    def line(time, event, value):
        fields = [*unit, *written(event, value, mark), event, *after, "1000921337", f"50{mark}00"]
        return sep.join([f"{time:16.9f}", *fields, "2", "insn per cycle"])

    return line


def human(mark=".", group="", unit=""):
    def line(time, event, value):
        count, measure = written(event, value, mark, group)
        metric = f"#  12{mark}50% of all (x)   ( +-  0{mark}10% )  (50{mark}00%)"
        return f"{time:16.9f} {unit}{count:>18} {measure:4} {event:30} {metric}"

    return line


def as_json(mark=".", extra=""):
    def line(time, event, value):
        count = f"{value:.6f}".replace(".", mark)
        return (
            f'{{"interval" : {time:.9f}, {extra}"counter-value" : "{count}", "unit" : "", '
            f'"event" : "{event}", "event-runtime" : 1000921337, "pcnt-running" : 50{mark}00}}'
        )

    return line


def reordered_json(time, event, value):
    return json.dumps({"event": event, "counter-value": str(value), "interval": time})


def without_timing(time, event, value):
    return f"{time:.9f},{','.join(written(event, value))},{event}"


STYLES = {
    "commas": separated(),
    "semicolons, decimal comma": separated(";", ","),
    "commas, decimal comma": separated(",", ","),
    "tabs": separated("\t"),
    "spaces": separated(" "),
    "two characters": separated("::"),
    "a word": separated("SEP"),
    "variance": separated(after=["0.10%"]),
    "variance, decimal comma": separated(mark=",", after=["0,10%"]),
    "cgroup": separated(after=["a.slice/b.scope"]),
    "cpu": separated(unit=["CPU3"]),
    "core": separated(unit=["S0-D0-C3", "2"]),
    "core without size": separated(unit=["S0-D0-C3"]),
    "socket, decimal comma": separated(mark=",", unit=["S0", "16"]),
    "cache": separated(unit=["S0-D0-L3-ID0", "16"]),
    "thread": separated(unit=["my prog,v-2-1234"]),
    "old": without_timing,
    "human": human(),
    "human, commas": human(group=","),
    "human, German": human(",", "."),
    "human, French": human(",", "\u202f"),
    "human, Swiss": human(".", "'"),
    "human, cpu": human(unit="CPU3   "),
    "human, socket": human(unit="S0        2   "),
    "human, thread": human(unit="   Web Content-77   "),
    "json": as_json(),
    "json, decimal comma": as_json(","),
    "json, cpu": as_json(extra='"cpu" : "3", '),
    "json, core": as_json(extra='"core" : "S0-D0-C3", "aggregate-number" : 2, '),
    "json, reordered": reordered_json,
}
MAIN_STYLES = ["commas", "human", "json"]


def rows_of(style, counts=COUNTS):
    return [STYLES[style](time, *count) for time, events in counts for count in events.items()]


def text_of(rows):
    return "# started on Mon Mar  2 09:15:00 2026\n\n" + "".join(f"{row}\n" for row in rows)


def assert_counts(table, counts=COUNTS):
    expected = pd.DataFrame([{"time_s": time, **events} for time, events in counts], dtype=float)
    pd.testing.assert_frame_equal(
        table.drop(columns=["interval", "duration_s", "busy_cpus"]), expected
    )


def csv(*rows):
    """Lines from (time, [unit,] value, event[, run, percent])."""
    return "".join(
        f"{row}\n" if row.count(",") > 5 else f"{row},1000000000,100.00,,\n" for row in rows
    )


@pytest.mark.parametrize("style", STYLES)
def test_every_style_gives_the_same_unscaled_counts(read, style):
    reading = read(text_of(rows_of(style)))
    assert_counts(reading.table)
    assert reading.table["duration_s"].tolist() == [1.00104321, 1.00095679, 0.498]
    assert not reading.rejected


@pytest.mark.parametrize("style", MAIN_STYLES)
@pytest.mark.usefixtures("small_batches")
def test_the_programs_output_is_counted_and_changes_nothing(read, style):
    rows = rows_of(style)
    rows[5] = f"working... {rows[5]}"
    rows[2:2] = ["3.5 seconds, 12 items", "", "1.5,2,3", "{not json"]
    reading = read(text_of(rows).encode() + b"\xff\xfe done\n")
    assert_counts(reading.table)
    assert [(r.rows, r.place) for r in reading.rejected] == [(4, "from line 5")]


@pytest.mark.parametrize("style", MAIN_STYLES)
def test_a_missing_event_is_not_zero(read, style):
    counts = [COUNTS[0], (2.0, {"cycles": 5, RAW: 1}), COUNTS[2]]
    assert_counts(read(text_of(rows_of(style, counts))).table, counts)


@pytest.mark.parametrize("style", MAIN_STYLES)
def test_a_last_line_cut_anywhere_gives_no_wrong_number(read, style):
    *rows, last = rows_of(style)
    for length in range(1, len(last), 3):
        table = read(text_of(rows) + last[:length]).table
        assert_counts(table.fillna({"task-clock": 0.75}))


@pytest.mark.parametrize(
    "encode", [lambda t: t.encode("utf-16"), lambda t: gzip.compress(t.encode())]
)
def test_windows_text_and_compression(read, encode):
    assert_counts(read(encode(text_of(rows_of("human")).replace("\n", "\r\n"))).table)


@given(
    style=st.sampled_from(sorted(STYLES)),
    values=st.lists(
        st.tuples(st.integers(0, 10**14), st.integers(0, 10**14)), min_size=1, max_size=9
    ),
    batch=st.integers(200, 2000),
)
def test_any_counts_survive_any_style_and_batch_size(read, style, values, batch):
    counts = [(n + 0.5, {"cycles": c, "instructions": i}) for n, (c, i) in enumerate(values)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "BATCH_CHARACTERS", batch)
        assert_counts(read(text_of(rows_of(style, counts))).table, counts)


def test_uncounted_events_are_missing_and_the_cause_is_given(read):
    reading = read(
        csv("1.0,<not supported>,,cycles", "1.0,5,,instructions", "2.0,<not counted>,,instructions")
    )
    assert reading.table["cycles"].isna().all()
    assert reading.table["instructions"].tolist() == pytest.approx([5, nan], nan_ok=True)
    assert "cycles was never counted" in reading.remarks[0]


@pytest.mark.parametrize(
    ("cycles", "instructions"),
    [
        ("cpu-cycles:u", "instructions:u"),
        ("CPU_CLK_UNHALTED.THREAD", "inst_retired.any"),
        ("ls_not_halted_cyc", "ex_ret_instr"),
        ("armv8_pmuv3_0/cpu_cycles/u", "armv8_pmuv3_0/inst_retired/u"),
        ("r003c", "cpu/event=0xc0,umask=0x00/"),
    ],
)
def test_vendors_names_are_matched_whole(read, cycles, instructions):
    decoys = ["branch-instructions", "ref-cycles", "arm_dsu_0/cycles/", "cycles:k"]
    rows = [f"1.0,1,,{name}" for name in decoys] + [f"1.0,20,,{cycles}", f"1.0,30,,{instructions}"]
    table = read(csv(*rows)).table
    assert table.loc[0, ["cycles", "instructions"]].tolist() == [20, 30]
    assert list(table.columns[6:]) == decoys


def test_an_event_named_twice_is_not_added_to_itself(read):
    table = read(csv("1.0,10,,cycles", "1.0,30,,instructions", "1.0,11,,cycles")).table
    assert table.loc[0, ["cycles", "cycles #2"]].tolist() == [10, 11]


def per_cpu(time, *instructions):
    return [
        *(f"{time},CPU{cpu},{count // 5},,cycles" for cpu, count in enumerate(instructions)),
        f"{time},CPU0,7,,imc/event=4/",
        *(f"{time},CPU{cpu},{count},,instructions" for cpu, count in enumerate(instructions)),
    ]


@pytest.mark.usefixtures("small_batches")
def test_busy_cpus_are_followed_and_uncore_events_kept(read):
    rows = [*per_cpu(1.0, 1, 900, 2), *per_cpu(2.0, 1, 400, 500), *per_cpu(3.0, 80, 70, 900)]
    reading = read(csv(*rows, *per_cpu(4.0, 1, 2, 900)[:-1]))
    assert reading.table["busy_cpus"].tolist() == [1, 2, 1]
    assert reading.table["cycles"].tolist() == [180, 180, 180]
    assert reading.table["instructions"].tolist() == [900, 900, 900]
    assert reading.table["imc/event=4/"].tolist() == [7, 7, 7]
    assert reading.rejected[0].reason == "the last interval is cut off"


def test_a_gap_on_a_busy_cpu_is_not_a_smaller_sum(read):
    rows = [*per_cpu(1.0, 500, 500), "2.0,CPU0,<not counted>,,cycles", *per_cpu(2.0, 500, 500)[1:]]
    assert read(csv(*rows)).table["cycles"].tolist() == pytest.approx([200, nan], nan_ok=True)


def test_threads_add_up_however_small(read):
    rows = [
        "1.0,a-1,1000,,instructions",
        "1.0,a-2,1,,instructions",
        "1.0,a-3,<not counted>,,instructions",
    ]
    assert read(csv(*rows)).table["instructions"].tolist() == [1001]


def test_cgroups_add_up_without_those_inside_another(read):
    rows = [f"1.0,{n},,cycles,{group}" for n, group in [(100, "a"), (40, "a/b"), (5, "ab")]]
    assert read(csv(*rows)).table["cycles"].tolist() == [105]


@pytest.mark.parametrize(
    ("core", "atom", "expected"),
    [
        ("1000,,E,1000000000,100.00", "<not counted>,,E,0,0.00", 1000),
        ("1000,,E,750000000,75.00", "600,,E,250000000,25.00", 900),  # one task: 750 + 150
        ("1000,,E,300000000,30.00", "600,,E,100000000,10.00", 900),  # the same, multiplexed
        ("1000,,E,8000000000,100.00", "600,,E,8000000000,100.00", 1600),  # a whole machine
        ("1000,,E,3200000000,20.00", "600,,E,1600000000,20.00", 1600),  # the same, multiplexed
    ],
)
def test_hybrid_cores(read, core, atom, expected):
    rows = [
        f"1.0,{core},,".replace("E", "cpu_core/cycles/"),
        f"1.0,{atom},,".replace("E", "cpu_atom/cycles/"),
    ]
    assert read(csv(*rows)).table["cycles"].tolist() == [expected]


def test_appended_runs_follow_each_other(read):
    table = read(csv("1.0,1,,cycles", "1.5,2,,cycles", "1.0,3,,cycles")).table
    assert table[["time_s", "duration_s", "cycles"]].to_numpy().tolist() == [
        [1, 1, 1],
        [1.5, 0.5, 2],
        [2.5, 1, 3],
    ]


@pytest.mark.usefixtures("small_batches")
def test_perf_script_totals_become_scaled_changes(read):
    totals = [(100, 10, 5), (400, 20, 15), (400, 30, 15), (410, 40, 16)]
    rows = [
        f" -1 {77:8} {value:40} {enabled:40} {run:15} {(n + 1) * 500_000_000:15} cycles\n"
        for n, (value, enabled, run) in enumerate(totals)
    ]
    table = read("CPU   THREAD   VAL   ENA   RUN   TIME EVENT\n" + "".join(rows)).table
    assert table["cycles"].tolist() == pytest.approx([200, 300, nan, 100], nan_ok=True)
    assert table["time_s"].tolist() == [0.5, 1, 1.5, 2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" Performance counter stats for 'x':\n\n  1,234  cycles\n", "without -I"),
        ("1234,,cycles,1000,100.00,,\n99,,instructions,1000,100.00,,\n", "without -I"),
        ("1,50,msec,task-clock,1000,100,00,,\n", "without -I"),
        ('{"counter-value" : "1.000000", "event" : "cycles"}\n', "without -I"),
        (" time,insn per cycle,\n     0.100249249,1.25,\n", "--metric-only"),
        ("#           time  insn per cycle\n     0.100249249    1.25\n", "--metric-only"),
        ("# started on Mon Mar  2 09:15:00 2026\n\n", "before its first interval"),
        (b"PERFILE2\x68\x00\x00", "perf script"),
    ],
)
def test_what_is_no_time_series_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=f"^trace: .*{cause}"):
        read(content)


def test_limits(read, monkeypatch):
    with pytest.raises(InputError, match="limit of 2,000 events"):
        read(csv(*(f"1.0,1,,e{n}" for n in range(2001))))
    monkeypatch.setattr(intervals, "CELL_LIMIT", 10)
    with pytest.raises(InputError, match="limit of 10 counts"):
        read(text_of(rows_of("commas")))


def test_a_tasks_cpu_time_is_how_long_its_counters_were_enabled(read):
    rows = [
        "1.0,5,ns,duration_time,1000000000,100.00,,",
        "1.0,70,,cycles,1000000000,25.50,,",
        "2.0,5,ns,duration_time,1000000000,100.00,,",
        "2.0,<not counted>,,cycles,0,100.00,,",
        "3.0,<not counted>,,cycles,0,0.00,,",
        "1.0,70,,cycles,500000000,100.00,,",
    ]
    timing = read("\n".join([*rows, ""])).timing
    expected = [1 / 0.255, 0, float("nan"), 0.5]
    assert list(timing["cpu_s"]) == pytest.approx(expected, nan_ok=True)
    assert list(timing["repeat"]) == [0, 0, 0, 1]
