// The device that is checked, and what it can do at best. teravox-gpu-check links the CUDA form of
// this. Its twin for the CPU lets the card bundle be tried without a card.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernels/api/device.hpp"

namespace teravox::gpu_check {

struct Job {
  std::string name;
  std::function<void()> run;  ///< Returns when the work is done.
};

/// Throws with the cause if there is no such device.
std::unique_ptr<Device> open_device(int ordinal);

/// Jobs to set the kernels' times against, on values in the device's memory. The first copies half
/// of them within the device, and so moves as many bytes as one read of them all.
std::vector<Job> baseline_jobs(Device& device, const float* values, Index count);

/// That half is copied in so many parts, each to the same place, since a cube may fill the device.
inline constexpr Index copied_parts = 8;

}  // namespace teravox::gpu_check
