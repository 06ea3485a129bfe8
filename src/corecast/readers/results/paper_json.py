"""The two JSON lists of Wang et al.: spec_speed.json, and geek_data.json in or out of its tar."""

import io
import re
import tarfile

import pandas as pd

from corecast.readers.base import Format, Reading
from corecast.readers.documents import json_of
from corecast.readers.input_file import InputFile, decode
from corecast.readers.results import spec_workloads as spec
from corecast.readers.results import table
from corecast.readers.results.geekbench import workload_name

_SPEC_START = re.compile(r'\s*\[\s*\[\s*"4\d\d\.')
_GEEKBENCH_START = re.compile(r'\s*\[\s*\[(\s*("[^"]*"|[\w.+-]+)\s*,){8}\s*("[^"]*"|[\w.+-]+)\s*\]')
_SPEC_FIELDS = ["workload", "seconds", "score", "cpu", "mhz", "memory_type", "memory_gb"]
_GEEKBENCH_FIELDS = ["cpu", "ghz", "l2", "l3_kb", "memory_mb", "name", "multi", "score", "rate"]


def _read_spec(file: InputFile) -> Reading:
    rows = _rows(file, json_of(file), _SPEC_FIELDS, ["seconds", "score", "mhz", "memory_gb"])
    traits = pd.DataFrame(map(spec.traits, rows.workload.unique()))
    generations = {kind: table.memory_generation(kind) for kind in rows.memory_type.unique()}
    rows["memory_generation"] = rows.memory_type.map(generations)
    return _reading(rows.merge(traits, on="workload", how="left"), "the runtime is not a number")


def _read_geekbench(file: InputFile) -> Reading:
    values = json_of(file, _archived_json(file) if _is_tar(file) else None)
    rows = _rows(file, values, _GEEKBENCH_FIELDS, ["ghz", "l3_kb", "memory_mb", "multi", "score"])
    multi = rows.multi.notna()
    rows = rows.assign(
        workload=list(map(workload_name, rows.name, multi)),
        parallel=multi,
        unit="score",
        benchmark="Geekbench 3",
        mhz=(rows.ghz * 1000).round(),
        memory_gb=rows.memory_mb.map(
            {mb: table.installed_gb(mb / 1024) for mb in rows.memory_mb.unique()}
        ),
        l3_mb=rows.l3_kb / 1024,
    )
    return _reading(rows, "the score is unknown")


def _rows(file: InputFile, values: object, fields: list[str], numeric: list[str]) -> pd.DataFrame:
    if not isinstance(values, list):
        raise file.error("does not hold a list of results. Give the authors' file as it is.")
    for number, row in enumerate(values, start=1):
        if not isinstance(row, list) or len(row) != len(fields):
            raise file.error(f"is not a list of {len(fields)} values. Remove it.", f"item {number}")
    rows = pd.DataFrame(values, columns=fields)
    for name in fields:
        if name in numeric:
            numbers = pd.to_numeric(rows[name], errors="coerce").astype(float)
            rows[name] = numbers.where(numbers.between(0, 1e15, inclusive="neither"))
        else:
            rows[name] = rows[name].astype(str).fillna("").str.strip()
    return rows


def _reading(rows: pd.DataFrame, no_value: str) -> Reading:
    kept, blank = table.measured(table.results(rows), no_value)
    # The lists have no ids, and three-digit results of different submissions are often equal.
    same = ["cpu", "workload", "seconds", "score", "mhz", "memory_gb"]
    kept["repeat"] = kept.groupby(same, dropna=False).cumcount() + 1
    return Reading(kept, rejected=blank)


def _is_tar(file: InputFile) -> bool:
    return file.head_bytes[257:262] == b"ustar"


def _is_geekbench(file: InputFile) -> bool:
    if _is_tar(file):
        return b"geek_data" in file.head_bytes
    return bool(_GEEKBENCH_START.match(file.head))


def _archived_json(file: InputFile) -> str:
    try:
        with tarfile.open(fileobj=io.BytesIO(file.content)) as archive:
            for member in archive:
                wanted = member.name.rpartition("/")[2] == "geek_data.json" and member.isfile()
                if wanted and not member.issparse() and (stream := archive.extractfile(member)):
                    return decode(stream.read())
    except tarfile.TarError as error:
        raise file.error(f"is a damaged archive ({error}). Copy it again.") from error
    raise file.error("is an archive without geek_data.json. Unpack it and name its files.")


SPEC = Format(
    "spec_speed.json of Wang et al.",
    "results",
    lambda file: bool(_SPEC_START.match(file.head)),
    _read_spec,
)
GEEKBENCH = Format("geek_data.json of Wang et al.", "results", _is_geekbench, _read_geekbench)
