"""One run of Geekbench 3 to 7: its JSON export, its console output or its result page."""

import re
from dataclasses import dataclass, field
from math import nan
from typing import Any

from corecast.readers.base import Format, Reading, Rejection, UnusableFileError
from corecast.readers.documents import PAGE_LIMIT_BYTES, is_html, json_of, page_of, text_of
from corecast.readers.input_file import InputFile
from corecast.readers.results import table

_NEWEST = 7
_VERSION = re.compile(r"Geekbench (\d+)\.\d")
_MODE = re.compile(r"(single|multi)-core", re.IGNORECASE)
_SCORE_LINE = re.compile(r" +(\S.{0,60}?) {2,}(\d+)(?: +\d\S* \S+)?")
_TOPOLOGY = re.compile(r"(?<!\S)\d{1,3} processors?(?:,.{0,40}|$)", re.IGNORECASE)


@dataclass
class _Run:
    version: str
    fields: dict[str, str] = field(default_factory=dict)
    """System information, by the lower-case labels of the console output."""
    scores: dict[tuple[str, bool], float] = field(default_factory=dict)
    """By workload and whether it ran on all cores."""


def workload_name(name: str, multi_core: bool) -> str:
    return f"{name} ({'multi' if multi_core else 'single'}-core)"


def _is_json(file: InputFile) -> bool:
    return file.head.lstrip().startswith("{")


def _recognises(file: InputFile) -> bool:
    if _is_json(file):
        return bool(re.search(r'"version": ?"Geekbench', file.head))
    if is_html(file):
        return bool(re.search(r"<title>[^<]{0,300}Geekbench", file.head))
    return bool(re.search(r"^Geekbench \d+\.\d", file.head, re.MULTILINE))


def read(file: InputFile) -> Reading:
    if _is_json(file):
        run = _from_json(file)
    else:
        run = _from_page(file) if is_html(file) else _from_text(file.text_within(PAGE_LIMIT_BYTES))
    version = _VERSION.search(run.version)
    if version and int(version[1]) > _NEWEST:
        raise UnusableFileError(
            file,
            f"is from Geekbench {version[1]}, a later version than this corecast knows. "
            f"Upgrade corecast, or run Geekbench {_NEWEST}.",
        )
    scores = {key: score for key, score in run.scores.items() if score > 0}
    if not scores:
        raise UnusableFileError(
            file,
            "holds no CPU workload scores. The free edition prints none, nor do lists of results "
            "and GPU runs; save the run's own CPU result page instead.",
        )
    if not version or int(version[1]) < 3:
        raise UnusableFileError(file, f"is not from Geekbench 3 to {_NEWEST}. Run one of those.")
    columns = {
        "workload": [workload_name(*key) for key in scores],
        "score": list(scores.values()),
        "unit": "score",
        "parallel": [multi_core for _, multi_core in scores],
        "benchmark": f"Geekbench {version[1]}",
    }
    reading = Reading(table.results(columns | _machine(run.fields)))
    if failed := len(run.scores) - len(scores):
        reading.rejected.append(Rejection("the workload failed or has no score", failed))
    return reading


def _from_json(file: InputFile) -> _Run:
    document = json_of(file, file.text_within(PAGE_LIMIT_BYTES))
    try:
        if not document.get("valid", True):
            raise UnusableFileError(file, "Geekbench marked this run invalid. Run it again.")
        run = _Run(document["version"], _json_fields(document))
        for section in document["sections"]:
            mode = _MODE.match(section["name"])
            for workload in section["workloads"]:
                name, score = workload["name"], float(workload["score"] or 0)
                if mode:
                    run.scores[name, _is_multi(mode)] = score * workload.get("valid", 1)
                elif "multicore_score" in workload:
                    run.scores[name, False] = score
                    run.scores[name, True] = float(workload["multicore_score"])
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        problem = f"is not a whole Geekbench export ({error} is missing or wrong). Export it again."
        raise UnusableFileError(file, problem) from error
    return run


def _json_fields(document: dict[str, Any]) -> dict[str, str]:
    values = {metric["id"]: str(metric["value"]) for metric in document["metrics"]}
    # Version 3 labels its metrics, and has the memory under another id.
    memory = next((m["id"] for m in document["metrics"] if m.get("name") == "Memory"), 29)
    # Metric 9 is Geekbench's guess at the name, and can be another CPU's.
    ids = {"name": 8, "identifier": 7, "base frequency": 15, "l3 cache": 23, "size": memory}
    topology = f"{values.get(14)} processors, {values.get(13)} cores, {values.get(12)} threads"
    return {label: values.get(id, "") for label, id in ids.items()} | {"topology": topology}


def _from_text(text: str) -> _Run:
    text = re.sub(r"\x1b\[[\d;]*m", "", text)
    run, section, workload = _Run(text), "", ""
    for line in map(str.rstrip, text.expandtabs().splitlines()):
        scored = _SCORE_LINE.fullmatch(line)
        if line and not line.startswith(" "):
            section = line
        elif section.endswith("Information"):
            label, *value = re.split(r" {2,}", line.strip(), maxsplit=1)
            if _TOPOLOGY.match(label):
                label, value = "topology", [label]
            run.fields.setdefault(label.lower(), "".join(value))
        elif not scored:
            workload = line.strip()
        elif mode := _MODE.fullmatch(scored[1]):  # version 3 nests the modes in each workload
            run.scores[workload, _is_multi(mode)] = float(scored[2])
        elif (mode := _MODE.fullmatch(section)) and not scored[1].endswith("Score"):
            run.scores[scored[1], _is_multi(mode)] = float(scored[2])
    return run


def _from_page(file: InputFile) -> _Run:
    page = page_of(file)
    if re.search(r"invalid (benchmark )?result|result is invalid", text_of(page), re.IGNORECASE):
        raise UnusableFileError(file, "the Geekbench Browser marks this result invalid.")
    run, section = _Run(text_of(page.select_one(".platform-info") or page.body)), None
    for tag in page.select("h2, h3, tr"):
        cells = [text_of(cell) for cell in tag.find_all("td", recursive=False)]
        if tag.name != "tr":
            section = _MODE.match(text_of(tag))
        elif len(cells) < 2:
            continue
        elif tag.find_parent("table", class_=("benchmark-table", "section-performance")):
            own = _MODE.search(cells[0])
            name, score = _MODE.sub("", cells[0]).strip(), re.match(r"\d+", cells[1])
            if (mode := own or section) and score and not name.endswith("Score"):
                run.scores[name, _is_multi(mode)] = float(score[0])
        else:
            run.fields.setdefault(cells[0].lower(), cells[1])
    return run


def _is_multi(mode: re.Match[str]) -> bool:
    return mode[1].lower() == "multi"


def _machine(fields: dict[str, str]) -> dict[str, object]:
    # Versions 3 and 4 put the clock and the topology behind the name.
    described = fields.get("name") or fields.get("processor", "")
    topology = "".join(_TOPOLOGY.findall(fields.get("topology") or described)).lower()
    name, *clock = re.split(r" @ (?=[\d.]+ [GM]Hz)", _TOPOLOGY.sub("", described))
    sockets = table.count_of("processor", topology)
    # The topology leaves out cores and threads that equal the count before them.
    cores = table.count_of("core", topology) if "core" in topology else sockets
    threads = table.count_of("thread", topology) if "thread" in topology else cores
    return {
        "cpu": " ".join(name.split()) or None,
        "mhz": _mhz(name),
        "memory_gb": table.installed_gb(
            table.megabytes(fields.get("size") or fields.get("memory", "")) / 1024
        ),
        "sockets": sockets,
        "cores": cores,
        "threads": threads,
        "seen_mhz": _mhz(fields.get("base frequency") or "".join(clock)),
        "l3_mb": table.megabytes(fields.get("l3 cache", "")),
        "cpuid": fields.get("identifier") or fields.get("processor id") or None,
    }


def _mhz(text: str) -> float:
    found = re.search(r"(?<![\d.])(\d{1,5}(?:\.\d+)?) ?([GM])Hz", text)
    return round(float(found[1]) * (1000 if found[2] == "G" else 1)) or nan if found else nan


FORMAT = Format("Geekbench run (JSON, console text or result page)", "results", _recognises, read)
