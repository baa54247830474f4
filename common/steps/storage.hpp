// Where the clients keep a cube's voxels. The server decides this.
#pragma once

#include <cstdint>
#include <string>

#include "common/base/host_device.hpp"

namespace teravox {

enum class Tier : std::uint8_t {
  device,  ///< The cube is resident.
  host,    ///< It is streamed to a GPU from its host's memory.
  disk,    ///< It is streamed from its own file, or from a scratch file.
};

/// The sizes are for each client, and apply only to a streamed cube.
struct Storage {
  Tier tier = Tier::device;
  Index pin_voxels = 0;    ///< A step should hold at most this many voxels of the cube at a time.
  Index spare_voxels = 0;  ///< A step may keep this many values beside its pins.
  std::string scratch = {};

  [[nodiscard]] bool is_streamed() const { return tier != Tier::device; }
};

inline const char* storage_name(bool is_streamed) { return is_streamed ? "streamed" : "resident"; }

}  // namespace teravox
