"""Top-down shares from planted percentages and counts. Each sample is a phase, unless grouped."""

import numpy as np
import pandas as pd
import pytest
from numpy import nan

from corecast.phases.explain.topdown import cores, topdown

FOUR = ["retiring", "frontend_bound", "bad_speculation", "backend_bound"]
# For each cycle of a Zen 5, which has 8 slots.
ZEN = {"ex_ret_ops": 2, "de_src_op_disp.all": 2.4}
ZEN |= {"de_no_dispatch_per_slot.no_ops_from_frontend": 0.8}
ZEN |= {"de_no_dispatch_per_slot.backend_stalls": 2.8, "de_no_dispatch_per_slot.smt_contention": 2}
ZEN_SHARES = [0.25, 0.1, 0.05, 0.35]


def percentages(*rows):
    return {f"tma_{name}": own for name, own in zip(FOUR, np.transpose(rows), strict=True)}


def found(columns, group=None, core=None):
    count = max(map(np.size, columns.values()))
    basics = {"cycles": 1.0, "instructions": 1.0, "duration_s": 1.0}
    samples = pd.DataFrame(basics | columns, range(count), dtype=float)
    return topdown(samples, np.array(group or range(1, count + 1)), core)


def has(result, *rows, names=FOUR):
    return result.shares[names].to_numpy() == pytest.approx(np.array(rows), nan_ok=True)


def says(result, *phrases):
    pairs = zip(phrases, result.remarks, strict=True)
    return all(phrase in remark for phrase, remark in pairs)


def test_shares_within_8_points_of_a_whole_are_scaled_to_it_and_others_are_left_out():
    near = [(53.5, 10.7, 0, 42.8), (46.5, 9.3, 0, 37.2), (50, 10, -8, 40)]
    far = [(50, 10, 9, 40), (50, 10, 1, 30), (50, 10, -9, 40), (nan, nan, nan, nan)]
    result = found(percentages(*near, *far))
    assert has(result, *[[0.5, 0.1, 0, 0.4]] * 3, *[[nan] * 4] * 4)
    assert says(result, "percentages that stand in the trace", "far from adding up")


def test_some_of_the_shares_are_scaled_only_if_they_exceed_the_whole():
    result = found({"tma_retiring": [30, 63, 70], "TMA_Backend_Bound": [20, 42, 40]})
    assert has(result, [0.3, nan, nan, 0.2], [0.6, nan, nan, 0.4], [nan] * 4)
    assert result.remarks == []


def test_the_second_level_is_a_measured_part_and_the_rest():
    parts = {"heavy_operations": 10, "fetch_latency": 25, "branch_mispredicts": -1}
    parts |= {"memory_bound": 18}
    result = found(
        percentages((40, 20, 10, 30)) | {f"tma_{name}": of for name, of in parts.items()}
    )
    assert has(result, [0.1, 0.2, 0, 0.18], names=list(parts))
    rests = ["light_operations", "fetch_bandwidth", "machine_clears", "core_bound"]
    assert has(result, [0.3, 0, 0.1, 0.12], names=rests)


@pytest.mark.parametrize(
    ("weights", "share"),
    [
        ({"cycles": [3, 1], "slots": [1, 3]}, 0.3),
        ({"cycles": [3, 0], "slots": [1, 3], "duration_s": [3, 1]}, 0.5),
        ({"cycles": nan, "duration_s": [0.3, 0.1]}, 0.3),
        ({"cycles": nan, "duration_s": nan}, 0.4),
    ],
)
def test_percentages_are_weighted_by_cycles_else_by_slots_else_by_time(weights, share):
    assert has(found({"tma_retiring": [20, 60], **weights}, [1, 1]), [share, nan, nan, nan])


def test_a_percentage_must_be_there_in_four_fifths_of_a_phase():
    result = found({"tma_retiring": [40] * 4 + [nan] + [40] * 3 + [nan]}, [1] * 5 + [2] * 4)
    assert has(result, [0.4], [nan], names=["retiring"])


def test_the_siblings_slots_are_a_fifth_share_and_show_which_amd_core_it_is():
    result = found(ZEN | {"cycles": [1, 1, 1, 2, 0.5]})
    five = [*ZEN_SHARES, 0.25]
    assert has(result, *[five] * 3, *[[nan] * 5] * 2, names=[*FOUR, "smt_contention"])
    assert says(result, "formulas for zen5.", "impossible")


def test_a_core_that_the_counts_do_not_fit_must_be_named():
    events = {"ex_ret_ops": 3}
    assert says(result := found(events), "--core zen4|zen5.")
    assert has(result, [nan] * 4)
    assert says(found(ZEN | {"cycles": 1.1}), "do not show the core")
    assert says(result := found(events, core="zen4"), "formulas for zen4.")
    assert has(result, [0.5, nan, nan, nan])
    assert says(found({"cache-misses": 1}, core="zen4"), "events of zen4 were not counted")
    assert says(found(events | {"cycles": nan}))
    assert says(found({"cache-misses": 1}))


def test_the_first_formula_whose_events_were_counted_is_used_and_its_doubt_is_told():
    events = {"uops_retired.retire_slots": 1, "cpu_clk_unhalted.thread_any": 1}
    assert has(result := found(events), [0.5, nan, nan, nan])
    assert says(result, "skylake")
    result = found(events | {"cycles": [1, nan], "cpu_clk_unhalted.thread_any": nan}, [1, 1])
    assert has(result, [0.25, nan, nan, nan])
    assert says(result, "skylake", "other thread is taken to be idle")


def test_a_share_on_which_fitting_cores_differ_by_over_3_points_is_left_out():
    # Of the two, only Ice Lake gives the backend 5 slots for each clear.
    events = {"topdown-retiring": 40, "topdown-fe-bound": 20, "topdown-bad-spec": 10}
    result = found(events | {"topdown-be-bound": 30, "int_misc.clears_count": [0.5, 0.7]})
    assert has(result, [0.4, 0.2, 0.075, 0.325], [0.4, 0.2, nan, nan])
    assert says(result, "icelake or sapphirerapids.", "differ")
    # Of three cores, one is enough to differ.
    events |= {"cycles": 25, "uops_retired.retire_slots": 40, "uops_issued.any": 50}
    events |= {"idq_uops_not_delivered.core": 20, "int_misc.recovery_cycles": 0}
    result = found(events | {"topdown-be-bound": 30, "int_misc.clears_count": 0.7})
    assert has(result, [0.4, 0.2, nan, nan])


def test_an_arm_core_needs_no_count_of_wrong_branches_and_a_phase_may_lack_all_counts():
    events = {"op_retired": 3, "op_spec": 4, "stall_slot_frontend": 2, "stall_slot_backend": 2}
    events = {name: [count, count, nan] for name, count in (events | {"cycles": 1}).items()}
    assert has(found(events, core="neoverse-v1"), *[[0.375, 0.25, 0.125, 0.25]] * 2, [nan] * 4)


def test_each_phase_takes_all_its_shares_from_the_source_that_has_more():
    given = percentages((40, 20, 10, 30), (40, nan, nan, nan))
    result = found(ZEN | given)
    assert has(result, [0.4, 0.2, 0.1, 0.3], ZEN_SHARES)
    assert says(result, "stand in the trace", "zen5")
    assert has(found({"ex_ret_ops": 3, "tma_retiring": 40}, core="zen4"), [0.4, nan, nan, nan])
    assert says(found(ZEN | percentages((40, 20, 10, 30))), "stand in the trace")


def test_only_real_cores_can_be_named():
    assert {"skylake", "zen4", "neoverse-v2"} <= set(cores())
    assert not {"perf", "neoverse-*"} & set(cores())
