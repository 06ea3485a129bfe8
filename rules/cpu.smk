# In: each suite's measurements. Out: the splits, predictions and summary tables under cpu/.

from corecast.cpu.models import MODELS
from corecast.cpu.study import ACROSS
from corecast.registry import module_of

WITHIN = [f"<results>/cpu/tasks/{case}/{{suite}}/{{suite}}" for case in CPU.cases]
BETWEEN = [f"<results>/cpu/tasks/{ACROSS}/{{suite}}/{{trained_on}}"]
BY_SUITE = ["composition", "generations", "workloads", "linear_weights"]
SCORES = ["accuracy", "summary", "ranking", "ranking_by_split", "agreement", "weight_sweep"]
SCORES += ["outliers", "skipped"]
COMPARISONS = ["footrule", "suite_ranks", "releases", *BY_SUITE]
CPU_TABLES = [f"<results>/cpu/{name}.parquet" for name in SCORES + COMPARISONS if STUDIED]


wildcard_constraints:
    trained_on="[^/]+",
    model="[a-z0-9_]+",


if WITHIN:

    rule cpu_predict:
        input:
            suite="<results>/data/suites/{suite}/measurements.parquet",
        output:
            predictions(WITHIN),
        log:
            "<results>/logs/cpu_predict/{suite}/{model}.{part}.log",
        benchmark:
            "<results>/benchmarks/cpu_predict/{suite}/{model}.{part}.tsv"
        priority: 1
        resources:
            **limits(mb=950, seconds=lambda w: CPU.seconds(CPU.cases, w.model)),
        params:
            cases=CPU.cases,
            splits=lambda w: CPU.splits(w.model),
            arguments=lambda w: CONFIG.cpu.settings_of(w.model).arguments(),
            jobs=lambda w: CPU.jobs(CPU.cases, w.model),
            code=code("cpu_predict.py", lambda w: [module_of(MODELS[w.model])]),
        script:
            "../workflow/scripts/cpu_predict.py"

    rule cpu_score:
        input:
            suite="<results>/data/suites/{suite}/measurements.parquet",
            predictions=predictions(WITHIN, CPU.parts(CPU.cases)),
        output:
            **scores(WITHIN),
        log:
            "<results>/logs/cpu_score/{suite}.log",
        benchmark:
            "<results>/benchmarks/cpu_score/{suite}.tsv"
        resources:
            **limits(mb=500, seconds=20),
        params:
            cases=CPU.cases,
            splits=CPU.splits(),
            code=code("cpu_score.py"),
        script:
            "../workflow/scripts/cpu_score.py"


rule cpu_predict_across:
    input:
        suite="<results>/data/suites/{suite}/measurements.parquet",
        trained_on="<results>/data/suites/{trained_on}/measurements.parquet",
    output:
        predictions(BETWEEN),
    log:
        "<results>/logs/cpu_predict_across/{suite}/{trained_on}/{model}.{part}.log",
    benchmark:
        "<results>/benchmarks/cpu_predict_across/{suite}/{trained_on}/{model}.{part}.tsv"
    priority: 1
    resources:
        **limits(mb=900, seconds=lambda w: CPU.seconds([ACROSS], w.model)),
    params:
        cases=[ACROSS],
        splits=lambda w: CPU.splits(w.model),
        arguments=lambda w: CONFIG.cpu.settings_of(w.model).arguments(),
        jobs=lambda w: CPU.jobs([ACROSS], w.model),
        code=code("cpu_predict.py", lambda w: [module_of(MODELS[w.model])]),
    script:
        "../workflow/scripts/cpu_predict.py"


rule cpu_score_across:
    input:
        suite="<results>/data/suites/{suite}/measurements.parquet",
        trained_on="<results>/data/suites/{trained_on}/measurements.parquet",
        predictions=predictions(BETWEEN, CPU.parts([ACROSS])),
    output:
        **scores(BETWEEN),
    log:
        "<results>/logs/cpu_score_across/{suite}/{trained_on}.log",
    benchmark:
        "<results>/benchmarks/cpu_score_across/{suite}/{trained_on}.tsv"
    resources:
        **limits(mb=500, seconds=10),
    params:
        cases=[ACROSS],
        splits=CPU.splits(),
        code=code("cpu_score.py"),
    script:
        "../workflow/scripts/cpu_score.py"


rule cpu_summary:
    input:
        **scores([f"<results>/cpu/tasks/{task}" for task in CPU.tasks()]),
        workloads=of_suites("workloads"),
    output:
        **{table: with_csv(f"<results>/cpu/{table}") for table in SCORES},
    log:
        "<results>/logs/cpu_summary.log",
    benchmark:
        "<results>/benchmarks/cpu_summary.tsv"
    localrule: True
    resources:
        **limits(mb=400, seconds=5),
    params:
        seed=CONFIG.seed,
        code=code("cpu_summary.py"),
    script:
        "../workflow/scripts/cpu_summary.py"


rule cpu_describe:
    input:
        "<results>/data/suites/{suite}/measurements.parquet",
    output:
        **{table: f"<results>/cpu/suites/{{suite}}/{table}.parquet" for table in BY_SUITE},
    log:
        "<results>/logs/cpu_describe/{suite}.log",
    benchmark:
        "<results>/benchmarks/cpu_describe/{suite}.tsv"
    localrule: True
    resources:
        **limits(mb=300, seconds=3),
    params:
        seed=CONFIG.seed,
        l1=CONFIG.cpu.lr.l1,
        code=code("cpu_describe.py"),
    script:
        "../workflow/scripts/cpu_describe.py"


rule cpu_compare:
    input:
        **{table: of_suites(table) for table in BY_SUITE},
        suites=MEASUREMENTS,
        catalog=rules.catalog.output.catalog,
    output:
        **{table: with_csv(f"<results>/cpu/{table}") for table in COMPARISONS},
    log:
        "<results>/logs/cpu_compare.log",
    benchmark:
        "<results>/benchmarks/cpu_compare.tsv"
    localrule: True
    resources:
        **limits(mb=450, seconds=15),
    params:
        seed=CONFIG.seed,
        studied=list(STUDIED),
        code=code("cpu_compare.py"),
    script:
        "../workflow/scripts/cpu_compare.py"
