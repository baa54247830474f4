// The k-d partition of a cube among processing clients, which every rank computes for itself.
#pragma once

#include <utility>
#include <vector>

#include "common/geometry/box.hpp"
#include "common/geometry/coarsening.hpp"

namespace teravox {

/// A subtree is a run of consecutively numbered clients whose parts make up one box.
struct Subtree {
  int first = 0;
  int count = 0;
};

/// Returns the memory that is set aside beside a cube's voxels, for its brick summaries, a median's
/// candidates and the rays of frames.
constexpr Index working_bytes(Index voxel_bytes) { return voxel_bytes / 8; }

/// The parts are balanced for any client count. With more clients than voxels, some are empty.
class Partition {
 public:
  Partition(const Box& whole, int clients);

  /// Returns the same cuts in a reduced copy, each at the nearest face of a coarse voxel.
  [[nodiscard]] Partition coarsened(const Coarsening& coarsening) const;

  /// Returns the same cuts within a part of the whole, so each client keeps voxels that it has.
  [[nodiscard]] Partition cut_to(const Box& box) const;
  /// Returns the box that was first divided. Partitions that agree in this have the same cuts.
  [[nodiscard]] const Box& divided() const { return divided_; }

  [[nodiscard]] int clients() const { return static_cast<int>(parts_.size()); }

  [[nodiscard]] const Box& whole() const { return whole_; }
  /// Returns a client's part: the voxels that count as its own. Parts are disjoint and cover all.
  [[nodiscard]] const Box& owned(int client) const {
    return parts_.at(static_cast<std::size_t>(client));
  }
  /// The voxel must lie within the whole.
  [[nodiscard]] int owner_of(Voxel voxel) const;
  /// Returns the part with its one-voxel halo, which interpolation needs and statistics leave out.
  [[nodiscard]] Box stored(int client) const;

  /// Returns the memory that a client needs to store its voxels and to work on them.
  [[nodiscard]] Index bytes_needed(int client) const {
    const Index voxel_bytes = stored(client).volume() * Index{sizeof(float)};
    return voxel_bytes + working_bytes(voxel_bytes);
  }

  /// Returns the total over all the clients.
  [[nodiscard]] Index bytes_needed() const;
  /// Returns the clients in the order in which any ray of this direction meets their parts.
  [[nodiscard]] std::vector<int> front_to_back(Point direction) const {
    return front_to_back(direction, {0, clients()});
  }
  [[nodiscard]] std::vector<int> front_to_back(Point direction, Subtree clients) const;
  /// Splits a subtree of several clients into the half that such rays meet first, and the other.
  [[nodiscard]] std::pair<Subtree, Subtree> near_and_far(Point direction, Subtree clients) const;

 private:
  void divide(const Box& box, Subtree clients);

  Box whole_;
  Box divided_;
  std::vector<Box> parts_;
  std::vector<int> cut_axes_;  ///< Entry c is the axis of the cut between clients c - 1 and c.
};

}  // namespace teravox
