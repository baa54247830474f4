// What the CPU's ray caster remembers of a brick from one frame to the next.
#pragma once

#include <array>
#include <cstdint>

#include "common/geometry/box.hpp"

namespace teravox {

/// Holds a brick's visible boxes. They do not overlap, and every sample of the brick that exceeds
/// the floor lies in one of them.
struct BrickBoxes {
  static constexpr Index steps_per_voxel = 8;
  static constexpr Index voxels_before = 2;

  /// Corners count steps, from the centre of a voxel that lies so far before the brick.
  struct Corners {
    std::array<std::uint8_t, 3> begin;
    std::array<std::uint8_t, 3> end;
  };

  float floor = blank;  ///< This is blank until the boxes have been found.
  std::uint8_t count = 0;
  std::array<Corners, 9> boxes{};  ///< So many fill a cache line.
};

}  // namespace teravox
