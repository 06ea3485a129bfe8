"""Buying advice from all suites at once: `predict`, `plan` and `rank`."""
