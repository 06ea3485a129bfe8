# Shared by all stages: the validated config, the output folder and job resources.

import sys

from filelock import FileLock, Timeout
from snakemake.exceptions import WorkflowError

from corecast.config.root import load_config
from corecast.errors import InputError
from corecast.jobs.groups import Groups
from corecast.jobs.rerun import spec

try:
    CONFIG = load_config(config, ", ".join(map(str, workflow.configfiles)) or "the config")
    GROUPS = Groups(CONFIG)
except InputError as error:
    raise WorkflowError(f"corecast: error: {error}") from None

OUT = f"results/{CONFIG.name}"
LOGS = f"{OUT}/logs"
SUITES = {suite.name: suite for suite in CONFIG.cpu.suites}
STUDIED = CONFIG.cpu.studied
LOCK = FileLock(f"{OUT}/.lock", timeout=0, thread_local=False)

if CONFIG.synthetic and workflow.is_main_process:
    print(
        "This is the example: all its data is SYNTHETIC. For real data, add "
        "`--configfile config/public.yaml`, or run `corecast run --preset public`.",
        file=sys.stderr,
    )


def lift_rate_limit():
    """With a submission rate limit, Snakemake 9.27 gains a once-a-second poll for every finished
    job, and a long run loses half a core to them. So its default of 100 a second, which no run here
    reaches, is dropped. A limit that the user sets stays."""
    limit = getattr(workflow.scheduling_settings, "max_jobs_per_timespan", None)
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


# Unlike Snakemake's own lock, this one ends with its process, so a killed run needs no --unlock.
onstart:
    lift_rate_limit()
    try:
        LOCK.acquire()
    except Timeout:
        raise WorkflowError(
            f"corecast: error: another run is writing {OUT}. Wait for it."
        ) from None


onsuccess:
    print(f"The results are in {OUT}{' (synthetic data)' * CONFIG.synthetic}.", file=sys.stderr)


wildcard_constraints:
    suite="[^/]+",
    trace="[^/]+",


def growing(amount):
    """A resource that doubles with each retry. `amount` may be a function of wildcards."""

    def resource(wildcards, attempt):
        return int((amount(wildcards) if callable(amount) else amount) * 2 ** (attempt - 1))

    return resource


def with_csv(table):
    """A summary table and its CSV twin, from its path under the output folder."""
    return [f"{OUT}/{table}.parquet", f"{OUT}/{table}.csv"]


def measurements(suite):
    return f"{OUT}/data/suites/{suite}/measurements.parquet"


def of_tasks(table):
    return [f"{OUT}/cpu/tasks/{task}/{table}.parquet" for task in CPU.tasks()]


def of_suites(table):
    return [f"{OUT}/cpu/suites/{suite}/{table}.parquet" for suite in STUDIED]


def named_one_by_one(sources):
    """Paths and URLs as the config writes them. A file in a folder or a glob is not among them."""
    return [source if isinstance(source, str) else getattr(source, "url", "") for source in sources]


def of_classifiers(table, traces):
    return [
        f"{BY_TRACE.format(trace=trace)}/{classifier}/{table}.parquet"
        for trace in traces
        for classifier in PHASE_PLAN.classifiers(trace)
    ]


def with_input(fixed, per_mb):
    """Memory or minutes that grow with the size of a job's inputs, and double with each retry."""

    def resource(wildcards, input, attempt):
        return growing(fixed + per_mb * input.size_mb)(wildcards, attempt)

    return resource
