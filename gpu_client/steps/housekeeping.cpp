// The steps that keep the service going.

#include "common/host/memory.hpp"
#include "gpu_client/local_step.hpp"

namespace teravox {
namespace {

ClientDescription describe(const StepContext& context, const DescribeStep& /*step*/) {
  Device& device = context.device;
  return {host_name(), device.backend(), device.description(), device.memory_pool(),
          device.free_memory()};
}

Nothing release(const StepContext& context, const ReleaseStep& step) {
  context.holdings.release(step.holding);
  return {};
}

const StepRegistration describe_step(describe);
const StepRegistration release_step(release);

}  // namespace
}  // namespace teravox
