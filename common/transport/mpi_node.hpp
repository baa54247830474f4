// What the ranks of an MPI job learn of their nodes, and the memory that a node's clients share.
#pragma once

#include <mpi.h>

#include <span>
#include <vector>

#include "common/transport/mpi.hpp"

namespace teravox {

/// Throws unless an MPI call succeeded.
void check(int status);

class MpiNode {
 public:
  /// Every rank must make one, and close it before MPI ends.
  /// These are ranks of MPI, and the clients are those from `first_client` on.
  MpiNode(int rank, int ranks, int first_client);
  void close();

  [[nodiscard]] NodePlace place() const { return place_; }
  /// These two supply the functions of the same names in Transport.
  [[nodiscard]] const std::vector<int>& nodes() const { return nodes_; }
  [[nodiscard]] std::span<std::byte> node_buffer(int client) const { return buffers_.at(client); }

 private:
  void share_buffers(MPI_Comm node, const std::vector<int>& clients);

  NodePlace place_;
  std::vector<int> nodes_;
  MPI_Win node_buffer_ = MPI_WIN_NULL;
  std::vector<std::span<std::byte>> buffers_;
};

}  // namespace teravox
