# In: the manifests of instances' results and prices, and the CPUs. Out: instances, scores, prices.

CLOUD_TABLES, CLOUD_AUDITS = [], []
if CONFIG.cpu.cloud.results:
    CLOUD_TABLES = [
        f"<results>/data/{name}.parquet" for name in ("instances", "instance_results", "prices")
    ]
    CLOUD_AUDITS = ["<results>/data/cloud/audit.parquet"]


rule instances:
    input:
        results="<results>/sources/cloud/results.json",
        prices="<results>/sources/cloud/prices.json",
        listed="<results>/data/catalogs/listed.parquet",
    output:
        instances="<results>/data/instances.parquet",
        csv="<results>/data/instances.csv",
        results="<results>/data/instance_results.parquet",
        prices="<results>/data/prices.parquet",
        prices_csv="<results>/data/prices.csv",
        audit="<results>/data/cloud/audit.parquet",
    log:
        "<results>/logs/instances.log",
    benchmark:
        "<results>/benchmarks/instances.tsv"
    resources:
        **limits(mb=800, seconds=20),
    params:
        named=verbatim(named_one_by_one(CONFIG.cpu.cloud.sources())),
        dates=GROUPS.retrieval_dates("cloud/prices"),
        code=code("instances.py"),
    script:
        "../workflow/scripts/instances.py"
