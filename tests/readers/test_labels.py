import numpy as np
import pytest

from corecast.errors import InputError
from corecast.readers.labels import read_labels


@pytest.fixture
def read(tmp_path, trace):
    def labels_of(text):
        (tmp_path / "labels.csv").write_text(text, encoding="utf-8", newline="")
        busy = trace(np.zeros(6, int)).drop(index=[0, 3])
        return list(read_labels(tmp_path / "labels.csv", busy, 6))

    return labels_of


@pytest.mark.parametrize(
    "text",
    [
        "interval,phase\n0,load\n4,sort\n",
        "My run\r\n\r\nPhase;Interval\r\nsort;4\r\n\r\nload;0\r\n",
        "time_s,phase\n0,load\n0.04,sort\n",
        "Start (s);Label\n0;load\n0,04;sort\n",
        "start_ms\tphase\n0\tload\n40\tsort\n",
        "phase\nload\nload\nLOAD\nload\nsort\nsort\n",
        "interval,phase\n0,\n1,load\n2,load\n3,\n4,sort\n5,sort\n",
    ],
)
def test_ways_to_write_the_same_labels(read, text):
    assert read(text) == ["load", "load", "sort", "sort"]


def test_a_time_is_when_the_phase_starts(read):
    # Interval 1 ends at 0.02 s, so a phase that starts then begins with interval 2.
    assert read("time_s,phase\n0,a\n0.02,b\n") == ["a", "b", "b", "b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "no column called phase"),
        ("interval,phase\n", "names no phase"),
        ("phase\na\nb\n", "2 rows for 6 intervals"),
        ("interval,phase\n2,a\n", "after the trace's first busy interval"),
        ("interval,phase\n0,a\n60,b\n", "line 3: 60 is past the trace's end"),
        ("time_s,phase\n0,a\n9,b\n", "line 3: 9 is past the trace's end"),
        ("interval,phase\n0,a\n0,b\n", "line 3: a second phase"),
        ("interval,phase\n0,a\n2,\n", "line 3: names no phase"),
        ("interval,phase\n0,a\n,b\n", "line 3: does not say where"),
        ("interval,phase\n0,a\nsoon,b\n", "line 3: 'soon'"),
    ],
)
def test_bad_files_name_the_place(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
