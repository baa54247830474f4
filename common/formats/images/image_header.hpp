// The header of an image that is made from a cube: its coordinates, unit and beam.
#pragma once

#include <string>
#include <vector>

#include "common/astro/cube_metadata.hpp"

namespace teravox {

/// Along each of the cube's axes, pixel p of an image lies at voxel first + p x step.
struct Sampling {
  Point first;
  Point step;
  Voxel count;

  static Sampling of(const Box& box) { return {to_point(box.begin), {1, 1, 1}, box.shape()}; }
};

struct ImageHeader {
  std::vector<Index> shape;
  HeaderCards cards;
  std::string extensions;  ///< These bytes hold the tables of beams and of a -TAB axis, if any.
};

/// The first `image_axes` entries of `axes` are the image's axes. Any others keep only their
/// coordinates, as a plane through the sky needs. An entry may be `no_axis`, which the caller then
/// describes. The spectral axis is converted to `spectral_type`, unless that is empty.
ImageHeader header_for(const CubeMetadata& cube, const Sampling& sampling,
                       const std::vector<int>& axes, int image_axes,
                       const std::string& spectral_type = "");

inline ImageHeader header_for(const CubeMetadata& cube, const Box& box) {
  return header_for(cube, Sampling::of(box), {x_axis, y_axis, z_axis}, 3);
}

}  // namespace teravox
