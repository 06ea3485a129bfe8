"""The per-workload SPEC CPU2017 tables of the spec17-ml project."""

import pandas as pd

from corecast.readers.base import Format, Reading
from corecast.readers.input_file import InputFile
from corecast.readers.results import spec_workloads as spec
from corecast.readers.results import table
from corecast.readers.tabular.sheet import Column, Sheet, has_header, read_sheet

_NEEDED = {"model_name", "nominal_mhz", "cores_per_socket", "sockets"}


def _is_header(headings: list[str]) -> bool:
    return set(headings) >= _NEEDED and any(map(spec.WORKLOAD.fullmatch, headings))


def read(file: InputFile) -> Reading:
    sheet = read_sheet(file, _is_header)
    cores = _numbers(sheet, "sockets") * _numbers(sheet, "cores_per_socket")
    runs = pd.DataFrame(
        {
            "cpu": sheet.text(Column(("modelname",))),
            "result": sheet.text(Column(("file",))).str.extract(spec.RESULT_ID)[0],
            "mhz": _numbers(sheet, "nominal_mhz"),
            "memory_gb": _memory_gb(sheet),
            "sockets": _numbers(sheet, "sockets"),
            "cores": cores,
            "threads": cores * _numbers(sheet, "threads_per_core"),
            "turbo_mhz": _numbers(sheet, "max_mhz"),
            "copies": _numbers(sheet, "threads_or_copies"),
        }
    )
    if any(name[0] == "6" for name in sheet.headings if spec.WORKLOAD.fullmatch(name)):
        # The threads are those that were asked for, even of a build that cannot use them.
        runs["copies"] = runs.copies.mask(sheet.flags(Column(("parallel",))) == 0, 1)
    parts = [
        runs.assign(
            score=_numbers(sheet, name), seconds=_numbers(sheet, f"t_{name}"), **spec.traits(name)
        )
        for name in filter(spec.WORKLOAD.fullmatch, sheet.headings)
    ]
    rows = table.results(pd.concat(parts).sort_index(kind="stable").reset_index(drop=True))
    kept, blank = table.measured(spec.as_run(rows), "the workload has no base result")
    return Reading(kept, rejected=blank)


def _numbers(sheet: Sheet, heading: str) -> pd.Series:
    if heading not in sheet.headings:
        return pd.Series(float("nan"), index=sheet.cells.index)
    return sheet.numbers_at(sheet.headings.index(heading)).where(lambda value: value > 0)


def _memory_gb(sheet: Sheet) -> pd.Series:
    """The modules' total, where it agrees with the somewhat smaller size that Linux reported."""
    usable = _numbers(sheet, "mem_kb") / 2**20
    modules = _numbers(sheet, "mem_channels") * _numbers(sheet, "channel_kb") / 2**20
    return modules.where((usable / modules).between(0.9, 1.01), usable.map(table.installed_gb))


FORMAT = Format(
    "spec17-ml table of SPEC CPU2017 runs",
    "results",
    lambda file: has_header(file, _is_header),
    read,
)
