// The transport between the ranks of an MPI job.
#pragma once

#include <memory>

#include "common/transport/uplink.hpp"

namespace teravox {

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
/// A rank that is silent for `patience_s` ends the job. The transport is null if there is no other
/// rank.
MpiRank join_mpi_job(int ranks_per_node, double patience_s);

/// This is like join_mpi_job(), but every rank is a client. The first calls `join`, and passes the
/// messages between the server and the others. If that throws, so does this, on every rank.
MpiRank join_mpi_team(int ranks_per_node, const JoinServer& join);

}  // namespace teravox
