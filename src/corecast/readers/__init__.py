"""Bytes to tidy tables. `registry.read_file` is the way in."""
