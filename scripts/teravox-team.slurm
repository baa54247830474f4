#!/usr/bin/env bash
# A team of clients as a Slurm job. Adapt the #SBATCH lines to your cluster.
#   sbatch scripts/teravox-team.slurm JOIN_FILE [OPTION...]
# It replaces the team that the server of that file has. submit_team.sh submits it for --launch.
#SBATCH --job-name=teravox-team
#SBATCH --nodes=2
#SBATCH --gpus-per-node=4
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=04:00:00
set -euo pipefail

join_file=${1:?give the file that the server wrote for --join-file}
shift

# A client for each GPU. Without GPUs, a client for each node.
exec mpirun --bind-to none --map-by "ppr:${SLURM_GPUS_ON_NODE:-1}:node" --oversubscribe \
  teravox-server --join "$join_file" "$@"
