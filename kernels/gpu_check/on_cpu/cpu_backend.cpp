#include <algorithm>

#include "common/base/error.hpp"
#include "kernels/cpu/cpu_device.hpp"
#include "kernels/gpu_check/backend.hpp"

namespace teravox::gpu_check {

std::unique_ptr<Device> open_device(int ordinal) {
  static ThreadPool pool(usable_cores());
  if (ordinal > 0) throw Error("--gpu has no meaning for the CPU", Fault::usage);
  return make_cpu_device(pool);
}

std::vector<Job> baseline_jobs(Device& device, const float* values, Index count) {
  const Index part = count / 2 / copied_parts;
  const std::shared_ptr<void> target = device.allocate(part * Index{sizeof(float)});
  return {{"copy", [=, pool = device.enter().pool] {
             for (Index index = 0; index < copied_parts; ++index) {
               pool->for_each_band({0, part}, 1 << 16, [&](Range band) {
                 std::copy_n(values + index * part + band.begin, band.size(),
                             static_cast<float*>(target.get()) + band.begin);
               });
             }
           }}};
}

}  // namespace teravox::gpu_check
