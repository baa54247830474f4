// Which voxels a mask lets through.
#pragma once

#include "common/base/host_device.hpp"

namespace teravox {

struct MaskRule {
  bool one_source = false;  ///< If set, only `source` counts. Otherwise every label but 0 does.
  float source = 0;

  /// A blank label admits nothing.
  [[nodiscard]] TERAVOX_HOST_DEVICE bool admits(float label) const {
    return admits_some(label, label);
  }
  /// Says whether any label from `min` to `max` could be admitted.
  [[nodiscard]] TERAVOX_HOST_DEVICE bool admits_some(float min, float max) const {
    return one_source ? min <= source && source <= max : min < 0 || max > 0;
  }
};

}  // namespace teravox
