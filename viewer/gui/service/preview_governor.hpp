// Chooses how coarse previews must be to keep up 20 frames a second.
#pragma once

#include <functional>

#include "common/base/host_device.hpp"

namespace teravox::gui {

/// Level 1 halves the picture's sides. Higher levels shrink it further, and skip rows and planes.
struct PreviewQuality {
  static constexpr int coarsest_level = 15;

  int level = 0;

  [[nodiscard]] int pixel_size() const { return level == 0 ? 1 : 2 + level / 4; }
  [[nodiscard]] int step() const;
};

/// The governor corrects the performance model by the measured times of previews, because the model
/// knows neither which voxels can be skipped nor who else is using the service.
class PreviewGovernor {
 public:
  static constexpr double target_s = 1.0 / 20;

  /// Returns the finest quality that is expected to arrive within `target_s`.
  [[nodiscard]] PreviewQuality choose(
      const std::function<double(PreviewQuality)>& predicted_s) const;
  void record(double predicted_s, double measured_s);

 private:
  double correction_ = 1;
};

}  // namespace teravox::gui
