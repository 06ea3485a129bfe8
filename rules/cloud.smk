# In: the manifests of instances' results and prices. Out: the instance catalog and its results.

CLOUD_TABLES, CLOUD_AUDITS = [], []
if CONFIG.cpu.cloud.results:
    CLOUD_TABLES = [f"{OUT}/data/instances.parquet", f"{OUT}/data/instance_results.parquet"]
    CLOUD_AUDITS = [f"{OUT}/data/cloud/audit.parquet"]

CLOUD_FACTS = ["cloud_cpus.csv", "instance_traits.csv", "cpuids.csv", "microarchitectures.csv"]
CLOUD_FACTS += ["aliases.csv"]


rule instances:
    input:
        results=f"{OUT}/sources/cloud/results.json",
        prices=f"{OUT}/sources/cloud/prices.json",
    output:
        instances=f"{OUT}/data/instances.parquet",
        csv=f"{OUT}/data/instances.csv",
        results=f"{OUT}/data/instance_results.parquet",
        audit=f"{OUT}/data/cloud/audit.parquet",
    log:
        f"{LOGS}/instances.log",
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        spec=lambda wildcards: spec(
            "instances",
            resources=CLOUD_FACTS,
            named=named_one_by_one(CONFIG.cpu.cloud.sources()),
            dates={i["url"]: i["retrieved"] for i in GROUPS.items["cloud/prices"] if "url" in i},
        ),
    script:
        "../workflow/scripts/instances.py"
