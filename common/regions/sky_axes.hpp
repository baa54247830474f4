// Directions on the sky as unit vectors, and the axes of a shape that lies there.
#pragma once

#include "common/astro/sky_frames.hpp"
#include "common/geometry/vec.hpp"

namespace teravox {

Point direction_of(SkyPosition position);
SkyPosition position_of(Point direction);
/// Returns the angle between two directions, in radians.
double angle_between(Point a, Point b);

/// All that lies within an angle of a direction.
struct SkyCap {
  Point centre;
  double radius_rad = 0;

  [[nodiscard]] bool meets(const SkyCap& other) const {
    return angle_between(centre, other.centre) <= radius_rad + other.radius_rad;
  }
};

/// A direction, and two at right angles to it. The second follows the first as north follows west.
struct SkyAxes {
  Point centre;
  Point first;
  Point second;

  /// The first axis points from the centre toward another direction.
  static SkyAxes toward(Point centre, Point other);
  /// The first axis is turned from west through north. The centre and those two are of the frame
  /// that `change` starts from, and the result is in the frame that it leads to.
  static SkyAxes turned(SkyPosition centre, double angle_deg, const FrameChange& change);

  /// Returns the end of a great arc from the centre, whose length has these parts along the axes.
  [[nodiscard]] Point offset_by(double first_deg, double second_deg) const;
};

}  // namespace teravox
