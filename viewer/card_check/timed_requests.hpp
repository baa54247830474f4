// The requests that the card check and the benchmark time.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/geometry/vec.hpp"
#include "common/protocol/cube.pb.h"
#include "viewer/connection/connection.hpp"

namespace teravox::bench {

struct Case {
  std::string name;
  std::function<void()> run;
  int requests = 1;                             ///< In one run. The time reported is their mean.
  std::shared_ptr<double> kernel_seconds = {};  ///< Of the last run, if the service tells it.
  bool needs_a_copy = false;  ///< Whether it takes as much memory again as the cube.
};

/// `other` is a second user's connection.
std::vector<Case> make_cases(Connection& connection, Connection& other, const wire::CubeRef& cube,
                             Voxel shape, int frame_pixels = 1000);

}  // namespace teravox::bench
