// The suite that compares every back end with the scalar reference. It uses no test framework,
// because teravox-gpu-check and a starting GPU client run it as well as the tests.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernels/api/device_buffer.hpp"

namespace teravox::conformance {

struct Check {
  std::string name;
  /// Throws an Error that describes the first difference.
  std::function<void(Device&)> run;
  /// A quick check is small enough for every start-up. Together, the quick checks run every kernel.
  bool quick = false;
};

std::vector<Check> all_checks();

/// Runs the quick checks. If one fails, it throws an Error that names the check and the device.
void self_check(Device& device);

}  // namespace teravox::conformance
