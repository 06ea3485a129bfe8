# In: each suite's measurements. Out: the splits, predictions and summary tables under cpu/.

from corecast.cpu.study import ACROSS

WITHIN = [f"{OUT}/cpu/tasks/{case}/{{suite}}/{{suite}}" for case in CPU.cases]
BETWEEN = [f"{OUT}/cpu/tasks/{ACROSS}/{{suite}}/{{trained_on}}"]
BY_SUITE = ["composition", "generations", "workloads", "linear_weights"]
SCORES = ["accuracy", "summary", "ranking", "ranking_by_split", "agreement", "weight_sweep"]
SCORES += ["outliers", "skipped"]
COMPARISONS = ["footrule", "suite_ranks", "releases", *BY_SUITE]
CPU_TABLES = [f"{OUT}/cpu/{name}.parquet" for name in SCORES + COMPARISONS if STUDIED]


wildcard_constraints:
    trained_on="[^/]+",
    model="[a-z0-9_]+",


if WITHIN:

    rule cpu_predict:
        input:
            suite=measurements("{suite}"),
        output:
            predictions(WITHIN),
        log:
            log_file("cpu_predict/{suite}/{model}.{part}"),
        benchmark:
            timing_file("cpu_predict/{suite}/{model}.{part}")
        priority: 1
        resources:
            **limits(mb=950, seconds=lambda w: CPU.seconds(CPU.cases, w.model)),
        params:
            spec=spec(lambda w: CPU.predict(CPU.cases, w.model)),
        script:
            "../workflow/scripts/cpu_predict.py"

    rule cpu_score:
        input:
            suite=measurements("{suite}"),
            predictions=predictions(WITHIN, CPU.parts(CPU.cases)),
        output:
            **scores(WITHIN),
        log:
            log_file("cpu_score/{suite}"),
        benchmark:
            timing_file("cpu_score/{suite}")
        resources:
            **limits(mb=500, seconds=20),
        params:
            spec=spec(**CPU.splits(CPU.cases)),
        script:
            "../workflow/scripts/cpu_score.py"


rule cpu_predict_across:
    input:
        suite=measurements("{suite}"),
        trained_on=measurements("{trained_on}"),
    output:
        predictions(BETWEEN),
    log:
        log_file("cpu_predict_across/{suite}/{trained_on}/{model}.{part}"),
    benchmark:
        timing_file("cpu_predict_across/{suite}/{trained_on}/{model}.{part}")
    priority: 1
    resources:
        **limits(mb=900, seconds=lambda w: CPU.seconds([ACROSS], w.model)),
    params:
        spec=spec(lambda w: CPU.predict([ACROSS], w.model)),
    script:
        "../workflow/scripts/cpu_predict.py"


rule cpu_score_across:
    input:
        suite=measurements("{suite}"),
        trained_on=measurements("{trained_on}"),
        predictions=predictions(BETWEEN, CPU.parts([ACROSS])),
    output:
        **scores(BETWEEN),
    log:
        log_file("cpu_score_across/{suite}/{trained_on}"),
    benchmark:
        timing_file("cpu_score_across/{suite}/{trained_on}")
    resources:
        **limits(mb=500, seconds=10),
    params:
        spec=spec(**CPU.splits([ACROSS])),
    script:
        "../workflow/scripts/cpu_score.py"


rule cpu_summary:
    input:
        **scores([f"{OUT}/cpu/tasks/{task}" for task in CPU.tasks()]),
        workloads=of_suites("workloads"),
    output:
        **{table: with_csv(f"cpu/{table}") for table in SCORES},
    log:
        log_file("cpu_summary"),
    benchmark:
        timing_file("cpu_summary")
    localrule: True
    resources:
        **limits(mb=400, seconds=5),
    params:
        spec=spec(seed=CONFIG.seed),
    script:
        "../workflow/scripts/cpu_summary.py"


rule cpu_describe:
    input:
        measurements("{suite}"),
    output:
        **{table: f"{OUT}/cpu/suites/{{suite}}/{table}.parquet" for table in BY_SUITE},
    log:
        log_file("cpu_describe/{suite}"),
    benchmark:
        timing_file("cpu_describe/{suite}")
    localrule: True
    resources:
        **limits(mb=300, seconds=3),
    params:
        spec=spec(seed=CONFIG.seed, l1=CONFIG.cpu.lr.l1),
    script:
        "../workflow/scripts/cpu_describe.py"


rule cpu_compare:
    input:
        **{table: of_suites(table) for table in BY_SUITE},
        suites=[*map(measurements, SUITES)],
        catalog=rules.catalog.output.catalog,
    output:
        **{table: with_csv(f"cpu/{table}") for table in COMPARISONS},
    log:
        log_file("cpu_compare"),
    benchmark:
        timing_file("cpu_compare")
    localrule: True
    resources:
        **limits(mb=450, seconds=15),
    params:
        spec=spec(seed=CONFIG.seed, studied=list(STUDIED)),
    script:
        "../workflow/scripts/cpu_compare.py"
