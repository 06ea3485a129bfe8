"""Spare Cores' inspector data: the output of each tool, under PROVIDER/INSTANCE/TOOL/."""

import csv
from collections.abc import Callable
from typing import Literal, NamedTuple

from corecast.readers.base import UnusableFileError
from corecast.readers.cloud.spare_cores import benchmarks, programs
from corecast.readers.cloud.spare_cores.lscpu import lscpu
from corecast.readers.cloud.spare_cores.run import Run
from corecast.readers.input_file import InputFile


class Tool(NamedTuple):
    suite: str
    read: Callable[[InputFile], Run]
    file: str = "stdout"
    fills: Literal["vcpus", "cores"] = "vcpus"
    """What it has a thread for each of, when it uses the whole machine."""
    linear: bool = False
    """Whether all its scores grow in proportion to the machine."""


class Place(NamedTuple):
    provider: str
    instance: str
    tool: str


TOOLS = {
    "lscpu": Tool("", lscpu),
    "passmark": Tool("passmark", benchmarks.passmark),
    "geekbench": Tool("geekbench", benchmarks.geekbench, "results.json"),
    "redis": Tool("redis", benchmarks.redis, linear=True),
    "compression_text": Tool("compression", programs.compression, fills="cores"),
    "llm": Tool("llm", programs.llm, fills="cores"),
    "openssl": Tool("openssl", programs.openssl, "parsed.json", linear=True),
    "static_web": Tool("web", programs.web_server),
    "bw_mem": Tool("memory", programs.bandwidth),
    "membench": Tool("memory", programs.latency),
    "stressngfull": Tool("stress-ng", programs.sweep),
    "stressng_benchmarks": Tool("stress-ng", programs.stress_ng),
    "pgbench_postgres_multi_ro_durable": Tool("postgres", programs.postgres),
}
SWEEP = "stressngfull"
_PROVIDERS = {"hcloud": "hetzner"}


def place_of(path: str) -> Place | None:
    """Only its path says which instance a file is about."""
    match path.split("/"):
        case [*_, provider, instance, tool, name] if tool in TOOLS and TOOLS[tool].file == name:
            return Place(_PROVIDERS.get(provider, provider), instance, tool)
    return None


def read_run(file: InputFile, tool: str) -> Run:
    if not file.head_bytes.strip():
        raise UnusableFileError(file, "is empty.")
    try:
        run = TOOLS[tool].read(file)
    except (
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        ArithmeticError,
        csv.Error,
    ) as error:
        raise UnusableFileError(file, f"is cut off, or is not the output of {tool}.") from error
    if not (run.machine or run.scores or run.left_out):
        raise UnusableFileError(file, "is a run without a result.")
    return run
