#include "kernels/gpu_check/backend.hpp"

#ifdef __CUDACC__
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#endif

#include "kernels/cuda/cuda_device.hpp"
#include "kernels/cuda/launch.cuh"

namespace teravox::gpu_check {

using gpu::check;

std::unique_ptr<Device> open_device(int ordinal) {
  const GpuSurvey survey = survey_gpus();
  if (ordinal < survey.count) return make_cuda_device(ordinal);
  throw Error(survey.count == 0 ? "no GPU: " + survey.why_none
                                : "--gpu must be below " + std::to_string(survey.count));
}

std::vector<Job> baseline_jobs(Device& device, const float* values, Index count) {
  gpu::Workspace* const workspace = device.enter().workspace;
  cudaStream_t stream = workspace->stream.get();
  const Index part = count / 2 / copied_parts;
  const Index part_bytes = part * Index{sizeof(float)};
  // CUB's results go there too.
  const std::shared_ptr<void> target = device.allocate(greater<Index>(part_bytes, 8192));

  std::vector<Job> jobs;
  jobs.push_back({"copy", [=] {
                    for (Index index = 0; index < copied_parts; ++index) {
                      check(cudaMemcpyAsync(target.get(), values + index * part, part_bytes,
                                            cudaMemcpyDeviceToDevice, stream),
                            "copy");
                    }
                    gpu::synchronize(stream);
                  }});
#ifdef __CUDACC__
  // CUB is called twice: first to learn how much scratch memory it wants.
  const auto with_scratch = [=](auto algorithm) {
    return [=] {
      std::size_t bytes = 0;
      check(algorithm(nullptr, bytes), "size CUB's scratch memory");
      check(algorithm(workspace->first_input.reserve<std::byte>(static_cast<Index>(bytes)), bytes),
            "run CUB");
      gpu::synchronize(stream);
    };
  };
  jobs.push_back({"cub_sum", with_scratch([=](void* scratch, std::size_t& bytes) {
                    return cub::DeviceReduce::Sum(scratch, bytes, values,
                                                  static_cast<float*>(target.get()), count, stream);
                  })});
  jobs.push_back({"cub_histogram", with_scratch([=](void* scratch, std::size_t& bytes) {
                    return cub::DeviceHistogram::HistogramEven(scratch, bytes, values,
                                                               static_cast<unsigned*>(target.get()),
                                                               1025, -4.0F, 4.0F, count, stream);
                  })});
#endif
  return jobs;
}

}  // namespace teravox::gpu_check
