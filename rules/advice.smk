# In: the catalog, all suites and the instances. Out: advisor/, the model behind the advice
# commands, and the tables that say how good their advice is.

ADVISOR = [f"{OUT}/advisor"] if SUITES else []
ADVICE_TABLES = [f"{OUT}/cpu/{name}_evaluation.parquet" for name in ["rank", "plan"] if SUITES]
TRIALS = CONFIG.cpu.advice_trials
# Each fold of hidden workloads fits the model anew. Several jobs pay only with several trials.
TRIAL_JOBS = min(TRIALS, 4) * (1 + 2 * (bool(CLOUD_TABLES) and TRIALS > 1))


rule fit_advisor:
    input:
        listed=rules.catalog.output.listed,
        cloud=CLOUD_TABLES,
        manifests=[
            f"{OUT}/sources/{group}.json"
            for group in GROUPS.items
            if GROUPS.items[group] and not group.startswith("traces/")
        ],
        suites=[*map(measurements, SUITES)],
    output:
        directory(f"{OUT}/advisor"),
    log:
        log_file("fit_advisor"),
    benchmark:
        timing_file("fit_advisor")
    priority: 2
    resources:
        **limits(mb=1200, seconds=20),
    params:
        spec=spec(
            since_year=CONFIG.cpu.since_year,
            synthetic=CONFIG.synthetic,
            local_sources=[source for source in CONFIG.cpu.sources() if isinstance(source, str)],
        ),
    script:
        "../workflow/scripts/advisor.py"


rule rank_trials:
    input:
        ADVISOR,
    output:
        f"{OUT}/cpu/advice/rank.{{part}}.parquet",
    log:
        log_file("rank_trials/{part}"),
    benchmark:
        timing_file("rank_trials/{part}")
    priority: 1
    resources:
        **limits(mb=1200, seconds=150 * TRIALS / TRIAL_JOBS),
    params:
        spec=spec(jobs=TRIAL_JOBS, trials=TRIALS, seed=CONFIG.seed),
    script:
        "../workflow/scripts/rank_trials.py"


rule advice_summary:
    input:
        expand(rules.rank_trials.output, part=range(TRIAL_JOBS)),
    output:
        rank=with_csv("cpu/rank_evaluation"),
        plan=with_csv("cpu/plan_evaluation"),
    log:
        log_file("advice_summary"),
    benchmark:
        timing_file("advice_summary")
    localrule: True
    resources:
        **limits(mb=200, seconds=1),
    params:
        spec=spec(),
    script:
        "../workflow/scripts/advice_summary.py"
