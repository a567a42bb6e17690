#!/usr/bin/env bash
# Workers for a run that trains elsewhere. Credentials come from the environment of sbatch:
#     sbatch deploy/workers.sbatch /path/to/bin/vibria tls://HOST NAME
# Each has a GPU, as a resnet needs. A sparse net needs none: add --gpus=0 before this file's name.
#SBATCH --job-name=vibria-worker
#SBATCH --array=1-10
#SBATCH --gpus=1
#SBATCH --cpus-per-task=16
#SBATCH --mem-per-cpu=2G
#SBATCH --time=24:00:00
#SBATCH --requeue
set -euo pipefail

exec "${1:?the binary}" worker --nats "${2:?the URL}" --run "${3:?the run}" --threads "$SLURM_CPUS_PER_TASK"
