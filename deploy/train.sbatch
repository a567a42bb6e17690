#!/usr/bin/env bash
# A trainer on a GPU node. After the binary come the arguments of train; with --nats, workers can join it:
#     sbatch deploy/train.sbatch /path/to/bin/vibria cescacs --run /shared/runs/NAME --time 23h --nats tls://HOST
# Slurm stops it with SIGTERM, on which it saves. A requeued job resumes the run.
#SBATCH --job-name=vibria-train
#SBATCH --gpus=1
#SBATCH --cpus-per-task=16
#SBATCH --mem-per-cpu=2G
#SBATCH --time=24:00:00
#SBATCH --signal=B:TERM@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

binary=${1:?the binary}
shift
exec "$binary" train --threads "$SLURM_CPUS_PER_TASK" "$@"
