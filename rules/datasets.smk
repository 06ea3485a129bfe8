# In: the manifests of catalogs and suites. Out: the catalog, each suite's data set, the audit.

CPU_DATA_TARGETS = []
if SUITES:
    CPU_DATA_TARGETS = [
        f"{OUT}/data/catalog.parquet",
        *expand(f"{OUT}/data/suites/{{suite}}/measurements.parquet", suite=SUITES),
        *CLOUD_TABLES,
        *with_csv("data/audit"),
        *with_csv("data/suites"),
    ]

CPU_FACTS = ["microarchitectures.csv", "model_numbers.csv", "cpuids.csv", "sku_relations.csv"]
CPU_FACTS += ["aliases.csv", "series.csv", "not_for_sale.csv", "programs.csv"]
CPU_READERS = ["corecast.readers.results", "corecast.readers.catalogs"]


rule catalog:
    input:
        f"{OUT}/sources/catalogs.json",
    output:
        catalog=f"{OUT}/data/catalog.parquet",
        csv=f"{OUT}/data/catalog.csv",
        listed=f"{OUT}/data/catalogs/listed.parquet",
        audit=f"{OUT}/data/catalogs/audit.parquet",
    log:
        f"{LOGS}/catalog.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(600),
        runtime=growing(15),
    params:
        spec=lambda wildcards: spec(
            "catalog",
            modules=CPU_READERS,
            resources=CPU_FACTS,
            since_year=CONFIG.cpu.since_year,
            named=named_one_by_one(CONFIG.cpu.catalogs),
            dates={i["url"]: i["retrieved"] for i in GROUPS.items["catalogs"] if "url" in i},
        ),
    script:
        "../workflow/scripts/catalog.py"


rule dataset:
    input:
        files=f"{OUT}/sources/suites/{{suite}}.json",
        listed=f"{OUT}/data/catalogs/listed.parquet",
        withdrawals=lambda wildcards: expand(
            f"{OUT}/sources/suites/{{other}}.json",
            other=SUITES[wildcards.suite].withdrawals_from or [],
        ),
    output:
        measurements=f"{OUT}/data/suites/{{suite}}/measurements.parquet",
        audit=f"{OUT}/data/suites/{{suite}}/audit.parquet",
    log:
        f"{LOGS}/dataset/{{suite}}.log",
    threads: 1
    resources:
        mem_mb=growing(1500),
        runtime=growing(45),
    params:
        spec=lambda wildcards: spec(
            "dataset",
            modules=CPU_READERS,
            resources=CPU_FACTS,
            recipe=SUITES[wildcards.suite].model_dump(exclude={"files", "withdrawals_from"}),
            since_year=CONFIG.cpu.since_year,
            named=named_one_by_one(SUITES[wildcards.suite].files),
        ),
    script:
        "../workflow/scripts/dataset.py"


rule data_summary:
    input:
        measurements=expand(f"{OUT}/data/suites/{{suite}}/measurements.parquet", suite=SUITES),
        audits=[
            f"{OUT}/data/catalogs/audit.parquet",
            *expand(f"{OUT}/data/suites/{{suite}}/audit.parquet", suite=SUITES),
            *CLOUD_AUDITS,
        ],
    output:
        audit=with_csv("data/audit"),
        suites=with_csv("data/suites"),
    log:
        f"{LOGS}/data_summary.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(600),
        runtime=growing(5),
    params:
        spec=lambda wildcards: spec("data_summary"),
    script:
        "../workflow/scripts/data_summary.py"
