# corecast: which CPU, and what next? Without a config, this runs the synthetic example.

from snakemake.utils import min_version

min_version("9.22")


include: "rules/common.smk"
include: "rules/sources.smk"
include: "rules/cloud.smk"
include: "rules/datasets.smk"
include: "rules/cpu.smk"
include: "rules/selection.smk"
include: "rules/advice.smk"
include: "rules/phases.smk"
include: "rules/report.smk"
include: "rules/patches.smk"
include: "rules/run.smk"


rule all:
    default_target: True
    input:
        CHECKED["all"],


rule data:
    input:
        CHECKED["data"],


rule cpu:
    input:
        CPU_TARGETS,
        ADVISOR,


rule phases:
    input:
        CHECKED["phases"],


rule advisor:
    input:
        ADVISOR,


rule model_selection:
    input:
        SELECTION_TARGETS,
