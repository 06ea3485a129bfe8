from math import nan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corecast.phases.features import events_of
from corecast.readers.traces.choice import choose
from corecast.readers.traces.events import MODIFIERS, parse


def interval(*counts, time=1.0, cpu=""):
    return "".join(f"{time:.9f},{cpu}{count},,{event},500,100.00,,\n" for event, count in counts)


@pytest.mark.parametrize(
    ("cycles", "instructions"),
    [
        ("r11", "r08"),
        ("r0011:u", "r0x8:u"),
        ("r11", "inst_retired"),
        ("armv8_pmuv3_0/event=0x11/", "instructions"),
        ("armv9_neoverse_v2/r11/u", "armv9_neoverse_v2/config=8/u"),
        ("r53003c", "r5300c0"),
        ("r76", "rc0"),
        ("cpu/umask=0x0,event=0x3c,period=2000003/", "cpu/event=192/"),
        ("cpu_core/event=0x3c/", "cpu_core/rc0/"),
        ("cycles:uX", "instructions:Xu"),
        ("cycles:u:D", "cpu/instructions/uD"),
        ("cycles/period=1000/u", "cpu/instructions,percore=1/u"),
        ("cpu_clk_unhalted.thread [cpu]", "inst_retired.any [cpu]"),
        ("cycles:u [cpu_core]", "instructions:u [cpu_core]"),
        ("cpu_cycles [armv8_pmuv3_0]", "inst_retired [armv8_pmuv3_0]"),
        ("cpum_cf/cpu_cycles/", "cpum_cf/instructions/"),
        ("skl::UNHALTED_CORE_CYCLES:u=1:k=0", "skl::INST_RETIRED:ANY_P:u=1:k=0"),
        ("CPU_CLK_UNHALTED_CORE:FIXC1", "INSTR_RETIRED_ANY:FIXC0"),
    ],
)
def test_spellings_of_cycles_and_instructions(read, cycles, instructions):
    decoys = [("cycles [arm_dsu_0]", 1), ("cpu/event=0x3c,umask=0x1/", 2)][: 1 + ("3c" in cycles)]
    reading = read(interval(*decoys, (cycles, 70), (instructions, 90)))
    assert reading.table.loc[0, ["cycles", "instructions"]].tolist() == [70, 90]
    assert reading.remarks == []


@given(st.text(MODIFIERS, min_size=1, max_size=4), st.sampled_from(["{}:{}", "cpu/{}/{}"]))
def test_no_modifier_hides_an_event(flags, form):
    assert parse(form.format("cycles", flags)).meaning == "cycles"


@pytest.mark.parametrize(
    ("names", "chosen"),
    [
        (["r11", "instructions"], (None, "instructions")),
        (["r11", "r08", "uops_issued.any"], (None, None)),
        (["cpu/event=0x11/", "cpu/r08/"], (None, None)),
        (["r11", "r08", "r3c", "rc0"], ("r3c", "rc0")),
        (["r76", "rc0", "r11", "r08"], ("r11", "r08")),
        (["armv8_pmuv3/r76/", "armv8_pmuv3/rc0/"], (None, None)),
        (["r76", "inst_retired.any"], (None, "inst_retired.any")),
        (["cycles:G", "cycles:h", "cycles", "instructions"], ("cycles", "instructions")),
    ],
)
def test_a_code_means_what_its_vendor_says(names, chosen):
    assert choose(names) == chosen


@pytest.mark.parametrize("form", ["cycles [{}]", "{}/event=0x3c/"])
def test_core_types_add_up_in_any_spelling(read, form):
    text = interval((form.format("cpu_core"), 70), (form.format("cpu_atom"), 20))
    assert read(text).table["cycles"].tolist() == [90]


def test_two_spellings_of_one_count_are_not_added(read):
    assert read(interval(("cycles [cpu]", 71), ("cycles", 70))).table["cycles"].tolist() == [70]


@pytest.mark.parametrize("second", ["cycles", "cpu-cycles"])
def test_any_group_that_was_counted_gives_the_pair(read, second):
    events, none = ["cycles", "instructions", second, "instructions"], "<not counted>"
    counts = [(10, 20, 11, 21), (none, none, 12, 22), (13, none, 14, 24), (none,) * 4]
    text = "".join(
        interval(*zip(events, row, strict=True), ("cycles:k", 1), time=n + 1)
        for n, row in enumerate(counts)
    )
    table = read(text).table
    assert table["cycles"].tolist() == pytest.approx([10, 12, 14, nan], nan_ok=True)
    assert table["instructions"].tolist() == pytest.approx([20, 22, 24, nan], nan_ok=True)
    assert "instructions #2" not in events_of(table)


def test_groups_take_turns_on_each_cpu_apart(read):
    events, none = ["cycles", "instructions"] * 2, "<not counted>"
    text = interval(*zip(events, (10, 20, none, none), strict=True), cpu="CPU0,")
    text += interval(*zip(events, (none, none, 11, 21), strict=True), cpu="CPU1,")
    assert read(text).table.loc[0, "busy_cpus":"instructions"].tolist() == [2, 21, 41]
