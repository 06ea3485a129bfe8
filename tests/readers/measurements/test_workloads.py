import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corecast.errors import InputError
from corecast.readers.measurements.own_table import parse_measurements, read_measurements
from corecast.readers.measurements.workloads import choose, parse_weights

TIMES = "cpu,build (min),unit test (s),price\nR100,2,30,400\nR100,4,90,\nR200,5,120,250"


def runs_of(text):
    return parse_measurements(pd.read_csv(io.StringIO(text)), "runs")


@pytest.mark.parametrize("name", ["unit test", "UNIT TEST", "test"])
def test_one_workload_keeps_its_runs(name):
    chosen = choose(runs_of(TIMES), {name: 3})
    assert (list(chosen.value), set(chosen.unit)) == ([30, 90, 120], {"seconds"})


def test_times_add_up_in_the_first_one_s_unit():
    runs = runs_of(TIMES)
    mix = choose(runs, {"build": 1, "test": 2})
    assert list(mix.value) == pytest.approx([3 + 2 * 1, 5 + 2 * 2])
    assert list(mix.loc[0, ["workload", "unit", "seconds_per_unit", "price_usd"]]) == [
        "build + 2 × unit test", "min", 60, 400,
    ]  # fmt: skip
    assert mix.dtypes.equals(runs.dtypes)
    equal = choose(runs, None)
    assert list(equal.value) == pytest.approx([4, 7])
    assert "'build', 'unit test'. Choose or weigh them with --workload" in equal.attrs["remarks"][0]
    assert runs.attrs["remarks"] == []


def test_other_units_give_the_geometric_mean_of_speeds():
    mix = choose(
        runs_of("cpu,build (s),play (fps)\nR100,80,50\nR200,10,50\nR300,80,400"),
        {"build": 2, "play": 1},
    )
    assert list(mix.value) == pytest.approx([1, 4, 2])
    assert (mix.unit[0], mix.lower_is_better[0], mix.seconds_per_unit.count()) == (
        "score",
        False,
        0,
    )


def test_a_machine_that_lacks_a_workload_is_named():
    runs = runs_of("cpu,build (s),test (s)\nR100,80,5\nR200,10,")
    with pytest.raises(InputError, match="runs, row 2: R200 has no run of 'test'"):
        choose(runs, None)
    assert "Left out, with no run of it: 'R200'." in choose(runs, {"test": 1}).attrs["remarks"]


def test_files_tell_machines_apart_only_if_each_is_whole(save):
    def export(name, **means):
        tests = [{"name": test, "stats": {"mean": mean}} for test, mean in means.items()]
        return save(name, {"machine_info": {"cpu": {"brand": "R100"}}, "benchmarks": tests})

    instances = [export("x1.large.json", a=1, b=2), export("y1.large.json", a=3, b=4)]
    assert list(choose(read_measurements(instances), None).value) == [3, 7]
    halves = [export("a.json", a=1), export("b.json", b=4)]
    assert list(choose(read_measurements(halves), None).value) == [5]


NAMED = (
    "cpu,workload,seconds\nR100,sort n=10,1\nR100,sort n=100,20\nR100,cc -O=0,300\nR100,a=b,4000"
)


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
def test_names_may_hold_an_equals_sign(texts, value):
    assert list(choose(runs_of(NAMED), parse_weights(texts)).value) == [value]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["sort"], "fits several workloads: 'sort n=10', 'sort n=100'"),
        (["link"], "No workload is called 'link'. Choose from: 'sort n=10'"),
        (["cc=-1"], "A weight is a number above 0"),
        (["cc", "-O"], "twice"),
    ],
)
def test_a_wrong_choice_is_explained(texts, message):
    with pytest.raises(InputError, match=message):
        choose(runs_of(NAMED), parse_weights(texts))


@settings(max_examples=50)
@given(st.text("ab=1. ", min_size=1).map(str.strip).filter(bool), st.integers(1, 999))
def test_any_name_can_be_given_a_weight(name, weight):
    assert parse_weights([f"{name}={weight}", "other"]) == {name: weight, "other": 1}
