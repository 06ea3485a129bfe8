"""The ways in which perf prints one count: human-readable, separated, JSON and `perf script`."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from corecast.readers.traces.events import MODIFIERS, is_uncore, parse
from corecast.readers.traces.perf import json_style
from corecast.readers.traces.perf.fields import (
    DECIMAL,
    NOT_COUNTED,
    Fields,
    Style,
    extract,
    with_points,
)
from corecast.readers.traces.perf.metrics import METRIC

_EXACT_TIME = r"\d+\.\d{9}"
_AGGREGATE = r"[SN]\d+(?:-[A-Z]+\d+)*"
# Any mark outside ASCII groups digits too: among a program's stray bytes it may arrive garbled.
_GROUPING = ",.' "
_OTHER_GROUPING = r"[^\x00-\x7f]+"


def style_of(head: str) -> Style | None:
    """The style of the first lines that hold interval counts, if any do."""
    if re.search(r"(?m)^\s?CPU +THREAD +VAL +ENA +RUN +TIME +EVENT", head):
        return Style(_script_fields, lambda name: (name, ""), totals=True)
    if re.search(r'(?m)^\{(?=.*"counter-value").*"interval" *:', head):
        return json_style.STYLE
    timed = re.findall(r"(?m)^[ \t]*\d+\.\d+\D.{0,500}", head)[:200]
    for line in timed:
        # The separator is whatever follows the time and also stands before the percentage.
        found = re.match(r"\s*\d+\.\d+(\D{1,8}?).*\1\d+\1\d+[.,]\d\d(?:\1|\s*$)", line)
        if found and re.match(_separated_pattern(found[1], timing=True), line):
            return _separated(found[1], timing=True)
    for line in timed:
        for separator in ",;\t|":
            if re.match(_separated_pattern(separator, timing=False), line):
                return _separated(separator, timing=False)
    if any(re.match(_HUMAN, line) for line in timed):
        return Style(_human_fields, _human_name, _human_metrics)
    return None


def _unit(gap: str) -> str:
    """An optional CPU, thread, or group of CPUs with its size. Thread names can hold anything."""
    return rf"(?:(?:(?P<unit>CPU\d+|{_AGGREGATE}(?:{gap}\d+)?|.+?-\d+)){gap})??"


def _separated_pattern(separator: str, timing: bool) -> str:
    gap, first = re.escape(separator), re.escape(separator[0])
    value = rf"(?P<value>{NOT_COUNTED}|{DECIMAL}){gap}"
    measure = rf"(?:[^\d{first}][^{first}]*)?{gap}"
    if not timing:  # perf before 4.0
        name = rf"(?P<name>[A-Za-z][^{first}/]*(?:/[^/]*/\w*)?)"
        value = value.replace(DECIMAL, r"\d+(?:\.\d+)?")  # or a table's 5,6 would pass as a count
        return rf"^\s*(?P<time>{_EXACT_TIME}){gap}{_unit(gap)}{value}(?:{measure})?{name}\s*$"
    return (
        rf"^\s*(?P<time>\d+(?:\.\d+)?){gap}{_unit(gap)}{value}{measure}(?P<name>[^\d{first}].*?)"
        rf"(?:{gap}{DECIMAL}%)?{gap}(?P<run>\d+){gap}(?P<percent>{DECIMAL})(?:{gap}|\s*$)"
    )


def _separated(separator: str, timing: bool) -> Style:
    pattern, gap = _separated_pattern(separator, timing), re.escape(separator)
    # The separator can also stand between an event's slashes, or before its modifiers.
    event = re.compile(rf"((?:/[^/]*/|:[{MODIFIERS}]+\b| \[\w+\]|(?!{gap}).)+)(?:{gap})?(.*)")

    def event_and_cgroup(name: str) -> tuple[str, str]:
        found = event.match(name)
        return (found[1].strip(), found[2].strip()) if found else (name, "")

    # Nearly all lines fit this pattern, which needs no backtracking and so runs four times as fast.
    # It has no room for the timing. Hybrid events need that, and their names hold slashes. Of the
    # others, one event's timing is enough to tell a task's CPU time.
    usual = (
        rf"^ *(?P<time>\d+\.\d+){gap}(?:(?P<unit>CPU\d+){gap})?(?P<value>\d+(?:\.\d+)?){gap}"
        rf"[a-z]*{gap}(?P<name>[\w.:-]+){gap}\d+{gap}\d+\.\d.*$"
    )

    def fields(lines: pa.Array) -> Fields:
        quick = extract(lines, usual)
        is_done = quick["time"].is_valid()
        names = pc.unique(quick["name"].filter(pc.equal(quick["unit"], ""))).to_pylist()
        if first := next((name for name in names if not is_uncore(name)), None):
            timed = pc.if_else(pc.equal(quick["name"], first), lines, None)
            found = extract(timed, rf"{gap}(?P<run>\d+){gap}(?P<percent>\d+\.\d+)(?:{gap}|\s*$)")
            quick |= {key: pc.fill_null(text, "") for key, text in found.items()}
        rest = with_points(extract(pc.if_else(is_done, None, lines), pattern))
        return {key: pc.if_else(is_done, quick.get(key, ""), text) for key, text in rest.items()}

    def metrics(lines: pa.Array) -> Fields:
        # With a comma as both separator and decimal mark, a metric has no decimals.
        value = DECIMAL.replace(",", "") if separator == "," else DECIMAL
        return _metrics(lines, gap, rf"(?:.*?{gap})??(?P<value>-?{value}){gap}")

    return Style(fields, event_and_cgroup, metrics)


def _metrics(lines: pa.Array, gap: str, value: str) -> Fields:
    unit = rf"(?:(?P<unit>CPU\d+|{_AGGREGATE}|[^\d\s#<,;][^#]{{0,15}}?-\d+){gap})?"
    return with_points(extract(lines, rf"^\s*(?P<time>\d+\.\d+){gap}{unit}{value}{METRIC}"))


_HUMAN = (
    rf"^\s*(?P<time>{_EXACT_TIME}) +{_unit(' +')}"
    rf"(?P<value>{NOT_COUNTED}|\d+(?:(?:[{_GROUPING}]|{_OTHER_GROUPING})\d+)*) "
    rf"(?P<name> *[A-Za-z][^#(]*)(?:.*\( *(?P<percent>{DECIMAL})%\) *$)?"
)


def _human_fields(lines: pa.Array) -> Fields:
    fields = extract(lines, _HUMAN)
    # In every locale a fraction has two digits and the last group three, so none need be guessed.
    value = pc.replace_substring_regex(fields["value"], r"[.,](\d\d)$", r"\1e-2")
    for mark in _GROUPING:
        value = pc.replace_substring(value, mark, "")
    if not pc.all(pc.string_is_ascii(value)).as_py():
        value = pc.replace_substring_regex(value, _OTHER_GROUPING, "")
    return with_points(fields | {"value": value})


def _human_metrics(lines: pa.Array) -> Fields:
    return _metrics(lines, " +", rf"[^#]*# *(?P<value>-?{DECIMAL}) *")


def _human_name(text: str) -> tuple[str, str]:
    words = re.findall(r"\S+(?: \[\w+\])?", text)
    has_unit = len(words) > 1 and text[0] != " " and words[0].isalpha()
    if has_unit and not parse(words[0]).meaning:
        del words[0]
    return words[0], " ".join(words[1:])


def _script_fields(lines: pa.Array) -> Fields:
    fields = extract(
        lines,
        r"^\s*(?P<unit>-?\d+ +-?\d+) +(?P<value>\d+) +(?P<enabled>\d+) +(?P<run>\d+) +"
        r"(?P<time>\d+) +(?P<name>\S.*?)\s*$",
    )
    return fields | {"unit": pc.replace_substring_regex(fields["unit"], r"^(\d+) +-1$", r"CPU\1")}


def is_cpu(unit: str) -> bool:
    """Whether a unit is a CPU or a group of CPUs, rather than a thread or the whole task."""
    return bool(re.fullmatch(rf"CPU\d+|{_AGGREGATE}(?:[^\d-]+\d+)?", unit))


def without_size(unit: str) -> str:
    """A group of CPUs without the number after it, which differs from event to event."""
    return re.sub(rf"^({_AGGREGATE})[^\d-]+\d+$", r"\1", unit)
