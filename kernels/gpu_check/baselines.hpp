// What the card can do at best, to set the kernels' times against.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/base/host_device.hpp"

namespace teravox::gpu_check {

struct Job {
  std::string name;
  std::function<void()> run;  ///< Returns when the work is done.
};

/// Jobs on values in the current GPU's memory. The first copies half of them within the card, and
/// so moves as many bytes as one read of them all.
std::vector<Job> baseline_jobs(const float* values, Index count);

}  // namespace teravox::gpu_check
