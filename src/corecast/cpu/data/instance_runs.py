"""From each instance's files to its description and the scores that belong to it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from corecast.cpu.data import instance_types as types
from corecast.cpu.data.audit import Audit
from corecast.readers.base import UnusableFileError
from corecast.readers.cloud.spare_cores import FILES, Place, Run, read_run
from corecast.readers.input_file import InputFile

KEY = ["provider", "instance"]

_LEAST_SHARE, _LEAST_SIZES = 0.5, 4
_SCORE_COLUMNS = [*KEY, "suite", "file", "workload", "parallel", "score"]


def read_runs(
    files: Iterable[tuple[Place, InputFile]], audit: Audit
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row for each instance, and one for each usable score."""
    runs: dict[tuple[str, str], dict[str, Run | str]] = defaultdict(dict)
    for (provider, instance, tool), file in files:
        try:
            runs[provider, instance][tool] = read_run(file, tool)
        except UnusableFileError as error:
            runs[provider, instance][tool] = error.reason.partition(" (")[0]
    described, scores, lost = [], [], []
    for (provider, instance), tools in runs.items():
        for tool, name in FILES.items():
            run, where = tools.get(tool, "is missing."), f"{provider}/*/{name}"
            if isinstance(run, str):
                lost.append((where, instance, f"the whole file: {run}"))
            elif reason := _disagreement(tools.get("lscpu"), run):
                lost += [(where, instance, reason)] * len(run.scores)
            elif tool == "lscpu":
                described.append({**_describe(provider, instance, run, tools), "file": where})
            else:
                scores += [(provider, instance, tool, where, *score) for score in run.scores]
    losses = pd.DataFrame(lost, columns=["file", "cpu", "reason"])
    for cause, rows in losses.groupby("reason"):
        audit.record(rows, "dropped", str(cause))
    instances, results = pd.DataFrame(described), pd.DataFrame(scores, columns=_SCORE_COLUMNS)
    return instances, _without_broken(results, instances, audit) if scores else results


def _disagreement(lscpu: Run | str | None, run: Run) -> str | None:
    """A type can land on several CPUs. PassMark was run later than the rest, and names its own."""
    if not isinstance(lscpu, Run):
        return "the instance has no usable lscpu output to describe it"
    if run is lscpu or not run.machine:
        return None
    if not types.is_same_cpu(lscpu.machine["cpu"], run.machine["cpu"]):
        return "it ran on another CPU than the instance's other files"
    if run.machine["vcpus"] != lscpu.machine["vcpus"]:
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
    visible_gb = later.get("visible_gb", 0)
    memory_gb = types.nominal_memory_gb(provider, visible_gb) if 0 < visible_gb < 1e6 else np.nan
    return {
        "provider": provider,
        "instance": instance,
        "family": types.family_of(provider, instance),
        "cpu": cpu,
        "microarchitecture": microarchitecture,
        "architecture": machine["architecture"].replace("aarch64", "arm64"),
        "vcpus": machine["vcpus"],
        "cores": machine["cores"],
        "estimated_gb": memory_gb,
    }


def _without_broken(results: pd.DataFrame, instances: pd.DataFrame, audit: Audit) -> pd.DataFrame:
    """A run is judged by one thread's scores, or where it has none by its score for each vCPU."""
    rows = results.merge(instances[[*KEY, "family", "vcpus", "microarchitecture"]], on=KEY)
    rows = rows.assign(cpu=rows.instance)
    failed = ~(np.isfinite(rows.score) & (rows.score > 0))
    rows = audit.without(rows, failed, "the test failed and scored 0, as in too little memory")
    run = rows.groupby([*KEY, "suite"]).ngroup()
    judged = ~rows.parallel | rows.parallel.groupby(run).transform("all")
    speed = (rows.score / rows.vcpus.where(rows.parallel, 1)).where(judged)
    alike = ["provider", "family", "microarchitecture", "suite", "workload"]
    sizes = speed.groupby(rows.groupby(alike, dropna=False).ngroup())
    share = (speed / sizes.transform("median")).where(sizes.transform("count") >= _LEAST_SIZES)
    throttled = share.groupby(run).transform("median") < _LEAST_SHARE
    reason = "the run has under half the speed of its family's other sizes"
    return audit.without(rows, throttled, reason)[_SCORE_COLUMNS]
