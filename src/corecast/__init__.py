"""Predict CPU performance from public benchmarks, and program phases from counter traces."""
