// The suite that holds every back end to the scalar reference. The tests, teravox-gpu-check and a
// GPU client's check at start all run it, so it needs no test framework.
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
  /// Whether it is small enough for every start. Together, those checks run every kernel.
  bool quick = false;
};

std::vector<Check> all_checks();

/// Runs the quick checks, and throws an Error that names the device and the failed one.
void self_check(Device& device);

}  // namespace teravox::conformance
