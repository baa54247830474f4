// What the CPU's ray caster remembers of a brick from one frame to the next.
#pragma once

#include <array>
#include <cstdint>

#include "common/geometry/box.hpp"

namespace teravox {

/// Holds a brick's visible boxes. They do not overlap, and every sample of the brick that exceeds
/// the floor lies in one of them.
struct BrickBoxes {
  /// Corners count half voxels, from the centre of the second voxel before the brick.
  struct Corners {
    std::array<std::uint8_t, 3> begin;
    std::array<std::uint8_t, 3> end;
  };

  float floor = blank;  ///< This is blank until the boxes have been found.
  std::uint8_t count = 0;
  std::array<Corners, 9> boxes{};  ///< So many fill a cache line.
};

}  // namespace teravox
