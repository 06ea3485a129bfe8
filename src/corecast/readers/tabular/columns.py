"""The columns that users' own tables share, and the checks on their values."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from corecast.readers.base import Rejection
from corecast.readers.input_file import InputFile
from corecast.readers.tabular.currencies import foreign_currency_in, names_us_dollars
from corecast.readers.tabular.headings import parse_title
from corecast.readers.tabular.sheet import Column, IsHeader, Sheet, plain, read_sheet
from corecast.readers.tabular.sockets import socket_count, split_sockets
from corecast.readers.tabular.summaries import is_summary

LIMIT_ROWS = 1_000_000
"""Rows of a user's own table, and measurements in it."""
TOTALS = "a total, a mean or a spread of other values"

_MOST_SOCKETS = 64


def _count_of(nouns: str, *others: str) -> Column:
    """`sockets`, `socket`, `# of sockets`, `num_sockets`, `socket count`, and so on."""
    forms = ["{}s", "{}", "{}count", "{}scount", "{}num", "{}sused"]
    starts = ("of", "n", "no", "noof", "nr", "nrof", "num", "numof", "number", "numberof")
    forms += [f"{start}{{}}s" for start in (*starts, "total", "enabled", "used")]
    return Column((*(form.format(noun) for noun in nouns.split() for form in forms), *others))


_CPU_HEADINGS = (
    "cpu cpuname cpumodel cputype processor processorname processormodel prozessor cpuinfo"
)
SURE_CPU = Column(tuple(_CPU_HEADINGS.split()))
CPU = Column((*SURE_CPU.headings, "modelname", "model", "sku", "name"))
SOCKETS = _count_of("socket cpusocket", "chips", "ofchips", "packages", "physicalcpus")
CORES = _count_of("core cpucore physicalcore", "kerne")
CORES = Column(tuple(name for name in CORES.headings if "used" not in name))
_ALSO_THREADS = "jobs j workers np procs processes coresused usedcores alloccpus"
VCPUS = _count_of(
    "vcpu vcore cputhread hwthread hardwarethread logicalcpu logicalcore logicalprocessor "
    "virtualcpu",
    "nproc",
)
"""The logical CPUs that the machine has."""
THREADS = _count_of("thread workerthread ompthread", "ompnumthreads", *_ALSO_THREADS.split())
"""The threads that the program ran."""
ANY_THREADS = Column(_count_of("thread").headings + VCPUS.headings)
CORES_PER_SOCKET = Column(("corespersocket", "coressocket", "corespercpu", "coresperchip"))
THREADS_PER_CORE = Column(("threadspercore", "threadscore"))
SIZES = (SOCKETS, CORES, VCPUS, THREADS, CORES_PER_SOCKET, THREADS_PER_CORE)
L3_MB = Column(("l3mb", "l3", "l3cache", "cache", "llc"), "MB")
MICROARCHITECTURE = Column(("microarchitecture", "uarch", "codename"))


def read_cpu_sheet(file: InputFile, is_header: IsHeader) -> Sheet:
    return read_sheet(file, is_header, LIMIT_ROWS)


def cpu_rows(sheet: Sheet, at: int | None = None) -> tuple[Sheet, list[Rejection]]:
    """The table without its row of units, which joins the headings, and its rows of totals.

    `at` is the column of names, if that is not the one of CPUs.
    """
    if sheet.cells.empty:
        return sheet, []
    cells, headings = sheet.cells, sheet.headings
    names = sheet.text(CPU) if at is None else sheet.text_at(at)
    if pd.isna(names.iloc[0]) and not cells.iloc[0].str.contains(r"\d").any():
        units = [unit.strip("()[]-") for unit in cells.iloc[0]]
        headings = [
            f"{heading} ({unit})" if unit and f"({unit})" not in heading else heading
            for heading, unit in zip(headings, units, strict=True)
        ]
        cells = cells.iloc[1:]
    labels = names.fillna(sheet.cells[0])[cells.index]
    alone = labels[sum(cells[at] != "" for at in cells) == 1]
    notes = [label for label in alone.unique() if _is_footnote(label)]
    if notes:
        cells, labels = cells[~labels.isin(notes)], labels[~labels.isin(notes)]
        sheet = replace(sheet, title=" ".join([sheet.title, *notes]))
    summary = labels.isin([label for label in labels.unique() if is_summary(label)])
    kept = cells[~summary] if summary.any() else cells
    return replace(sheet, headings=headings, cells=kept), left_out(sheet, summary, TOTALS)


def _is_footnote(text: str) -> bool:
    """A line such as `All prices in EUR`, which says as much below a table as above it."""
    title = parse_title(text)
    return bool(title.stated or title.unit or foreign_currency_in(text) or names_us_dollars(text))


def left_out(sheet: Sheet, gone: pd.Series, reason: str) -> list[Rejection]:
    return [Rejection(reason, int(gone.sum()), sheet.place(gone.idxmax()))] if gone.any() else []


def cpu_names(sheet: Sheet, at: int | None = None) -> tuple[pd.Series, pd.Series]:
    """Each row's CPU, and the sockets that its name gives, as in `2x EPYC 7763`."""
    names = sheet.text(CPU) if at is None else sheet.text_at(at)
    what = "instance" if at is not None and not CPU.is_in([sheet.headings[at]]) else "CPU"
    sheet.refuse(names.isna(), lambda _: f"names no {what}. Fill in its name, or remove the row.")
    codes, distinct = pd.factorize(names)
    split = pd.DataFrame(map(split_sockets, distinct), columns=["cpu", "sockets"])
    split = split.astype({"cpu": str, "sockets": float}).take(codes).set_axis(names.index)
    return split.cpu, split.sockets


def within(sheet: Sheet, column: Column, low: float, high: float) -> pd.Series:
    """The column's numbers. The range is there to catch a wrong unit."""
    values = sheet.numbers(column)
    sheet.refuse(
        (values < low) | (values > high),
        lambda row: (
            f"{sheet.heading(column)} is {values[row]:g}, outside {low:g} to {high:g}. "
            "Correct the value or its unit, or leave the cell empty."
        ),
    )
    return values


def counts(sheet: Sheet, column: Column, most: int = 100_000) -> pd.Series:
    values = within(sheet, column, 1, most)
    sheet.refuse(
        values % 1 > 0,
        lambda row: f"{sheet.heading(column)} is {values[row]:g}. Write a whole number.",
    )
    return values


def machines(sheet: Sheet, at: int) -> pd.DataFrame:
    """Each row's `cpu`, from column `at`, and its `sockets`, `cores`, `vcpus` and `threads`."""
    names, in_name = cpu_names(sheet, at)
    sockets = _sockets(sheet)
    sheet.refuse(
        (in_name - sockets).abs() > 0,
        lambda row: (
            f"the name {sheet.cells[at][row]!r} says {in_name[row]:g} socket(s), but "
            f"{sheet.heading(SOCKETS)!r} says {sockets[row]:g}. Correct one."
        ),
    )
    sockets = sockets.fillna(in_name)
    cores = counts(sheet, CORES).fillna(counts(sheet, CORES_PER_SOCKET) * sockets.fillna(1))
    per_core = counts(sheet, THREADS_PER_CORE)
    vcpus, threads = counts(sheet, VCPUS).fillna(cores * per_core), counts(sheet, THREADS)
    sheet.refuse(
        per_core.notna() & vcpus.isna() & threads.isna(),
        lambda _: "gives threads per core, but no cores. Add a column `cores`.",
    )
    sheet.refuse(
        cores < sockets,
        lambda _: "has fewer cores than sockets. Give the cores of the whole machine.",
    )
    sizes = {"sockets": sockets, "cores": cores, "vcpus": vcpus, "threads": threads}
    return pd.DataFrame({"cpu": names, **sizes})


def _sockets(sheet: Sheet) -> pd.Series:
    if (at := sheet.position(SOCKETS)) is None or names_socket_types(sheet):
        return pd.Series(float("nan"), index=sheet.cells.index)
    text = sheet.cells[at]
    digits = text.map({cell: str(socket_count(cell) or cell) for cell in text.unique()})
    only = replace(sheet, headings=[sheet.headings[at]], cells=digits.astype(str).to_frame(0))
    return counts(only, SOCKETS, _MOST_SOCKETS)


def names_socket_types(sheet: Sheet) -> bool:
    """A column `socket` may hold SP3, LGA 4189 or 1151 instead of a count."""
    if not plain(sheet.heading(SOCKETS)).endswith("socket"):
        return False
    cells = pd.Series(sheet.text(SOCKETS).dropna().unique(), dtype=str)
    return bool(cells.str.contains(r"^[A-Za-z].*\d|\d{3}").all())


def other_columns(sheet: Sheet, used: Iterable[int | None]) -> list[int]:
    """The positions of the columns that are not `used`, and are not empty."""
    rest = sorted(set(range(len(sheet.headings))) - set(used))
    return [at for at in rest if (sheet.cells[at] != "").any()]


def name_of(sheet: Sheet, at: int) -> str:
    return sheet.headings[at] or f"column {at + 1}"


def remark_on(sheet: Sheet, unused: list[int]) -> list[str]:
    names = ", ".join(name_of(sheet, at) for at in unused)
    kind = "Rows" if sheet.row_word == "column" else "Columns"  # of a table that was turned
    return [f"{kind} that corecast does not use: {names}."] if unused else []
