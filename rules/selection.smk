# In: a suite's measurements. Out: cpu/selection/SUITE.yaml, the best network, and the sweep's table.

SELECTION_TARGETS = [f"{OUT}/cpu/selection/{suite}.yaml" for suite in STUDIED]


rule selection_candidate:
    input:
        measurements("{suite}"),
    output:
        f"{OUT}/cpu/selection/candidates/{{suite}}/{{part}}.parquet",
    log:
        f"{LOGS}/selection_candidate/{{suite}}/{{part}}.log",
    threads: 1
    resources:
        mem_mb=growing(1500),
        runtime=growing(15),
    params:
        spec=lambda _: CPU.candidate(),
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
        f"{LOGS}/selection_winner/{{suite}}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(5),
    params:
        spec=spec("selection_winner", seed=CONFIG.seed),
    script:
        "../workflow/scripts/selection_winner.py"
