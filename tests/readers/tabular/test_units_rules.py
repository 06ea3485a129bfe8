"""What each spelling of a unit measures, what it is worth, and which way is better."""

import pytest

from corecast.readers.tabular.units import CLOCK, HIGHER, LOWER, WAYS, Unit, parse_unit, scaled

# Spellings, each with its dimension, its worth and its direction.
MEANINGS = {
    "ns|nanoseconds": ("s", 1e-9, LOWER),
    "us|µs|microseconds": ("s", 1e-6, LOWER),
    "ms|in ms|Ms.|_in_ms_|milliseconds": ("s", 1e-3, LOWER),
    "s|sekunden|h:mm:ss|[hh]:mm:ss.00|mm:ss|min:sec": ("s", 1, LOWER),
    "m|min|minuten": ("s", 60, LOWER),
    "h|stunden|h:mm|[hh]:mm": ("s", 3600, LOWER),
    "d|days": ("s", 86_400, LOWER),
    "x|X|×": ("ratio", 1, 0),
    "scores|punkte": ("score", 1, 0),
    "k|K|Thousands|kilos": ("", 1e3, 0),
    "M|million": ("", 1e6, 0),
    "G|billions": ("", 1e9, 0),
    "T|teras": ("", 1e12, 0),
    "$|USD": ("USD", 1, 0),
    "k$|K USD|USD k": ("USD", 1000, 0),
    "W|watt|Watts": ("W", 1, 0),
    "J|joules": ("J", 1, 0),
    "kWh": ("J", 3.6e6, 0),
    "GHz|gigahz": ("Hz", 1e9, 0),
    "cycles": ("cycle", 1, 0),
    "B|bytes": ("B", 1, 0),
    "kB|KiB|kilobytes": ("B", 1024, 0),
    "PB|PiB|petabytes": ("B", 2**50, 0),
    "B/s|Bps|b/s|bytes PER second|bytes-per-s": ("B/s", 1, HIGHER),
    "bit/s|bps|bitps": ("B/s", 1 / 8, HIGHER),
    "MB/s|mb/s|mbs|MBps|MBPS|mio B/s": ("B/s", 1e6, HIGHER),
    "GB/s|gbs|GB / s": ("B/s", 1e9, HIGHER),
    "Gb/s|Gbps|gigabits/s": ("B/s", 1e9 / 8, HIGHER),
    "MiB/s": ("B/s", 2**20, HIGHER),
    "1/s|/s|per second": ("/s", 1, 0),
    "k/s|K/s": ("/s", 1000, 0),
    "retries/min": ("retrie/s", 1 / 60, 0),
    "kWidgets/s|thousands widgets/s": ("widget/s", 1000, 0),
    "kwidgets/s": ("kwidget/s", 1, 0),
    "docs/s": ("doc/s", 1, HIGHER),
    "sets/s": ("set/s", 1, HIGHER),
    "very big files/s": ("very big file/s", 1, HIGHER),
    "H/s|hashes/s": ("hash/s", 1, HIGHER),
    "fps|FPS": ("frame/s", 1, HIGHER),
    "rps|req/s": ("request/s", 1, HIGHER),
    "qps|queries/s": ("query/s", 1, HIGHER),
    "tps|trans/s": ("transaction/s", 1, HIGHER),
    "ktpm": ("transaction/s", 1000 / 60, HIGHER),
    "IOPS": ("io/s", 1, HIGHER),
    "kIOPS|KIOPS|k IOPS": ("io/s", 1e3, HIGHER),
    "MIOPS": ("io/s", 1e6, HIGHER),
    "n/s": ("node/s", 1, 0),
    "GFLOPS": ("flop/s", 1e9, HIGHER),
    "Mpps|million pkts/s": ("packet/s", 1e6, HIGHER),
    "knps|knodes/s": ("node/s", 1e3, HIGHER),
    "Mops|operations/µs": ("op/s", 1e6, HIGHER),
    "MIPS": ("instruction/s", 1e6, HIGHER),
    "ms/op|s/kops": ("s/op", 1e-3, LOWER),
    "ns/day": ("simulated s/s", 1e-9 / 86_400, HIGHER),
    "days/ns": ("s/simulated s", 86_400e9, LOWER),
    "s/s": ("s/simulated s", 1, LOWER),
}


@pytest.mark.parametrize("spellings", MEANINGS)
def test_a_unit_means_what_it_says_and_keeps_its_spelling(spellings):
    dimension, factor, better = MEANINGS[spellings]
    for label in spellings.split("|"):
        assert parse_unit(label) == Unit(label, dimension, pytest.approx(factor, 1e-9, 0), better)


def test_work_is_known_by_its_nouns_and_their_short_forms():
    short = {"iter": "iteration", "it": "iteration", "tok": "token", "msg": "message"}
    short |= {"px": "pixel", "img": "image"}
    plain = "sample ray row event item record key line call job transfer embedding position trial"
    for written, noun in (short | {noun: noun for noun in [*plain.split(), "block"]}).items():
        unit = parse_unit(f"{written}s/s")
        assert (unit.dimension, unit.better) == (f"{noun}/s", HIGHER)


def test_what_is_no_unit_is_not_read_as_one():
    for label in ("", "g", "kilo", "5 ops/s", "ops/op", "ops/s/s", "msX", "x" * 59 + "/s"):
        assert parse_unit(label) is None, label
    assert parse_unit("x" * 58 + "/s").is_rate


def test_a_unit_is_a_time_a_rate_a_score_or_none_of_them():
    kinds = {"ms": "t", "ms/op": "t", "days/ns": "t", "ns/day": "r", "pts": "s", "W": ""}
    for label, kind in kinds.items():
        unit = parse_unit(label)
        assert [unit.is_time, unit.is_rate, unit.is_score] == [kind == one for one in "trs"]
    assert WAYS == {-1: "lower", 1: "higher"}


@pytest.mark.parametrize(
    ("cell", "column", "meant"),
    [
        ("k", "kops", ("k kops", "op/s", 1e6, HIGHER)),
        ("G", "MB", ("GB", "B", 2**30, 0)),
        ("m:ss", "hours", ("m:ss", "s", 60, LOWER)),
        ("m:ss", "h/job", ("m:ss", "s/job", 60, LOWER)),
        ("m:ss", "min", ("m:ss", "s", 1, LOWER)),
        ("m:ss", "Wh", ("m:ss", "s", 1, LOWER)),
        (CLOCK, "hours", ("h:mm:ss", "s", 1, LOWER)),
        ("s", "ms/op", ("s", "s/op", 1, LOWER)),
        ("W", "ms", ("W", "W", 1, 0)),
    ],
)
def test_a_cells_unit_is_read_in_the_light_of_its_columns(cell, column, meant):
    assert scaled(parse_unit(cell), parse_unit(column)) == Unit(*meant)
