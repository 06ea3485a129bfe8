"""The tables that the data stage hands to the models."""

from corecast.readers.cloud.prices.table import PRICE
from corecast.tables import Schema

SPECIFICATIONS: Schema = {
    "cpu": str,  # the one name that corecast uses for this SKU
    "vendor": str,
    "microarchitecture": str,
    "generation": int,  # the microarchitecture's place in launch order, over all vendors
    "segment": str,  # server, desktop, mobile or embedded
    "launch_year": float,  # with the quarter as a fraction
    "cores": float,  # per socket, as are the threads, cache, channels, bandwidth, power and price
    "efficient_cores": float,  # how many of a hybrid part's cores are the small kind, else 0
    "threads": float,
    "base_ghz": float,
    "turbo_ghz": float,  # the base clock where there is no turbo
    "l3_mb": float,
    "isa_level": float,  # SSE to AVX-512, in order
    "memory_generation": float,  # 3 for DDR3
    "memory_channels": float,
    "memory_bandwidth_gbs": float,
    "ecc": float,  # 1, 0 or missing, as are the next two
    "turbo_boost": float,
    "hyper_threading": float,
    "tdp_w": float,
    "max_sockets": float,
    "price_usd": float,
    "in_catalog": bool,  # false when described from a result's own fields
}

FITTING: Schema = {
    "socket": str,  # in capitals, as AM5 or LGA1700
    "load_w": float,  # the power under load that a table states for the CPU, or for its siblings
}
"""What decides the cost of the machine around a CPU. No model sees these."""

CATALOG: Schema = {
    "key": str,
    **SPECIFICATIONS,
    "price_kind": str,  # own, street, list or last seen
    "price_date": str,  # ISO, to the month or the day; a price last seen may be far older
    "candidate": bool,  # whether people can buy it, alone or in a computer
    "from_chart": bool,  # whether only a chart describes it, and no vendor and no own table
    "source": str,
    **FITTING,
}

MACHINE: Schema = {
    "mhz": float,
    "memory_gb": float,
    "sockets": float,  # this and the next two are missing under the paper's configuration key
    "enabled_cores": float,  # of the whole machine
    "enabled_threads": float,
}

MEASUREMENTS: Schema = {
    "suite": str,
    "configuration": str,  # a readable, unique name for the CPU and its MACHINE columns
    "workload": str,
    "parallel": bool,  # whether the workload uses more than one thread
    "unit": str,  # "seconds" if runtime is in seconds, "score" if it is 1 / score
    "runtime": float,  # mean over the submissions, of which a chart's value stands for many
    "relative_runtime": float,  # runtime / the reference configuration's runtime - 1, if it has one
    "submissions": int,
    "spread": float,  # standard deviation over mean among the submissions; missing for one
    "reference_cpu": bool,  # any configuration of the reference CPU
    "reference": bool,  # the one row of each workload that the others are relative to
    **MACHINE,
    **SPECIFICATIONS,
}

AUDIT: Schema = {
    "suite": str,
    "file": str,
    "outcome": str,  # "kept", "merged" or "dropped"
    "reason": str,
    "rows": int,  # one per CPU of a catalog, per run and workload of results, per unusable file
    "examples": str,  # some of the CPUs that were dropped
}

SUITES: Schema = {
    "suite": str,
    "cpus": int,
    "cpus_in_catalog": int,
    "configurations": int,
    "workloads": int,
    "rows": int,
    "submissions": int,
    "reference_cpu": str,
    "reference_configuration": str,
    "other_references": str,  # those of the workloads that the reference configuration lacks
}

INSTANCES: Schema = {
    "instance": str,  # in the provider's own spelling
    "provider": str,
    "family": str,  # the provider's types that differ only in size
    "cpu": str,  # the catalog's name, if it has the CPU
    "vendor": str,  # Arm for the clouds' own CPUs
    "microarchitecture": str,
    "architecture": str,  # x86_64 or arm64
    "extensions": str,  # those of resources/extensions.csv that programs may use, between spaces
    "vcpus": int,
    "cores": float,  # equal to the vCPUs if those are not tied to cores
    "visible_sockets": float,  # missing where the hypervisor makes them up, as is the next
    "visible_l3_mb": float,  # over all sockets; other instances may share it
    "memory_gb": float,  # as sold, in GiB
    **PRICE,  # on demand, in the provider's default region
    "burstable": bool,  # also types that share a core, or are throttled under a steady load
    "gpu": bool,  # any accelerator
    "bare_metal": bool,
    "sibling": str,  # of a type that was never benchmarked: the one that its CPU is taken from
}
INSTANCE_RESULTS: Schema = {
    "instance": str,
    "provider": str,
    "suite": str,
    "workload": str,
    "parallel": bool,  # whether the workload can use all of the instance
    "threads": float,  # of a parallel run that used only a part of the instance, else missing
    "score": float,  # higher is better
}
