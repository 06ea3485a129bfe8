"""One workload out of several, or a mix."""

import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corecast import api
from corecast.cpu.advice.mix import parse_weights
from corecast.errors import InputError

TIMES = "cpu,build (min),unit test (s)\nQ1001,2.8,55\nQ1001,3.2,65\nQ1002,5,120"
NAMED = "cpu,workload,seconds\nQ1001,sort n=10,1\nQ1001,sort n=100,20"
NAMED += "\nQ1001,cc -O=0,300\nQ1001,a=b,4000"


@pytest.fixture
def measured(results):
    """The rows of the measured CPUs in a ranking."""

    def rank(text, workload=None):
        runs = pd.read_csv(io.StringIO(text)) if isinstance(text, str) else text
        table = api.rank(runs, like="parse", workload=workload, results=results)
        return table.dropna(subset="measured").sort_values("cpu")

    return rank


@pytest.mark.parametrize("name", ["unit test", "UNIT TEST", "test"])
def test_one_workload_keeps_its_unit(measured, name):
    table = measured(TIMES, {name: 3})
    assert list(table["measured"]) == pytest.approx([60, 120], rel=0.01)
    assert set(table["unit"]) == {"seconds"}


def test_times_add_up_in_the_first_one_s_unit(measured):
    mix = measured(TIMES, {"build": 1, "test": 2})
    assert list(mix["measured"]) == pytest.approx([3 + 2 * 1, 5 + 2 * 2], rel=0.01)
    assert set(mix["unit"]) == {"min"}
    equal = measured(TIMES)
    assert list(equal["measured"]) == pytest.approx([4, 7], rel=0.01)
    assert "mix of 2 workloads" in equal.attrs["understood"][0]


def test_other_units_give_the_geometric_mean_of_speeds(measured):
    text = "cpu,build (s) ↓,play (fps) ↑\nQ1001,80,50\nQ1002,10,50\nQ1003,80,400"
    mix = measured(text, {"build": 2, "play": 1})
    assert list(mix["measured"]) == pytest.approx([1, 4, 2])
    assert (set(mix["unit"]), mix.attrs["lower_is_better"]) == ({"score"}, False)


def test_a_machine_that_lacks_a_workload_is_named(measured):
    text = "cpu,build (s),test (s)\nQ1001,80,5\nQ1002,10,"
    with pytest.raises(InputError, match="row 2: Synthetica Q1002 has no run of 'test'"):
        measured(text)
    assert "no run of the chosen workload: 'Q1002'" in measured(text, "test").attrs["caveats"][1]


def test_two_spellings_of_a_cpu_are_one_machine_of_a_mix(measured):
    text = "cpu,workload,seconds\nQ1001,build,80\nSynthetica Q1001,test,5"
    assert list(measured(text)["measured"]) == pytest.approx([85])


def test_a_mix_takes_each_workloads_largest_size(measured):
    text = "cpu,workload,threads,seconds\nQ1001,build,1,80\nQ1001,build,4,22\nQ1001,test,,5"
    assert list(measured(text)["measured"]) == pytest.approx([27])


@pytest.mark.parametrize(
    ("texts", "value"),
    [
        (["sort n=10"], 1),
        (["n=100"], 20),
        (["n=10", "sort n=100=2"], 41),
        (["sort n=10", "sort n=100"], 21),
        (["-O=0", "a=b=0.5"], 2300),
    ],
)
def test_names_may_hold_an_equals_sign(measured, texts, value):
    assert list(measured(NAMED, texts)["measured"]) == pytest.approx([value])


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["sort"], "fits several workloads: 'sort n=10', 'sort n=100'"),
        (["link"], "No workload is called 'link'. Choose from: 'sort n=10'"),
        (["cc=-1"], "A weight is a number above 0"),
        (["cc", "-O"], "twice"),
    ],
)
def test_a_wrong_choice_is_explained(measured, texts, message):
    with pytest.raises(InputError, match=message):
        measured(NAMED, texts)


@settings(max_examples=50)
@given(st.text("ab=1. ", min_size=1).map(str.strip).filter(bool), st.integers(1, 999))
def test_any_name_can_be_given_a_weight(name, weight):
    assert parse_weights([f"{name}={weight}", "other"]) == {name: weight, "other": 1}
