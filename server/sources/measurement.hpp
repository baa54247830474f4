// Measures detections in the original cube.
#pragma once

#include <vector>

#include "common/sources/runs.hpp"
#include "common/statistics/pixel_weights.hpp"
#include "server/cubes/placed_cube.hpp"

namespace teravox {

struct Source {
  std::int32_t id = 0;
  Box box;
  Index voxels = 0;
  double sum = 0;
  float peak = -infinity;
  double weight = 0;  ///< The sum of the positive values.
  Point weighted;     ///< The sum of each positive value times its position.
  bool touches_blank = false;
  // These have an entry for each channel of the box.
  std::vector<double> spectrum = {};
  std::vector<double> variances = {};
  /// These are the same, with each run weighted by the solid angle of its middle pixel.
  std::vector<double> weighted_spectrum = {};
  std::vector<double> weighted_variances = {};

  double reliability = blank;
  // measure_shapes() sets these. Angles run anticlockwise from +y.
  double rms = blank;
  double major_axis = blank;
  double minor_axis = blank;
  double major_axis_deg = blank;
  double kinematic_axis_deg = blank;

  /// A source without a positive value, as a given mask may have, lies at the middle of its box.
  [[nodiscard]] Point centroid() const {
    return weight > 0 ? 1 / weight * weighted
                      : 0.5 * to_point(box.begin + box.end - Voxel{1, 1, 1});
  }
  /// Returns the outermost places, in channels, where the spectrum reaches `fraction` of its peak.
  [[nodiscard]] std::pair<double, double> line_edges(double fraction) const;
};

/// The runs have the labels from 1 to `count`, which become the sources' ids.
std::vector<Source> measure_sources(Job& job, const PlacedCube& placed, HoldingId mini_map,
                                    const PixelWeights& weights, const RunSet& runs, Index count);

}  // namespace teravox
