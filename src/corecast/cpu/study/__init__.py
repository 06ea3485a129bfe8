"""The study of Wang et al.: splits, cases, accuracy, rankings and model selection."""

ACROSS = "cross_suite"
BY_WORKLOAD = ("new_workload", ACROSS)
"""The cases that hold out a workload. The others hold out CPUs."""
