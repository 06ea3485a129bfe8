"""Synthetic files of top-down shares without counts."""

import pytest

from corecast.errors import InputError

NAMES = ["tma_retiring", "tma_frontend_bound", "tma_bad_speculation", "tma_backend_bound"]
AREAS = ["Retiring", "Frontend_Bound", "Bad_Speculation", "Backend_Bound"]
ROWS = {0.5: [40.5, 10.0, 9.5, 40.0], 1.5: [20.0, 30.0, 5.0, 45.0]}


def wide(header, row):
    return header + "\n" + "".join(row.format(t, *shares) + "\n" for t, shares in ROWS.items())


def toplev(cpus=(("", ""),), gap=",", areas=AREAS):
    header = "Timestamp," + "CPUs," * bool(cpus[0][0]) + "Area,Value,Unit,Description,Idle"
    rows = [
        f'{time},{cpu}{area},{99 if idle else share},% Slots <,"Slots, in short",{idle}'
        for time, shares in ROWS.items()
        for cpu, idle in cpus
        for area, share in zip(areas, shares, strict=False)
    ]
    return "\n".join(["# 4.8-full on a CPU", header, *rows, ""]).replace(",", gap)


FILES = {
    "perf": wide("#    time  " + " ".join(f"%  {n}" for n in NAMES), "  {:.9f}  {}  {}  {}  {} "),
    "perf 5": wide(
        "#    time core   cpus   retiring   frontend bound   bad speculation   backend bound",
        "  {:.9f} S0-D0-C1   2   {}%  {}%  {}%  {}%",
    ),
    "perf -x": wide(" time,GHz," + "".join(f"%  {n}," for n in NAMES), "  {:.9f},3.1,{},{},{},{},"),
    "toplev": toplev(),
    "toplev with an idle core": toplev((("C0,", ""), ("C1,", "Y")), ";"),
}


@pytest.mark.parametrize("name", FILES)
def test_shares_are_read(read, name):
    reading = read(FILES[name])
    assert reading.table[NAMES].to_numpy().tolist() == list(ROWS.values())
    assert list(reading.table["duration_s"]) == [0.5, 1]
    assert reading.rejected == []


def test_toplevs_second_level_and_other_lines(read):
    more = "1.5,Backend_Bound.Memory_Bound,31,% Slots,,\nhello\n1.5,Retiring,2"
    reading = read(FILES["toplev"] + more)
    assert reading.table["tma_memory_bound"][1] == 31
    assert [rejection.rows for rejection in reading.rejected] == [1, 1]


def test_a_row_with_a_blank_share_is_not_shifted(read):
    table = read(FILES["perf"].replace(" 30.0 ", "      ")).table
    assert table[NAMES].count(axis=1).tolist() == [4, 0]


def test_appended_runs_are_told_apart(read):
    assert list(read(FILES["perf"] * 2).timing["repeat"]) == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        (toplev(areas=AREAS[:2]), "with -v"),
        (FILES["perf"].replace("tma_frontend_bound", "tma_retiring"), "--cputype"),
        (FILES["perf -x"].replace("40.5", "40,5").replace("9.5", "9,5"), "line 2.*LC_ALL=C"),
    ],
)
def test_shares_that_would_be_wrong_are_refused(read, text, remedy):
    with pytest.raises(InputError, match=remedy):
        read(text)
