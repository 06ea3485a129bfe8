# In: the manifests of instances' results and prices, and the CPUs. Out: instances, scores, prices.

CLOUD_TABLES, CLOUD_AUDITS = [], []
if CONFIG.cpu.cloud.results:
    CLOUD_TABLES = [
        f"{OUT}/data/{name}.parquet" for name in ("instances", "instance_results", "prices")
    ]
    CLOUD_AUDITS = [f"{OUT}/data/cloud/audit.parquet"]


rule instances:
    input:
        results=f"{OUT}/sources/cloud/results.json",
        prices=f"{OUT}/sources/cloud/prices.json",
        listed=f"{OUT}/data/catalogs/listed.parquet",
    output:
        instances=f"{OUT}/data/instances.parquet",
        csv=f"{OUT}/data/instances.csv",
        results=f"{OUT}/data/instance_results.parquet",
        prices=f"{OUT}/data/prices.parquet",
        prices_csv=f"{OUT}/data/prices.csv",
        audit=f"{OUT}/data/cloud/audit.parquet",
    log:
        log_file("instances"),
    benchmark:
        timing_file("instances")
    resources:
        **limits(mb=800, seconds=20),
    params:
        spec=spec(
            named=named_one_by_one(CONFIG.cpu.cloud.sources()),
            dates=GROUPS.retrieval_dates("cloud/prices"),
        ),
    script:
        "../workflow/scripts/instances.py"
