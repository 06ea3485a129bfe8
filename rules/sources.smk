# In: the config's sources. Out: sources/GROUP.json, the manifest of each group's files.

from corecast.example import GENERATORS

EXAMPLES = GROUPS.named("example") + [f for t in GROUPS.traces for f in PHASES.example_labels(t)]
EXAMPLES = sorted(set(EXAMPLES))


rule example_files:
    output:
        synthetic(EXAMPLES),
    log:
        log_file("example_files"),
    benchmark:
        timing_file("example_files")
    localrule: True
    resources:
        **limits(mb=50, seconds=1),
    params:
        spec=spec(modules=GENERATORS.values(), files=EXAMPLES),
    script:
        "../workflow/scripts/example_files.py"


# The pages go to the cache, which is no rule's output, so a failed or forced job keeps them.
rule crawl:
    output:
        f"{OUT}/crawls/{{crawl}}.json",
    log:
        log_file("crawl/{crawl}"),
    benchmark:
        timing_file("crawl/{crawl}")
    localrule: True
    resources:
        **limits(mb=500, seconds=3600),
    params:
        spec=spec(lambda w: {"source": GROUPS.crawls[w.crawl]}, cache=CONFIG.cache),
    script:
        "../workflow/scripts/crawl.py"


# Users' files are not inputs: their content hashes are in the spec, so timestamps play no part.
rule gather:
    input:
        examples=lambda w: synthetic(GROUPS.named("example", w.group)),
        crawls=lambda w: expand(rules.crawl.output, crawl=GROUPS.named("crawl", w.group)),
    output:
        f"{OUT}/sources/{{group,(?!traces/).+}}.json",
    log:
        log_file("gather/{group}"),
    benchmark:
        timing_file("gather/{group}")
    priority: 2
    localrule: True
    resources:
        **limits(mb=100, seconds=2),
    params:
        spec=spec(lambda w: {"items": GROUPS.fingerprinted(w.group)}, cache=CONFIG.cache),
    script:
        "../workflow/scripts/gather.py"


# A trace on disk needs no job of its own here.
rule download_trace:
    output:
        DOWNLOADED_TRACE,
    log:
        log_file("download_trace/{trace}"),
    benchmark:
        timing_file("download_trace/{trace}")
    localrule: True
    resources:
        **limits(mb=50, seconds=1),
    params:
        spec=spec(lambda w: {"items": GROUPS.items[f"traces/{w.trace}"]}, cache=CONFIG.cache),
    script:
        "../workflow/scripts/gather.py"
