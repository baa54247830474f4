#!/usr/bin/env bash
# A Teravox service as a Slurm job. Adapt the #SBATCH lines to your cluster.
#   sbatch scripts/teravox.slurm /data [CUBE...]
# The URLs appear in the folder that it is submitted from, and the ssh command in its log.
#SBATCH --job-name=teravox
#SBATCH --nodes=2
#SBATCH --gpus-per-node=4
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=08:00:00
set -euo pipefail

root=${1:?give the folder that holds the cubes}
shift

# A client for each GPU, and on the first node the server too. Without GPUs, a client for each node.
per_node=${SLURM_GPUS_ON_NODE:-1}
mapfile -t nodes < <(scontrol show hostnames "$SLURM_JOB_NODELIST")
hosts=${nodes[0]}:$((per_node + 1))
for node in "${nodes[@]:1}"; do hosts+=,$node:$per_node; done

exec mpirun --bind-to none --oversubscribe --host "$hosts" -np $((${#nodes[@]} * per_node + 1)) \
  teravox-server --root "$root" --idle-timeout 30m \
  --url-file "teravox-$SLURM_JOB_ID.url" --guest-url-file "teravox-$SLURM_JOB_ID-guest.url" "$@"
