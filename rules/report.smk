# In: the summary tables of both branches. Out: the CPU figures, and report.html.

CPU_FIGURES = ["<results>/figures/cpu"] if STUDIED else []
CPU_TARGETS = [*CPU_DATA_TARGETS, *CPU_TABLES, *ADVICE_TABLES, *CPU_FIGURES]
STUDY_TARGETS = {path.replace("<results>", OUT) for path in CPU_TARGETS + ADVISOR + PHASE_TARGETS}
WITH_TRACES = {
    "all": ["<results>/report.html", *ADVISOR],
    "data": [*CPU_DATA_TARGETS, *TRACE_DATA_TARGETS],
    "phases": PHASE_TARGETS,
}
# A target's files, and last of all the check that every trace could be read.
CHECKED = {
    target: files + [f"<results>/checks/{target}"] * bool(GROUPS.traces)
    for target, files in WITH_TRACES.items()
}


rule cpu_figures:
    input:
        CPU_TABLES,
    output:
        report(directory("<results>/figures/cpu"), patterns=["{name}.png"], category="CPUs"),
    log:
        "<results>/logs/cpu_figures.log",
    benchmark:
        "<results>/benchmarks/cpu_figures.tsv"
    resources:
        **limits(mb=400, seconds=15),
    params:
        synthetic=CONFIG.synthetic,
        code=code("cpu_figures.py"),
    script:
        "../workflow/scripts/cpu_figures.py"


rule report_page:
    input:
        CPU_TARGETS,
        PHASE_TARGETS,
        manifests=[
            f"<results>/sources/{group}.json" for group, items in GROUPS.items.items() if items
        ],
    output:
        page=report("<results>/report.html", category="Findings"),
        findings="<results>/findings.txt",
    log:
        "<results>/logs/report_page.log",
    benchmark:
        "<results>/benchmarks/report_page.tsv"
    localrule: True
    resources:
        **limits(mb=300, seconds=2),
    params:
        config=verbatim(CONFIG.model_dump_json()),
        suites=STUDIED,
        traces=GROUPS.traces,
        code=code("report_page.py"),
    script:
        "../workflow/scripts/report_page.py"


rule check_traces:
    input:
        lambda w: WITH_TRACES[w.target],
        traces="<results>/phases/traces.parquet",
    output:
        touch("<results>/checks/{target}"),
    log:
        "<results>/logs/check_traces/{target}.log",
    benchmark:
        "<results>/benchmarks/check_traces/{target}.tsv"
    localrule: True
    resources:
        **limits(mb=100, seconds=1),
    params:
        code=code("check_traces.py"),
    script:
        "../workflow/scripts/check_traces.py"
