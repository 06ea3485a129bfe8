"""Gaussian processes on log runtime, in NumPy and SciPy alone so that commands start quickly.

The notation is that of Rasmussen and Williams, Gaussian Processes for Machine Learning (2006), or
GPML. Shapes use n for machines, d for features, w for workloads and j for mixture components.

    features, kernel, regression, generations, suite    known workloads on any machine
    profiles, prior, prior_fit, posterior               a new workload, from a few measurements

The advisor has another mixture for a new workload. This one regresses on each machine's own results
in the known workloads, and is the better within a suite that has many. docs/results.md has both.
"""
