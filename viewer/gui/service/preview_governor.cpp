#include "viewer/gui/service/preview_governor.hpp"

#include <cmath>

namespace teravox::gui {

int PreviewQuality::step() const {
  return level < 2 ? 1 : static_cast<int>(std::lround(std::pow(1.4, level)));
}

PreviewQuality PreviewGovernor::choose(
    const std::function<double(PreviewQuality)>& predicted_s) const {
  PreviewQuality quality;
  // The margin is for drawing, and for the next view being slower.
  while (quality.level < PreviewQuality::coarsest_level &&
         correction_ * predicted_s(quality) > 0.85 * target_s)
    ++quality.level;
  return quality;
}

void PreviewGovernor::record(double predicted_s, double measured_s) {
  const double error = measured_s / (predicted_s * correction_);
  // A late frame counts at once, though one hiccup only so far. A very early one is mostly fixed
  // costs, which the model lacks, so it always brings a finer frame closer.
  correction_ *= measured_s > target_s
                     ? lesser(error, 8.0)
                     : lesser(std::sqrt(error), measured_s < target_s / 3 ? 0.9 : 1.0);
}

}  // namespace teravox::gui
