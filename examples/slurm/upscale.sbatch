#!/bin/sh
# Upscales a folder as a Slurm job array, each task taking its own fixed share:
#   sbatch --array=1-8 --gres=gpu:1 upscale.sbatch IN OUT [upscale's flags]
# SHARDS is needed only to run some tasks again: SHARDS=8 sbatch --array=3,5 ...
#SBATCH --job-name=upscale
#SBATCH --requeue
#SBATCH --open-mode=append
exec upscale --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_MAX}" "$@"
