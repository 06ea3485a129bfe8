"""The study of Wang et al.: splits, cases, accuracy, rankings and model selection."""

BY_WORKLOAD = ("new_workload", "cross_suite")
"""The cases that hold out a workload. The others hold out CPUs."""
