#include "kernels/gpu_check/baselines.hpp"

#ifdef __CUDACC__
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#endif

#include "kernels/cuda/runtime.cuh"

namespace teravox::gpu_check {

using gpu::check;

std::vector<Job> baseline_jobs(const float* values, Index count) {
  const auto workspace = std::make_shared<gpu::Workspace>();
  cudaStream_t stream = workspace->stream.get();
  const Index half_bytes = count / 2 * Index{sizeof(float)};
  const std::shared_ptr<void> target = gpu::allocate_device(half_bytes);

  std::vector<Job> jobs;
  jobs.push_back(
      {"copy", [=] {
         check(cudaMemcpyAsync(target.get(), values, half_bytes, cudaMemcpyDeviceToDevice, stream),
               "copy");
         gpu::synchronize(workspace->stream.get());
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
