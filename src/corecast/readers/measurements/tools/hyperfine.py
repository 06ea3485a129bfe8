"""What hyperfine writes with --export-json and --export-csv. Both are always in seconds."""

from collections.abc import Iterator
from math import nan

from corecast.readers.documents import json_of
from corecast.readers.input_file import InputFile
from corecast.readers.measurements.tools.base import (
    SECONDS,
    Machine,
    Run,
    Tool,
    is_json_with,
    positive,
    told_apart,
)
from corecast.readers.tabular import columns
from corecast.readers.tabular.sheet import Column, has_header, plain

_HEADINGS = {"command", "mean", "stddev", "user", "system"}
_PARAMETER = "parameter_"


def _from_json(file: InputFile, remarks: list[str]) -> Iterator[Run]:
    results, machine = json_of(file)["results"], Machine()
    names = told_apart(
        [result["command"].strip() for result in results],
        [_settings(result.get("parameters") or {}) for result in results],
    )
    for number, (name, result) in enumerate(zip(names, results, strict=True), start=1):
        codes = result.get("exit_codes") or []
        if not (times := result.get("times")):
            times, codes = [result["mean"]], [any(code != 0 for code in codes)]
        # A run that a signal ended has no code; old versions record none at all.
        for time, code in zip(times, codes or [0] * len(times), strict=True):
            problem = "" if code == 0 else "the command failed, with an exit code other than 0"
            yield Run(name, positive(time), SECONDS, f"command {number}", machine, problem)


def _is_header(headings: list[str]) -> bool:
    return set(map(plain, headings)) >= _HEADINGS


def _from_csv(file: InputFile, remarks: list[str]) -> Iterator[Run]:
    sheet, totals = columns.cpu_rows(columns.read_cpu_sheet(file, _is_header))
    for total in totals:
        yield from [Run("", nan, SECONDS, total.place, Machine(), total.reason)] * total.rows
    machines = [Machine()] * len(sheet.cells)
    if columns.SURE_CPU.is_in(sheet.headings):  # several machines' exports, pasted together
        machines = [Machine(*row) for row in columns.machines(sheet).itertuples(index=False)]
    parameters = {
        text[len(_PARAMETER) :]: at
        for at, text in enumerate(sheet.headings)
        if text.lower().startswith(_PARAMETER)
    }
    commands = sheet.text(Column(("command",)))
    sheet.refuse(commands.isna(), lambda _: "names no command. Fill it in, or remove the row.")
    settings = [
        _settings({name: row[at] for name, at in parameters.items()})
        for row in sheet.cells.itertuples(index=False)
    ]
    means = sheet.numbers(Column(("mean",), "s"))
    remarks.append("hyperfine's CSV does not show failed runs, as its JSON does.")
    for name, (line, mean), machine in zip(
        told_apart(list(commands), settings), means.items(), machines, strict=True
    ):
        yield Run(name, mean, SECONDS, sheet.place(line), machine)


def _settings(parameters: dict[str, str]) -> str:
    return ", ".join(f"{name} {value}" for name, value in parameters.items())


JSON = Tool("hyperfine's JSON", lambda file: is_json_with(file, "results", "command"), _from_json)
CSV = Tool("hyperfine's CSV", lambda file: has_header(file, _is_header), _from_csv)
