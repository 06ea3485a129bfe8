# In: each trace. Out: the tables under phases/, and the figures of phases.

BY_TRACE = f"{OUT}/phases/by_trace/{{trace}}"
DESCRIPTIONS = {name: f"{BY_TRACE}/{name}.parquet" for name in ["quality", "phases", "signatures"]}
PHASE_SUMMARIES = ["classifiers", "phases", "signatures", "predictors", "timing", "best"]


rule trace_samples:
    input:
        trace_source,
    output:
        samples=f"{BY_TRACE}/samples.parquet",
        status=f"{BY_TRACE}/status.parquet",
        manifest=f"{OUT}/sources/traces/{{trace}}.json",
    log:
        log_file("trace_samples/{trace}"),
    benchmark:
        timing_file("trace_samples/{trace}")
    priority: 2
    resources:
        **limits(mb=1100, seconds=2),
    params:
        spec=spec(
            lambda w: {
                "trace": GROUPS.traces[w.trace],
                "item": GROUPS.fingerprinted(f"traces/{w.trace}")[0],
            },
            modules=["corecast.readers.traces"],
        ),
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
        labels=[f"{BY_TRACE}/{name}/labels.parquet" for name in PHASES.fitted],
    log:
        log_file("classify_phases/{trace}"),
    benchmark:
        timing_file("classify_phases/{trace}")
    priority: 1
    resources:
        **limits(mb=250, seconds=6, per_input_mb=(15, 2)),
    params:
        spec=spec(lambda w: PHASES.classify(w.trace)),
    script:
        "../workflow/scripts/classify_phases.py"


# The labels come with the tables that describe them.
rule forecast_phases:
    input:
        **DESCRIPTIONS,
        samples=rules.trace_samples.output.samples,
    output:
        scores=f"{BY_TRACE}/scores.parquet",
        figures=report(
            directory(f"{OUT}/figures/traces/{{trace}}"),
            patterns=["{name}.png"],
            category="Traces",
            subcategory="{trace}",
        ),
    log:
        log_file("forecast_phases/{trace}"),
    benchmark:
        timing_file("forecast_phases/{trace}")
    resources:
        **limits(
            mb=300 + 0.02 * CONFIG.phases.max_windows,
            seconds=PHASES.seconds(),
            per_input_mb=(30, 20),
        ),
    params:
        spec=spec(
            lambda w: {"trace": GROUPS.traces[w.trace]},
            synthetic=CONFIG.synthetic,
            **PHASES.forecast(),
        ),
    script:
        "../workflow/scripts/forecast_phases.py"


rule trace_table:
    input:
        expand(rules.trace_samples.output.status, trace=GROUPS.traces),
    output:
        with_csv("phases/traces"),
    log:
        log_file("trace_table"),
    benchmark:
        timing_file("trace_table")
    localrule: True
    resources:
        **limits(mb=200, seconds=1),
    params:
        spec=spec(),
    script:
        "../workflow/scripts/trace_table.py"


rule phase_tables:
    input:
        **{table: expand(path, trace=GROUPS.traces) for table, path in DESCRIPTIONS.items()},
        scores=expand(rules.forecast_phases.output.scores, trace=GROUPS.traces),
    output:
        **{table: with_csv(f"phases/{table}") for table in PHASE_SUMMARIES},
    log:
        log_file("phase_tables"),
    benchmark:
        timing_file("phase_tables")
    localrule: True
    resources:
        **limits(mb=200, seconds=2),
    params:
        spec=spec(predictors=PHASES.predictors),
    script:
        "../workflow/scripts/phase_tables.py"


rule phase_figures:
    input:
        classifiers=f"{OUT}/phases/classifiers.parquet",
        predictors=f"{OUT}/phases/predictors.parquet",
    output:
        report(directory(f"{OUT}/figures/phases"), patterns=["{name}.png"], category="Phases"),
    log:
        log_file("phase_figures"),
    benchmark:
        timing_file("phase_figures")
    localrule: True
    resources:
        **limits(mb=300, seconds=3),
    params:
        spec=spec(synthetic=CONFIG.synthetic),
    script:
        "../workflow/scripts/phase_figures.py"


TRACE_DATA_TARGETS = with_csv("phases/traces") if GROUPS.traces else []
PHASE_TARGETS = TRACE_DATA_TARGETS and [
    *TRACE_DATA_TARGETS,
    *rules.phase_tables.output,
    f"{OUT}/figures/phases",
    *(f"{OUT}/figures/traces/{trace}" for trace in GROUPS.traces),
]
