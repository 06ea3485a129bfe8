"""What pytest-benchmark writes with --benchmark-json or --benchmark-save: each test's mean time."""

from collections.abc import Iterator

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


def _runs(file: InputFile, remarks: list[str]) -> Iterator[Run]:
    document = json_of(file)
    cpu, tests = (document.get("machine_info") or {}).get("cpu") or {}, document["benchmarks"]
    brand = " ".join((cpu.get("brand_raw") or cpu.get("brand") or "").split())
    machine = Machine(
        None if brand.lower() in ("", "unknown") else brand, threads=positive(cpu.get("count"))
    )
    # The full name holds a path, which may differ between machines.
    names = told_apart(
        [test["name"].strip() for test in tests],
        [test.get("fullname", "").removesuffix(f"::{test['name']}") for test in tests],
    )
    for number, (name, test) in enumerate(zip(names, tests, strict=True), start=1):
        yield Run(name, positive(test["stats"]["mean"]), SECONDS, f"benchmark {number}", machine)


TOOL = Tool(
    "pytest-benchmark's JSON",
    lambda file: is_json_with(file, "benchmarks", "machine_info|fullname"),
    _runs,
)
