"""Peak memory on users' tables at the stated limits, and on one past them. All are synthetic.

python benchmarks/table_memory.py [CASE...]
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from corecast.cpu.data.audit import CATALOGS, Audit
from corecast.cpu.data.catalog import build_catalog
from corecast.cpu.data.dataset import Recipe, build_dataset
from corecast.cpu.data.runs import read_runs
from corecast.errors import InputError
from corecast.readers.tabular import workbook
from corecast.readers.tabular.columns import LIMIT_ROWS
from corecast.sources.manifest import Entry

CPUS = 500


def long_table(rows: int, notes: int) -> Iterator[list[object]]:
    yield ["cpu", "workload", "seconds", "sockets", "host", "date", *["notes"] * notes]
    for row in range(rows):
        cpu, seconds = row % CPUS, 10 + row * 7919 % 1_000_003 / 1000
        machine = [1 + row % 3, f"node{row % 977}", "2024-05-01"]
        yield [
            f"Fictium Rack R{1000 + cpu}",
            f"workload {row // CPUS % 40}",
            f"{seconds:.3f}",
            *machine,
            *[f"n{row:06}"] * notes,
        ]


def wide_table(rows: int, workloads: int) -> Iterator[list[object]]:
    yield ["cpu", *(f"workload {at} (ms)" for at in range(workloads))]
    for row in range(rows):
        times = (10 + (row * workloads + at) * 7919 % 1_000_003 / 100 for at in range(workloads))
        yield [f"Fictium Rack R{1000 + row % CPUS}", *(round(ms, 2) for ms in times)]


CASES = {
    "long": lambda: long_table(LIMIT_ROWS, 12),
    "wide": lambda: wide_table(LIMIT_ROWS // 50, 50),
    "too-long": lambda: long_table(5 * LIMIT_ROWS // 2, 0),
    "xlsx": lambda: wide_table(min(LIMIT_ROWS, workbook.LIMIT_CELLS) // 51 - 1, 50),
}


def write(case: str, path: Path) -> None:
    if case != "xlsx":
        with path.open("w", encoding="utf-8") as file:
            file.writelines(",".join(map(str, row)) + "\n" for row in CASES[case]())
        return
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in CASES[case]():
        sheet.append(row)
    book.save(path)


def peak_mb() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


def measure(path: Path) -> None:
    """Read the table and build its data set, in a process of its own."""
    catalog = path.with_name("catalog.csv")
    cpus = (f"Fictium Rack R{1000 + cpu},16,2.4\n" for cpu in range(CPUS))
    catalog.write_text("cpu,cores,base_ghz\n" + "".join(cpus), encoding="utf-8")
    listed, _ = build_catalog([Entry(str(catalog), "catalog", "", "")], Audit(CATALOGS), 2011)
    audit, start, before = Audit("table"), time.process_time(), peak_mb()
    try:
        rows, _ = read_runs([Entry(str(path), path.name, "", "")], audit)
        outcome = f"read in {peak_mb():,} MB"
        build_dataset(rows, listed, Recipe("table", 2011), audit)
    except InputError as error:
        outcome = f"refused ({error})"
    size = path.stat().st_size / 2**20
    print(
        f"{path.name}, {size:.0f} MB: {outcome}; in all {time.process_time() - start:.1f} s of CPU "
        f"and {peak_mb():,} MB, {peak_mb() / before:.1f} times what the libraries take"
    )


def main(cases: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            write(case, Path(folder, case))
            subprocess.run([sys.executable, __file__, "--measure", Path(folder, case)], check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(Path(sys.argv[2]))
    else:
        main(sys.argv[1:] or list(CASES))
