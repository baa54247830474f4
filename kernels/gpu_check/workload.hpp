// A large cube of noise on a device, and a job for each kernel to time on it.
#pragma once

#include "kernels/api/device_buffer.hpp"
#include "kernels/api/rendering.hpp"
#include "kernels/gpu_check/backend.hpp"

namespace teravox::gpu_check {

class Workload {
 public:
  Workload(Device& device, Index side);

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] const VoxelView& view() const { return view_; }
  [[nodiscard]] double sum() const { return sum_; }

  /// Each statistics job also checks its result against totals that the host worked out,
  /// because an index that overflows shows only at full size.
  std::vector<Job> jobs(int frame_pixels);

 private:
  Job frame_job(const std::string& name, int pixels, double azimuth, double elevation,
                const TransferFunction& function, bool clipped = false);
  void take_totals();

  Device& device_;
  DeviceVoxels voxels_;
  VoxelView view_;
  DeviceBuffer<ValueRange> bricks_;
  DeviceBuffer<float> candidates_;
  double sum_ = 0;
  Index negative_ = 0;
};

/// Define one at namespace scope to add jobs to every workload.
struct JobRegistration {
  using Adder = void (*)(Workload& workload, std::vector<Job>& jobs);
  explicit JobRegistration(Adder add);
};

}  // namespace teravox::gpu_check
