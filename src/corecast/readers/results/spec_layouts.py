"""The three layouts of a SPEC CPU disclosure: CSV, text and HTML."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from math import nan
from statistics import median_high

from corecast.readers.base import UnusableFileError
from corecast.readers.documents import page_of, text_of
from corecast.readers.input_file import InputFile
from corecast.readers.results import spec_workloads as spec
from corecast.readers.tabular.numbers import Written
from corecast.readers.tabular.sheet import plain

WITHDRAWN_MARKS = {"NC": "not compliant", "NA": "not available", "CD": "code defect"}

_RESULT_LINE = re.compile(rf"{spec.WORKLOAD.pattern}(\s|$)")
_SOFTWARE = re.compile(r'^[ "]*SOFTWARE', re.MULTILINE)
_PARALLEL = re.compile(r'^[ "]*(Auto )?Parallel\b.*', re.MULTILINE)


@dataclass(frozen=True)
class Disclosure:
    selected: list[list[str]]
    """Workload, copies or threads, seconds and ratio of each selected base iteration."""
    rate: bool
    fields: dict[str, str]
    system: str
    invalid: bool
    errors: str


def from_csv(file: InputFile, text: str, delimiter: str, invalid: bool) -> Disclosure:
    # The free-form notes below the software section are most of the file, and are not needed.
    body = text[: _end_of_fields(text)]
    try:
        rows = list(csv.reader(io.StringIO(body, newline=None), delimiter=delimiter))
    except csv.Error as error:
        raise UnusableFileError(file, f"is damaged ({error}). Save it again.") from error
    rows = [row + [""] * 4 for row in rows if row]
    titles = [row[0] for row in rows]
    last = titles.index("Selected Results Table") if "Selected Results Table" in titles else None
    below = [] if last is None else rows[last:]
    selected = [row[:4] for row in below if spec.WORKLOAD.fullmatch(row[0])]
    rate = any(row[0] == "Benchmark" and "Copies" in row[1] for row in below)
    fields = _fields((row[0], row[1]) for row in below)
    return Disclosure(selected, rate, fields, fields.get("hardwaremodel", ""), invalid, "")


def from_text(text: str) -> Disclosure:
    above, below = [*re.split(r"^={20,}\s*$", text, maxsplit=1, flags=re.MULTILINE), ""][:2]
    summary, hardware = [*re.split("HARDWARE|System Info:", below, maxsplit=1), ""][:2]
    selected = [_base_cells(line) for line in summary.splitlines() if _RESULT_LINE.match(line)]
    hardware = hardware[: _end_of_fields(hardware)]
    pairs = re.findall(r"^ *([\w() .]{1,30}):(.*)", hardware, re.MULTILINE)
    pairs += re.findall(r"(Hardware avail)ability:(.*)", above, re.IGNORECASE)
    title = above.partition("License")[0] if "License" in above else ""
    return Disclosure(selected, "Copies" in above, _fields(pairs), title, "INVALID RUN" in text, "")


def _base_cells(line: str) -> list[str]:
    """The columns left of the peak results."""
    name, *cells = line.split()
    if mark := next((cell for cell in cells[:3] if cell in WITHDRAWN_MARKS), None):
        return [name, "", mark, mark]
    return [name, *cells[:3]] if cells[3:4] == ["*"] else [name, "", "", ""]


def from_html(file: InputFile) -> Disclosure:
    page, selected = page_of(file), []
    for row in page.select("tr:has(> td.bm)"):
        seconds = [text_of(cell) for cell in row.select("td.basecol.time")]
        ratios = [text_of(cell) for cell in row.select("td.basecol.ratio")]
        runs = [pair for pair in zip(seconds, ratios, strict=False) if any(pair)] or [("", "")]
        # SPEC selects the median of three iterations, or the slower of two.
        ranked = [(number(time), -number(ratio), time, ratio) for time, ratio in runs]
        copies = text_of(row.select_one("td.basecol:not(.time, .ratio)"))
        selected.append([text_of(row.td), copies, *median_high(ranked)[2:]])
    cells = [*page.find_all(["th", "td"]), None]
    pairs = [
        (text_of(cell), text_of(after if after and after.name == "td" else None))
        for cell, after in pairwise(cells)
        if cell and cell.name == "th"
    ]
    return Disclosure(
        [row for row in selected if spec.WORKLOAD.fullmatch(row[0])],
        any(label == "Copies" for label, _ in pairs),
        _fields(pairs),
        text_of(page.title),
        "Invalid" in text_of(page.title) + text_of(page.h1),
        text_of(page),
    )


def _fields(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The first value of each label. Rows without a label continue the one above."""
    words: dict[str, list[str]] = {}
    open_label = None
    for label, value in pairs:
        if label.strip():
            open_label = None if plain(label) in words else plain(label)
        if open_label:
            words.setdefault(open_label, []).extend(value.split())
    return {label: " ".join(parts) for label, parts in words.items()}


def _end_of_fields(text: str) -> int:
    """Of the software section, only the lines up to `Parallel` are needed."""
    if not (software := _SOFTWARE.search(text)):
        return len(text)
    parallel = _PARALLEL.search(text, software.end(), software.end() + 3000)
    return parallel.end() if parallel else software.start()


def number(text: str) -> float:
    """SPEC's tools write no thousands separators, so any mark is the decimal one."""
    number = Written.parse(text.strip().replace(",", "."))
    return (number and number.value(".")) or nan
