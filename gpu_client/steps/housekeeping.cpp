// The steps that keep the service going.

#include "common/steps/housekeeping.hpp"
#include <thread>
#include "common/host/identity.hpp"
#include "common/host/memory.hpp"
#include "gpu_client/runtime/local_step.hpp"

namespace teravox {
namespace {

ClientDescription describe(const StepContext& context, const DescribeStep& /*step*/) {
  Device& device = context.device;
  return {.host = host_name(),
          .backend = device.backend(),
          .device = device.description(),
          .memory_pool = device.memory_pool(),
          .free_bytes = {device.free_memory(), available_memory()},
          .loan_voxels = device.loan_voxels(),
          .is_pinned = usable_cores() == 1 && std::thread::hardware_concurrency() > 1,
          .warning = context.device_warning};
}

Nothing release(const StepContext& context, const ReleaseStep& step) {
  context.holdings.release(step.holding);
  return {};
}

const StepRegistration describe_step(describe, Priority::interactive);
// Interactive steps keep their order, so memory is free by the time it is next measured.
const StepRegistration release_step(release, Priority::interactive);

}  // namespace
}  // namespace teravox
