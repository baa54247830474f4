// Opens the device to check, and times the best that it can do. teravox-gpu-check links the CUDA
// implementation. The one for the CPU lets the card bundle be tried without a card.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernels/api/device.hpp"

namespace teravox::gpu_check {

struct Job {
  std::string name;
  std::function<void()> run;  ///< It returns only when the work is done.
};

/// Throws with the cause if there is no such device.
std::unique_ptr<Device> open_device(int ordinal);

/// Returns jobs to compare the kernels' times with. `values` is in device memory. The first job
/// copies half of the values within the device, which moves as many bytes as reading them all.
std::vector<Job> baseline_jobs(Device& device, const float* values, Index count);

/// The copy goes in this many parts to one small target, because a cube may fill the device.
inline constexpr Index copied_parts = 8;

}  // namespace teravox::gpu_check
