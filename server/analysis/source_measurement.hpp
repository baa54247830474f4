// Measures detections in the original cube.
#pragma once

#include <vector>

#include "common/statistics/pixel_weights.hpp"
#include "server/analysis/source_linking.hpp"
#include "server/cubes/placed_cube.hpp"

namespace teravox {

struct Source {
  Detection detection;
  Index voxels = 0;
  double sum = 0;
  float peak = -infinity;
  double weight = 0;  ///< The sum of the positive values.
  Point weighted;     ///< The sum of each positive value times its position.
  bool touches_blank = false;
  // These have an entry for each channel of the detection's box.
  std::vector<double> spectrum = {};
  std::vector<double> variances = {};
  /// These are the same, with each run weighted by the solid angle of its middle pixel.
  std::vector<double> weighted_spectrum = {};
  std::vector<double> weighted_variances = {};

  [[nodiscard]] Point centroid() const { return 1 / weight * weighted; }
  /// Returns the outermost places, in channels, where the spectrum reaches `fraction` of its peak.
  [[nodiscard]] std::pair<double, double> line_edges(double fraction) const;
};

std::vector<Source> measure(Job& job, const PlacedCube& placed, HoldingId mini_map,
                            const PixelWeights& weights, std::vector<Detection> detections);

}  // namespace teravox
