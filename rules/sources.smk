# In: the config's sources. Out: sources/GROUP.json, the manifest of each group's files.

from corecast.example import generator_of


rule example_file:
    output:
        f"{OUT}/synthetic/{{file}}",
    log:
        f"{LOGS}/example_file/{{file}}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(5),
    params:
        spec=lambda wildcards: spec("example_file", modules=[generator_of(wildcards.file)]),
    script:
        "../workflow/scripts/example_file.py"


# The pages go to the cache, which is no rule's output, so a failed or forced job keeps them.
rule crawl:
    output:
        f"{OUT}/crawls/{{crawl}}.json",
    log:
        f"{LOGS}/crawl/{{crawl}}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(14 * 24 * 60),
    params:
        spec=lambda wildcards: spec(
            "crawl", source=GROUPS.crawls[wildcards.crawl], cache=CONFIG.cache
        ),
    script:
        "../workflow/scripts/crawl.py"


# Users' files are not inputs: their content hashes are in the spec, so timestamps play no part.
rule gather:
    input:
        examples=lambda wildcards: [
            f"{OUT}/synthetic/{item['example']}"
            for item in GROUPS.items[wildcards.group]
            if "example" in item
        ],
        crawls=lambda wildcards: [
            f"{OUT}/crawls/{item['crawl']}.json"
            for item in GROUPS.items[wildcards.group]
            if "crawl" in item
        ],
    output:
        f"{OUT}/sources/{{group}}.json",
    log:
        f"{LOGS}/gather/{{group}}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(300),
        runtime=growing(60),
    params:
        spec=lambda wildcards: spec(
            "gather", items=GROUPS.fingerprinted(wildcards.group), cache=CONFIG.cache
        ),
    script:
        "../workflow/scripts/gather.py"
