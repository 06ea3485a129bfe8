"""The workload model, for CPUs and cloud instances alike. It needs NumPy alone to answer.

A *unit* is a CPU or an instance type, and a *machine* is a unit at some size. The log speed of
workload k on machine m is

    y[k, m] = level[k] + x[m] . theta[k] + noise

where x[m] holds the unit's latent traits and specifications (`features`). All known workloads are
fitted together (`fit`). A new workload's theta is drawn from near one of theirs (`prior`).
"""
