"""The table that measuring appends to, a row for each run."""

import csv
import io
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import Any

from corecast.cpu.measuring.sweep import Sweep
from corecast.errors import InputError
from corecast.outputs import check_writable, writing_to
from corecast.running.link import Run
from corecast.tables import as_text

COLUMNS = [
    *("cpu", "instance", "sockets", "cores", "threads", "seconds", "cpu_seconds"),
    *("peak_memory_gb", "exit_code", "other_load", "workload", "host", "date"),
]


class RunsTable:
    """Each row is on the disk as soon as its run has ended. Nothing in the file is changed."""

    def __init__(self, path: Path) -> None:
        self.path, self.added, self._lock = path, list[dict[str, Any]](), Lock()
        self.earlier = list[dict[str, str]]()
        if not path.exists():
            check_writable(path.parent)
        elif not path.is_file():
            raise InputError(f"{path}: is a folder or a device. Name a file with --out.")
        else:
            with writing_to(path), path.open("r+", encoding="utf-8-sig", errors="replace") as file:
                header = file.readline(1000)
                if header and header.strip() != ",".join(COLUMNS):
                    raise InputError(
                        f"{path}: lacks the columns that `corecast measure` writes, so nothing was "
                        "added. Name another file with --out; `corecast rank` takes several."
                    )
                self.earlier += csv.DictReader(file, COLUMNS)

    def add(self, sweep: Sweep, threads: int, run: Run) -> None:
        row = {
            "cpu": sweep.machine.cpu,
            "instance": sweep.machine.instance,
            **sweep.machine.size(threads),
            "seconds": round(run.seconds, 6),
            "cpu_seconds": round(run.cpu_seconds, 6),
            "peak_memory_gb": round(run.peak_bytes / 2**30, 4),
            "exit_code": run.exit_code,
            "other_load": round(sweep.other_load(threads, run), 2),
            "workload": sweep.job.name,
            "host": sweep.link.host,
            "date": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        }
        lines = io.StringIO()
        writer = csv.DictWriter(lines, COLUMNS, lineterminator="\n")
        with self._lock, writing_to(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab+") as file:
                if not file.tell():
                    writer.writeheader()
                elif file.seek(-1, io.SEEK_END) and file.read() != b"\n":
                    lines.write("\n")
                writer.writerow({name: as_text(value) for name, value in row.items()})
                file.write(lines.getvalue().encode())
            self.added.append(row)
