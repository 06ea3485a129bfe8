# In: the catalog, all suites and the instances. Out: advisor/, the model behind the advice
# commands, and the tables that say how good their advice is.

ADVISOR = ["<results>/advisor"] if SUITES else []
ADVICE_TABLES = [f"<results>/cpu/{name}_evaluation.parquet" for name in ["rank", "plan"] if SUITES]
TRIALS = CONFIG.cpu.advice_trials
# Each fold of hidden workloads fits the model anew. Several jobs pay only with several trials.
TRIAL_JOBS = min(TRIALS, 4) * (1 + 2 * (bool(CLOUD_TABLES) and TRIALS > 1))


rule fit_advisor:
    input:
        listed=rules.catalog.output.listed,
        cloud=CLOUD_TABLES,
        manifests=[
            f"<results>/sources/{group}.json"
            for group in GROUPS.items
            if GROUPS.items[group] and not group.startswith("traces/")
        ],
        suites=MEASUREMENTS,
    output:
        directory("<results>/advisor"),
    log:
        "<results>/logs/fit_advisor.log",
    benchmark:
        "<results>/benchmarks/fit_advisor.tsv"
    priority: 2
    resources:
        **limits(mb=1200, seconds=20),
    params:
        since_year=CONFIG.cpu.since_year,
        synthetic=CONFIG.synthetic,
        local_sources=verbatim([one for one in CONFIG.cpu.sources() if isinstance(one, str)]),
        code=code("advisor.py"),
    script:
        "../workflow/scripts/advisor.py"


rule rank_trials:
    input:
        ADVISOR,
    output:
        "<results>/cpu/advice/rank.{part}.parquet",
    log:
        "<results>/logs/rank_trials/{part}.log",
    benchmark:
        "<results>/benchmarks/rank_trials/{part}.tsv"
    priority: 1
    resources:
        **limits(mb=1200, seconds=150 * TRIALS / TRIAL_JOBS),
    params:
        jobs=TRIAL_JOBS,
        trials=TRIALS,
        seed=CONFIG.seed,
        code=code("rank_trials.py"),
    script:
        "../workflow/scripts/rank_trials.py"


rule advice_summary:
    input:
        expand(rules.rank_trials.output, part=range(TRIAL_JOBS)),
    output:
        rank=with_csv("<results>/cpu/rank_evaluation"),
        plan=with_csv("<results>/cpu/plan_evaluation"),
    log:
        "<results>/logs/advice_summary.log",
    benchmark:
        "<results>/benchmarks/advice_summary.tsv"
    localrule: True
    resources:
        **limits(mb=200, seconds=1),
    params:
        code=code("advice_summary.py"),
    script:
        "../workflow/scripts/advice_summary.py"
