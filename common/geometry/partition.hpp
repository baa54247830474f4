// The k-d partition of a cube among processing clients, which every rank computes for itself.
#pragma once

#include <utility>
#include <vector>

#include "common/geometry/box.hpp"

namespace teravox {

/// Clients with consecutive numbers, whose parts make up one box.
struct Subtree {
  int first = 0;
  int count = 0;
};

/// The memory that is set aside beside a cube's voxels, for its brick summaries, a median's
/// candidates and the rays of frames.
constexpr Index working_bytes(Index voxel_bytes) { return voxel_bytes / 8; }

/// Balanced for any client count. With more clients than voxels, some parts are empty.
class Partition {
 public:
  Partition(const Box& whole, int clients);

  [[nodiscard]] int clients() const { return static_cast<int>(parts_.size()); }

  [[nodiscard]] const Box& whole() const { return whole_; }
  /// The voxels that count as this client's. Parts are disjoint and cover the whole.
  [[nodiscard]] const Box& owned(int client) const {
    return parts_.at(static_cast<std::size_t>(client));
  }
  /// The part and its one-voxel halo, which interpolation needs and statistics leave out.
  [[nodiscard]] Box stored(int client) const;

  /// The memory for those voxels, and to work on them.
  [[nodiscard]] Index bytes_needed(int client) const {
    const Index voxel_bytes = stored(client).volume() * Index{sizeof(float)};
    return voxel_bytes + working_bytes(voxel_bytes);
  }

  /// The same for all the clients together.
  [[nodiscard]] Index bytes_needed() const;
  /// The clients in the order in which any ray of this direction meets their parts.
  [[nodiscard]] std::vector<int> front_to_back(Point direction) const {
    return front_to_back(direction, {0, clients()});
  }
  [[nodiscard]] std::vector<int> front_to_back(Point direction, Subtree clients) const;
  /// The halves of a subtree of several clients, in that order.
  [[nodiscard]] std::pair<Subtree, Subtree> near_and_far(Point direction, Subtree clients) const;

 private:
  void divide(const Box& box, Subtree clients);

  Box whole_;
  std::vector<Box> parts_;
  std::vector<int> cut_axes_;  ///< Entry c is the axis of the cut between clients c - 1 and c.
};

}  // namespace teravox
