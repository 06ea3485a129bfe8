"""What each column of a plain trace table holds, judged by its heading."""

import re
from dataclasses import dataclass

from corecast.readers.tabular.sheet import Column, plain
from corecast.readers.traces.events import parse

ROLES = {
    "time": Column(("time", "timestamp", "datetime", "elapsed", "elapsedtime", "t"), "s"),
    "duration": Column(("duration", "dt"), "s"),
    "interval": Column(("interval", "sample", "index", "step", "row", "unnamed0", "indexlevel0")),
    "busy_cpus": Column(("busycpus",)),
    "cpu": Column(("cpu", "core", "socket", "cpuid", "coreid", "processor")),
    "thread": Column(("thread", "tid")),
    "event": Column(("event", "eventname", "counter")),
    "value": Column(("value", "count", "counts", "countervalue")),
}
LABELS = ("cpu", "thread", "event")
"""The roles whose cells are names, not numbers."""

# Numbers that are no counts. A phase label among the events would give the answer away.
_NO_COUNT = re.compile(
    r"(\b|_)(phases?|labels?|class|cluster|state|id|pid|cpi|ipc|mpki|ratio|rate|percent|pct|per"
    r"|date|unnamed|seconds)(\b|_)|%|^(no\.?|nr\.?|n|#|repeat|cpu_s|)$",
    re.IGNORECASE,
)
_COMMON_EVENT = re.compile(
    r"\w-(misses|loads|faults)\b|task-clock|_retired\.|^branches$", re.IGNORECASE
)
_CPU = r"(?:cpu|core)[ _]?\d+"
_CPU_IN_HEADING = re.compile(
    rf"\W*(?P<before>{_CPU})[\W_]+(?P<event>.+?)['\")]*|(?P<first>.+?)[\W_]+(?P<after>{_CPU})\W*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Layout:
    headings: list[str]
    roles: dict[str, int]
    """The position of each column that is not an event's."""
    events: dict[int, tuple[str, str]]
    """The CPU, if any, and the event of each column of counts."""

    @property
    def used(self) -> list[int]:
        return [*self.roles.values(), *self.events]


def is_event(heading: str) -> bool:
    """Whether a heading surely names an event."""
    event = _split(heading[:200])[1]
    return bool(parse(event).meaning or (_COMMON_EVENT.search(event) and " " not in event))


def names_counts(headings: list[str]) -> bool:
    """Whether a row could be the header of a trace."""
    if any(re.fullmatch(r"[\d.,]+", heading) for heading in headings):
        return False
    is_long = ROLES["event"].is_in(headings) and ROLES["value"].is_in(headings)
    return is_long or any(map(is_event, headings))


def layout_of(headings: list[str], above: list[str], is_text: list[bool]) -> Layout:
    """`above` is the row over the headings, which may name each column's CPU."""
    roles: dict[str, int] = {}
    events = {}
    cpus = _cpus_in(above, headings)
    for at, heading in enumerate(headings):
        role = next((r for r, use in ROLES.items() if use.unit_in(heading) is not None), None)
        if heading == "duration_time":  # perf's event of that name
            role = None
        if role:
            roles.setdefault(role, at)
        elif is_event(heading) or not (is_text[at] or _is_no_count(heading)):
            cpu, event = _split(heading)
            events[at] = (cpus[at] or cpu, event)
    if "event" in roles and "value" in roles:
        return Layout(headings, roles, {})
    return Layout(
        headings, {r: at for r, at in roles.items() if r not in ("event", "value")}, events
    )


def describes_programs(headings: list[str], rows: list[list[str]]) -> bool:
    """Whether the rows are whole runs on named CPUs or of several workloads, not intervals."""
    for at, heading in enumerate(map(plain, headings)):
        cells = {row[at] for row in rows if at < len(row)}
        if heading in ("workload", "benchmark") and len(cells) > 1 + len(rows) // 4:
            return True
        if heading in ("cpu", "processor") and any(re.search(r"\S \S+ ?\d{3}", c) for c in cells):
            return True
    return False


def _is_no_count(heading: str) -> bool:
    # Vendors' names, such as CPU_CLK_UNHALTED.THREAD_P, may hold any word.
    return bool(_NO_COUNT.search(heading)) and not re.search(r"\w[./]\w", heading)


def _split(heading: str) -> tuple[str, str]:
    if found := _CPU_IN_HEADING.fullmatch(heading):
        return plain(found["before"] or found["after"]), found["event"] or found["first"]
    return "", heading


def _cpus_in(above: list[str], headings: list[str]) -> list[str]:
    named = [plain(c) if re.fullmatch(rf"{_CPU}|\d+", c, re.IGNORECASE) else "" for c in above]
    cpus = [""] * len(headings)
    if len(set(headings)) < len(headings):
        for at in range(len(headings)):
            # A merged cell names its CPU only over the first of its columns.
            cpus[at] = (named[at] if at < len(named) else "") or cpus[at - 1]
    return cpus
