// Lays the path of a position-velocity diagram, and the samples along and across it.
#pragma once

#include <optional>
#include <vector>

#include "common/protocol/operations/pv.pb.h"
#include "server/cubes/placed_cube.hpp"

namespace teravox {

struct PvPath {
  double length_pixels = 0;
  std::optional<double> length_deg;  ///< This is empty unless all of the path has sky coordinates.
  double width_pixels = 1;
  bool is_centred = false;  ///< If so, offsets are 0 in the middle, and not at the start.
  Index samples = 0;
  Index across = 1;
  std::vector<Point> points;  ///< Those across the path follow each other.
};

PvPath lay_pv_path(Job& job, const RequestedCube& requested, const wire::PvRequest& request);

/// Returns the vertices that the request gives by two ends, by a region or by a slit. The path is
/// straight among the pixels from each to the next, and no two that follow each other are the same.
std::vector<Point> pv_vertices(Job& job, const RequestedCube& requested,
                               const wire::PvRequest& request);

}  // namespace teravox
