# In: the config's sources. Out: sources/GROUP.json, the manifest of each group's files.

from corecast.example import GENERATORS

EXAMPLES = GROUPS.named("example") + [f for t in GROUPS.traces for f in PHASES.example_labels(t)]
EXAMPLES = sorted(set(EXAMPLES))


rule example_files:
    output:
        synthetic(EXAMPLES),
    log:
        "<results>/logs/example_files.log",
    benchmark:
        "<results>/benchmarks/example_files.tsv"
    localrule: True
    resources:
        **limits(mb=50, seconds=1),
    params:
        files=EXAMPLES,
        code=code("example_files.py", GENERATORS.values()),
    script:
        "../workflow/scripts/example_files.py"


# The pages go to the cache, which is no rule's output, so a failed or forced job keeps them.
rule crawl:
    output:
        "<results>/crawls/{crawl}.json",
    log:
        "<results>/logs/crawl/{crawl}.log",
    benchmark:
        "<results>/benchmarks/crawl/{crawl}.tsv"
    localrule: True
    resources:
        **limits(mb=500, seconds=3600),
    params:
        source=lambda w: GROUPS.crawls[w.crawl],
        cache=verbatim(CONFIG.cache),
        code=code("crawl.py"),
    script:
        "../workflow/scripts/crawl.py"


# Users' files are not inputs: their content hashes are in the params, so timestamps play no part.
rule gather:
    input:
        examples=lambda w: synthetic(GROUPS.named("example", w.group)),
        crawls=lambda w: expand(rules.crawl.output, crawl=GROUPS.named("crawl", w.group)),
    output:
        "<results>/sources/{group,(?!traces/).+}.json",
    log:
        "<results>/logs/gather/{group}.log",
    benchmark:
        "<results>/benchmarks/gather/{group}.tsv"
    priority: 2
    localrule: True
    resources:
        **limits(mb=100, seconds=2),
    params:
        sources=lambda w: GROUPS.fingerprinted(w.group),
        cache=verbatim(CONFIG.cache),
        code=code("gather.py"),
    script:
        "../workflow/scripts/gather.py"


# A trace on disk needs no job of its own here.
rule download_trace:
    output:
        "<results>/phases/by_trace/{trace}/download.json",
    log:
        "<results>/logs/download_trace/{trace}.log",
    benchmark:
        "<results>/benchmarks/download_trace/{trace}.tsv"
    localrule: True
    resources:
        **limits(mb=50, seconds=1),
    params:
        sources=lambda w: GROUPS.items[f"traces/{w.trace}"],
        cache=verbatim(CONFIG.cache),
        code=code("gather.py"),
    script:
        "../workflow/scripts/gather.py"
