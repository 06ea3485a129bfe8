# Any scheduler with a submit command. The one here is for PBS; docs/clusters.md has those for SGE
# and LSF. Replace it with --cluster-generic-submit-cmd.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  qsub -V -l select=1:ncpus={threads}:mem={resources.mem_mb}mb
  -l walltime=$(({resources.runtime} * 60))
# These two work with PBS, SGE, LSF and Slurm.
cluster-generic-status-cmd: corecast-job-status
cluster-generic-cancel-cmd: corecast-job-cancel
jobs: 200
local-cores: 2
# Memory and time limits double on each retry.
retries: 2
latency-wait: 60
