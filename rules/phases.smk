# In: each trace. Out: the tables under phases/, and the figures of phases.

DESCRIPTIONS = {
    name: f"<results>/phases/by_trace/{{trace}}/{name}.parquet"
    for name in ["quality", "phases", "signatures"]
}
PHASE_SUMMARIES = ["classifiers", "phases", "signatures", "predictors", "timing", "best"]


rule trace_samples:
    input:
        trace_source,
    output:
        samples="<results>/phases/by_trace/{trace}/samples.parquet",
        status="<results>/phases/by_trace/{trace}/status.parquet",
        manifest="<results>/sources/traces/{trace}.json",
    log:
        "<results>/logs/trace_samples/{trace}.log",
    benchmark:
        "<results>/benchmarks/trace_samples/{trace}.tsv"
    priority: 2
    resources:
        **limits(mb=1100, seconds=2),
    params:
        trace=lambda w: GROUPS.traces[w.trace],
        item=lambda w: GROUPS.fingerprinted(f"traces/{w.trace}")[0],
        code=code("trace_samples.py", ["corecast.readers.traces"]),
    script:
        "../workflow/scripts/trace_samples.py"


# A trace with labels of the user's also gets manual/labels.parquet.
rule classify_phases:
    input:
        samples=rules.trace_samples.output.samples,
        status=rules.trace_samples.output.status,
        example=lambda w: synthetic(PHASES.example_labels(w.trace)),
    output:
        **DESCRIPTIONS,
        labels=[
            f"<results>/phases/by_trace/{{trace}}/{name}/labels.parquet" for name in PHASES.fitted
        ],
    log:
        "<results>/logs/classify_phases/{trace}.log",
    benchmark:
        "<results>/benchmarks/classify_phases/{trace}.tsv"
    priority: 1
    resources:
        **limits(mb=250, seconds=6, per_input_mb=(15, 2)),
    params:
        trace=lambda w: GROUPS.traces[w.trace],
        classifiers=lambda w: PHASES.classifiers(w.trace),
        own_labels=lambda w: PHASES.own_labels(w.trace),
        phases=CONFIG.phases.phase_count,
        seed=CONFIG.seed,
        code=code("classify_phases.py", PHASES.classifier_modules),
    script:
        "../workflow/scripts/classify_phases.py"


# The labels come with the tables that describe them.
rule forecast_phases:
    input:
        **DESCRIPTIONS,
        samples=rules.trace_samples.output.samples,
    output:
        scores="<results>/phases/by_trace/{trace}/scores.parquet",
        figures=report(
            directory("<results>/figures/traces/{trace}"),
            patterns=["{name}.png"],
            category="Traces",
            subcategory="{trace}",
        ),
    log:
        "<results>/logs/forecast_phases/{trace}.log",
    benchmark:
        "<results>/benchmarks/forecast_phases/{trace}.tsv"
    resources:
        **limits(
            mb=300 + 0.02 * CONFIG.phases.max_windows,
            seconds=PHASES.seconds(),
            per_input_mb=(30, 20),
        ),
    params:
        trace=lambda w: GROUPS.traces[w.trace],
        predictors=PHASES.predictors,
        protocol=PHASES.protocol(),
        synthetic=CONFIG.synthetic,
        code=code("forecast_phases.py", PHASES.predictor_modules),
    script:
        "../workflow/scripts/forecast_phases.py"


rule trace_table:
    input:
        expand(rules.trace_samples.output.status, trace=GROUPS.traces),
    output:
        with_csv("<results>/phases/traces"),
    log:
        "<results>/logs/trace_table.log",
    benchmark:
        "<results>/benchmarks/trace_table.tsv"
    localrule: True
    resources:
        **limits(mb=200, seconds=1),
    params:
        code=code("trace_table.py"),
    script:
        "../workflow/scripts/trace_table.py"


rule phase_tables:
    input:
        **{table: expand(path, trace=GROUPS.traces) for table, path in DESCRIPTIONS.items()},
        scores=expand(rules.forecast_phases.output.scores, trace=GROUPS.traces),
    output:
        **{table: with_csv(f"<results>/phases/{table}") for table in PHASE_SUMMARIES},
    log:
        "<results>/logs/phase_tables.log",
    benchmark:
        "<results>/benchmarks/phase_tables.tsv"
    localrule: True
    resources:
        **limits(mb=200, seconds=2),
    params:
        predictors=PHASES.predictors,
        code=code("phase_tables.py"),
    script:
        "../workflow/scripts/phase_tables.py"


rule phase_figures:
    input:
        classifiers="<results>/phases/classifiers.parquet",
        predictors="<results>/phases/predictors.parquet",
    output:
        report(directory("<results>/figures/phases"), patterns=["{name}.png"], category="Phases"),
    log:
        "<results>/logs/phase_figures.log",
    benchmark:
        "<results>/benchmarks/phase_figures.tsv"
    localrule: True
    resources:
        **limits(mb=300, seconds=3),
    params:
        synthetic=CONFIG.synthetic,
        code=code("phase_figures.py"),
    script:
        "../workflow/scripts/phase_figures.py"


TRACE_DATA_TARGETS = with_csv("<results>/phases/traces") if GROUPS.traces else []
PHASE_TARGETS = TRACE_DATA_TARGETS and [
    *TRACE_DATA_TARGETS,
    *rules.phase_tables.output,
    "<results>/figures/phases",
    *(f"<results>/figures/traces/{trace}" for trace in GROUPS.traces),
]
