# corecast: which CPU, and what next? Without a config, this runs the synthetic example.

from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/sources.smk"
include: "rules/datasets.smk"
include: "rules/cpu.smk"
include: "rules/selection.smk"
include: "rules/phases.smk"


rule all:
    default_target: True
    input:
        CPU_DATA_TARGETS,
        CPU_TABLES,
        PHASE_TARGETS,


rule data:
    input:
        CPU_DATA_TARGETS,
        TRACE_DATA_TARGETS,


rule cpu:
    input:
        CPU_DATA_TARGETS,
        CPU_TABLES,


rule model_selection:
    input:
        SELECTION_TARGETS,


rule phases:
    input:
        PHASE_TARGETS,
