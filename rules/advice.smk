# In: the catalog, all suites and the instances. Out: advisor/, the model behind the advice
# commands, and the tables that say how good their advice is.

ADVISOR = [f"{OUT}/advisor"] if SUITES else []
ADVICE_TABLES = [f"{OUT}/cpu/{name}_evaluation.parquet" for name in ["rank", "plan"] if SUITES]
FOLDS = 4


rule fit_advisor:
    input:
        listed=f"{OUT}/data/catalogs/listed.parquet",
        cloud=CLOUD_TABLES,
        suites=[measurements(suite) for suite in SUITES],
    output:
        directory(f"{OUT}/advisor"),
    log:
        f"{LOGS}/fit_advisor.log",
    threads: 1
    resources:
        mem_mb=growing(1500),
        runtime=growing(10),
    params:
        spec=spec(
            "advisor",
            resources=["programs.csv", "microarchitectures.csv", "not_for_sale.csv"],
            since_year=CONFIG.cpu.since_year,
            synthetic=CONFIG.synthetic,
        ),
    script:
        "../workflow/scripts/advisor.py"


rule rank_trials:
    input:
        ADVISOR,
    output:
        f"{OUT}/cpu/advice/rank.{{fold}}.parquet",
    log:
        f"{LOGS}/rank_trials/{{fold}}.log",
    threads: 1
    resources:
        mem_mb=growing(1500),
        runtime=growing(10 + CONFIG.cpu.advice_trials),
    params:
        spec=spec(
            "rank_trials",
            resources=["programs.csv", "platforms.csv"],
            folds=FOLDS,
            trials=CONFIG.cpu.advice_trials,
            seed=CONFIG.seed,
        ),
    script:
        "../workflow/scripts/rank_trials.py"


rule advice_summary:
    input:
        expand(rules.rank_trials.output, fold=[*range(FOLDS), *["cloud"] * bool(CLOUD_TABLES)]),
    output:
        rank=with_csv("cpu/rank_evaluation"),
        plan=with_csv("cpu/plan_evaluation"),
    log:
        f"{LOGS}/advice_summary.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(600),
        runtime=growing(5),
    params:
        spec=spec("advice_summary"),
    script:
        "../workflow/scripts/advice_summary.py"
