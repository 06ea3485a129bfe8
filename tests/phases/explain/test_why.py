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
NO_CAUSE = (
    "The counted events show no cause, and there is no faster, lasting phase to compare with."
)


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
        ({"branch-misses": 0.0001}, NO_CAUSE),
        ({"tma_frontend_bound": 25 / 5e8}, NO_CAUSE),
        ({"page-faults": 1e-7}, ""),
    ],
)
def test_the_sentence_claims_no_more_than_the_events_show(counts, events, sentence):
    assert only_phase(counts, **events)["bottleneck"] == sentence


def test_the_sibling_threads_share_is_named(counts):
    events = {name: 0.75 * rate for name, rate in PER_CYCLE["Zen 5"].items()}
    phase = only_phase(counts, **events, **{"de_no_dispatch_per_slot.smt_contention": 2.0})
    assert phase["smt_contention"] == pytest.approx(0.25)
    assert phase["bottleneck"].endswith("The sibling thread takes 25% of the slots.")


def test_perfs_percentages_beat_the_formulas(counts):
    shares = zip(TOPDOWN, (40, 35, 5, 20), strict=True)
    given = {f"tma_{name}": share / 5e8 for name, share in shares}
    phase = only_phase(counts, **PER_CYCLE["Skylake"], **given)
    assert phase["bottleneck"].startswith("Frontend bound: 35%")


def test_skylake_has_half_the_slots_beside_a_busy_sibling(counts):
    events = {name: rate / 2 for name, rate in PER_CYCLE["Skylake"].items() if "REC" not in name}
    events |= {"CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE": 0.0, "CPU_CLK_UNHALTED.REF_XCLK": 0.01}
    phase = only_phase(counts, **events, **{"INT_MISC.RECOVERY_CYCLES_ANY": 0.02})
    assert list(phase[list(TOPDOWN)]) == pytest.approx([0.3, 0.15, 0.05, 0.5])


ARM = ("op_retired", "op_spec", "stall_slot_frontend", "stall_slot_backend", "br_mis_pred")


@pytest.mark.parametrize(
    ("core", "per_cycle", "expected"),
    [
        # Of 8 slots, 4 are used. A wrong branch costs 4 cycles, which are 8% of them.
        ("neoverse-v1", (3, 4, 2, 2, 0.02), [0.375, 0.17, 0.205, 0.25]),
        ("neoverse-v2", (3, 4, 2, 2, 0.02), [0.375, 0.23, 0.205, 0.19]),
        (None, (3, 4, 2, 2, 0.02), [0.375, np.nan, 0.205, np.nan]),
        # Early N2 cores count one stalled slot too many in each cycle, so that 5 seem to be 6.
        (None, (2, 2.5, 2, 1.5, 0.01), [0.4, 0.19, 0.14, 0.27]),
    ],
)
def test_each_arm_core_has_its_formulas(counts, core, per_cycle, expected):
    table = counts(np.full(100, 2.0), noise=0, **dict(zip(ARM, per_cycle, strict=True)))
    result = api.phases(table, core=core)
    assert list(result.phases.loc[0, list(TOPDOWN)]) == pytest.approx(expected, nan_ok=True)
    assert ("--core" in " ".join(result.summary()["remarks"])) == np.isnan(expected).any()


@pytest.mark.parametrize(
    ("events", "words"),
    [
        ({"topdown-mem-bound": 0.6}, "40% for execution units (core bound)"),
        ({"topdown-mem-bound": 2.1}, "35% for memory (memory bound)"),
        (
            {"topdown-fe-bound": 3, "topdown-be-bound": 0.9, "topdown-fetch-lat": 2.4},
            "40% for fetch latency",
        ),
    ],
)
def test_the_second_level_is_named(counts, events, words):
    plain = {name.split("/")[1]: rate for name, rate in PER_CYCLE["Intel"].items()}
    assert words in only_phase(counts, **plain | events)["bottleneck"]


@pytest.mark.parametrize("constant", ["LLC-load-misses", "cache-misses"])
def test_the_cause_is_what_sets_the_slow_phase_apart(record, constant):
    fast = {"cpi": 0.4, constant: 9, "branch-misses": 0.5}
    slow = {"cpi": 0.6, constant: 10, "branch-misses": 20}
    phases = api.phases(record([fast, slow], noise=0)).phases
    assert list(phases["cause"].fillna("")) == ["", "branch_mpki"]
    assert phases["cause_share"][1] == pytest.approx(1 / 3)
    assert phases["bottleneck"][1].startswith("It has 40 times the branch misses of phase 1")


def test_on_arm_cache_misses_are_those_of_the_first_level(record):
    fast = {"cpi": 0.4, "cache-misses": 2, "br_mis_pred": 1}
    slow = {"cpi": 0.8, "cache-misses": 30, "br_mis_pred": 15}
    assert api.phases(record([fast, slow])).phases["cause"][1] == "branch_mpki"
    assert (
        "L1 data misses"
        in api.phases(record([fast, slow | {"br_mis_pred": 1}])).phases["bottleneck"][1]
    )


@pytest.mark.parametrize(
    ("event", "misses", "words"),
    [
        ("cache-misses", 16, "could explain its higher CPI if they go to DRAM"),
        ("LLC-load-misses", 4, "could explain up to 50% of its higher CPI if they go to DRAM"),
        ("cache-misses", 1, "too few to explain its CPI"),
    ],
)
def test_only_the_cost_of_dram_rules_cache_misses_out(record, event, misses, words):
    fast, slow = {"cpi": 0.4, event: 0.01}, {"cpi": 3.6, event: 0.01 + misses}
    assert words in api.phases(record([fast, slow], noise=0)).phases["bottleneck"][1]


def test_a_lone_phases_many_misses_are_named(record):
    phases = api.phases(record([{"cpi": 5, "cache-misses": 30, "intervals": 120}], noise=0)).phases
    assert phases["bottleneck"][0].startswith("Possibly cache misses, at 30 per 1,000")


@pytest.mark.parametrize(
    ("event", "shares", "cause_share", "words"),
    [
        ("branch-misses", (30, 8, 2, 60), np.nan, "only 2% of its slots count as bad speculation"),
        ("branch-misses", (30, 8, 25, 37), 0.25, "30 times the branch misses"),
        ("LLC-load-misses", (30, 62, 3, 5), np.nan, "only 5% of its slots count as backend bound"),
    ],
)
def test_measured_shares_cap_a_guessed_cause(record, event, shares, cause_share, words):
    def stage(cpi, misses, percentages):
        slots = (40 * cpi * percent for percent in percentages)
        names = (f"topdown-{name}" for name in ("retiring", "fe-bound", "bad-spec", "be-bound"))
        return {"cpi": cpi, event: misses, **dict(zip(names, slots, strict=True))}

    stages = [stage(0.4, 1, (60, 10, 2, 28)), stage(0.8, 30, shares)]
    slow = api.phases(record(stages, noise=0)).phases.iloc[1]
    assert slow["cause_share"] == pytest.approx(cause_share, nan_ok=True)
    assert words in slow["bottleneck"]


def test_the_sibling_thread_can_be_the_only_large_loss(counts):
    events = {name: 0.5 * rate for name, rate in PER_CYCLE["Zen 5"].items()}
    events |= {"de_no_dispatch_per_slot.backend_stalls:u": 1.2}
    phase = only_phase(counts, **events, **{"de_no_dispatch_per_slot.smt_contention": 4.8})
    assert phase["bottleneck"].startswith("The largest loss is to the sibling thread")
    assert "60% of the slots" in phase["bottleneck"]


PLANTED = np.repeat([[55, 10, 5, 30], [20, 10, 45, 25], [55, 10, 5, 30]], [40, 50, 30], axis=0)


def perf_topdown():
    header = "#           time " + " ".join(f"%  tma_{name}" for name in TOPDOWN)
    return [
        header,
        *(f"{n / 10:16.9f} " + "   ".join(map(str, row)) for n, row in enumerate(PLANTED, 1)),
    ]


def toplev():
    return ["Timestamp,Area,Value,Unit"] + [
        f"{n / 10:.9f},{name.title()},{share},% Slots"
        for n, row in enumerate(PLANTED, 1)
        for name, share in zip(TOPDOWN, row, strict=True)
    ]


def toplevs_raw_events():
    return [
        f"{n / 10:.9f};{count};;{event};100000000;100.00;;"
        for n, (retired, frontend, wasted, _) in enumerate(PLANTED * 8_000_000, 1)
        for event, count in {
            "cycles": 200_000_000,
            "cpu/event=0xc2,umask=0x2/": retired,
            "cpu/event=0x9c,umask=0x1/": frontend,
            "cpu/event=0xe,umask=0x1/": retired + wasted,
            "cpu/event=0xd,umask=0x1/": 0,
        }.items()
    ]


@pytest.mark.parametrize("lines", [perf_topdown, toplev, toplevs_raw_events])
def test_shares_alone_give_phases(tmp_path, lines):
    (tmp_path / "trace").write_text("\n".join([*lines(), ""]))
    result = api.phases(tmp_path / "trace")
    assert list(result.phases["seconds"]) == pytest.approx([7, 5])
    assert result.phases[list(TOPDOWN)].to_numpy() == pytest.approx(PLANTED[[0, 40]] / 100)
    assert "Bad speculation: 45%" in result.summary()["finding"][2]


def test_a_real_traces_fast_phase_is_not_blamed_for_its_many_misses(mirror):
    (path,) = mirror.glob("esalcort/*/*/Data/set106/facesim.csv")
    phases = api.phases(path).phases.dropna(subset="cpi").sort_values("cpi")
    fast, *slower = phases.itertuples()
    assert fast.l2_mpki == phases["l2_mpki"].max() and "misses" not in fast.bottleneck
    assert slower and all("branch misses" in phase.bottleneck for phase in slower)
