"""The machine as `lscpu --json --bytes` describes it."""

import re
from collections.abc import Iterator
from typing import Any

from corecast.facts import facts
from corecast.readers.cloud.spare_cores.run import Run
from corecast.readers.documents import json_of
from corecast.readers.input_file import InputFile


def lscpu(file: InputFile) -> Run:
    fields = dict(_fields(json_of(file)["lscpu"]))
    vcpus = int(fields["CPU(s)"])
    family, model, stepping = (fields.get(name) for name in ("CPU family", "Model", "Stepping"))
    sockets = fields.get("Socket(s)", "")
    l3_bytes = re.match(r"(\d+)( \(|$)", fields.get("L3 cache", ""))
    machine = {
        "cpu": fields["Model name"].strip(),
        "cpuid": f"{fields.get('Vendor ID')} Family {family} Model {model} Stepping {stepping}",
        "architecture": fields["Architecture"].replace("aarch64", "arm64"),
        "vcpus": vcpus,
        "cores": -(-vcpus // int(fields["Thread(s) per core"])),
        "visible_sockets": int(sockets) if sockets.isdecimal() else None,
        "visible_l3_mb": int(l3_bytes[1]) / 2**20 if l3_bytes else None,
        "extensions": _extensions(fields["Flags"]) if "Flags" in fields else None,
    }
    return Run(machine)


def _fields(entries: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    for entry in entries:
        yield entry["field"].rstrip(":"), entry["data"]
        yield from _fields(entry.get("children", []))


def _extensions(flags: str) -> str:
    present, known = set(flags.split()), facts("extensions.csv")
    return " ".join(row["extension"] for row in known if present & set(row["flags"].split()))
