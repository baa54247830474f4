// The orthographic camera.
#pragma once

#include <utility>
#include "common/geometry/box.hpp"

namespace teravox {

/// These are unit vectors along the view, in the cube's axes after z is stretched by `z_scale`.
struct ViewBasis {
  Point right;
  Point up;
  Point forward;
};

struct Camera {
  double azimuth_deg = 0;
  double elevation_deg = 0;
  Point center;
  int width = 1000;
  int height = 1000;
  double scale = 1;    ///< A voxel's width on the sky covers this many pixels.
  double z_scale = 1;  ///< A channel is drawn as long as this many voxel widths.

  [[nodiscard]] ViewBasis basis() const;
  [[nodiscard]] Point stretch() const { return {1, 1, z_scale}; }

  /// Returns the direction that all rays share, in voxels per unit of stretched length.
  [[nodiscard]] Point ray_direction() const;
  /// Returns a point, in voxels, on the ray of a pixel. Pixels count from the lower left.
  [[nodiscard]] Point ray_origin(double px, double py) const;
};

/// Returns the distances at which a ray enters and leaves a box. If it misses, the first is larger.
std::pair<double, double> crossing(Point origin, Point direction, const Box& box);

Point middle_of(const Box& box);
/// Returns the stretch that makes z as long as the longer sky axis, or 1 for an image.
double default_z_scale(Voxel shape);
/// Returns the scale at which the stretched cube's diagonal fills the picture's shorter side.
double default_scale(Voxel shape, double z_scale, int width, int height);

}  // namespace teravox
