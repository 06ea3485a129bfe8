"""One SPEC CPU2006 or CPU2017 result, as SPEC's tools write it in CSV, text or HTML."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from math import nan
from statistics import median_high
from typing import Any

from corecast.readers.base import Format, Reading, Rejection, UnusableFileError
from corecast.readers.documents import PAGE_LIMIT_BYTES, is_html, page_of, text_of
from corecast.readers.input_file import InputFile
from corecast.readers.results import spec_workloads as spec
from corecast.readers.results import table
from corecast.readers.tabular.numbers import Written
from corecast.readers.tabular.sheet import plain

_CSV_START = re.compile(r'\s*"?valid"?([,;\t])"?([01])', re.IGNORECASE)
_TITLE = re.compile(r"SPEC\S{0,6} C(PU\S{0,6}20(06|17) [\w ]{5,30} Result|(INT|FP)2006 [RS])")
_INDEX_TITLE = re.compile(r"<title>[^<]{0,80}SPEC C\w+20(06|17)[^<]{0,40} Results", re.IGNORECASE)
_WITHDRAWN_MARKS = {"NC": "not compliant", "NA": "not available", "CD": "code defect"}


@dataclass(frozen=True)
class _Disclosure:
    selected: list[list[str]]
    """Workload, seconds and ratio of each selected base iteration."""
    rate: bool
    fields: dict[str, str]
    invalid: bool
    errors: str


def _recognises(file: InputFile) -> bool:
    if is_html(file):
        return bool(re.search(r"<title>[^<]{0,20}C(PU|INT|FP)20(06|17)[\w ]* Result:", file.head))
    if _CSV_START.match(file.head):
        return "Results Table" in file.head or bool(_TITLE.search(file.head))
    return bool(_TITLE.search(file.head[:3000])) and "Run Time" in file.head


def read(file: InputFile) -> Reading:
    text = file.text_within(PAGE_LIMIT_BYTES)
    if start := _CSV_START.match(text):
        found = _from_csv(file, text, delimiter=start[1], invalid=start[2] == "0")
    else:
        found = _from_html(file) if is_html(file) else _from_text(text)
    _check_usable(file, found, text)
    rows: list[dict[str, Any]] = [
        {"seconds": _number(seconds), "score": _number(ratio), **spec.traits(name, found.rate)}
        for name, seconds, ratio in found.selected
    ]
    run = [row for row in rows if row["seconds"] > 0 and row["score"] > 0]
    if not run:
        raise UnusableFileError(file, "holds no base result. Run SPEC CPU with base tuning.")
    result = spec.RESULT_ID.search(file.label)
    machine = _machine(found.fields) | {"result": result[1] if result else nan}
    reading = Reading(table.results({key: [row[key] for row in run] for key in run[0]} | machine))
    if len(run) < len(rows):
        reading.rejected.append(Rejection("the workload was not run", len(rows) - len(run)))
    if machine["cpu"] is None:
        reading.remarks.append("The result names no CPU, so no suite can use it. Fill in CPU Name.")
    return reading


def _check_usable(file: InputFile, found: _Disclosure, text: str) -> None:
    if marks := {cell for row in found.selected for cell in row} & _WITHDRAWN_MARKS.keys():
        mark = min(marks)
        problem = f"SPEC withdrew this result and marked it {mark} ({_WITHDRAWN_MARKS[mark]})"
        raise WithdrawnError(file, f"{problem}. Use another result.")
    if found.invalid:
        cause = _cause(found.errors or text)
        raise UnusableFileError(
            file, f"SPEC's tools marked this run invalid{cause}. Use a valid run."
        )
    if "memory" not in found.fields:
        raise UnusableFileError(file, "is cut off before its hardware section. Save it again.")


class WithdrawnError(UnusableFileError):
    """A disclosure whose numbers SPEC has replaced with a mark."""


def _cause(errors: str) -> str:
    text = " ".join(re.sub(r'[#"]|INVALID RUN( --)?', " ", errors).split())
    known = r"Input set must be [^)]*\)|has one or more flags in the unknown category"
    known += r"|'reportable' flag not set during run|[\w.]+ \(base\) did not have enough runs"
    causes = list(dict.fromkeys(re.findall(known, text)))
    return f": {'; '.join(causes[:1] + causes[1:][-2:])}" if causes else ""


def _from_csv(file: InputFile, text: str, delimiter: str, invalid: bool) -> _Disclosure:
    # The free-form notes below the software section are most of the file, and are not needed.
    body = re.split(r'^"?SOFTWARE', text, maxsplit=1, flags=re.MULTILINE)[0]
    try:
        rows = list(csv.reader(io.StringIO(body, newline=None), delimiter=delimiter))
    except csv.Error as error:
        raise UnusableFileError(file, f"is damaged ({error}). Save it again.") from error
    rows = [row + [""] * 4 for row in rows if row]
    titles = [row[0] for row in rows]
    last = titles.index("Selected Results Table") if "Selected Results Table" in titles else None
    below = [] if last is None else rows[last:]
    selected = [[row[0], row[2], row[3]] for row in below if spec.WORKLOAD.fullmatch(row[0])]
    rate = any(row[0] == "Benchmark" and "Copies" in row[1] for row in below)
    return _Disclosure(selected, rate, _fields((row[0], row[1]) for row in below), invalid, "")


def _from_text(text: str) -> _Disclosure:
    above, below = [*re.split(r"^={20,}\s*$", text, maxsplit=1, flags=re.MULTILINE), ""][:2]
    summary, _, hardware = below.partition("HARDWARE")
    selected = [_base_cells(line) for line in summary.splitlines() if spec.WORKLOAD.match(line)]
    pairs = re.findall(r"^ *([\w() .]{1,30}):(.*)", hardware.partition("SOFTWARE")[0], re.MULTILINE)
    pairs += re.findall(r"(Hardware avail)ability:(.*)", above, re.IGNORECASE)
    return _Disclosure(selected, "Copies" in above, _fields(pairs), "INVALID RUN" in text, "")


def _base_cells(line: str) -> list[str]:
    """Workload, seconds and ratio from the columns left of the peak results."""
    name, *cells = line.split()
    if mark := next((cell for cell in cells[:3] if cell in _WITHDRAWN_MARKS), None):
        return [name, mark, mark]
    return [name, *cells[1:3]] if cells[3:4] == ["*"] else [name, "", ""]


def _from_html(file: InputFile) -> _Disclosure:
    page, selected = page_of(file), []
    for row in page.select("tr:has(> td.bm)"):
        seconds = [text_of(cell) for cell in row.select("td.basecol.time")]
        ratios = [text_of(cell) for cell in row.select("td.basecol.ratio")]
        runs = [pair for pair in zip(seconds, ratios, strict=False) if any(pair)] or [("", "")]
        # SPEC selects the median of three iterations, or the slower of two.
        ranked = [(_number(time), -_number(ratio), time, ratio) for time, ratio in runs]
        selected.append([text_of(row.td), *median_high(ranked)[2:]])
    pairs = [(text_of(th), text_of(th.find_next_sibling("td"))) for th in page.select("th")]
    return _Disclosure(
        [row for row in selected if spec.WORKLOAD.fullmatch(row[0])],
        any(label == "Copies" for label, _ in pairs),
        _fields(pairs),
        "Invalid" in text_of(page.title) + text_of(page.h1),
        text_of(page),
    )


def _fields(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The first value of each label. Rows without a label continue the one above."""
    fields: dict[str, str] = {}
    open_label = None
    for label, value in pairs:
        if label.strip():
            open_label = None if plain(label) in fields else plain(label)
        if open_label:
            fields[open_label] = " ".join(f"{fields.get(open_label, '')} {value}".split())
    return fields


def _machine(fields: dict[str, str]) -> dict[str, object]:
    def field(*labels: str) -> str:
        return next((fields[label] for label in labels if label in fields), "")

    name, enabled, memory = field("cpuname"), field("enabled", "cpusenabled"), field("memory")
    cores = table.count_of("core", enabled)
    threads_per_core = table.count_of("threads?/core", enabled)
    if "cpusenabled" in fields and "thread" not in enabled:
        threads_per_core = 1  # CPU2006 names threads only where there are several to a core
    memory_gb = table.megabytes(memory) / 1024
    return {
        "cpu": None if name.lower() in ("", "could not determine", "redacted") else name,
        "mhz": _number(field("nominal", "cpumhz")),
        "memory_gb": table.installed_gb(memory_gb) if "fixme" in memory else memory_gb,
        "sockets": table.count_of("chip", enabled),
        "cores": cores,
        "threads": cores * threads_per_core,
        "turbo_mhz": _number(field("maxmhz")),
        "l3_mb": table.megabytes(field("l3", "l3cache")),
        "memory_generation": nan if "fixme" in memory else table.memory_generation(memory),
        "year": table.year_of(field("hardwareavail", "hardwareavailability")),
    }


def _number(text: str) -> float:
    """SPEC's tools write no thousands separators, so any mark is the decimal one."""
    number = Written.parse(text.strip().replace(",", "."))
    return (number and number.value(".")) or nan


def _refuse_index(file: InputFile) -> Reading:
    raise UnusableFileError(
        file,
        "is one of spec.org's index pages, which only links to results. Save the results that "
        "it links to (CSV, text or HTML), or crawl it from the config.",
    )


FORMAT = Format("SPEC CPU result (CSV, text or HTML)", "results", _recognises, read)
INDEX = Format(
    "spec.org index page (as a crawl only)",
    "results",
    lambda file: bool(_INDEX_TITLE.search(file.head)),
    _refuse_index,
)
