# In: the summary tables of both branches. Out: the CPU figures, and report.html.

CPU_FIGURES = [f"{OUT}/figures/cpu"] if STUDIED else []
CPU_TARGETS = [*CPU_DATA_TARGETS, *CPU_TABLES, *ADVICE_TABLES, *CPU_FIGURES]
STUDY_TARGETS = [*CPU_TARGETS, *ADVISOR, *PHASE_TARGETS]
WITH_TRACES = {
    "all": [f"{OUT}/report.html", *ADVISOR],
    "data": [*CPU_DATA_TARGETS, *TRACE_DATA_TARGETS],
    "phases": PHASE_TARGETS,
}
# A target's files, and last of all the check that every trace could be read.
CHECKED = {
    target: files + [f"{OUT}/checks/{target}"] * bool(GROUPS.traces)
    for target, files in WITH_TRACES.items()
}


rule cpu_figures:
    input:
        CPU_TABLES,
    output:
        report(directory(f"{OUT}/figures/cpu"), patterns=["{name}.png"], category="CPUs"),
    log:
        log_file("cpu_figures"),
    benchmark:
        timing_file("cpu_figures")
    resources:
        **limits(mb=400, seconds=15),
    params:
        spec=spec(synthetic=CONFIG.synthetic),
    script:
        "../workflow/scripts/cpu_figures.py"


rule report_page:
    input:
        CPU_TARGETS,
        PHASE_TARGETS,
        manifests=[f"{OUT}/sources/{group}.json" for group, items in GROUPS.items.items() if items],
    output:
        page=report(f"{OUT}/report.html", category="Findings"),
        findings=f"{OUT}/findings.txt",
    log:
        log_file("report_page"),
    benchmark:
        timing_file("report_page")
    localrule: True
    resources:
        **limits(mb=300, seconds=2),
    params:
        spec=spec(config=CONFIG.model_dump_json(), suites=STUDIED, traces=GROUPS.traces),
    script:
        "../workflow/scripts/report_page.py"


rule check_traces:
    input:
        lambda w: WITH_TRACES[w.target],
        traces=f"{OUT}/phases/traces.parquet",
    output:
        touch(f"{OUT}/checks/{{target}}"),
    log:
        log_file("check_traces/{target}"),
    benchmark:
        timing_file("check_traces/{target}")
    localrule: True
    resources:
        **limits(mb=100, seconds=1),
    params:
        spec=spec(),
    script:
        "../workflow/scripts/check_traces.py"
