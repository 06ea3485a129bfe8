# Shared by all stages: the validated config, the output folder and job resources.

import sys

from filelock import FileLock, Timeout
from snakemake.exceptions import WorkflowError

from corecast.config.root import load_config
from corecast.errors import InputError
from corecast.workflow.groups import Groups
from corecast.workflow.rerun import spec

try:
    CONFIG = load_config(config, ", ".join(map(str, workflow.configfiles)) or "the config")
    GROUPS = Groups(CONFIG)
except InputError as error:
    raise WorkflowError(f"corecast: error: {error}") from None

OUT = f"results/{CONFIG.name}"
LOGS = f"{OUT}/logs"
SUITES = {suite.name: suite for suite in CONFIG.cpu.suites}
LOCK = FileLock(f"{OUT}/.lock", timeout=0, thread_local=False)

if CONFIG.synthetic and workflow.is_main_process:
    print(
        "This is the example: all its data is SYNTHETIC. For real data, add "
        "`--configfile config/public.yaml`, or run `corecast run --preset public`.",
        file=sys.stderr,
    )

# With a submission rate limit, Snakemake 9.27 gains a once-a-second poll for every finished job,
# and a long run loses a third of a core to them. Only a cluster needs the limit.
if workflow.scheduling_settings and not workflow.non_local_exec:
    workflow.scheduling_settings.max_jobs_per_timespan = None


# Unlike Snakemake's own lock, this one ends with its process, so a killed run needs no --unlock.
onstart:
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
