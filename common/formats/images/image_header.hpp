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
  std::string extensions;  ///< The tables of beams and of a tabulated axis, where there are such.
};

/// The first `image_axes` of `axes` are the image's. Any others keep their coordinates only, as a
/// plane through the sky must. An entry may be `no_axis`, for the caller to describe.
/// `spectral_type` converts the spectral axis, unless it is empty.
ImageHeader header_for(const CubeMetadata& cube, const Sampling& sampling,
                       const std::vector<int>& axes, int image_axes,
                       const std::string& spectral_type = "");

inline ImageHeader header_for(const CubeMetadata& cube, const Box& box) {
  return header_for(cube, Sampling::of(box), {x_axis, y_axis, z_axis}, 3);
}

}  // namespace teravox
