import planted
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corecast.cpu.study.splits import Skip, Split, Splitter, splits_to_table
from corecast.cpu.study.tasks import draw_splits, on_reference_of

SUITE = planted.suite()
CPUS = planted.catalog().set_index("cpu")
REFERENCE = "Synthetica Q1000"
SEEDS = st.integers(0, 10**6)


@given(SEEDS)
def test_new_cpu_holds_out_a_tenth_of_one_microarchitecture(seed):
    splits = list(Splitter(SUITE, seed).new_cpu(2))
    assert len(splits) == 6
    for split in splits:
        assert list(CPUS.loc[list(split.test), "microarchitecture"]) == [split.group] * 2
        assert sorted(split.test + split.given) == list(CPUS.index)
        assert REFERENCE in split.given


@given(SEEDS)
def test_new_workload_keeps_its_test_set_and_draws_from_the_rest(seed):
    splits = [s for s in Splitter(SUITE, seed).new_workload(3, [1, 10]) if s.group == "parse"]
    assert [len(split.test) for split in splits] == [12] * 6  # a fifth of 59
    assert len({split.test for split in splits}) == 1
    assert len({split.given for split in splits if split.n_measured == 10}) == 3
    for split in splits:
        assert len(set(split.given) - set(split.test)) == split.n_measured
        assert REFERENCE not in split.test + split.given


@settings(max_examples=10)
@given(SEEDS)
def test_more_of_anything_and_another_row_order_leave_earlier_splits_alone(seed):
    few, many = Splitter(SUITE, seed), Splitter(SUITE.sample(frac=1, random_state=seed), seed)
    assert set(few.new_cpu(2)) < set(many.new_cpu(5))
    assert set(few.new_workload(2, [5])) < set(many.new_workload(3, [1, 5, 10], test_sets=2))


def test_a_split_is_stored_with_a_row_for_each_cpu():
    table = splits_to_table([Split("g", ("A",), ("B", "C"), repetition=3)])
    rows = table[["repetition", "role", "cpu"]].to_numpy().tolist()
    assert rows == [[3, "test", "A"], [3, "given", "B"], [3, "given", "C"]]
    assert splits_to_table([]).empty


def test_a_size_that_the_suite_cannot_give_is_reported():
    drawn = list(Splitter(SUITE).new_workload(1, [47, 50]))
    assert {s.n_measured for s in drawn if isinstance(s, Split)} == {47}
    assert Skip("too few CPUs: 47 are left beside the test set", "parse", 50) in drawn


def test_next_generation_learns_only_from_earlier_launches():
    first, second, third = Splitter(SUITE).next_generation()
    assert first == Skip("only 0 CPUs were launched before it", "Ash")
    assert set(CPUS.loc[list(second.given), "microarchitecture"]) == {"Ash"}
    assert (len(third.given), len(third.test)) == (40, 20)


def test_a_guessed_launch_date_lets_no_late_cpu_into_training():
    late = SUITE["cpu"] == "Synthetica Q1002"  # of Cedar, the last generation
    guessed = SUITE.assign(in_catalog=~late, launch_year=SUITE["launch_year"].mask(late, 2010))
    assert list(Splitter(guessed).next_generation()) == list(Splitter(SUITE).next_generation())


def test_cpus_that_chose_a_setting_are_never_tested():
    splitter = Splitter(SUITE, never_test=list(CPUS.index[:48]))
    splits = [*splitter.new_cpu(3), *splitter.new_workload(1, [5])]
    assert {cpu for split in splits for cpu in split.test} <= set(CPUS.index[48:])


def test_cross_suite_moves_the_other_suite_onto_the_same_reference():
    other = planted.suite(planted.catalog()[::-1], name="other", noise=0)
    rows = on_reference_of(SUITE, other).query("workload == 'other: parse' and sockets == 1")
    seconds = planted.true_seconds(CPUS, planted.LAWS["parse"])
    expected = seconds[rows["cpu"]] / seconds[REFERENCE] - 1
    assert list(rows["relative_runtime"]) == pytest.approx(list(expected))


def test_suites_without_a_shared_reference_are_reported():
    other = planted.suite(planted.catalog()[1:], name="other")
    settings = {"seed": 0, "never_test": [], "repetitions": 1, "sizes": [5], "test_sets": 1}
    splits, (skip,) = draw_splits("cross_suite", SUITE, other, **settings)
    assert splits == []
    assert f"share no reference CPU: other has no result for {REFERENCE}" in skip.reason
