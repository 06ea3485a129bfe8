"""The output of Linux perf."""
