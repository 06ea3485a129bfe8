# In: each trace. Out: the tables under phases/, and the figures of phases.

BY_TRACE = f"{OUT}/phases/by_trace/{{trace}}"
DESCRIPTIONS = ["quality", "phases", "signatures"]
PHASE_SUMMARIES = ["classifiers", "phases", "signatures", "predictors", "timing", "best"]


wildcard_constraints:
    batch="lstm|others",


def trace_item(wildcards):
    return GROUPS.fingerprinted(f"traces/{wildcards.trace}")[0]


def labels_of(wildcards):
    folder = BY_TRACE.format(trace=wildcards.trace)
    return [f"{folder}/{name}/labels.parquet" for name in PHASES.classifiers(wildcards.trace)]


def described(table, traces):
    """Where `label_phases` and `classify_phases` store a table."""
    parts = [
        (trace, part) for trace in traces for part in ["manual/"] * (trace in PHASES.labels) + [""]
    ]
    return [f"{BY_TRACE.format(trace=trace)}/{part}{table}.parquet" for trace, part in parts]


rule trace_samples:
    input:
        example=lambda w: synthetic(GROUPS.named("example", f"traces/{w.trace}")),
        download=lambda w: expand(rules.download_trace.output, trace=w.trace)
        * len(GROUPS.named("url", f"traces/{w.trace}")),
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
            lambda w: {"trace": GROUPS.traces[w.trace], "item": trace_item(w)},
            modules=["corecast.readers.traces"],
        ),
    script:
        "../workflow/scripts/trace_samples.py"


rule classify_phases:
    input:
        samples=rules.trace_samples.output.samples,
    output:
        **{table: f"{BY_TRACE}/{table}.parquet" for table in DESCRIPTIONS},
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


rule label_phases:
    input:
        samples=rules.trace_samples.output.samples,
        status=rules.trace_samples.output.status,
        example=lambda w: synthetic(PHASES.example_labels(w.trace)),
    output:
        **{table: f"{BY_TRACE}/manual/{table}.parquet" for table in DESCRIPTIONS},
        labels=[f"{BY_TRACE}/manual/labels.parquet"],
    log:
        log_file("label_phases/{trace}"),
    benchmark:
        timing_file("label_phases/{trace}")
    resources:
        **limits(mb=200, seconds=1, per_input_mb=(15, 0.5)),
    params:
        spec=spec(lambda w: PHASES.label(w.trace)),
    script:
        "../workflow/scripts/classify_phases.py"


rule forecast_phases:
    input:
        samples=rules.trace_samples.output.samples,
        labels=labels_of,
    output:
        f"{BY_TRACE}/scores.{{batch}}.parquet",
    log:
        log_file("forecast_phases/{trace}/{batch}"),
    benchmark:
        timing_file("forecast_phases/{trace}/{batch}")
    resources:
        **limits(
            mb=600 + 0.02 * CONFIG.phases.max_windows,
            seconds=lambda w: PHASES.seconds(w.batch),
            per_input_mb=(30, 20),
        ),
    params:
        spec=spec(lambda w: PHASES.forecast(w.trace, w.batch)),
    script:
        "../workflow/scripts/forecast_phases.py"


rule trace_figures:
    input:
        **{table: lambda w, table=table: described(table, [w.trace]) for table in DESCRIPTIONS},
        samples=rules.trace_samples.output.samples,
        labels=labels_of,
    output:
        report(
            directory(f"{OUT}/figures/traces/{{trace}}"),
            patterns=["{name}.png"],
            category="Traces",
            subcategory="{trace}",
        ),
    log:
        log_file("trace_figures/{trace}"),
    benchmark:
        timing_file("trace_figures/{trace}")
    resources:
        **limits(mb=250, seconds=3, per_input_mb=(15, 0.5)),
    params:
        spec=spec(synthetic=CONFIG.synthetic),
    script:
        "../workflow/scripts/trace_figures.py"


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
        **{table: described(table, GROUPS.traces) for table in DESCRIPTIONS},
        scores=expand(rules.forecast_phases.output, trace=GROUPS.traces, batch=PHASES.batches),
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
