// Finds the pixels whose centres lie in an outline or on it, a row at a time.
#pragma once

#include <string>
#include <vector>

#include "common/geometry/stencil.hpp"

namespace teravox {

/// Bounds one kind of work, so that no region can take more than seconds.
class Allowance {
 public:
  /// `what` is the plural of what is counted.
  Allowance(Index most, const char* what) : most_(most), what_(what) {}

  /// Call this before doing the work. It throws if that would pass the limit.
  void spend(Index count);

 private:
  Index most_;
  const char* what_;
  Index spent_ = 0;
};

/// A centre and two half axes, in pixels. The axes need not be at right angles.
struct PixelAxes {
  Point centre;
  Point along;
  Point across;

  [[nodiscard]] Point at(double first, double second) const {
    return centre + first * along + second * across;
  }
};

/// These return the pixels of a box, whatever its channels, and spend one for each row of an edge.
PixelRuns ellipse_runs(const PixelAxes& ellipse, const Box& box, Allowance& rows);
/// Where a polygon crosses itself, what is enclosed an odd number of times is inside.
PixelRuns polygon_runs(std::vector<Point> vertices, const Box& box, Allowance& rows);

}  // namespace teravox
