import gzip
import io
from math import nan

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import BIN, command, corecast

from corecast.errors import InputError
from corecast.readers import input_file
from corecast.readers.input_file import InputFile
from corecast.readers.traces import FORMATS, intervals, lines
from corecast.readers.traces.table import parquet as table_parquet

CLEAN = "time,cycles,instructions,misses\n0.5,2500000,4000000,912\n1.0,1200,1234,\n1.25,7,8,0\n"
EXPECTED = [[0.5, 0.5, 2500000, 4000000, 912], [1, 0.5, 1200, 1234, nan], [1.25, 0.25, 7, 8, 0]]
FRAME = pd.read_csv(io.StringIO(CLEAN))


def workbook():
    content = io.BytesIO()
    FRAME.to_excel(content, index=False, startrow=2)
    return content.getvalue()


FORMS = {
    "clean": CLEAN,
    "no last line break": CLEAN.strip(),
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": "# " + CLEAN.replace("1234,", "1234,nan").replace(",", "   "),
    "title and gaps": "Cycles, instructions\n\n" + CLEAN.replace("\n1.0", "\n\n,,,\n# note\n1.0"),
    "commented header": f"# {CLEAN}",
    "header repeated": CLEAN.replace("\n1.0", f"\n{CLEAN.split()[0]}\n1.0"),
    "upper case": CLEAN.replace("cycles,instructions", "CPU Cycles, INSTRUCTIONS "),
    "grouped": CLEAN.replace("2500000", '"2,500,000"').replace("1234", '"1,234"'),
    "grouped, German": "time;cycles;instructions;misses\n0,5;2.500.000;4.000.000;912\n"
    "1;1.200;1.234;\n1,25;7;8;0\n",
    "not counted": CLEAN.replace("1234,", "1234,<not counted>"),
    "spaces between thousands": CLEAN.replace("2500000", "2\u00a0500\u00a0000"),
    "dashes below the header": CLEAN.replace("\n", "\n-,-,-,-\n", 1),
    "a note of two lines": FRAME.assign(note=["a,\nb", "c", "d"]).to_csv(index=False),
    "short row": CLEAN.replace("1234,", "1234"),
    "last line cut": f"{CLEAN}1.5,33",
    "milliseconds": FRAME.assign(time=FRAME["time"] * 1000)
    .rename(columns={"time": "Time (ms)"})
    .to_csv(),
    "newest first": FRAME[::-1].to_csv(index=False),
    "labels and ratios": FRAME.assign(phase=[0, 1, 1], CPI=1.5, note="x").to_csv(),
    "long": FRAME.melt("time", var_name="event").to_csv(index=False),
    "long parquet": FRAME.melt("time", var_name="event").to_parquet(),
    "parquet": FRAME.to_parquet(),
    "compressed parquet": gzip.compress(FRAME.to_parquet()),
    "utf-16": CLEAN.encode("utf-16"),
    "xlsx": workbook(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_reads_the_same_however_it_was_saved(read, form):
    table = read(FORMS[form]).table.drop(columns=["interval", "busy_cpus"])
    np.testing.assert_array_equal(table, EXPECTED)


@pytest.mark.parametrize(
    "text",
    [
        "CPU0,CPU0,CPU1,CPU1\ncycles,instructions,cycles,instructions\n9,100,0.5,1\n7,50,6,60\n",
        "CPU0,,CPU1,\ncycles,instructions,cycles,instructions\n9,100,0.5,1\n7,50,6,60\n",
        "cpu0_cycles,cpu0_instructions,cycles CPU1,instructions CPU1\n9,100,0.5,1\n7,50,6,60\n",
        "time,cpu,cycles,instructions\n1,0,9,100\n2,0,7,50\n1,1,0.5,1\n2,1,6,60\n",
        "cpu,cycles,instructions\nCPU0,9,100\nCPU1,0.5,1\nCPU0,7,50\nCPU1,6,60\n",
    ],
)
def test_cpus_in_columns_or_rows(read, text):
    table = read(text).table
    assert table.loc[:, "busy_cpus":].to_numpy().tolist() == [[1, 9, 100], [2, 13, 110]]


def test_appended_runs_are_not_shuffled_together(read):
    table = read("time,cycles\n1.01,1\n2.01,2\n3.01,3\n1.02,4\n2.02,5\n").table
    assert table["cycles"].tolist() == [1, 2, 3, 4, 5]
    assert table["time_s"].tolist() == pytest.approx([1.01, 2.01, 3.01, 4.03, 5.03])


def test_times_with_nine_decimals_do_not_make_a_table_perfs(read):
    table = read("time,cycles,instructions,phase\n1.001043210,5,6,start\n").table
    assert table.loc[0, "cycles":].tolist() == [5, 6]


@pytest.mark.parametrize(
    ("heading", "first", "second"),
    [
        ("Time (h)", "0.025", "0.05"),
        ("elapsed_minutes", "1.5", "3"),
        ("time [µs]", "90000000", "180000000"),
        ("time", "90000ms", "3 min"),
        ("time", "0:01:30", "0:03:00"),
        ("time", "1m30s", "3m0s"),
    ],
)
def test_times_in_any_unit(read, heading, first, second):
    table = read(f"{heading},cycles\n{first},5\n{second},4\n").table
    assert table["time_s"].tolist() == pytest.approx([90, 180])


def test_parquets_durations_are_times(read):
    frame = FRAME.assign(time=pd.to_timedelta(FRAME["time"], unit="s"))
    assert read(frame.to_parquet()).table["time_s"].tolist() == [0.5, 1, 1.25]


def test_dates_give_durations(read):
    table = read("timestamp,cycles\n2026-03-02 09:15:00.5,1\n2026-03-02 09:15:01,2\n").table
    assert table["duration_s"].tolist() == pytest.approx([nan, 0.5], nan_ok=True)


@given(st.lists(st.tuples(st.integers(0, 10**14), st.integers(0, 10**14)), min_size=1, max_size=60))
def test_any_counts_survive(read, rows):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "BATCH_CHARACTERS", 300)
        table = read("cycles,instructions\n" + "".join(f"{c},{i}\n" for c, i in rows)).table
    assert list(zip(table["cycles"], table["instructions"], strict=True)) == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("1200", "12oo"), "line 3: '12oo' under 'cycles'"),
        (CLEAN.replace("1.0", "#DIV/0!"), "line 3: '#DIV/0!' under 'time'"),
        (CLEAN.replace("1200", "-5"), "line 3: -5 under 'cycles'"),
        (CLEAN.replace("1200", "inf"), "line 3: inf under 'cycles'"),
        (CLEAN.replace("1200", "1,200,5"), "line 3: has 5 cells"),
        ("cycles;instructions\n1,234;5\n", "line 2: .*decimal mark or a thousands separator"),
        ("time,cpu,cycles\n1,0,5\n1,0,6\n", "line 3: repeats the time and the cpu"),
        ("time (ticks),cycles\n1,5\n", "unit of the column"),
        ("cycles,instructions\n", "no rows"),
        ("cycles instructions\n1 2\n3\n", "line 3: has not 2 cells"),
        (FRAME.assign(cycles="9" * 1000).to_parquet(), "holds long texts"),
        (FRAME.assign(cycles=[[1], [2], [3]]).to_parquet(), "is list"),
        (FRAME.to_parquet()[:-20], "damaged Parquet"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged or cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_bad_tables_are_refused_with_the_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_limits_hold_for_decompressed_size(read, monkeypatch):
    constant = pd.DataFrame({"cycles": np.arange(300_000), "instructions": 1})
    monkeypatch.setattr(input_file.InputFile.open, "__defaults__", (2 << 20,))
    with pytest.raises(InputError, match="limit of 2 MB"):
        read(gzip.compress(constant.to_csv().encode()))
    monkeypatch.setattr(table_parquet, "STREAM_LIMIT_BYTES", 2 << 20)
    with pytest.raises(InputError, match="limit of 2 MB"):
        read(constant.to_parquet(compression="zstd", use_dictionary=False))
    monkeypatch.setattr(intervals, "CELL_LIMIT", 1000)
    with pytest.raises(InputError, match="limit of 1,000 counts"):
        read(constant[:501].to_parquet())


@pytest.mark.parametrize(
    "text",
    [
        "cpu,workload,seconds,cycles,instructions\nXeon Gold 6150,gcc,10,5,6\n",
        "name,cores,instructions\nXeon Gold 6150,18,AVX-512\n",
        "cpu,cores,base-clock,price\nA100,18,2.7,100\n",
        "Name,Xeon A,Xeon B\nInstructions,AVX,AVX2\nCores,4,8\n",
    ],
)
def test_catalogs_and_results_are_not_claimed(tmp_path, text):
    (tmp_path / "file").write_text(text)
    assert not any(format.recognises(InputFile(tmp_path / "file")) for format in FORMATS)


def test_the_command_prints_a_table_that_reads_back_the_same(tmp_path, read):
    (tmp_path / "trace.csv").write_text(CLEAN)
    printed = corecast("read", tmp_path / "trace.csv").stdout
    pd.testing.assert_frame_equal(read(printed).table, read(CLEAN).table)


def test_the_command_is_quiet_on_a_closed_pipe(tmp_path):
    (tmp_path / "trace.csv").write_text("cycles,instructions\n" + "1,2\n" * 50_000)
    pipeline = '"$0" read trace.csv | head -1'
    done = command("bash", "-o", "pipefail", "-c", pipeline, BIN / "corecast", cwd=tmp_path)
    assert done.stderr == "trace.csv: table of counts, 50,000 rows\n"
