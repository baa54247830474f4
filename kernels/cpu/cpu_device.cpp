#include "kernels/cpu/cpu_device.hpp"

#include <hwy/targets.h>

#include <cstring>
#include <mutex>
#include <utility>

#include "common/base/error.hpp"
#include "common/base/raw_vector.hpp"
#include "common/base/text.hpp"
#include "common/host/memory.hpp"
#include "kernels/cpu/spare_cube.hpp"

namespace teravox {
namespace {

/// Vector loads may start at the last voxel.
constexpr std::size_t overread_bytes = 256;
/// Keeps the last small mapping that was freed. Clearing its pages anew took a sixth of a median's
/// time.
class Mappings : public std::enable_shared_from_this<Mappings> {
 public:
  DeviceMemory take(std::size_t bytes) {
    Mapping mapping = swap_spare({});
    if (mapping.bytes != bytes) mapping = {map_memory(bytes), bytes};
    return {mapping.memory.get(), [mapping, self = shared_from_this()](void* /*memory*/) mutable {
              constexpr std::size_t most_spare_bytes = std::size_t{64} << 20U;
              if (mapping.bytes <= most_spare_bytes) self->swap_spare(mapping);
              mapping = {};
            }};
  }

 private:
  struct Mapping {
    std::shared_ptr<std::byte> memory;
    std::size_t bytes = 0;
  };

  Mapping swap_spare(Mapping mapping) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(spare_, std::move(mapping));
  }

  std::mutex mutex_;
  Mapping spare_;
};

std::string vector_target_name(std::int64_t target) {
  if (target == HWY_AVX3) return "AVX-512";
  return target == HWY_SCALAR || target == HWY_EMU128 ? "portable" : hwy::TargetName(target);
}

class CpuDevice final : public Device {
 public:
  CpuDevice(ThreadPool& pool, bool reuses_cubes)
      : pool_(pool), spare_cube_(reuses_cubes ? std::make_shared<SpareCube>() : nullptr) {}

  [[nodiscard]] std::string backend() const override { return "cpu"; }
  [[nodiscard]] std::string description() const override {
    return "CPU, " + std::to_string(pool_.size()) +
           (pool_.size() == 1 ? " thread, " : " threads, ") +
           vector_target_name(cpu::vector_target_in_use());
  }
  [[nodiscard]] std::string memory_pool() const override { return "host"; }
  [[nodiscard]] Index free_memory() override { return available_memory(); }
  [[nodiscard]] Index chunk_voxels() const override { return Index{pool_.size()} << 25; }
  [[nodiscard]] Index loan_voxels() const override { return Index{1} << 24; }

  [[nodiscard]] DeviceMemory allocate(Index bytes) override {
    const std::size_t padded = static_cast<std::size_t>(bytes) + overread_bytes;
    if (padded >= huge_page_bytes) return mappings_->take(padded);
    return {RawAllocator<std::byte>().allocate(padded), [](void* memory) {
              RawAllocator<std::byte>().deallocate(static_cast<std::byte*>(memory), 0);
            }};
  }
  [[nodiscard]] DeviceMemory allocate_resident(Index bytes) override {
    const std::size_t padded = static_cast<std::size_t>(bytes) + overread_bytes;
    return spare_cube_ && padded >= huge_page_bytes ? spare_cube_->take(padded) : allocate(bytes);
  }
  void fill(float* voxels, const Box& stored, const Box& chunk,
            const VoxelFiller& source) override {
    source(voxels + stored.offset_of(chunk.begin), stored.strides());
  }
  void copy_to_host(void* host, const void* device, Index bytes) override {
    if (bytes > 0) std::memcpy(host, device, static_cast<std::size_t>(bytes));
  }

  Resources enter() override { return {.pool = &pool_}; }

 private:
  ThreadPool& pool_;
  std::shared_ptr<SpareCube> spare_cube_;
  std::shared_ptr<Mappings> mappings_ = std::make_shared<Mappings>();
};

/// Read once, because narrowing the choice also narrows what Highway reports.
const std::vector<std::int64_t>& runnable_targets() {
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

}  // namespace

std::unique_ptr<Device> make_cpu_device(ThreadPool& pool, bool reuses_cubes) {
  return std::make_unique<CpuDevice>(pool, reuses_cubes);
}

std::vector<std::string> vector_targets() {
  std::vector<std::string> names;
  for (const std::int64_t target : runnable_targets()) {
    names.push_back(vector_target_name(target));
  }
  return names;
}

void use_vector_target(const std::string& name) {
  std::string known;
  for (const std::int64_t target : runnable_targets()) {
    if (upper_case(vector_target_name(target)) == upper_case(name)) {
      hwy::SetSupportedTargetsForTest(target);
      return;
    }
    known += ' ' + vector_target_name(target);
  }
  throw Error("this processor has no vector target '" + name + "'; choose from" + known);
}

}  // namespace teravox
