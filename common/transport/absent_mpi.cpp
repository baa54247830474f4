// Stands in for MPI in a build without it.

#include "common/base/error.hpp"
#include "common/transport/launcher.hpp"
#include "common/transport/mpi.hpp"

namespace teravox {

MpiRank join_mpi_job(int /*ranks_per_node*/, double /*patience_s*/) {
  if (find_launch().proof_of_peers.empty()) return {};
  throw Error(
      "this build has no MPI; start it without a launcher and give --clients, or build it "
      "with -DTERAVOX_MPI=ON");
}

MpiRank join_mpi_team(int ranks_per_node, const JoinServer& /*join*/) {
  return join_mpi_job(ranks_per_node, 0);
}

}  // namespace teravox
