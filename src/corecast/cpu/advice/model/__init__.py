"""The workload model, for CPUs and cloud instances alike. It needs NumPy alone to answer.

A *product* is a CPU, or a host that a cloud cuts into instances, and a *machine* is a product at
some size. The log speed of workload k on machine m is

    y[k, m] = intercept[k] + x[m] . theta[k] + quirk[k, m] + noise

where x[m] holds the product's latent traits and specifications (`features`). All known workloads
and the traits are fitted together (`fit`). A new workload's theta is drawn from near one of theirs
(`prior`, `posterior`), and `planning` says where to measure it. Shapes use K for known workloads,
d for features and n for machines.

docs/methods.md says on which data the constants were chosen.
"""
