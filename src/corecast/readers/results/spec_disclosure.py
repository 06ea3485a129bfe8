"""One SPEC CPU result, as SPEC's tools write it in CSV, text or HTML."""

import re
from math import nan
from typing import Any

from corecast.readers.base import Format, Reading, Rejection, UnusableFileError
from corecast.readers.documents import PAGE_LIMIT_BYTES, is_html
from corecast.readers.input_file import InputFile
from corecast.readers.results import spec_layouts, table
from corecast.readers.results import spec_workloads as spec
from corecast.readers.results.spec_layouts import WITHDRAWN_MARKS, Disclosure, number

_CSV_START = re.compile(r'\s*"?valid"?([,;\t])"?([01])', re.IGNORECASE)
_TITLE = re.compile(r"SPEC\S{0,6} C[A-Z]{2,3}\S{0,6}(20\d\d) [\w ]{0,30}(?:Result|Summary|Rate)")
_PAGE_TITLE = re.compile(r"<title>[^<]{0,20}C(?:PU|INT|FP)(20\d\d)[\w ]* Result:")
_INDEX_TITLE = re.compile(r"<title>[^<]{0,80}SPEC C\w+(20\d\d)[^<]{0,40} Results", re.IGNORECASE)
_METRIC = re.compile(r"SPEC(?:rate|speed)\S{0,4}(20\d\d)_(?:int|fp)_base")


def _recognises(file: InputFile) -> bool:
    if is_html(file):
        return bool(_PAGE_TITLE.search(file.head))
    if _CSV_START.match(file.head):
        return "Results Table" in file.head or bool(_TITLE.search(file.head))
    titled = _TITLE.search(file.head[:3000]) or _METRIC.search(file.head[:20_000])
    return bool(titled) and "Run Time" in file.head


def read(file: InputFile) -> Reading:
    text = file.text_within(PAGE_LIMIT_BYTES)
    _check_version(file, _PAGE_TITLE.search(text) or _METRIC.search(text) or _TITLE.search(text))
    if start := _CSV_START.match(text):
        found = spec_layouts.from_csv(file, text, delimiter=start[1], invalid=start[2] == "0")
    else:
        found = spec_layouts.from_html(file) if is_html(file) else spec_layouts.from_text(text)
    _check_usable(file, found, text)
    rows: list[dict[str, Any]] = [
        {"seconds": number(seconds), "score": number(ratio), "copies": _copies(found, name, copies)}
        | spec.traits(name, found.rate)
        for name, copies, seconds, ratio in found.selected
    ]
    run = [row for row in rows if row["seconds"] > 0 and row["score"] > 0]
    if not run:
        raise UnusableFileError(file, "holds no base result. Run SPEC CPU with base tuning.")
    result = spec.RESULT_ID.search(file.label)
    system = " ".join([found.system, *map(found.fields.get, ("os", "operatingsystem"), ("", ""))])
    machine = _machine(found.fields) | {
        "result": result[1] if result else nan,
        "virtual": float(bool(spec.VIRTUAL.search(system)) or "Hypervisor vendor:" in text),
    }
    columns = {key: [row[key] for row in run] for key in run[0]}
    reading = Reading(spec.as_run(table.results(columns | machine)))
    if len(run) < len(rows):
        reading.rejected.append(Rejection("the workload was not run", len(rows) - len(run)))
    if machine["cpu"] is None:
        reading.remarks.append("The result names no CPU, so no suite can use it. Fill in CPU Name.")
    return reading


def _check_version(file: InputFile, title: re.Match[str] | None) -> None:
    if title and (unknown := spec.unknown_version(int(title[1]))):
        raise UnusableFileError(file, f"is from {unknown}.")


def _copies(found: Disclosure, workload: str, written: str) -> float:
    if found.rate:
        return number(written)
    # A speed run states the threads that were asked for, even of a build that cannot use them.
    if found.fields.get("parallel", found.fields.get("autoparallel", "")).lower() == "no":
        return 1
    return nan if workload.startswith("4") else number(written)  # CPU2006 has reference times here


def _check_usable(file: InputFile, found: Disclosure, text: str) -> None:
    if marks := {cell for row in found.selected for cell in row} & WITHDRAWN_MARKS.keys():
        mark = min(marks)
        problem = f"SPEC withdrew this result and marked it {mark} ({WITHDRAWN_MARKS[mark]})"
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
    known = r"Input set must be [^)]{0,200}\)|has one or more flags in the unknown category"
    known += r"|'reportable' flag not set during run|[\w.]{1,40} \(base\) did not have enough runs"
    causes = list(dict.fromkeys(re.findall(known, text)))
    return f": {'; '.join(causes[:1] + causes[1:][-2:])}" if causes else ""


def _machine(fields: dict[str, str]) -> dict[str, object]:
    def field(*labels: str) -> str:
        return next((fields[label] for label in labels if label in fields), "")

    name, enabled, memory = field("cpuname"), field("enabled", "cpusenabled"), field("memory")
    enabled = re.sub(r"-\d+", "?", enabled)  # the tools' default is -1
    cores = table.count_of("core", enabled)
    threads_per_core = table.count_of("threads?/core", enabled)
    if "cpusenabled" in fields and "thread" not in enabled:
        threads_per_core = 1  # CPU2006 names threads only where there are several to a core
    # A size further in is that of one module.
    memory_gb = table.megabytes(memory) / 1024 if re.match(r"[\d.]+ ?[MGT]i?B", memory) else nan
    return {
        "cpu": None if name.lower() in ("", "could not determine", "redacted") else name,
        "mhz": number(field("nominal", "cpumhz")),
        "memory_gb": table.installed_gb(memory_gb) if "fixme" in memory else memory_gb,
        "sockets": table.count_of("chip", enabled),
        "cores": cores,
        "threads": cores * threads_per_core,
        "turbo_mhz": number(field("maxmhz")),
        "l3_mb": table.megabytes(field("l3", "l3cache")),
        "memory_generation": nan if "fixme" in memory else table.memory_generation(memory),
        "year": table.year_of(field("hardwareavail", "hardwareavailability")),
    }


def _refuse_index(file: InputFile) -> Reading:
    _check_version(file, _INDEX_TITLE.search(file.head))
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
