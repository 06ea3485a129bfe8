"""Comparisons of planted speeds, and the sizes at which they are made."""

from dataclasses import replace

import pandas as pd
import pytest
from numpy import nan
from planted_market import WORKLOAD, machines_called, of_kind, planted_market, runs_on, speeds_on

from corecast.cpu.advice import answers
from corecast.cpu.advice import compare as comparing
from corecast.cpu.advice.usage import MemoryNeed
from corecast.errors import InputError

MARKET = planted_market()


def compared(names, measured, likeness=None, sized=False, **sizes):
    machines = machines_called(MARKET, names, **sizes).assign(sized=sized)
    return comparing.compare(MARKET, machines, measured, likeness, ["earlier"])


def test_each_machine_is_relative_to_the_first():
    answer = compared("ant.4x bee.4x hen.4x ant.4x", runs_on(MARKET, "ant.4x"), "paint")
    expected = {
        "instance": ["ant.4x", "bee.4x", "hen.4x", "ant.4x"],
        "cpu": ["Host"] * 4,
        "relative_speed": [1, 2, 0.8, 1],
        "low": [1, 1, 0.8, 1],
        "high": [1, 4, 0.8, 1],
        "chance_faster": [nan, 0.9, 0, nan],
        "supported": [True] * 4,
        "threads": [4] * 4,
        "whole": [True] * 4,
    }
    found = {name: pytest.approx(list(own), nan_ok=True) for name, own in answer.table.items()}
    assert found == expected
    assert answer.table["threads"].dtype == "Int64"
    assert answer.remarks == [
        "earlier",
        answers.ComparedSize(True, False),
        ("findings", "paint", False),
        answers.JudgedBy("paint"),
        answers.LittleEvidence("bee.4x"),
    ]


@pytest.mark.parametrize(("given", "meant"), [("paint", "paint"), (None, "all")])
def test_without_runs_the_machines_are_judged_by_what_they_are_like(monkeypatch, given, meant):
    def speeds_like(market, likeness, machines):
        assert market is MARKET and likeness == meant
        return WORKLOAD, speeds_on(machines)

    monkeypatch.setattr(comparing, "speeds_like", speeds_like)
    monkeypatch.setattr(comparing, "like", lambda market, word: market and "all")
    answer = compared("Q1 cat.4x", None, given)
    assert answer.table[["instance", "sockets"]].iloc[1].tolist() == ["cat.4x", 1]
    assert answer.table["sockets"].dtype == int
    assert answer.remarks[-2:] == [answers.JudgedBy(meant), answers.LittleEvidence("cat.4x")]


@pytest.mark.parametrize(
    ("names", "runs", "sizes", "threads"),
    [
        # All were measured: each stands at its largest size, on its fewest sockets.
        ("Q2 Q1", "Q1 Q1 Q1 Q2", {"sockets": [1, 1, 2, 2], "threads": [2, 4, 16, 12]}, [12, 4]),
        # Not all were: they stand at the one measured size, or whole.
        ("Q2 Q1", "Q1", {"threads": 4}, [4, 4]),
        ("Q2 Q1", "Q1 Q1", {"sockets": 2, "threads": [4, 12]}, [8, 16]),
        ("Q2 Q1", "Q1", {"sockets": 2, "threads": 12}, [12, 12]),
        ("Q2 ant.4x", "ant.4x", {}, [4, 4]),
        ("Q2 Q1", "ant.4x", {}, [4, 4]),
    ],
)
def test_a_name_without_a_size_means_what_was_measured(names, runs, sizes, threads):
    answer = compared(names, runs_on(MARKET, runs, **sizes), "paint")
    assert list(answer.table["threads"]) == threads
    assert answer.remarks[1] == answers.ComparedSize(threads == [8, 16], True)
    assert answer.remarks[2] == ("findings", "paint", threads[0] != threads[1])


def test_a_stated_size_stands_and_the_last_beyond_the_measured_ones_is_named():
    runs = runs_on(MARKET, "Q1 Q2", threads=4)
    answer = compared("Q1 Q2 Q2 Q2", runs, sized=[False, True, True, True], threads=[nan, 2, 3, 6])
    assert list(answer.table["relative_speed"]) == pytest.approx([1, 2, 3, 6])
    assert "instance" not in answer.table
    assert answer.remarks[3:] == [answers.BeyondMeasured("Q2 on 6 threads", 6, 4, 4)]


@pytest.mark.parametrize(("peak", "small"), [(1, []), (99, [["bee.4x", "cat.4x"]])])
def test_instances_with_too_little_memory_are_named(peak, small):
    runs = replace(runs_on(MARKET, "bee.4x cat.4x"), memory=MemoryNeed(pd.Series({4: peak})))
    remarks = of_kind(compared("bee.4x cat.4x", runs).remarks, answers.Remark)
    assert remarks[1:] == [answers.TooLittleMemory(names, peak) for names in small]


def test_other_machines_need_runs_that_show_the_scaling():
    assert len(compared("Q1 Q2", runs_on(MARKET, "Q1 Q1", threads=[2, 4])).table) == 2
    with pytest.raises(InputError, match="cannot be estimated from 1 measured"):
        compared("Q1 Q2", runs_on(MARKET, "Q1"))


def test_cpus_and_instances_need_a_benchmark_in_common():
    apart = replace(MARKET, results=MARKET.results.assign(column=MARKET.is_instance))
    for names, runs in (("Q1 ant.4x", None), ("Q1 Q2", runs_on(apart, "ant.4x"))):
        machines = machines_called(apart, names).assign(sized=False)
        with pytest.raises(InputError, match="ran on both"):
            comparing.compare(apart, machines, runs, "paint", [])


def test_two_to_200_machines_can_be_compared():
    runs = runs_on(MARKET, "Q1")
    assert len(compared("Q1 " * 200, runs).table) == 200
    for count in (1, 201):
        with pytest.raises(InputError, match=f"Name 2 to 200 .* not {count}"):
            compared("Q1 " * count, runs)
