// A weight for each pixel of the sky that changes smoothly, such as its solid angle.
#pragma once

#include <functional>
#include <vector>

#include "common/geometry/box.hpp"

namespace teravox {

/// Holds the weight at evenly spaced knots, and interpolates between them.
struct PixelWeights {
  Box pixels;  ///< The outer knots lie on the outer pixels of this box. Its z is not used.
  Index columns = 0;
  std::vector<double> knots;  ///< If there are none, every weight is 1.
  double error = 0;           ///< This is the largest error seen, over the largest weight.

  /// Adds knots until the error is under a millionth, or there would be a million of them.
  static PixelWeights sample(const Box& pixels,
                             const std::function<double(double x, double y)>& at);

  [[nodiscard]] bool are_all_one() const { return knots.empty(); }
  [[nodiscard]] double at(double x, double y) const;
  /// Returns the weights of a box's pixels, row by row.
  [[nodiscard]] std::vector<float> plane(const Box& box) const;
};

}  // namespace teravox
