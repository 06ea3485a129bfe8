# In: the summary tables of both branches. Out: the CPU figures, and report.html.

from corecast.paths import PACKAGE
from corecast.sources.manifest import file_digest

CPU_FIGURES = [f"{OUT}/figures/cpu"] if STUDIED else []
CPU_TARGETS = [*CPU_DATA_TARGETS, *CPU_TABLES, *ADVICE_TABLES, *CPU_FIGURES]


rule cpu_figures:
    input:
        CPU_TABLES,
    output:
        report(directory(f"{OUT}/figures/cpu"), patterns=["{name}.png"], category="CPUs"),
    log:
        f"{LOGS}/cpu_figures.log",
    threads: 1
    resources:
        mem_mb=growing(800),
        runtime=growing(10),
    params:
        spec=spec("cpu_figures", synthetic=CONFIG.synthetic),
    script:
        "../workflow/scripts/cpu_figures.py"


rule report_page:
    input:
        CPU_TARGETS,
        PHASE_TARGETS,
        manifests=[f"{OUT}/sources/{group}.json" for group, items in GROUPS.items.items() if items],
    output:
        report(f"{OUT}/report.html", category="Findings"),
    log:
        f"{LOGS}/report_page.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(600),
        runtime=growing(5),
    params:
        # A function, since Snakemake would take braces in the config for wildcards.
        spec=lambda wildcards: spec(
            "report_page",
            config=CONFIG.model_dump_json(),
            suites=STUDIED,
            traces=GROUPS.traces,
            template=file_digest(PACKAGE / "report/templates/report.html"),
        ),
    script:
        "../workflow/scripts/report_page.py"
