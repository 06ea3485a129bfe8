"""Sampled call stacks: perf.data, the text of `perf script`, and what `corecast record` keeps."""
