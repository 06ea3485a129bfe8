# In: each suite's measurements. Out: the splits, predictions and summary tables under cpu/.

from corecast.jobs.cpu_jobs import CpuJobs

CPU = CpuJobs(CONFIG)
TASK = "{case}/{suite}/{trained_on}"
BY_SUITE = ["composition", "generations", "workloads", "linear_weights"]
SCORES = ["accuracy", "summary", "ranking", "ranking_by_split", "agreement", "weight_sweep"]
SCORES += ["outliers", "skipped"]
COMPARISONS = ["footrule", "suite_ranks", "releases", *BY_SUITE]
CPU_TABLES = [f"{OUT}/cpu/{name}.parquet" for name in SCORES + COMPARISONS if STUDIED]


wildcard_constraints:
    case="[a-z_]+",
    trained_on="[^/]+",
    model="[a-z0-9_]+",
    part="[0-9]+",


rule cpu_splits:
    input:
        suite=measurements("{suite}"),
        trained_on=measurements("{trained_on}"),
    output:
        splits=f"{OUT}/cpu/tasks/{TASK}/splits.parquet",
        skipped=f"{OUT}/cpu/tasks/{TASK}/skipped.parquet",
    log:
        f"{LOGS}/cpu_splits/{TASK}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(600),
        runtime=growing(5),
    params:
        spec=lambda wildcards: CPU.splits(wildcards.case),
    script:
        "../workflow/scripts/cpu_splits.py"


rule cpu_predict:
    input:
        suite=measurements("{suite}"),
        trained_on=measurements("{trained_on}"),
        splits=rules.cpu_splits.output.splits,
    output:
        f"{OUT}/cpu/tasks/{TASK}/predictions/{{model}}.{{part}}.parquet",
    log:
        f"{LOGS}/cpu_predict/{TASK}/{{model}}.{{part}}.log",
    threads: 1
    resources:
        mem_mb=growing(1500),
        runtime=growing(lambda wildcards: CPU.minutes(wildcards.case, wildcards.model)),
    params:
        spec=lambda wildcards: CPU.predict(wildcards.case, wildcards.model),
    script:
        "../workflow/scripts/cpu_predict.py"


rule cpu_score:
    input:
        suite=measurements("{suite}"),
        splits=rules.cpu_splits.output.splits,
        predictions=[f"{OUT}/cpu/tasks/{TASK}/predictions/{part}.parquet" for part in CPU.parts()],
    output:
        accuracy=f"{OUT}/cpu/tasks/{TASK}/accuracy.parquet",
        ranking=f"{OUT}/cpu/tasks/{TASK}/ranking.parquet",
        sweep=f"{OUT}/cpu/tasks/{TASK}/sweep.parquet",
    log:
        f"{LOGS}/cpu_score/{TASK}.log",
    threads: 1
    resources:
        mem_mb=growing(1500),
        runtime=growing(15),
    params:
        spec=spec("cpu_score"),
    script:
        "../workflow/scripts/cpu_score.py"


rule cpu_summary:
    input:
        **{table: of_tasks(table) for table in ["accuracy", "ranking", "sweep", "skipped"]},
        workloads=of_suites("workloads"),
    output:
        **{table: with_csv(f"cpu/{table}") for table in SCORES},
    log:
        f"{LOGS}/cpu_summary.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(800),
        runtime=growing(5),
    params:
        spec=spec("cpu_summary", seed=CONFIG.seed),
    script:
        "../workflow/scripts/cpu_summary.py"


rule cpu_describe:
    input:
        measurements("{suite}"),
    output:
        **{table: f"{OUT}/cpu/suites/{{suite}}/{table}.parquet" for table in BY_SUITE},
    log:
        f"{LOGS}/cpu_describe/{{suite}}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(600),
        runtime=growing(5),
    params:
        spec=spec("cpu_describe", seed=CONFIG.seed, l1=CONFIG.cpu.lr.l1),
    script:
        "../workflow/scripts/cpu_describe.py"


rule cpu_compare:
    input:
        **{table: of_suites(table) for table in BY_SUITE},
        suites=[measurements(suite) for suite in SUITES],
        catalog=f"{OUT}/data/catalog.parquet",
    output:
        **{table: with_csv(f"cpu/{table}") for table in COMPARISONS},
    log:
        f"{LOGS}/cpu_compare.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(600),
        runtime=growing(5),
    params:
        spec=spec("cpu_compare", seed=CONFIG.seed, studied=list(STUDIED)),
    script:
        "../workflow/scripts/cpu_compare.py"
