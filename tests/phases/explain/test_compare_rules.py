"""Comparisons of planted ledgers, worked out by hand. An interval lasts a tenth of a second."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy import log, nan

from corecast.phases.explain.compare import compare
from corecast.phases.explain.ledger import UNCOUNTED, WAITING

ENDS = ["change", "low", "high"]


def part(seconds, cpi=1, ghz=1, cpus=1):
    cycles = seconds * cpus * ghz * 1e9
    counts = {"instructions": cycles / cpi, "cycles": cycles, "cpu_s": seconds * cpus}
    return {"time_s": seconds, "samples": 10 * seconds, **counts}


def idle(seconds):
    return part(seconds, cpus=0)


def side(*repeats, lacks=(), features=None):
    """Each repeat has its parts by phase. Unless `features` say so, no two phases look alike."""
    rows = {(at, phase): own for at, run in enumerate(repeats) for phase, own in run.items()}
    ledger = pd.DataFrame(rows, dtype=float).T.rename_axis(["repeat", "phase"])
    features = features or {phase: [[phase]] for phase in repeats[0] if phase > WAITING}
    return SimpleNamespace(
        ledger=ledger.assign(**dict.fromkeys(lacks, nan)),
        timeline={"phase": list(repeats[0])},
        repeats=len(repeats),
        code=None,
        names={},
        features=np.vstack(list(features.values())),
        phase=np.repeat(list(features), [len(own) for own in features.values()]),
    )


def twice(before, after, **options):
    """Without any spread between the repeats, only the least margins are left."""
    return compare(side(before, before), side(after, after, **options))


def margins(table):
    return dict(zip(table.iloc[:, 0], table["high"] - table["change"], strict=True))


@pytest.mark.parametrize(
    ("lacks", "unit", "changes"),
    [
        ("", "time_s", {"instructions": 6.2, "cpi": 12.4, "clock": -6.2, "parallelism": 18.6}),
        ("instructions cycles", "time_s", {"cpu_time": 12.4, "parallelism": 18.6}),
        ("cpu_s", "time_s", {"instructions": 6.2, "cpi": 12.4, "other": 12.4}),
        ("time_s", "cycles", {"instructions": 56e9 / 3, "cpi": 112e9 / 3}),
        ("time_s instructions cycles cpu_s", "samples", {"other": 310}),
    ],
)
def test_a_change_is_split_by_the_logarithms_of_the_factors_that_are_known(lacks, unit, changes):
    # Twice the instructions, four times the CPI, twice the clock and an eighth of the CPUs.
    after = side({1: part(32, cpi=4, ghz=2)}, lacks=lacks.split())
    found = compare(side({1: part(1, cpus=8)}), after)
    assert (found.unit, found.phases["unit"][0]) == (unit, unit)
    assert found.factors.set_index("factor")["change"].to_dict() == pytest.approx(changes)
    assert found.phases["from_waiting"][0] == 0


def test_factors_that_cancel_are_still_shown():
    row = compare(side({1: part(10)}), side({1: part(10, cpi=0.5)})).phases.iloc[0]
    expected = {"from_instructions": 10 * log(2), "from_speed": -10 * log(2), "change": 0}
    expected |= {"cpi_before": 1, "cpi_after": 0.5, "share_of_change": nan}
    assert row[list(expected)].to_dict() == pytest.approx(expected, nan_ok=True)


def test_work_that_one_side_lacks_and_waiting_and_uncounted_time_have_their_own_factors():
    before = {UNCOUNTED: idle(1), WAITING: idle(10), 1: part(89)}
    after = {UNCOUNTED: idle(4), WAITING: idle(17), 1: part(89), 2: part(10)}
    found = twice(before, after)
    assert found.total[["before", "after", "change"]].tolist() == [100, 120, 20]
    table = found.phases.fillna({"name": ""})
    names = ["phase", "name", "share_of_change", "from_instructions", "from_waiting"]
    assert table[[*names, "from_other", "from_speed"]].to_numpy().tolist() == [
        [2, "", 0.5, 10, 0, 0, 0],
        [WAITING, "waiting", 0.35, 0, 7, 0, 0],
        [UNCOUNTED, "uncounted", 0.15, 0, 0, 3, 3],
        [1, "", 0, 0, 0, 0, 0],
    ]
    # 3% of a part's mean length, and at least 2% of the earlier run.
    assert margins(found.phases) == pytest.approx({UNCOUNTED: 2, WAITING: 2, 1: 2.67, 2: 2})
    whole = dict.fromkeys(["instructions", "cpi", "clock", "parallelism", "other"], 3.3)
    assert margins(found.factors) == pytest.approx({"waiting": 2, **whole})
    assert (found.is_measured, found.slowdown) == (True, 0.2)


def test_a_phase_that_one_side_lacks_or_never_counted_has_no_pace():
    counted, uncounted = {1: part(0.5), 2: part(5)}, {1: part(0.75, cpi=1.5), 2: idle(8)}
    for before, after, sign in ((counted, uncounted, 1), (uncounted, counted, -1)):
        table = compare(side(before), side(after)).phases.set_index("phase").sort_index()
        found = [*table["from_instructions"], *table["from_cpi"]]
        assert found == pytest.approx([0, 3 * sign, 0.25 * sign, 0])
    table = compare(side({1: part(5)}, lacks=["cycles"]), side(counted)).phases
    assert (set(table["time_s_before"]), table["cycles_before"].count()) == ({0, 5}, 0)


def test_no_margin_is_less_than_the_longer_sides_interval():
    after = {WAITING: idle(1) | {"samples": 2}, 1: part(1) | {"samples": 2}}
    found = twice({WAITING: idle(1), 1: part(1)}, after)
    assert {*margins(found.phases).values(), *margins(found.factors).values()} == {0.5}


def test_a_side_with_one_run_gets_the_assumed_noise_and_cuts_may_move():
    before, after = {WAITING: idle(10), 1: part(90)}, {WAITING: idle(14), 1: part(88)}
    found = compare(side(before, before), side(after))
    # A tenth of the part and of a further 10 s. The 2 s that the phase lost may be waiting now.
    assert margins(found.phases) == pytest.approx({WAITING: 2.2 + 2, 1: 9.9 + 2})
    assert margins(found.factors)["waiting"] == pytest.approx(2.2 + 2)
    assert found.total["high"] == pytest.approx(2 + 12.1)
    assert (found.is_measured, found.slowdown) == (False, 0)


def test_the_spread_of_the_repeats_widens_only_the_factor_that_varies():
    before = side(*({1: part(seconds)} for seconds in (99, 101)))
    after = side(*({1: part(seconds)} for seconds in (109, 111)))
    found = compare(before, after)
    # Student's t for two degrees of freedom is 4.303, and 8.860 at a quarter of the risk.
    margin = np.hypot(4.303 * 2**0.5, 3.15)
    for row in (found.total, found.phases.iloc[0]):
        assert row[ENDS].tolist() == pytest.approx([10, 10 - margin, 10 + margin], 1e-3)
    steady = dict.fromkeys(["cpi", "clock", "parallelism"], 3.15)
    expected = {"instructions": np.hypot(8.860 * 2**0.5, 3.15), **steady}
    assert margins(found.factors) == pytest.approx(expected, 1e-3)


@pytest.mark.parametrize(
    ("second", "margin"),
    [
        ([[1, 1], [2, 2]], 2 + 8),
        ([[1, 1], [1, 1]], 2 + 8),
        ([[1, 1.5], [2, 2]], 2),
    ],
)
def test_work_moves_only_between_phases_that_overlap_in_every_feature(second, margin):
    features = {1: [[0, 0], *[[1, 1]] * 9, [9, 9]], 2: [[-9, -9], *second * 5], 3: [[99, 99]]}
    before, after = ({1: part(a), 2: part(b), 3: part(10)} for a, b in ((45, 45), (55, 37)))
    found = compare(side(before, before, features=features), side(after, after))
    assert margins(found.phases) == pytest.approx({1: margin, 2: margin, 3: 2})


@pytest.mark.parametrize(
    ("changes", "order"),
    [
        # The third is the largest loss, but within its margin of 6 s.
        ([-20, 5.5, 5.9, 30], [4, 2, 3, 1]),
        ([20, -6, 0, -30], [4, 2, 3, 1]),
        # The total is less than a fifth of the largest change, so its sign says nothing.
        ([-30, 10.5, 0, 25], [1, 4, 2, 3]),
    ],
)
def test_the_sure_changes_that_explain_most_of_the_total_lead(changes, order):
    sizes = {1: 32, 2: 8, 3: 200, 4: 32}
    before = {phase: part(size, cpi=size) for phase, size in sizes.items()}
    after = {at: part(sizes[at] + by, cpi=sizes[at] + by) for at, by in enumerate(changes, 1)}
    assert list(twice(before, after).phases["phase"]) == order


def beside_a_noisy_phase(steady, noisy):
    """Phase 1 takes 20 s, and then is `steady`. Phase 2 takes 80 s, give or take 10."""
    before = side(*({1: part(20), 2: part(seconds)} for seconds in (70, 90)))
    return compare(before, side(*({1: steady, 2: noisy(seconds)} for seconds in (70, 90))))


@pytest.mark.parametrize(
    ("noisy", "slowdown"),
    [
        (lambda seconds: part(seconds + 5), 0.1),
        (lambda seconds: part(seconds - 4), 0.06),
        (lambda seconds: part(seconds - 9.5), 0.005),
        (lambda seconds: part(seconds - 4, cpus=0.95), 0.06),
        (lambda seconds: part(seconds * 0.95, cpus=1 / 0.95), 0.1),
        (lambda seconds: part(seconds * 0.875, cpus=1 / 0.875), 0),
    ],
    ids=["loses", "gains", "gains nearly all", "loses CPUs", "gains CPUs", "gains all by CPUs"],
)
def test_a_steady_phases_loss_is_a_slowdown_less_the_work_that_others_gained(noisy, slowdown):
    found = beside_a_noisy_phase(part(30, cpi=1.5), noisy)
    assert not found.total["significant"]
    assert found.slowdown == pytest.approx(slowdown)


def test_more_work_is_sure_although_the_busy_cpus_are_noisy():
    before = side(*({1: part(seconds, cpus=100 / seconds)} for seconds in (95, 105)))
    after = side(*({1: part(1.1 * seconds, 1.1, cpus=100 / seconds)} for seconds in (95, 105)))
    found = compare(before, after)
    assert (found.total["significant"], found.phases["significant"][0]) == (False, True)
    assert found.slowdown == pytest.approx(0.1)


def test_single_runs_cannot_tell_more_work_from_the_noise_of_the_wall_time():
    # 18 s of more work and 10 s of more CPUs, with a margin of 11.4 s.
    found = compare(side({1: part(100, cpus=2)}), side({1: part(108, cpus=2.2)}))
    assert (found.phases["significant"][0], found.slowdown) == (False, 0)


@pytest.mark.parametrize(
    ("steady", "factor", "cpus", "slowdown"),
    [(30, 0.9, 1 / 0.9, 0.02 + 0.0303), (10, 1.1, 1, -0.02 - 0.0297)],
)
def test_a_slowdown_stays_within_the_totals_interval(steady, factor, cpus, slowdown):
    # Two noisy phases trade time, so that the total is steady.
    def later(some):
        second, third = (part(factor * s, factor * cpus, cpus=cpus) for s in (some, 80 - some))
        return {1: part(steady, cpi=steady / 20), 2: second, 3: third}

    before = side(*({1: part(20), 2: part(some), 3: part(80 - some)} for some in (30, 50)))
    after = side(later(30), later(50))
    assert compare(before, after).slowdown == pytest.approx(slowdown)


def by_code(*repeats, apart=1, **options):
    """With call stacks, by which all phases lie so far `apart`."""
    found = side(*repeats, **options)
    found.code = SimpleNamespace(distances=lambda of: pd.DataFrame(apart, *[np.unique(of)] * 2))
    return found


@pytest.mark.parametrize(
    ("old", "new", "swapped"),
    [
        # Each margin is 2% of the run, or 0.4 s, and that of their sum 0.57 s.
        ({2: 10, 3: 0}, {2: 0, 3: 10.5}, [2, 3]),
        ({2: 10, 3: 0}, {2: 0, 3: 9.5}, [2, 3]),
        ({2: 10, 3: 0}, {2: 0, 3: 10.6}, []),
        ({2: 10, 3: 0}, {2: 0, 3: 9.4}, []),
        ({2: 0.5, 3: 0, 4: 9.5}, {2: 0, 3: 0.5, 4: 9.5}, [2, 3]),
        ({2: 9, 3: 1}, {2: 1, 3: 9}, []),
        ({2: 10, WAITING: 0}, {2: 0, WAITING: 10}, []),
        ({2: 0.3, 3: 0, 4: 9.7}, {2: 0, 3: 0.3, 4: 9.7}, []),
    ],
)
def test_code_that_gave_way_to_as_much_other_code_does_not_lead(old, new, swapped):
    before, after = (
        {phase: part(seconds) for phase, seconds in of.items()}
        for of in ({1: 10} | old, {1: 12} | new)
    )
    found = compare(by_code(before, before), by_code(after, after))
    assert found.swapped == swapped
    assert not swapped or found.phases["phase"][0] == 1
    assert list(found.phases.index) == list(range(len(before)))
    assert twice(before, after).swapped == []


def test_a_single_pair_with_stacks_has_certain_boundaries():
    def margin(of):
        return margins(
            compare(*[of({1: part(2), 2: part(18)}, lacks=["instructions", "cycles"])] * 2).phases
        )[1]

    assert margin(by_code) < margin(side) == pytest.approx(0.3 * 20)


@pytest.mark.parametrize(("apart", "is_sure"), [(0.74, False), (0.75, True)])
def test_work_may_only_have_moved_between_phases_with_related_code(apart, is_sure):
    before, after = {1: part(10), 2: part(10), 3: part(5)}, {1: part(12), 2: part(8), 3: part(5)}
    found = compare(by_code(before, before, apart=apart), by_code(after, after, apart=apart))
    assert found.has_changed == is_sure and not found.total["significant"]


def test_a_change_of_the_total_counts_though_no_phase_or_factor_shows_it():
    before = {phase: part(5) for phase in range(1, 5)}
    # Each factor has 0.41 s, within 3% of the run, and each phase 0.2 s, within 2% of it.
    after = {phase: part(5.2, cpi=1.02) for phase in before}
    found = twice(before, after)
    assert found.has_changed and not found.phases["significant"].any()
    assert not found.factors["significant"].any() and not twice(before, before).has_changed
