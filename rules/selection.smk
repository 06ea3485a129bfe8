# In: a suite's measurements. Out: cpu/selection/SUITE.yaml, the best network, and the sweep's table.

SELECTION_TARGETS = [f"<results>/cpu/selection/{suite}.yaml" for suite in STUDIED]


rule selection_candidate:
    input:
        "<results>/data/suites/{suite}/measurements.parquet",
    output:
        "<results>/cpu/selection/candidates/{suite}/{part}.parquet",
    log:
        "<results>/logs/selection_candidate/{suite}/{part}.log",
    benchmark:
        "<results>/benchmarks/selection_candidate/{suite}/{part}.tsv"
    resources:
        **limits(mb=900, seconds=120),
    params:
        grid=CONFIG.cpu.selection.model_dump(exclude={"candidates"}),
        current=CONFIG.cpu.dnn.arguments(),
        seed=CONFIG.seed,
        code=code("selection_candidate.py"),
    script:
        "../workflow/scripts/selection_candidate.py"


rule selection_winner:
    input:
        suite="<results>/data/suites/{suite}/measurements.parquet",
        candidates=expand(
            rules.selection_candidate.output,
            part=range(CONFIG.cpu.selection.candidates),
            allow_missing=True,
        ),
    output:
        overlay="<results>/cpu/selection/{suite}.yaml",
        table=with_csv("<results>/cpu/selection/{suite}"),
    log:
        "<results>/logs/selection_winner/{suite}.log",
    benchmark:
        "<results>/benchmarks/selection_winner/{suite}.tsv"
    localrule: True
    resources:
        **limits(mb=250, seconds=1),
    params:
        seed=CONFIG.seed,
        code=code("selection_winner.py"),
    script:
        "../workflow/scripts/selection_winner.py"
