"""Gaussian processes on log runtime, in NumPy and SciPy alone so that commands start quickly."""
