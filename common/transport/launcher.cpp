#include "common/transport/launcher.hpp"

#include <unistd.h>

#include <cstdlib>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace teravox {
namespace {

// NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment.
bool is_set(const char* name) { return std::getenv(name) != nullptr; }

Index number_in(const char* name) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment.
  const char* const text = std::getenv(name);
  return text == nullptr ? 0 : parse_integer(text).value_or(0);
}

std::string first_above(Index least, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (number_in(name) > least) return name;
  }
  return "";
}

}  // namespace

void Launch::refuse_to_run_alone() const {
  if (proof_of_peers.empty()) return;
  throw Error(
      proof_of_peers +
      " shows that a launcher started several ranks, but MPI has not joined them; use the "
      "mpirun of Teravox's own MPI, or srun --mpi=pmix, or start one process with --clients");
}

Launch find_launch() {
  for (const char* size : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (is_set(size)) return {number_in(size) > 1, first_above(1, {size})};
  }
  const std::string later_rank =
      first_above(0, {"PMIX_RANK", "PMI_RANK", "PALS_RANKID", "ALPS_APP_PE"});
  // An interactive shell in a Slurm step has a rank's variables, but no other rank would join it.
  const bool is_in_a_shell = is_set("SLURM_PTY_PORT");
  if (!is_in_a_shell && (is_set("PMIX_NAMESPACE") || is_set("PALS_RANKID") || is_set("PMI_RANK") ||
                         is_set("ALPS_APP_PE")))
    return {true, later_rank.empty() ? first_above(1, {"PALS_LOCAL_SIZE"}) : later_rank};
  if (number_in("SLURM_STEP_NUM_TASKS") <= 1) return {};
  // Only the task itself can join through Slurm's own PMI library.
  if (number_in("SLURM_TASK_PID") == ::getpid() && !is_in_a_shell)
    return {true, "SLURM_STEP_NUM_TASKS"};
  return {
      false, first_above(0, {"SLURM_PROCID"}),
      "SLURM_STEP_NUM_TASKS is set, but no launcher started this process, so it runs alone; for "
      "several ranks, use mpirun or srun --mpi=pmix"};
}

}  // namespace teravox
