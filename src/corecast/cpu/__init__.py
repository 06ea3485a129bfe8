"""Which CPU? Data sets, models, their evaluation and buying advice."""

BY_WORKLOAD = ("new_workload", "cross_suite")
"""The cases that hold out a workload. The others hold out CPUs."""
