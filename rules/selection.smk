# In: a suite's measurements. Out: cpu/selection/SUITE.yaml, the best network, and the sweep's table.

SELECTION_TARGETS = [f"{OUT}/cpu/selection/{suite}.yaml" for suite in STUDIED]


rule selection_candidate:
    input:
        measurements("{suite}"),
    output:
        f"{OUT}/cpu/selection/candidates/{{suite}}/{{part}}.parquet",
    log:
        log_file("selection_candidate/{suite}/{part}"),
    benchmark:
        timing_file("selection_candidate/{suite}/{part}")
    resources:
        **limits(mb=900, seconds=120),
    params:
        spec=spec(**CPU.candidate()),
    script:
        "../workflow/scripts/selection_candidate.py"


rule selection_winner:
    input:
        suite=measurements("{suite}"),
        candidates=expand(
            rules.selection_candidate.output,
            part=range(CONFIG.cpu.selection.candidates),
            allow_missing=True,
        ),
    output:
        overlay=f"{OUT}/cpu/selection/{{suite}}.yaml",
        table=with_csv("cpu/selection/{suite}"),
    log:
        log_file("selection_winner/{suite}"),
    benchmark:
        timing_file("selection_winner/{suite}")
    localrule: True
    resources:
        **limits(mb=250, seconds=1),
    params:
        spec=spec(seed=CONFIG.seed),
    script:
        "../workflow/scripts/selection_winner.py"
