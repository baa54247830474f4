// The transport between the ranks of an MPI job.
#pragma once

#include <memory>

#include "common/transport/transport.hpp"

namespace teravox {

/// Says whether a launcher started this process as one of several ranks. Asking does not start MPI,
/// which takes a third of a second.
bool launched_with_peers();

/// A client's place on its node.
struct NodePlace {
  int index = 0;          ///< This numbers the client among those of its node.
  int sharing_cores = 1;  ///< This counts itself and the clients that may run on its cores.
};

struct MpiRank {
  /// Make, receive from and destroy this on the main thread: it is the only one to call MPI.
  /// Destroying it waits for the other ranks to do the same.
  std::unique_ptr<Transport> transport;
  NodePlace place;
};

/// A `ranks_per_node` above 0 overrides which clients count as one node.
MpiRank join_mpi_job(int ranks_per_node);

}  // namespace teravox
