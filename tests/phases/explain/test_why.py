"""Synthetic counts of a machine whose slots are 30% retiring, 15% frontend, 5% bad, 50% backend."""

import numpy as np
import pytest

from corecast import api
from corecast.phases.schemas import TOPDOWN

PER_CYCLE = {
    "Intel": {
        "cpu_core/topdown-retiring/": 1.8,
        "cpu_core/topdown-fe-bound/": 0.9,
        "cpu_core/topdown-bad-spec/": 0.3,
        "cpu_core/topdown-be-bound/": 3.0,
    },
    "Skylake": {
        "UOPS_RETIRED.RETIRE_SLOTS": 1.2,
        "UOPS_ISSUED.ANY": 1.32,
        "INT_MISC.RECOVERY_CYCLES": 0.02,
        "IDQ_UOPS_NOT_DELIVERED.CORE": 0.6,
    },
    "Zen 5": {
        "ex_ret_ops:u": 2.4,
        "de_src_op_disp.all:u": 2.8,
        "de_no_dispatch_per_slot.no_ops_from_frontend:u": 1.2,
        "de_no_dispatch_per_slot.backend_stalls:u": 4.0,
    },
    "Arm": {
        "armv8_pmuv3_0/op_retired/": 1.5,
        "armv8_pmuv3_0/op_spec/": 1.75,
        "STALL_SLOT_FRONTEND": 0.75,
        "STALL_SLOT_BACKEND": 2.5,
    },
    "perf": {
        f"tma_{name}": share / 5e8 for name, share in zip(TOPDOWN, (30, 15, 5, 50), strict=True)
    },
}


def only_phase(counts, **per_cycle):
    return api.phases(counts(np.full(100, 2.0), noise=0, **per_cycle)).phases.iloc[0]


@pytest.mark.parametrize("vendor", PER_CYCLE)
def test_the_top_down_breakdown(counts, vendor):
    phase = only_phase(counts, **PER_CYCLE[vendor])
    assert list(phase[list(TOPDOWN)]) == pytest.approx([0.3, 0.15, 0.05, 0.5])
    assert phase["bottleneck"] == "Backend bound: 50% of slots wait for data or execution units."


def test_slots_that_go_to_the_sibling_thread_count_among_amds_slots(counts):
    """Of 8 slots a cycle the sibling takes 2, which are in none of this thread's four shares."""
    events = {name: 0.75 * rate for name, rate in PER_CYCLE["Zen 5"].items()}
    phase = only_phase(counts, **events, **{"de_no_dispatch_per_slot.smt_contention:u": 2.0})
    assert list(phase[list(TOPDOWN)]) == pytest.approx([1.8 / 8, 0.9 / 8, 0.3 / 8, 3.0 / 8])


def test_impossible_shares_are_not_shown(counts):
    events = PER_CYCLE["Skylake"] | {"IDQ_UOPS_NOT_DELIVERED.CORE": 3.9}
    assert only_phase(counts, **events)[list(TOPDOWN)].isna().all()


@pytest.mark.parametrize(
    ("events", "sentence"),
    [
        (
            {"stalled-cycles-backend": 0.6, "LLC-load-misses": 0.006, "branch-misses": 0.001},
            "60% of cycles stall in the backend; possibly last-level cache misses, at 12 per "
            "1,000 instructions.",
        ),
        ({"branch-misses": 0.0001}, "The counted events show no cause."),
        ({"tma_frontend_bound": 25 / 5e8}, "The counted events show no cause."),
        ({"page-faults": 1e-7}, ""),
    ],
)
def test_the_sentence_claims_no_more_than_the_events_show(counts, events, sentence):
    assert only_phase(counts, **events)["bottleneck"] == sentence
