"""What pytest-benchmark writes with --benchmark-json or --benchmark-save: each test's mean time."""

from collections.abc import Iterator

from corecast.readers.documents import json_of
from corecast.readers.input_file import InputFile
from corecast.readers.measurements.tools.base import (
    SECONDS,
    THREADS,
    Machine,
    Run,
    Tool,
    is_json_with,
    positive,
    told_apart,
    with_parameters,
)


def _runs(file: InputFile, remarks: list[str]) -> Iterator[Run]:
    document = json_of(file)
    cpu, tests = (document.get("machine_info") or {}).get("cpu") or {}, document["benchmarks"]
    brand = " ".join((cpu.get("brand_raw") or cpu.get("brand") or "").split())
    machine = Machine(
        None if brand.lower() in ("", "unknown") else brand, vcpus=positive(cpu.get("count"))
    )
    # The full name holds a path, which may differ between machines.
    names = told_apart(
        [test["name"].strip() for test in tests],
        [test.get("fullname", "").removesuffix(f"::{test['name']}") for test in tests],
    )
    # A test's other parameters are in its name.
    sizes = [
        {key: value for key, value in (test.get("params") or {}).items() if THREADS.fullmatch(key)}
        for test in tests
    ]
    for number, (name, more) in enumerate(with_parameters(names, sizes), start=1):
        mean = positive(tests[number - 1]["stats"]["mean"])
        yield Run(name, mean, SECONDS, f"benchmark {number}", machine, **more)


TOOL = Tool(
    "pytest-benchmark's JSON",
    "mean wall time",
    lambda file: is_json_with(file, "benchmarks", "machine_info|fullname"),
    _runs,
)
