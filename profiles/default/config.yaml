# Picked up on every run, and stronger than --profile, so resources stay out of it.

# One progress bar, remarks and errors, in place of a paragraph for each job.
logger: [corecast]
# Compare content, not timestamps, for intermediate files up to 10 GB.
max-checksum-file-size: 10000000000
# A job that was killed is run again instead of stopping the workflow.
rerun-incomplete: true
# The workflow holds a lock of its own, which a kill cannot leave behind.
nolock: true
# All jobs take one core, so solving an integer program for each choice of jobs gains nothing.
scheduler: greedy
# All but source-cache, which Snakemake would keep in the home folder. That may be read-only.
shared-fs-usage:
  - input-output
  - persistence
  - software-deployment
  - software-deployment-cache
  - sources
  - storage-local-copies
