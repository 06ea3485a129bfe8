# Shared by all stages: the validated config, the output folder, and what every rule declares.

import gc
import os
from contextlib import contextmanager

from snakemake.exceptions import WorkflowError

from corecast.config.root import load_config
from corecast.errors import InputError
from corecast.jobs.cpu_jobs import CpuJobs
from corecast.jobs.digest import script_digest
from corecast.jobs.groups import Groups, named_one_by_one
from corecast.jobs.phase_plan import PhasePlan
from corecast.jobs.study_folder import StudyFolder

# Planning makes millions of objects that all stay, so looking for garbage only slows it.
gc.set_threshold(200_000)


@contextmanager
def plain_errors():
    try:
        yield
    except InputError as error:
        raise WorkflowError(f"corecast: error: {error}") from None


with plain_errors():
    CONFIG = load_config(config, ", ".join(map(str, workflow.configfiles)) or "the config")
    GROUPS = Groups(CONFIG)
    CPU = CpuJobs(CONFIG)
    PHASES = PhasePlan(CONFIG, GROUPS.traces, GROUPS.digest)
    FOLDER = StudyFolder(CONFIG, workflow.configfiles, workflow.config_settings.config)
    if workflow.is_main_process:
        FOLDER.check(GROUPS.named("path"))

OUT = str(FOLDER.path)
SUITES = {suite.name: suite for suite in CONFIG.cpu.suites}
STUDIED = CONFIG.cpu.studied
BY_TASK = ["accuracy", "ranking", "sweep", "skipped", "splits"]
MEASUREMENTS = [f"<results>/data/suites/{suite}/measurements.parquet" for suite in SUITES]


pathvars:
    results=OUT,


wildcard_constraints:
    suite="[^/]+",
    trace="[^/]+",
    part="[0-9]+",


def code(script, modules=()):
    """A param for what Snakemake cannot see: the code that a script imports, and its libraries.

    `modules`, or a function of wildcards, lists those that the script loads by name.
    """
    return lambda w: script_digest(script, modules(w) if callable(modules) else modules)


def verbatim(value):
    """A param with users' text, in which braces are no wildcards."""
    return lambda w: value


def limits(mb, seconds, per_input_mb=(0, 0)):
    """Cluster resources from a job's measured peak and time. Each retry doubles them.

    `seconds` may be a function of wildcards, and `per_input_mb` adds to both as inputs grow.
    """

    def growth(input, rate):
        return rate and rate * sum(os.path.getsize(f) for f in input if os.path.exists(f)) / 1e6

    def expected(wildcards):
        return round(seconds(wildcards) if callable(seconds) else seconds)

    # A node may be three times as slow, and it also has to start Snakemake.
    def mem_mb(wildcards, input, attempt):
        return int(300 + 1.5 * (mb + growth(input, per_input_mb[0]))) * 2 ** (attempt - 1)

    def runtime(wildcards, input, attempt):
        total = expected(wildcards) + growth(input, per_input_mb[1])
        return int(5 + 3 * total / 60) * 2 ** (attempt - 1)

    return {
        "mem_mb": mem_mb,
        "runtime": runtime,
        "expected_seconds": expected if callable(seconds) else round(seconds),
    }


def with_csv(table):
    """A summary table and its CSV twin."""
    return [f"{table}.parquet", f"{table}.csv"]


def synthetic(files):
    return [f"<results>/synthetic/{file}" for file in files]


def predictions(tasks, parts=["{model}.{part}"]):
    return [f"{task}/predictions/{part}.parquet" for task in tasks for part in parts]


def scores(tasks):
    return {table: [f"{task}/{table}.parquet" for task in tasks] for table in BY_TASK}


def of_suites(table):
    return [f"<results>/cpu/suites/{suite}/{table}.parquet" for suite in STUDIED]


def trace_source(wildcards):
    (item,) = GROUPS.items[f"traces/{wildcards.trace}"]
    if "url" in item:
        return f"<results>/phases/by_trace/{wildcards.trace}/download.json"
    return synthetic([item["example"]] if "example" in item else [])
