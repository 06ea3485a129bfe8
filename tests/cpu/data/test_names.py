import pytest
from hypothesis import given
from hypothesis import strategies as st

from corecast.cpu.data import microarchitectures
from corecast.cpu.data.names import CpuIndex, parse_name
from corecast.errors import InputError

KNOWN = [
    "Intel Xeon Gold 6248",
    "Intel Xeon Gold 6248R",
    "Intel Xeon Gold 5120",
    "Intel Xeon 5120",
    "Intel Xeon Platinum 8480+",
    "Intel Xeon E5-2665",
    "Intel Xeon E5-2680",
    "Intel Xeon E5-2680 v4",
    "Intel Xeon E3-1230",
    "Intel Xeon 6780E",
    "Intel Core i9-13900K",
    "Intel Core i9-13900KS",
    "Intel Core Ultra 7 255H",
    "Intel Core 7 250H",
    "Intel Pentium Gold G5400",
    "AMD EPYC 7763",
    "AMD Ryzen 9 7950X",
    "AMD Ryzen 9 7950X3D",
    "AMD Ryzen 5 3600",
    "AMD Ryzen 5 PRO 3600",
    "AMD Ryzen 5 PRO 4650G",
    "AMD Ryzen Threadripper PRO 5995WX",
    "AMD Opteron 6140",
    "Intel Xeon Gold 6140",
    "Intel masked CPU (Skylake, 2.1 GHz)",
]
INDEX = CpuIndex(KNOWN)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Intel(R) Xeon(R) Gold 6248R CPU @ 3.00GHz", "Intel Xeon Gold 6248R"),
        ("Model name:   Intel(R) Xeon(R) Gold 6248 CPU @ 2.50GHz", "Intel Xeon Gold 6248"),
        ("xeon 6248r", "Intel Xeon Gold 6248R"),
        ("INTEL(R) XEON(R) PLATINUM 8480+", "Intel Xeon Platinum 8480+"),
        ("Intel(R) Xeon(R) CPU E5-2665 0 @ 2.40GHz", "Intel Xeon E5-2665"),
        ("Intel(R) Xeon(R) CPU E31230 @ 3.20GHz", "Intel Xeon E3-1230"),
        ("E5-2680V4", "Intel Xeon E5-2680 v4"),
        ("Intel® Xeon® Processor E5‑2680 (20M Cache, 2.70 GHz)", "Intel Xeon E5-2680"),
        ("Xeon 6 6780E", "Intel Xeon 6780E"),
        ("13th Gen Intel(R) Core(TM) i9-13900K", "Intel Core i9-13900K"),
        ("i9 13900k", "Intel Core i9-13900K"),
        ("ultra 7 255h", "Intel Core Ultra 7 255H"),
        ("Pentium G5400", "Intel Pentium Gold G5400"),
        ("AMD EPYC 7763 64-Core Processor", "AMD EPYC 7763"),
        ("epyc7763", "AMD EPYC 7763"),
        ("7950X", "AMD Ryzen 9 7950X"),
        ("R9 7950x3d", "AMD Ryzen 9 7950X3D"),
        ("AMD Ryzen 5 3600 6-Core Processor", "AMD Ryzen 5 3600"),
        ("AMD Ryzen 5 PRO 4650G with Radeon Graphics", "AMD Ryzen 5 PRO 4650G"),
        ("AMD Ryzen Threadripper PRO 5995WX 64-Cores", "AMD Ryzen Threadripper PRO 5995WX"),
        ("threadripper 5995wx", "AMD Ryzen Threadripper PRO 5995WX"),
        ("Xeon 6140", "Intel Xeon Gold 6140"),
        *((name, name) for name in KNOWN),
    ],
)
def test_names_are_found_as_they_are_written(text, name):
    assert INDEX.find(text) == name


@pytest.mark.parametrize(
    ("text", "suggested"),
    [
        ("Xeon Gold 6248M", "Did you mean Intel Xeon Gold 6248"),
        ("Xeon Platinum 8480", "Did you mean Intel Xeon Platinum 8480\\+"),
        ("Xeon Silver 6248R", "Did you mean Intel Xeon Gold 6248R"),
        ("Xeon E5-2680 v3", "Did you mean .*E5-2680 v4"),
        ("Ryzen 5 4650G", "Did you mean AMD Ryzen 5 PRO 4650G"),
        ("Core 7 255H", "Did you mean Intel Core Ultra 7 255H"),
        ("Intel 7763", "Did you mean AMD EPYC 7763"),
        ("6140", "could be AMD Opteron 6140 or Intel Xeon Gold 6140"),
        ("xeon 5120", "could be Intel Xeon 5120 or Intel Xeon Gold 5120"),
        ("Intel(R) Xeon(R) CPU @ 2.10GHz", "names no model"),
        ("", "not a known CPU"),
    ],
)
def test_a_near_match_is_only_suggested(text, suggested):
    with pytest.raises(InputError, match=suggested):
        INDEX.find(text)


def test_the_xeon_of_2006_is_not_the_gold_of_the_same_number():
    assert CpuIndex(["Intel Xeon Gold 5120"]).matches("Intel Xeon 5120") == []


@given(st.sampled_from(KNOWN[:-1]), st.sampled_from(["+", "L", "M", "P", "Y", " v2", "0"]))
def test_a_suffix_never_finds_the_cpu_without_it(name, suffix):
    assert name not in INDEX.matches(name + suffix)


@given(st.text(max_size=60))
def test_any_text_finds_only_cpus_of_its_model(text):
    assert all(parse_name(name).model == parse_name(text).model for name in INDEX.matches(text))


@pytest.mark.parametrize(
    ("cpu", "code_name", "expected"),
    [
        ("Intel Xeon E5-2680 v2", "Ivy Bridge EP", "Ivy Bridge"),
        ("Intel N100", "Alder Lake-N", "Gracemont"),
        ("AMD EPYC 9754", None, "Zen 4"),
        ("AMD Ryzen 7 5700U", None, "Zen 2"),
        ("AMD Ryzen 7 5700X", None, "Zen 3"),
        ("Intel Xeon Platinum 8380H", None, "Cooper Lake"),
        ("AMD EPYC 9996", "Zen 6", "Zen 6"),
        ("Fictium R100", None, None),
    ],
)
def test_microarchitectures(cpu, code_name, expected):
    assert microarchitectures.identify(cpu, code_name) == expected
