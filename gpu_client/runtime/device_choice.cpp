#include "gpu_client/runtime/device_choice.hpp"

#include <algorithm>
#include <cstdlib>

#include "common/host/cards.hpp"
#include "kernels/conformance/conformance.hpp"
#include "kernels/cpu/cpu_device.hpp"
#include "kernels/cuda/cuda_device.hpp"

namespace teravox {

namespace {

/// What `auto` does without a usable GPU. Only `cuda` is an error.
ChosenDevice without_gpu(const std::string& backend, std::unique_ptr<Device> cpu,
                         const std::string& cause, bool has_card) {
  if (backend == "cuda")
    throw Error("--backend cuda needs a GPU, and " + cause + "; use --backend cpu");
  if (!has_card) return {std::move(cpu)};
  return {std::move(cpu), "the CPU is used instead of this machine's GPU, because " + cause +
                              "; --backend cpu does that without this warning"};
}

}  // namespace

DeviceFactory choose_device(const std::string& backend, int index_on_node, bool has_memory_limit) {
  return [=](ThreadPool& pool) -> ChosenDevice {
    const auto cpu = [&] { return make_cpu_device(pool, !has_memory_limit); };
    if (backend == "cpu") return {cpu()};
    const GpuSurvey gpus = survey_gpus();
    if (gpus.count == 0)
      return without_gpu(backend, cpu(), gpus.why_none,
                         gpus.is_driver_at_fault || has_nvidia_card());
    std::unique_ptr<Device> device;
    try {
      device = make_cuda_device(index_on_node % gpus.count);
    } catch (const Error& error) {
      return without_gpu(backend, cpu(), error.what(), true);
    }
    conformance::self_check(*device);
    return {std::move(device)};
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
