"""What hyperfine writes with --export-json and --export-csv. Both are always in seconds."""

from collections.abc import Iterator
from math import nan

from corecast.readers.documents import json_of
from corecast.readers.input_file import InputFile
from corecast.readers.measurements.failures import FAILED
from corecast.readers.measurements.tools.base import (
    SECONDS,
    Machine,
    Run,
    Tool,
    is_json_with,
    positive,
    with_parameters,
)
from corecast.readers.tabular import columns
from corecast.readers.tabular.sheet import Column, has_header, plain

_HEADINGS = {"command", "mean", "stddev", "user", "system"}
_PARAMETER = "parameter_"


def _from_json(file: InputFile, remarks: list[str]) -> Iterator[Run]:
    results = json_of(file)["results"]
    commands = with_parameters(
        [result["command"].strip() for result in results],
        [result.get("parameters") or {} for result in results],
    )
    for number, (name, more) in enumerate(commands, start=1):
        result = results[number - 1]
        # A run that a signal ended has no code; old versions record none at all.
        codes = [FAILED if code is None else code for code in result.get("exit_codes") or []]
        if not (times := result.get("times")):
            times, codes = [result["mean"]], codes[:1] if len(set(codes)) < 2 else [FAILED]
        more["busy"] = _busy(*map(result.get, ("user", "system", "mean")))
        for run, (time, code) in enumerate(zip(times, codes or [0] * len(times), strict=True), 1):
            place = f"command {number}, run {run}"
            yield Run(name, positive(time), SECONDS, place, Machine(), exit_code=code, **more)


def _busy(user: float | None, system: float | None, mean: float | None) -> float:
    """Where the system gives no CPU times, hyperfine writes zeros."""
    return positive((user or 0) + (system or 0)) / positive(mean)


def _is_header(headings: list[str]) -> bool:
    return set(map(plain, headings)) >= _HEADINGS


def _from_csv(file: InputFile, remarks: list[str]) -> Iterator[Run]:
    sheet, totals = columns.cpu_rows(columns.read_cpu_sheet(file, _is_header))
    for total in totals:
        yield from [Run("", nan, SECONDS, total.place, Machine(), total.reason)] * total.rows
    machines, stated = [Machine()] * len(sheet.cells), [nan] * len(sheet.cells)
    if columns.SURE_CPU.is_in(sheet.headings):  # several machines' exports, pasted together
        named = columns.machines(sheet, sheet.position(columns.CPU) or 0)
        machines = [Machine(*row[:4]) for row in named.itertuples(index=False)]
        stated = list(named.threads)
    parameters = {
        text[len(_PARAMETER) :]: at
        for at, text in enumerate(sheet.headings)
        if text.lower().startswith(_PARAMETER)
    }
    commands = sheet.text(Column(("command",)))
    sheet.refuse(commands.isna(), lambda _: "names no command. Fill it in, or remove the row.")
    settings = [
        {name: row[at] for name, at in parameters.items()}
        for row in sheet.cells.itertuples(index=False)
    ]
    user, system, means = (
        sheet.numbers(Column((name,), "s")) for name in ("user", "system", "mean")
    )
    remarks.append("hyperfine's CSV does not show failed runs, as its JSON does.")
    for (name, more), (line, mean), machine, own in zip(
        with_parameters(list(commands), settings), means.items(), machines, stated, strict=True
    ):
        more |= {"threads": own} if own > 0 else {}
        more["busy"] = _busy(user[line], system[line], mean)
        yield Run(name, mean, SECONDS, sheet.place(line), machine, **more)


JSON = Tool(
    "hyperfine's JSON",
    "wall time",
    lambda file: is_json_with(file, "results", "command"),
    _from_json,
)
CSV = Tool("hyperfine's CSV", "wall time", lambda file: has_header(file, _is_header), _from_csv)
