"""`perf stat -j`."""

from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from corecast.readers.traces.perf.fields import (
    DECIMAL,
    NOT_COUNTED,
    Fields,
    Style,
    extract,
    with_points,
)
from corecast.readers.traces.perf.metrics import METRIC

_UNITS = "cpu|core|die|socket|node|cache|cluster|thread"


def _field(lines: pa.Array, key: str, text: str) -> pa.Array:
    # Not a JSON parser: under a decimal comma, perf writes `100,00`, which is not JSON.
    return extract(lines, rf'"{key}" *: *"?(?P<text>{text})')["text"]


def _place(lines: pa.Array) -> Fields:
    unit = _field(lines, f"(?:{_UNITS})", r'[^",}]*(?:,[^" ][^"]*)?')
    whole = pc.match_substring_regex(lines, r"^\s*\{.*\}\s*$")
    time = _field(lines, "interval", r"\d+(?:\.\d+)?(?:e-?\d+)?")
    return {
        "time": pc.if_else(whole, time, None),
        "unit": pc.replace_substring_regex(pc.fill_null(unit, ""), r"^(\d+)$", r"CPU\1"),
    }


def _metrics(lines: pa.Array) -> Fields:
    place = _place(lines)
    # Some versions give an event's further metrics no time or CPU of their own.
    has_place = place["time"].is_valid()
    place = {k: pc.fill_null_forward(pc.if_else(has_place, v, None)) for k, v in place.items()}
    value = _field(lines, "metric-value", f"-?{DECIMAL}")
    return with_points(place | extract(lines, f'"metric-unit" *: *"{METRIC}') | {"value": value})


def _fields(lines: pa.Array) -> Fields:
    field = partial(_field, lines)

    def optional(key: str, text: str) -> pa.Array:
        return pc.fill_null(field(key, text), "")

    name = pc.binary_join_element_wise(field("event", '[^"]+'), optional("cgroup", '[^"]*'), "\t")
    return with_points(
        {
            **_place(lines),
            "name": name,
            "value": field("counter-value", f"{NOT_COUNTED}|{DECIMAL}"),
            "run": optional("event-runtime", r"\d+"),
            "percent": optional("pcnt-running", DECIMAL),
        }
    )


def _name(name: str) -> tuple[str, str]:
    event, _, cgroup = name.partition("\t")
    return event, cgroup


STYLE = Style(_fields, _name, _metrics)
