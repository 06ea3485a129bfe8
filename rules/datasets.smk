# In: the manifests of catalogs and suites. Out: the catalog, each suite's data set, the audit.

CPU_READERS = ["corecast.readers.results", "corecast.readers.catalogs"]
CPU_DATA_TARGETS = []
if SUITES:
    CPU_DATA_TARGETS = [
        "<results>/data/catalog.parquet",
        *MEASUREMENTS,
        *CLOUD_TABLES,
        *with_csv("<results>/data/audit"),
        *with_csv("<results>/data/suites"),
    ]


rule catalog:
    input:
        "<results>/sources/catalogs.json",
    output:
        catalog="<results>/data/catalog.parquet",
        csv="<results>/data/catalog.csv",
        listed="<results>/data/catalogs/listed.parquet",
        audit="<results>/data/catalogs/audit.parquet",
    log:
        "<results>/logs/catalog.log",
    benchmark:
        "<results>/benchmarks/catalog.tsv"
    priority: 2
    localrule: True
    resources:
        **limits(mb=400, seconds=10),
    params:
        since_year=CONFIG.cpu.since_year,
        named=verbatim(named_one_by_one(CONFIG.cpu.catalogs)),
        dates=GROUPS.retrieval_dates("catalogs"),
        code=code("catalog.py", CPU_READERS),
    script:
        "../workflow/scripts/catalog.py"


rule dataset:
    input:
        files="<results>/sources/suites/{suite}.json",
        listed=rules.catalog.output.listed,
        withdrawals=lambda w: expand(
            "<results>/sources/suites/{other}.json", other=SUITES[w.suite].withdrawals_from or []
        ),
    output:
        measurements="<results>/data/suites/{suite}/measurements.parquet",
        audit="<results>/data/suites/{suite}/audit.parquet",
    log:
        "<results>/logs/dataset/{suite}.log",
    benchmark:
        "<results>/benchmarks/dataset/{suite}.tsv"
    priority: 2
    resources:
        **limits(mb=800, seconds=10),
    params:
        recipe=lambda w: SUITES[w.suite].model_dump(exclude={"files", "withdrawals_from"}),
        since_year=CONFIG.cpu.since_year,
        named=lambda w: named_one_by_one(SUITES[w.suite].files),
        code=code("dataset.py", CPU_READERS),
    script:
        "../workflow/scripts/dataset.py"


rule data_summary:
    input:
        measurements=MEASUREMENTS,
        audits=[
            rules.catalog.output.audit,
            *expand(rules.dataset.output.audit, suite=SUITES),
            *CLOUD_AUDITS,
        ],
    output:
        audit=with_csv("<results>/data/audit"),
        suites=with_csv("<results>/data/suites"),
    log:
        "<results>/logs/data_summary.log",
    benchmark:
        "<results>/benchmarks/data_summary.tsv"
    localrule: True
    resources:
        **limits(mb=250, seconds=1),
    params:
        code=code("data_summary.py"),
    script:
        "../workflow/scripts/data_summary.py"
