#include "gpu_client/device_choice.hpp"

#include <algorithm>
#include <cstdlib>

#include "kernels/conformance/conformance.hpp"
#include "kernels/cpu/cpu_device.hpp"
#include "kernels/cuda/cuda_device.hpp"

namespace teravox {

DeviceFactory choose_device(const std::string& backend, int index_on_node) {
  return [backend, index_on_node](ThreadTeam& team) {
    const GpuSurvey gpus = backend == "cpu" ? GpuSurvey{} : survey_gpus();
    if (gpus.count == 0 && backend == "cuda") {
      throw Error("--backend cuda needs a GPU, and " + gpus.why_none + "; use --backend cpu");
    }
    if (gpus.count == 0) return make_cpu_device(team);
    std::unique_ptr<Device> device = make_cuda_device(index_on_node % gpus.count);
    conformance::self_check(*device);
    return device;
  };
}

int default_client_count(const std::string& backend) {
  return backend == "cpu" ? 1 : std::max(1, survey_gpus().count);
}

void apply_vector_target_setting() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment.
  if (const char* name = std::getenv("TERAVOX_VECTOR_TARGET")) use_vector_target(name);
}

}  // namespace teravox
