# In: the catalog and all suites. Out: advisor/, the model behind the advice commands, and the
# tables that say how good their advice is.

ADVISOR = [f"{OUT}/advisor"] if SUITES else []
ADVICE_TABLES = [f"{OUT}/cpu/{name}_evaluation.parquet" for name in ["rank", "plan"] if SUITES]
GP = CONFIG.cpu.gp.arguments()
TRY_ADVICE = "gp" in CONFIG.cpu.models and "new_workload" in CONFIG.cpu.cases
FOLDS = 4


rule fit_advisor:
    input:
        catalog=f"{OUT}/data/catalog.parquet",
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
        spec=spec("advisor", seed=CONFIG.seed, synthetic=CONFIG.synthetic, **GP),
    script:
        "../workflow/scripts/advisor.py"


rule rank_trials:
    input:
        [measurements(suite) for suite in SUITES],
    output:
        f"{OUT}/cpu/advice/rank.{{part}}.parquet",
    log:
        f"{LOGS}/rank_trials/{{part}}.log",
    threads: 1
    resources:
        mem_mb=growing(1500),
        runtime=growing(10 + CONFIG.cpu.advice_trials),
    params:
        spec=spec(
            "rank_trials", folds=FOLDS, trials=CONFIG.cpu.advice_trials, seed=CONFIG.seed, **GP
        ),
    script:
        "../workflow/scripts/rank_trials.py"


rule plan_trials:
    input:
        suite=measurements("{suite}"),
        splits=f"{OUT}/cpu/tasks/new_workload/{{suite}}/{{suite}}/splits.parquet",
    output:
        f"{OUT}/cpu/advice/plan.{{suite}}.parquet",
    log:
        f"{LOGS}/plan_trials/{{suite}}.log",
    threads: 1
    resources:
        mem_mb=growing(1500),
        runtime=growing(20 + 2 * CONFIG.cpu.test_sets),
    params:
        spec=spec("plan_trials", gp=GP, seed=CONFIG.seed),
    script:
        "../workflow/scripts/plan_trials.py"


rule advice_summary:
    input:
        ranked=expand(rules.rank_trials.output, part=range(FOLDS)) if TRY_ADVICE else [],
        planned=expand(rules.plan_trials.output, suite=SUITES) if TRY_ADVICE else [],
        accuracy=f"{OUT}/cpu/accuracy.parquet",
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
