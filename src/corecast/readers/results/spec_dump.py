"""spec.org's CSV dump of its results: overall scores, or per-workload ratios where it has them."""

import re

import pandas as pd

from corecast.readers.base import Format, Reading, Rejection, UnusableFileError
from corecast.readers.input_file import InputFile
from corecast.readers.results import spec_workloads as spec
from corecast.readers.results import table
from corecast.readers.tabular.columns import CORES
from corecast.readers.tabular.sheet import Column, Sheet, has_header, plain, read_sheet

WITHDRAWN = "SPEC withdrew this result"

_BASE = Column(("baseresult", "baseline"))
_PARALLEL = Column(("parallel", "autoparallel", "autoparallelization"))
_KIND = r"(?i)^C(?P<kind>INT|FP)(?P<year>20\d\d)(?:_?speed|_?(?P<rate>rate))?$"


def _is_header(headings: list[str]) -> bool:
    return {"benchmark", "hardwarevendor", "processor"} <= set(map(plain, headings))


def read(file: InputFile) -> Reading:
    sheet = read_sheet(file, _is_header)
    if not _BASE.is_in(sheet.headings):
        raise sheet.error("has no column of base results. Save the dump with all its columns.")
    kinds = _text(sheet, "benchmark").str.extract(_KIND)
    runs = _runs(sheet).assign(score=sheet.numbers(_BASE), rate=kinds.rate.notna())
    foreign = kinds.year.map(lambda year: spec.unknown_version(int(year)), na_action="ignore")
    foreign = foreign.fillna("another benchmark than SPEC CPU").astype(str)
    withdrawn = ~(runs.score > 0)
    lost = ("a result of " + foreign).mask(foreign == "")
    lost = lost.mask(lost.isna() & withdrawn, WITHDRAWN)
    if len(foreign) and (foreign != "").all():
        raise UnusableFileError(file, f"holds only results of {foreign.iloc[0]}.")
    rejected = [Rejection(reason, rows) for reason, rows in lost.value_counts().items()]
    ids = frozenset(runs.result[withdrawn].dropna())
    serial_build = sheet.text(_PARALLEL).str.lower() == "no"
    runs["copies"] = _count(sheet, "basecopies", "copies").mask(serial_build & ~runs.rate, 1)
    runs = runs[lost.isna()]
    if ratios := _ratio_columns(sheet):
        rows = spec.as_run(table.results(_per_workload(sheet, runs, ratios)))
    else:
        rows = _overall(runs, kinds.loc[runs.index])
    kept, blank = table.measured(rows, "the workload has no base ratio")
    return Reading(kept, rejected=rejected + blank, withdrawn=ids)


def _text(sheet: Sheet, *headings: str) -> pd.Series:
    return sheet.text(Column(headings)).fillna("")


def _count(sheet: Sheet, *headings: str) -> pd.Series:
    return pd.to_numeric(_text(sheet, *headings), errors="coerce").where(lambda count: count > 0)


def _runs(sheet: Sheet) -> pd.DataFrame:
    memory, cores = _text(sheet, "memory"), _count(sheet, *CORES.headings)
    system = _text(sheet, "system") + " " + _text(sheet, "operatingsystem")
    return pd.DataFrame(
        {
            "cpu": _text(sheet, "processor").replace({"": None, "redacted": None}),
            "result": _text(sheet, "disclosure", "disclosures").str.extract(spec.RESULT_ID)[0],
            "mhz": _count(sheet, "processormhz"),
            "memory_gb": memory.map(table.megabytes).astype(float) / 1024,
            "sockets": _count(sheet, "chips"),
            "cores": cores,
            "threads": cores * _count(sheet, "enabledthreadspercore", "threadspercore"),
            "virtual": system.str.contains(spec.VIRTUAL).astype(float),
            "l3_mb": _text(sheet, "3rdlevelcache").map(table.megabytes),
            "memory_generation": memory.map(table.memory_generation),
            "year": _text(sheet, "hwavail").map(table.year_of),
        }
    )


def _ratio_columns(sheet: Sheet) -> dict[str, int]:
    numbers = (re.fullmatch(r"(\d{3})\b.*base", text, re.IGNORECASE) for text in sheet.headings)
    return {
        spec.BY_NUMBER[found[1]]: at
        for at, found in enumerate(numbers)
        if found and found[1] in spec.BY_NUMBER
    }


def _overall(runs: pd.DataFrame, kinds: pd.DataFrame) -> pd.DataFrame:
    kind, mode = kinds.kind.str.lower(), runs.rate.map({True: "rate", False: "speed"}).astype(str)
    # The integer speed of CPU2006 and CPU2017 has one threaded workload among many.
    threaded = runs.rate | (kinds.year == "2026") | ((kind == "fp") & (kinds.year == "2017"))
    return table.results(
        runs.assign(
            workload=kind + "_" + mode,
            benchmark="SPEC CPU" + kinds.year + " overall",
            unit="score",
            parallel=threaded & (runs.copies != 1),
        )
    )


def _per_workload(sheet: Sheet, runs: pd.DataFrame, ratios: dict[str, int]) -> pd.DataFrame:
    parts = []
    for workload, at in ratios.items():
        scores = sheet.numbers_at(at)
        for rate in (False, True):
            # A dump of several suites leaves the other suites' columns empty.
            rows = runs.assign(score=scores)[runs.rate == rate].dropna(subset="score")
            rows = rows.assign(**spec.traits(workload, rate))
            if not rate and workload in spec.REFERENCE_SECONDS:
                rows["seconds"] = spec.REFERENCE_SECONDS[workload] / rows.score[rows.score > 0]
            parts.append(rows)
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


FORMAT = Format("spec.org result dump", "results", lambda file: has_header(file, _is_header), read)
