# Slurm. Add your site's values on the command line:
#   --default-resources slurm_partition=NAME slurm_account=NAME
executor: slurm
jobs: 200
local-cores: 2
# Memory and time limits double on each retry.
retries: 2
latency-wait: 60
# Unlike the default, sacct, this also works where there is no accounting database.
slurm-status-command: squeue
