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
  int requests = 1;                             ///< A run makes this many. Their mean is reported.
  std::shared_ptr<double> kernel_seconds = {};  ///< The last run's time, if the service gives it.
  bool needs_a_copy = false;  ///< If so, it needs memory for a second copy of the cube.
};

/// `other` is a second user's connection.
std::vector<Case> make_cases(Connection& connection, Connection& other, const wire::CubeRef& cube,
                             Voxel shape, int frame_pixels = 1000);

}  // namespace teravox::bench
