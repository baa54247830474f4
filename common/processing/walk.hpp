// The three shapes of work that makes one cube from another, and how each is cut into pieces. The
// server cuts work into rounds with these, and a client cuts its piece into chunks.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "common/geometry/box.hpp"

namespace teravox {

enum class Walk : std::uint8_t {
  by_voxel,     ///< Pieces follow each other in memory.
  by_spectrum,  ///< A piece has whole spectra.
  by_plane,     ///< A piece is a patch of sky in many channels, which can share work on the patch.
};

/// Returns the voxels of the input that a box of the output is made from.
using Needs = std::function<Box(const Box& output)>;

/// Cuts a box of the output so that neither a piece nor what it needs has over `most_voxels`, as
/// far as the walk allows.
std::vector<Box> cut_for_walk(Walk walk, const Box& box, const Needs& needs, Index most_voxels);

}  // namespace teravox
