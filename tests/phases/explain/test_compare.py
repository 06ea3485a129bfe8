import numpy as np
import pandas as pd
import pytest

from corecast import api

CPI, LENGTHS = np.array([0.5, 1.0, 2.4]), np.array([40, 24, 16])


def run(counts, seed, slower=1.0, more=1.0):
    """Three rounds of three phases. A slower phase takes longer over the same instructions."""
    lengths = (LENGTHS * slower * more).round().astype(int)
    return counts(np.tile(np.repeat(CPI * slower, lengths), 3), seed)


def test_two_recordings_of_one_program_get_the_same_phases(counts):
    result = api.phases(run(counts, 1), run(counts, 2))
    before, after = (list(rows["phase"]) for _, rows in result.labels.groupby("run"))
    assert before == after == list(np.tile(np.repeat([1, 2, 3], LENGTHS), 3))
    assert "No phase changed" in result.sections[0].before[1]


@pytest.mark.parametrize("slower", [[1, 1.5, 1], [2.5, 1, 1], [1, 1, 0.75], [2, 2, 2]])
def test_a_phase_that_changes_speed_stays_the_same_phase(counts, slower):
    table = api.phases(run(counts, 1), run(counts, 2, np.array(slower))).comparison
    seconds = 3 * LENGTHS * (np.array(slower) - 1) / 4
    assert table["change"][0] == pytest.approx(max(seconds, key=abs))
    table = table.sort_values("cpi_before")
    assert list(table["cpi_after"]) == pytest.approx(CPI * slower, rel=0.01)
    assert list(table["from_speed"]) == pytest.approx(seconds, abs=0.3)


def test_more_work_is_told_from_slower_work(counts):
    lead = api.phases(run(counts, 1), run(counts, 2, more=np.array([1, 2, 1]))).comparison.iloc[0]
    assert (lead["phase"], lead["change"], lead["share_of_change"]) == (2, 18, 1)
    assert lead["from_instructions"] == pytest.approx(18, abs=0.3)


def test_a_new_phase_is_its_own_and_untimed_runs_are_compared_by_cycles(counts):
    cpi = np.repeat(CPI, LENGTHS * 2)
    before, after = counts(cpi), counts(np.r_[cpi, np.full(30, 6)], 1).drop(columns="time")
    result = api.phases(before, after)
    lead = result.comparison.iloc[0]
    assert (lead["phase"], lead["unit"], lead["change"]) == (4, "cycles", 30 * 5e8)
    assert "only after" in finding(result)


def test_runs_without_cycles_or_times_are_compared_by_samples():
    before, after = (
        pd.DataFrame({"cycles": 0, "task-clock": 99.0, "page-faults": np.repeat([1, 700], [80, n])})
        for n in (40, 65)
    )
    result = api.phases(before, after)
    assert result.comparison.loc[0, ["unit", "change"]].tolist() == ["samples", 25]
    assert "from 120 to 145 intervals" in finding(result)


def finding(result):
    return " ".join(result.summary()["finding"])


FIRST, SECOND = (
    {"cpi": 0.5, "cpus": 6, "branch-misses": 2},
    {"cpi": 1.2, "cpus": 6, "branch-misses": 2},
)


@pytest.mark.parametrize(
    ("later", "factor", "words"),
    [
        ([SECOND, {"cpus": 0}], "waiting", "All of the change comes from waiting"),
        ([SECOND | {"intervals": 120}], "instructions", "as its instructions changed by +"),
        ([SECOND | {"intervals": 120, "cpus": 3}], "parallelism", "busy CPUs went from 6 to 3"),
        ([SECOND | {"intervals": 120, "ghz": 1.5}], "clock", "from 3.00 to 1.50 GHz (-50%)"),
        (
            [SECOND | {"intervals": 120, "cpi": 2.4, "branch-misses": 30}],
            "cpi",
            "branch-misses rose from 2.00 to 30.0 per 1,000 instructions",
        ),
    ],
)
def test_the_factor_that_changed_is_named(record, later, factor, words):
    result = api.phases(record([FIRST, SECOND]), record([FIRST, *later]))
    assert finding(result).startswith("The wall time went from 12.0 to 18.0 s (+50.0%).")
    assert words in finding(result)
    assert "A single pair" in finding(result)
    assert list(result.comparison["significant"])[:2] == [True, False]
    assert result.comparison[f"from_{factor}"][0] == pytest.approx(6, abs=0.05)
    assert list(result.factors.query("significant")["factor"]) == [factor]


def test_two_factors_share_a_change_by_their_logarithms(record):
    """Twice the CPI on a quarter of the CPUs: 6 s become 48, and log 2 is a third of log 8."""
    later = SECOND | {"cpi": 2.4, "cpus": 1.5, "intervals": 480}
    lead = api.phases(record([FIRST, SECOND]), record([FIRST, later])).comparison.iloc[0]
    assert [lead["from_cpi"], lead["from_parallelism"]] == pytest.approx([14, 28], abs=0.1)


@pytest.mark.parametrize(("before", "after"), [([1, 1], [1, 2]), ([0.5, 1], [1, 1])])
def test_a_cut_that_one_run_lacks_is_placed_at_the_same_instruction(record, before, after):
    runs = ([{"cpi": c, "intervals": int(120 * c)} for c in cpis] for cpis in (before, after))
    table = api.phases(*map(record, runs)).comparison
    assert list(table["change"]) == pytest.approx([12 * (sum(after) - sum(before)), 0], abs=0.15)
    assert list(table["from_instructions"]) == pytest.approx([0, 0], abs=0.2)


def test_a_moved_cut_is_no_change(record):
    def run(first):
        stages = [(9000, first), (100, 200 - first)]
        return [{"cpi": None, "page-faults": rate, "intervals": n} for rate, n in stages]

    result = api.phases(record(run(60)), record(run(130)))
    assert sorted(result.comparison["change"]) == pytest.approx([-7, 7])
    assert not result.comparison["significant"].any()


def test_without_cycles_a_spell_of_a_slow_machine_is_no_new_phase(record):
    def stage(rate, intervals):
        return {"cpi": None, "page-faults": rate, "intervals": intervals}

    steady = [stage(90_000, 100), stage(100, 60)]
    result = api.phases(record(steady), record([stage(50_000, 25), *steady]))
    assert sorted(result.comparison["change"]) == pytest.approx([0, 2.5])
    assert not result.comparison["significant"].any()


def test_without_cycles_a_cut_that_moved_on_a_slower_machine_is_no_change(record):
    def run(second):
        stages = [(9000, 110), (100, second)]
        return [{"cpi": None, "page-faults": rate, "intervals": n} for rate, n in stages]

    assert not api.phases(record(run(25)), record(run(50))).comparison["significant"].any()
    assert api.phases(record(run(60)), record(run(160))).comparison["significant"][0]


def test_intervals_spent_waiting_for_a_crowded_cpu_are_no_change(record):
    alone = [{"cpi": None, "intervals": 120}]
    starved = [{"cpi": None, "cpus": 0.5, "intervals": 20}, {"cpus": 0, "intervals": 2}] * 12
    result = api.phases(record(alone), record(starved))
    assert not (result.comparison["significant"].any() or result.factors["significant"].any())


def test_intervals_are_welchs_with_the_allowance_for_drift(record):
    from scipy.stats import ttest_ind

    lengths = [[100, 104, 111, 97], [121, 140, 128]]
    result = api.phases(*(record(*([{"intervals": n}] for n in side)) for side in lengths))
    old, new = np.array(lengths[0]) / 10, np.array(lengths[1]) / 10
    low, high = ttest_ind(new, old, equal_var=False).confidence_interval()
    margin = np.hypot((high - low) / 2, 0.03 * (old.mean() + new.mean()) / 2)
    change, summary = new.mean() - old.mean(), result.summary()
    assert [summary["low"], summary["high"]] == pytest.approx([change - margin, change + margin])
    assert summary["repeats"] == {"before": 4, "after": 3}


def test_repeats_of_unequal_number_differ_in_nothing(record):
    run = [FIRST, {"cpus": 0, "intervals": 9}, SECOND]
    result = api.phases(record(run, run, run), record(run, run), fail_above="0%")
    assert finding(result).startswith("The wall time went from 12.9 to 12.9 s (+0.0%): no change")
    assert not result.failed


def test_a_steady_phase_fails_the_gate_while_another_drowns_the_total(record):
    def side(steady):
        return record(
            *([FIRST | {"intervals": steady}, {"intervals": n}] for n in (30, 60, 90, 45))
        )

    sides = side(60), side(72)
    result = api.phases(*sides, fail_above="5%")
    assert result.failed and not result.summary()["significant"]
    assert result.summary()["slowdown"] == pytest.approx(12 / 116.25)
    assert "the part of the change in phase 1 that stands out" in finding(result)
    assert not api.phases(*sides, fail_above=0.11).failed
    assert not api.phases(*sides[::-1], fail_above="5%").failed


def test_more_cpu_time_shows_beside_a_neighbour_that_comes_and_goes(record):
    def side(cpu_intervals):
        faults = {"cpi": None, "page-faults": 9000}
        runs = (
            [faults, {"cpi": None, "cpus": share, "intervals": round(cpu_intervals / share)}]
            for share in (1, 0.5, 1, 0.6, 0.75)
        )
        return record(*runs)

    result = api.phases(side(60), side(75), fail_above="5%")
    assert result.failed
    assert list(result.comparison["significant"]) == [True, False]
    assert "its CPU time changed by +25%" in finding(result)


@pytest.mark.parametrize(
    "noisy",
    [
        lambda n: SECOND | {"intervals": n},
        lambda n: {"cpus": 0, "intervals": n},
        lambda n: {"cpi": 2, "cpus": 30 / n, "intervals": n},
    ],
    ids=["work", "waiting", "busy CPUs"],
)
def test_a_noisy_gain_counts_against_a_steady_loss(record, noisy):
    before = record(*([FIRST | {"intervals": 100}, noisy(n)] for n in (60, 130, 62, 145, 65)))
    after = record(*[[FIRST | {"intervals": 120}, noisy(30)]] * 5)
    result = api.phases(before, after, fail_above="5%")
    assert not (result.failed or result.summary()["significant"])
    assert "The run took 2.00 s longer in phase 1, but the rest of it took 6.24 s less" in finding(
        result
    )


def test_the_gate_gives_the_totals_change_where_that_is_sure(record):
    def side(first, seconds):
        return record(*([FIRST | {"intervals": first}, SECOND | {"intervals": n}] for n in seconds))

    result = api.phases(side(60, (55, 60, 65)), side(100, (52, 57, 62)), fail_above="5%")
    assert "(+30.8%)" in finding(result)
    assert finding(result).endswith("a slowdown of 30.8% is above 5%.")


def test_places_are_the_stretches_of_a_run_that_is_named(record):
    def run(length):
        piece = FIRST | {"intervals": length}
        return [*[piece, {"cpus": 0, "intervals": 1}] * 4, piece, SECOND]

    result = api.phases(record(*map(run, (10, 11, 12))), record(*map(run, (31, 29, 30))))
    assert len(result.stretches.query("run == 'after' and phase == 1 and repeat == 3")) == 1
    assert "it occurs from 0 to 15.4 s in run 3 of 3" in finding(result)
