"""From each instance's files to its description and the scores that belong to it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import pandas as pd

from corecast.cpu.data import instance_types as types
from corecast.cpu.data.audit import Audit
from corecast.cpu.data.instance_checks import true_cores, without_broken
from corecast.readers.base import Reading, Rejection, UnusableFileError
from corecast.readers.cloud.spare_cores import TOOLS, Place, read_run
from corecast.readers.cloud.spare_cores.run import Run, Score
from corecast.readers.input_file import InputFile

KEY = ["provider", "instance"]

_SCORE_COLUMNS = [*KEY, "tool", "suite", "file", *Score._fields]


def read_runs(
    files: Iterable[tuple[Place, InputFile]], audit: Audit
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row for each instance, and one for each usable score."""
    runs: dict[tuple[str, str], dict[str, Run | str]] = defaultdict(dict)
    expected: dict[str, set[str]] = defaultdict(lambda: {"lscpu"})
    for (provider, instance, tool), file in files:
        expected[provider].add(tool)
        try:
            runs[provider, instance][tool] = read_run(file, tool)
        except UnusableFileError as error:
            runs[provider, instance][tool] = error.reason.partition(" (")[0]
    described, scores, lost = [], [], []
    left_out: dict[str, Counter[str]] = defaultdict(Counter)
    for (provider, instance), tools in runs.items():
        for tool in sorted(expected[provider]):
            run, where = tools.get(tool, "is missing."), f"{provider}/*/{tool}/{TOOLS[tool].file}"
            if isinstance(run, str):
                lost.append((where, instance, f"the whole file: {run}"))
                continue
            left_out[where] += run.left_out
            if reason := _disagreement(tools.get("lscpu"), run):
                lost += [(where, instance, reason)] * len(run.scores)
            elif tool == "lscpu":
                described.append({**_describe(provider, instance, run, tools), "file": where})
            else:
                about = provider, instance, tool, TOOLS[tool].suite, where
                scores += [(*about, *score) for score in run.scores]
    for where, counts in left_out.items():
        audit.note(where, Reading(pd.DataFrame(), rejected=[Rejection(*n) for n in counts.items()]))
    for cause, rows in pd.DataFrame(lost, columns=["file", "cpu", "reason"]).groupby("reason"):
        audit.record(rows, "dropped", str(cause))
    instances, results = pd.DataFrame(described), pd.DataFrame(scores, columns=_SCORE_COLUMNS)
    if not scores:
        return instances, results
    results = results.astype({"threads": float})
    instances["cores"] = true_cores(instances, results)
    return instances, _usable(results, instances, audit)


def _disagreement(lscpu: Run | str | None, run: Run) -> str | None:
    """A type can land on several CPUs. PassMark and llama.cpp ran later, and name theirs."""
    if not isinstance(lscpu, Run):
        return "the instance has no usable lscpu output to describe it"
    if run is lscpu or not run.machine:
        return None
    if not types.is_same_cpu(lscpu.machine["cpu"], run.machine["cpu"]):
        return "it ran on another CPU than the instance's other files"
    if run.machine.get("vcpus") not in (None, lscpu.machine["vcpus"]):
        return "it did not use the instance's number of vCPUs"
    return None


def _describe(
    provider: str, instance: str, lscpu: Run, tools: dict[str, Run | str]
) -> dict[str, Any]:
    machine, passmark = lscpu.machine, tools.get("passmark")
    later = passmark.machine if isinstance(passmark, Run) else {}
    written = machine["cpu"]
    if types.is_placeholder(written):
        written = later.get("cpu", written)
    cpu, microarchitecture = types.describe_cpu(provider, written, machine["cpuid"])
    if types.has_trait(provider, instance, "made_up_topology"):
        machine = machine | {"visible_sockets": None, "visible_l3_mb": None}
    return machine | {
        "provider": provider,
        "instance": instance,
        "family": types.family_of(provider, instance),
        "burstable": float(types.has_trait(provider, instance, "burstable")),
        "cpu": cpu,
        "microarchitecture": microarchitecture,
        "estimated_gb": types.memory_gb(provider, instance, later.get("visible_gb", 0)),
    }


def _usable(results: pd.DataFrame, instances: pd.DataFrame, audit: Audit) -> pd.DataFrame:
    """The sound scores, with `threads` only where they are a part of the instance."""
    about = [*KEY, "family", "cpu", "microarchitecture", "vcpus", "cores", "burstable"]
    rows = results.merge(instances[about].rename(columns={"cpu": "model"}), on=KEY)
    rows = rows.assign(cpu=rows.instance)
    rows = audit.without(
        rows, rows.threads > rows.vcpus, "it had more threads than there are vCPUs"
    )
    rows = without_broken(rows, audit)
    by_core = rows.tool.isin([name for name, tool in TOOLS.items() if tool.fills == "cores"])
    partial = rows.threads < rows.cores.where(by_core, rows.vcpus)
    return rows.assign(threads=rows.threads.where(partial))[_SCORE_COLUMNS]
