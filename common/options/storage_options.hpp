// Where a service keeps voxels, and what it may keep on disk.
#pragma once

#include <cstdint>
#include <string>

namespace teravox {

struct StorageOptions {
  enum class Mode : std::uint8_t { automatic, resident, streamed };
  Mode mode = Mode::automatic;
  std::string scratch = {};        ///< If this is empty, the temporary folder is used.
  std::string summary_cache = {};  ///< If this is empty, nothing is kept for the next opening.
};

}  // namespace teravox
