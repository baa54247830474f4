#include "kernels/cuda/cuda_device.hpp"

#include <array>

#include "kernels/cuda/launch.cuh"

namespace teravox {
namespace {

using gpu::check;

__global__ void do_nothing() {}

cudaDeviceProp properties_of(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "describe the GPU");
  return properties;
}

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(gpu::Card card)
      : card_(card),
        properties_(properties_of(card.ordinal)),
        workspace_(card, properties_.multiProcessorCount),
        stages_{{{gpu::make_event(card)}, {gpu::make_event(card)}}} {
    // This fails on a card that is older than the build's architectures.
    gpu::launch(workspace(), do_nothing, {});
  }
  /// A copy may still be reading a stage.
  ~CudaDevice() override {
    card_.select_to_free();
    gpu::report(cudaStreamSynchronize(workspace_.stream.get()), "finish its work");
  }

  [[nodiscard]] std::string backend() const override { return "cuda"; }
  [[nodiscard]] std::string description() const override {
    return "GPU " + std::to_string(card_.ordinal) + ", " + properties_.name + ", sm_" +
           std::to_string(10 * properties_.major + properties_.minor);
  }
  /// Not the ordinal: a launcher may show each rank a different card as number 0.
  [[nodiscard]] std::string memory_pool() const override {
    return {properties_.uuid.bytes, sizeof properties_.uuid.bytes};
  }
  [[nodiscard]] Index free_memory() override {
    workspace().arena.trim();
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "measure its memory");
    return static_cast<Index>(free);
  }
  [[nodiscard]] Index chunk_voxels() const override { return Index{1} << 31; }
  /// Half a gigabyte, which passes through the host's memory on its way.
  [[nodiscard]] Index loan_voxels() const override { return Index{1} << 27; }

  /// Other errors are forgotten once they have been reported.
  [[nodiscard]] bool has_failed() override {
    return cudaSetDevice(card_.ordinal) != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
  }

  [[nodiscard]] DeviceMemory allocate(Index bytes) override {
    return workspace().arena.allocate(bytes, workspace_.stream.get());
  }
  [[nodiscard]] DeviceMemory allocate_resident(Index bytes) override {
    return workspace().arena.allocate_resident(bytes);
  }

  /// Two pinned stages take turns, so that one is read from the file while the other is copied.
  void fill(float* voxels, const Box& stored, const Box& chunk,
            const VoxelFiller& source) override {
    cudaStream_t stream = workspace().stream.get();
    Stage& stage = stages_.at(fills_++ % stages_.size());
    check(cudaEventSynchronize(stage.copied.get()), "finish a copy");
    if (!stage.memory)
      stage.memory = gpu::allocate_pinned(card_, max_fill_voxels * Index{sizeof(float)});
    source(reinterpret_cast<float*>(stage.memory.get()), chunk.strides());

    float* const first = voxels + stored.offset_of(chunk.begin);
    const Voxel shape = chunk.shape();
    const Index spanned =
        stored.offset_of(chunk.end - Voxel{1, 1, 1}) - stored.offset_of(chunk.begin) + 1;
    if (spanned == chunk.volume()) {
      gpu::copy_to_card(first, stage.memory.get(), spanned * Index{sizeof(float)}, stream);
    } else {
      const auto pitched = [](void* memory, Voxel extent) {
        const std::size_t row_bytes = extent.x * sizeof(float);
        return make_cudaPitchedPtr(memory, row_bytes, row_bytes, extent.y);
      };
      cudaMemcpy3DParms copy{};
      copy.srcPtr = pitched(stage.memory.get(), shape);
      copy.dstPtr = pitched(voxels, stored.shape());
      const Voxel corner = chunk.begin - stored.begin;
      copy.dstPos = make_cudaPos(corner.x * sizeof(float), corner.y, corner.z);
      copy.extent = make_cudaExtent(shape.x * sizeof(float), shape.y, shape.z);
      copy.kind = cudaMemcpyHostToDevice;
      check(cudaMemcpy3DAsync(&copy, stream), "copy to the GPU");
    }
    check(cudaEventRecord(stage.copied.get(), stream), "mark a copy");
  }

  void copy_to_host(void* host, const void* device, Index bytes) override {
    cudaStream_t stream = workspace().stream.get();
    gpu::copy_from_card(host, device, bytes, stream);
    gpu::synchronize(stream);
  }

  Resources enter() override { return {.workspace = &workspace()}; }

 private:
  struct Stage {
    gpu::Event copied;
    gpu::PinnedMemory memory = nullptr;
  };

  /// The current GPU is a property of the thread, and a device may move between threads.
  gpu::Workspace& workspace() {
    card_.select();
    return workspace_;
  }

  gpu::Card card_;
  cudaDeviceProp properties_;
  gpu::Workspace workspace_;
  std::array<Stage, 2> stages_;
  std::size_t fills_ = 0;
};

}  // namespace

GpuSurvey survey_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return {count, count > 0 ? "" : "CUDA finds no GPU"};
  static_cast<void>(cudaGetLastError());
  if (status == cudaErrorNoDevice)
    return {0, "CUDA finds no GPU that this process may use; check CUDA_VISIBLE_DEVICES"};
  if (status != cudaErrorInsufficientDriver) return {0, cudaGetErrorString(status), true};
  int version = 0;
  check(cudaDriverGetVersion(&version), "find its driver's version");
  if (version == 0) return {0, "there is no NVIDIA driver"};
  return {0,
          "the NVIDIA driver is for CUDA " + std::to_string(version / 1000) + '.' +
              std::to_string(version % 1000 / 10) + ", which is older than this build's",
          true};
}

std::unique_ptr<Device> make_cuda_device(int ordinal) {
  return std::make_unique<CudaDevice>(gpu::Card{ordinal});
}

}  // namespace teravox
