// The places that a spectrum is taken at: apertures on the sky, and lines of sight.
#pragma once

#include <vector>

#include "common/geometry/camera.hpp"
#include "common/protocol/operations/spectrum.pb.h"
#include "server/cubes/placed_cube.hpp"

namespace teravox {

struct Aperture {
  Box box;
  std::vector<Range> spans;  ///< This gives the range of x inside it for each y of the box.

  static Aperture filling(const Box& box) {
    return {box, std::vector(static_cast<std::size_t>(box.shape().y), box.along(x_axis))};
  }
};

/// Returns the voxels whose centres lie within the circle. Throws if there are none.
Aperture circle_in(Job& job, const RequestedCube& requested,
                   const wire::SpectrumRequest::Circle& circle);

/// Returns points on a pixel's ray within a box, near to far and at most a voxel apart. They
/// include its crossings of the voxel planes that it meets most often. Throws if it misses the box.
std::vector<Point> line_of_sight(const Camera& camera, double px, double py, const Box& box);

}  // namespace teravox
