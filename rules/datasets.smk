# In: the manifests of catalogs and suites. Out: the catalog, each suite's data set, the audit.

CPU_READERS = ["corecast.readers.results", "corecast.readers.catalogs"]
CPU_DATA_TARGETS = []
if SUITES:
    CPU_DATA_TARGETS = [
        f"{OUT}/data/catalog.parquet",
        *map(measurements, SUITES),
        *CLOUD_TABLES,
        *with_csv("data/audit"),
        *with_csv("data/suites"),
    ]


rule catalog:
    input:
        f"{OUT}/sources/catalogs.json",
    output:
        catalog=f"{OUT}/data/catalog.parquet",
        csv=f"{OUT}/data/catalog.csv",
        listed=f"{OUT}/data/catalogs/listed.parquet",
        audit=f"{OUT}/data/catalogs/audit.parquet",
    log:
        log_file("catalog"),
    benchmark:
        timing_file("catalog")
    priority: 2
    localrule: True
    resources:
        **limits(mb=400, seconds=10),
    params:
        spec=spec(
            modules=CPU_READERS,
            since_year=CONFIG.cpu.since_year,
            named=named_one_by_one(CONFIG.cpu.catalogs),
            dates=GROUPS.retrieval_dates("catalogs"),
        ),
    script:
        "../workflow/scripts/catalog.py"


rule dataset:
    input:
        files=f"{OUT}/sources/suites/{{suite}}.json",
        listed=rules.catalog.output.listed,
        withdrawals=lambda w: expand(
            f"{OUT}/sources/suites/{{other}}.json", other=SUITES[w.suite].withdrawals_from or []
        ),
    output:
        measurements=measurements("{suite}"),
        audit=f"{OUT}/data/suites/{{suite}}/audit.parquet",
    log:
        log_file("dataset/{suite}"),
    benchmark:
        timing_file("dataset/{suite}")
    priority: 2
    resources:
        **limits(mb=800, seconds=10),
    params:
        spec=spec(dataset_settings, modules=CPU_READERS, since_year=CONFIG.cpu.since_year),
    script:
        "../workflow/scripts/dataset.py"


rule data_summary:
    input:
        measurements=[*map(measurements, SUITES)],
        audits=[
            rules.catalog.output.audit,
            *expand(rules.dataset.output.audit, suite=SUITES),
            *CLOUD_AUDITS,
        ],
    output:
        audit=with_csv("data/audit"),
        suites=with_csv("data/suites"),
    log:
        log_file("data_summary"),
    benchmark:
        timing_file("data_summary")
    localrule: True
    resources:
        **limits(mb=250, seconds=1),
    params:
        spec=spec(),
    script:
        "../workflow/scripts/data_summary.py"
