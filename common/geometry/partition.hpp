// The k-d partition of a cube among processing clients, which every rank computes for itself.
#pragma once

#include <vector>

#include "common/geometry/box.hpp"

namespace teravox {

/// Balanced for any client count. With more clients than voxels, some parts are empty.
class Partition {
 public:
  Partition(const Box& whole, int clients);

  [[nodiscard]] int clients() const { return static_cast<int>(parts_.size()); }

  /// The voxels that count as this client's. Parts are disjoint and cover the whole.
  [[nodiscard]] const Box& owned(int client) const {
    return parts_.at(static_cast<std::size_t>(client));
  }
  /// The part and its one-voxel halo, which interpolation needs and statistics leave out.
  [[nodiscard]] Box stored(int client) const;

  /// The clients in the order in which any ray of this direction meets their parts.
  [[nodiscard]] std::vector<int> front_to_back(Point direction) const;

 private:
  void divide(const Box& box, int first, int count);
  void visit(Point direction, int first, int count, std::vector<int>& order) const;

  Box whole_;
  std::vector<Box> parts_;
  std::vector<int> cut_axes_;  ///< Entry c is the axis of the cut between clients c - 1 and c.
};

}  // namespace teravox
