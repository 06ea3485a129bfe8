import gzip
import io

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from user_files import runs_of

from corecast.errors import InputError
from corecast.readers.input_file import decode
from corecast.readers.tabular import grid
from corecast.readers.tabular.numbers import Written

CLEAN = "cpu,seconds,sockets\nXeon® A100,1234.5,2\nEPYC B200,8.125,\n"


@pytest.fixture
def measured(tmp_path):
    def read(content):
        path = tmp_path / "runs"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return runs_of(path)

    return read


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


TABLE = [[None, "CPU", "Seconds", "Sockets"], [None, "Xeon® A100", 1234.5, 2]]
TABLE += [[None, "EPYC B200", 8.125]]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r").encode("utf-8-sig"),
        gzip.compress(CLEAN.encode(), mtime=0),
        "sep=;\nMy runs\n\nCPU;Time (s);Sockets;\nXeon® A100;1.234,5;2;\n;;;\nEPYC B200;8,125;;\n",
        'Processor\tRuntime [ms]\tsockets\nXeon® A100\t"1,234,500"\t2.0\nEPYC B200\t8125\tn/a\n',
        "cpu, time, sockets\n, min, -\nXeon® A100, 20.5750, 2\nEPYC B200, 8.125 s\nTotal, 21, 2\n",
        "cpu,time,unit,sockets\n# a note\nXeon® A100,1234.5,s,2\nEPYC B200,8125,ms,\n",
        workbook([["Notes"]], [["My runs"], [], *TABLE]),
    ],
)
def test_every_way_of_saving_gives_the_same_numbers(measured, content):
    table = measured(content)
    assert list(table.cpu) == ["Xeon® A100", "EPYC B200"]
    assert list(table.seconds) == pytest.approx([1234.5, 8.125])
    assert list(table.sockets.fillna(0)) == [2, 0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("cpu,score\nA1,5\n\nB2,0", "line 4: score is 0"),
        ("cpu,seconds\nA1,-3", "line 2: seconds is -3"),
        ("cpu,seconds\nA1,4\nB2,", "line 3: has no measurement"),
        ("cpu,seconds\nA1,fast", "line 2: 'fast' under 'seconds' is not a number"),
        ("cpu,seconds\nA1,1e999", "line 2: '1e999'"),
        ("cpu,seconds\nA1,12 GB", "line 2: .* no unit of time"),
        ('cpu,score\nA1,"1,234"', "line 2: '1,234' .* decimal mark or a thousands separator"),
        ("cpu;score\nA1;1.234", "decimal mark or a thousands separator"),
        ("cpu,seconds\nA1,12,5", "line 2: has 3 cells under 2 headings"),
        ("cpu,seconds\n,12", "line 2: names no CPU"),
        ("cpu,seconds,score\nA1,1,2", "both a time and a score"),
        ("cpu,time,runtime\nA1,1,2", "'time' and 'runtime' mean the same"),
        ("cpu,time (weeks)\nA1,1", "not in a known unit"),
        ("cpu,seconds,cores\nA1,1,2.5", "line 2: cores is 2.5"),
        ("machine,seconds\nA1,1", "needs a column `cpu`"),
        (workbook(TABLE, TABLE), "both hold such a table"),
        (workbook(TABLE)[:300], "damaged workbook"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(measured, content, message):
    with pytest.raises(InputError, match=message):
        measured(content)


def test_limits_hold_for_decompressed_bytes_and_for_cells(measured, monkeypatch):
    monkeypatch.setattr("corecast.readers.tabular.workbook.LIMIT_CELLS", 11)
    with pytest.raises(InputError, match="limit of 11 cells"):
        measured(workbook(TABLE))
    monkeypatch.setattr(grid, "TABLE_LIMIT_BYTES", 1 << 20)
    with pytest.raises(InputError, match="limit of 1 MB"):
        measured(gzip.compress(b"cpu,seconds\n" + b"A1,1\n" * 300_000))


def test_a_frame_is_checked_as_a_file_is():
    frame = pd.DataFrame({"cpu": [7763, "B2"], "score": [1.234, 5]}, index=[9, 9])
    table = runs_of(frame)
    assert table[["cpu", "value"]].to_numpy().tolist() == [["7763", 1.234], ["B2", 5]]
    with pytest.raises(InputError, match="measurements, row 2: has no measurement"):
        runs_of(frame.assign(score=[1, None]))


@given(st.integers(-(10**12), 10**12), st.sampled_from([",.", ".,", " ,", "'."]))
def test_grouped_numbers_read_back(cents, marks):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert Written.parse(text).value(marks[1]) == pytest.approx(cents / 100)


@given(st.text(st.characters(min_codepoint=32, exclude_categories=["Cs", "Cf"]), max_size=80))
def test_valid_utf8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode()) == text
