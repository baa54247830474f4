// A sample of a box's voxels that is the same whatever the partition.
#pragma once

#include <vector>

#include "common/geometry/box.hpp"

namespace teravox {

/// Returns the size of the sample that brackets a box's quantiles.
inline Index sample_size(const Box& box) {
  return clamped<Index>(box.volume() / 4096, 1 << 14, 1 << 18);
}

/// Picks one voxel, at a scrambled place, from each of `count` equal stretches of the box in
/// storage order, and returns those in `part`. A box of at most `count` voxels is taken whole.
std::vector<Voxel> sample_positions(const Box& box, Index count, const Box& part);

}  // namespace teravox
