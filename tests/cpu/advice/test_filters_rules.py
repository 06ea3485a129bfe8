"""Each filter at its limit, on a few invented machines."""

import pandas as pd
import pytest

from corecast.cpu.advice.answers import Lacking, SpecialTypesLeftOut
from corecast.cpu.advice.filters import Filters, lacking, plain_types, with_architecture
from corecast.errors import InputError


@pytest.fixture(scope="session")
def machines():
    """Each is called by its initial. Nothing is known of the last CPU."""
    cpus = pd.DataFrame(
        [
            ("ash", "Intel", "desktop", 8, 1, 2019.75, 65, 200),
            ("birch", "AMD", "server", 8, 2, 2020, 150, 900),
            ("cedar", "Arm", "mobile", 4, 1, 2021, 151, 901),
            ("dogwood", None, None, None, 1, None, None, None),
        ],
        columns=["cpu", "vendor", "segment", "threads", "sockets", "launch_year", "watts", "price"],
    )
    instances = pd.DataFrame(
        [
            ("x", "aws", "AMD", "x86_64", 2, 0.5, 0.1),
            ("y", "gcp", "Ampere", "arm64", 8, 16, 0.2),
            ("z", "azure", "Intel", "x86_64", 32, 64, 0.3),
        ],
        columns=["instance", "provider", "vendor", "architecture", "vcpus", "memory_gb", "price"],
    )
    return pd.concat([cpus, instances.assign(cpu=instances["instance"], threads=64, sockets=1)])


@pytest.mark.parametrize(
    ("filters", "initials"),
    [
        ({}, "abcdxyz"),
        ({"max_watts": 150}, "abxyz"),
        ({"since": 2020}, "bcxyz"),
        ({"since": 2021}, "cxyz"),
        ({"budget": 900}, "abxyz"),
        ({"budget": 0.2}, "xy"),
        ({"min_memory": 16}, "abcdyz"),
        ({"vcpus": 8}, "ay"),
        ({"vcpus": (8, 16)}, "aby"),
        ({"vendor": ["ARM", "amd"]}, "bcx"),
        ({"vendor": None}, "abcdxyz"),
        ({"segment": "server"}, "bxyz"),
        ({"provider": "aws"}, "abcdx"),
        ({"architecture": "x86_64"}, "abxz"),
    ],
    ids=str,
)
def test_a_filter_keeps_its_limit_and_spares_the_other_kind_of_machine(machines, filters, initials):
    kept = Filters(**filters).apply(machines, [])
    assert kept["cpu"].str[0].to_dict() == dict(enumerate(initials))
    assert "index" not in kept


def test_a_cpu_that_is_sold_in_two_segments_passes_either(machines):
    apple = machines[:1].assign(cpu="Apple M2 Pro", segment="mobile")
    for segment in ("desktop", "mobile"):
        assert len(Filters(segment=segment).apply(apple, [])) == 1


def test_other_spellings_mean_the_same():
    for meant, spellings in {
        "arm64": "ARM aarch64",
        "x86_64": "x86 x64 amd64 x86-64",
        "gcp": "Google",
        "aws": "Amazon",
        "azure": "Microsoft",
        "mobile": "laptop",
        "desktop": "workstation",
    }.items():
        assert Filters(segment=spellings.split()).named("segment") == {meant}


def test_the_vendor_tells_an_architecture_that_is_not_given():
    vendors = ["Intel", "AMD", "Apple", "Qualcomm", "Ampere", "NVIDIA", "AMD"]
    table = pd.DataFrame({"vendor": vendors, "architecture": [None] * 6 + ["arm64"]})
    assert list(with_architecture(table)["architecture"]) == ["x86_64"] * 2 + ["arm64"] * 5


@pytest.mark.parametrize(
    ("filters", "lack"),
    [
        ({"max_watts": 500}, Lacking("power rating", 1, 4, {"other other": 1}, True)),
        ({"since": 2000}, Lacking("launch date", 1, 4, {"other other": 1}, True)),
        ({"budget": 5000}, Lacking("current price", 1, 7, {"other other": 1}, True)),
        ({"vcpus": (1, 99)}, Lacking("vCPU count", 1, 7, {"other other": 1}, True)),
    ],
)
def test_those_that_lack_a_filters_figure_are_counted(machines, filters, lack):
    remarks = ["earlier"]
    Filters(**filters).apply(machines, remarks)
    assert remarks == ["earlier", lack]


def test_the_three_commonest_kinds_that_lack_a_figure_are_named(machines):
    table = machines.iloc[[0, 0, 1, 1, 4, 4, 5]].reset_index(drop=True).assign(price=None)
    (lack,) = lacking(table, "price", "price", False)
    assert lack.kinds == {"Intel desktop": 2, "AMD server": 2, "aws": 2}


@pytest.mark.parametrize(
    ("rows", "filters", "message"),
    [
        (4, {"budget": 1}, "^No CPU passes.* one. 1 have no current price.$"),
        (7, {"budget": 0.01, "since": 2000}, "^No instance.*no launch date.$"),
        (7, {"provider": ["moon", "sun"]}, "provider 'moon'. Choose from: aws, azure, gcp.$"),
    ],
)
def test_filters_that_leave_nothing_are_refused(machines, rows, filters, message):
    with pytest.raises(InputError, match=message):
        Filters(**filters).apply(machines[:rows], [])


@pytest.mark.parametrize(
    ("name", "value", "for_instances"),
    [
        *[("max_watts", 65, False), ("since", 2020, False), ("segment", "server", False)],
        *[("provider", "aws", True), ("min_memory", 0, True), ("include", "bare-metal", True)],
    ],
)
def test_a_filter_of_one_kind_of_machine_is_refused_for_the_other(name, value, for_instances):
    filters, remedy = Filters(**{name: value}), "--cloud" if for_instances else "--no-cloud"
    filters.check(for_instances)
    filters.check(not for_instances, also_cpus=True)
    with pytest.raises(InputError, match=f"^--{name.replace('_', '-')} chooses .* {remedy}.$"):
        filters.check(not for_instances)


def test_unknown_types_and_odd_ranges_are_refused():
    Filters(vcpus=(2, 4)).check(True)
    with pytest.raises(InputError, match="the least and the most"):
        Filters(vcpus=(2, 4, 8)).check(True)
    with pytest.raises(InputError, match="Cannot include 'fpga'"):
        Filters(include=["gpu", "fpga", "tpu"]).check(True)


def test_special_types_are_left_out_unless_included():
    table = pd.DataFrame({"instance": ["burstable", "gpu", "bare_metal", "plain"]})
    table = table.assign(**{name: table["instance"] == name for name in table["instance"][:3]})
    remarks = []
    kept = plain_types(table[1:], Filters(include="bare-metal"), remarks)
    assert kept.equals(table[2:].reset_index(drop=True))
    assert remarks == [SpecialTypesLeftOut({"GPU": 1})]
    with pytest.raises(InputError, match="--include"):
        plain_types(table[:3], Filters(), [])
