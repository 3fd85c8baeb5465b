# `snakemake --profile slurm`: every job in Apptainer, and all but the smallest through SLURM.
# Your account, partitions and GPU type go in the `cluster` section of the study's config.yaml.

executor: slurm
jobs: 50
local-cores: 2
software-deployment-method: [apptainer]
# Shows the node's GPU to the container. It does no harm where there is none.
apptainer-args: "--nv"

# With sacct, the plugin never notices a cancelled job. Leave job arrays off too: their tasks' states get mixed up.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 15
# Each retry asks for twice the memory and time.
retries: 2
keep-going: true
# Seconds for a shared file system to show a job's output on the login node.
latency-wait: 60
