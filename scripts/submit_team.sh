#!/usr/bin/env bash
# Submits a team to Slurm, for the --launch of teravox-server. The arguments are those of sbatch.
#   submit_team.sh [SBATCH OPTION...] teravox-team.slurm JOIN_FILE
# It runs for as long as the job is queued or running, so the server submits no second one. When the
# server ends it, it cancels the job.
set -euo pipefail

job=
trap '[[ -z $job ]] || scancel --quiet "${job%%;*}"' EXIT
trap 'exit 143' TERM INT HUP

# The signal goes to the whole process group, and sbatch must live to give the job's number.
job=$(trap '' TERM INT HUP && sbatch --parsable "$@")
echo "Submitted the team as job $job" >&2

# A controller that does not answer says nothing about the job, unless it has forgotten it.
while state=$(squeue --noheader --jobs "${job%%;*}" --format %T 2>&1) || [[ $state != *"Invalid job id"* ]]; do
  [[ $state ]] || break
  sleep 10 &
  wait $!
done
echo "Job $job has left the queue" >&2
exit 1
