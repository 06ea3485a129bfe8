# In: the manifest of each trace. Out: the tables under phases/, and the figures of phases.

from corecast.jobs.phase_plan import PhasePlan

try:
    PHASE_PLAN = PhasePlan(CONFIG, GROUPS.traces)
except InputError as error:
    raise WorkflowError(f"corecast: error: {error}") from None

BY_TRACE = f"{OUT}/phases/by_trace/{{trace}}"
PHASE_SUMMARIES = ["classifiers", "phases", "signatures", "predictors", "timing", "best"]


wildcard_constraints:
    classifier="[^/]+",
    batch="lstm|others",


rule trace_samples:
    input:
        f"{OUT}/sources/traces/{{trace}}.json",
    output:
        samples=f"{BY_TRACE}/samples.parquet",
        status=f"{BY_TRACE}/status.parquet",
    log:
        f"{LOGS}/trace_samples/{{trace}}.log",
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        spec=lambda wildcards: spec(
            "trace_samples",
            modules=["corecast.readers.traces"],
            resources=["event_aliases.csv"],
            trace=GROUPS.traces[wildcards.trace],
        ),
    script:
        "../workflow/scripts/trace_samples.py"


rule classify_phases:
    input:
        samples=f"{BY_TRACE}/samples.parquet",
        status=f"{BY_TRACE}/status.parquet",
        example_labels=lambda wildcards: [
            f"{OUT}/synthetic/{file}" for file in PHASE_PLAN.example_labels(**wildcards)
        ],
    output:
        labels=f"{BY_TRACE}/{{classifier}}/labels.parquet",
        quality=f"{BY_TRACE}/{{classifier}}/quality.parquet",
        phases=f"{BY_TRACE}/{{classifier}}/phases.parquet",
        signatures=f"{BY_TRACE}/{{classifier}}/signatures.parquet",
    log:
        f"{LOGS}/classify_phases/{{trace}}/{{classifier}}.log",
    threads: 1
    resources:
        mem_mb=with_input(600, 20),
        runtime=with_input(5, 0.05),
    params:
        spec=lambda wildcards: spec(
            "classify_phases", resources=["event_roles.csv"], **PHASE_PLAN.classify(**wildcards)
        ),
    script:
        "../workflow/scripts/classify_phases.py"


rule forecast_phases:
    input:
        samples=f"{BY_TRACE}/samples.parquet",
        labels=lambda wildcards: of_classifiers("labels", [wildcards.trace]),
    output:
        f"{BY_TRACE}/scores.{{batch}}.parquet",
    log:
        f"{LOGS}/forecast_phases/{{trace}}/{{batch}}.log",
    threads: 1
    resources:
        mem_mb=with_input(1200 + 0.04 * CONFIG.phases.max_windows, 20),
        runtime=with_input(60 if CONFIG.phases.tune else 20, 1),
    params:
        spec=lambda wildcards: spec("forecast_phases", **PHASE_PLAN.forecast(**wildcards)),
    script:
        "../workflow/scripts/forecast_phases.py"


rule forecast_cpi:
    input:
        f"{BY_TRACE}/samples.parquet",
    output:
        f"{BY_TRACE}/cpi_scores.parquet",
    log:
        f"{LOGS}/forecast_cpi/{{trace}}.log",
    threads: 1
    resources:
        mem_mb=with_input(400, 40),
        runtime=with_input(5, 0.1),
    params:
        spec=lambda wildcards: spec(
            "forecast_cpi", trace=GROUPS.traces[wildcards.trace], horizon=CONFIG.phases.horizon
        ),
    script:
        "../workflow/scripts/forecast_cpi.py"


rule trace_figures:
    input:
        samples=f"{BY_TRACE}/samples.parquet",
        labels=lambda wildcards: of_classifiers("labels", [wildcards.trace]),
        quality=lambda wildcards: of_classifiers("quality", [wildcards.trace]),
        phases=lambda wildcards: of_classifiers("phases", [wildcards.trace]),
        signatures=lambda wildcards: of_classifiers("signatures", [wildcards.trace]),
    output:
        report(
            directory(f"{OUT}/figures/traces/{{trace}}"),
            patterns=["{name}.png"],
            category="Traces",
            subcategory="{trace}",
        ),
    log:
        f"{LOGS}/trace_figures/{{trace}}.log",
    threads: 1
    resources:
        mem_mb=with_input(500, 20),
        runtime=growing(5),
    params:
        spec=spec("trace_figures", synthetic=CONFIG.synthetic),
    script:
        "../workflow/scripts/trace_figures.py"


rule trace_table:
    input:
        expand(f"{BY_TRACE}/status.parquet", trace=GROUPS.traces),
    output:
        with_csv("phases/traces"),
    log:
        f"{LOGS}/trace_table.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(300),
        runtime=growing(5),
    params:
        spec=spec("trace_table"),
    script:
        "../workflow/scripts/trace_table.py"


rule phase_tables:
    input:
        quality=of_classifiers("quality", GROUPS.traces),
        phases=of_classifiers("phases", GROUPS.traces),
        signatures=of_classifiers("signatures", GROUPS.traces),
        scores=expand(
            f"{BY_TRACE}/scores.{{batch}}.parquet", trace=GROUPS.traces, batch=PHASE_PLAN.batches
        ),
        cpi=expand(f"{BY_TRACE}/cpi_scores.parquet", trace=GROUPS.traces),
    output:
        **{table: with_csv(f"phases/{table}") for table in PHASE_SUMMARIES},
    log:
        f"{LOGS}/phase_tables.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(300),
        runtime=growing(5),
    params:
        spec=spec("phase_tables", predictors=PHASE_PLAN.predictors),
    script:
        "../workflow/scripts/phase_tables.py"


rule phase_figures:
    input:
        classifiers=f"{OUT}/phases/classifiers.parquet",
        predictors=f"{OUT}/phases/predictors.parquet",
    output:
        report(directory(f"{OUT}/figures/phases"), patterns=["{name}.png"], category="Phases"),
    log:
        f"{LOGS}/phase_figures.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(5),
    params:
        spec=spec("phase_figures", synthetic=CONFIG.synthetic),
    script:
        "../workflow/scripts/phase_figures.py"


TRACE_DATA_TARGETS = with_csv("phases/traces") if GROUPS.traces else []
PHASE_TARGETS = TRACE_DATA_TARGETS and [
    *TRACE_DATA_TARGETS,
    *rules.phase_tables.output,
    f"{OUT}/figures/phases",
    *expand(f"{OUT}/figures/traces/{{trace}}", trace=GROUPS.traces),
]
