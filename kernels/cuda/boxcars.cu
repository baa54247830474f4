// A thread slides each boxcar in turn along a stretch of one spectrum. Neighbouring threads take
// neighbouring pixels.

#include "kernels/api/finder.hpp"
#include "kernels/cuda/launch.cuh"

namespace teravox::gpu {
namespace {

constexpr Index boxcar_stretch = 64;

struct BoxcarList {
  const Boxcar* list;
  int count;
  Range channels;
  float limit;
  float scale;
  float own_gain;
};

__device__ __forceinline__ float stronger(float kept, float other) {
  return fabsf(other) > fabsf(kept) ? other : kept;
}

__global__ void __launch_bounds__(block_threads, few_resident_blocks)
    slide_boxcars(const VoxelView view, const Box chunk, const Box items, const BoxcarList boxcars,
                  bool competes, const VoxelTarget target) {
  if (thread_number() >= items.volume()) return;
  const Voxel item = items.voxel_at(thread_number());
  const Voxel first{item.x, item.y, chunk.begin.z + item.z * boxcar_stretch};
  const Index length = lesser(boxcar_stretch, chunk.end.z - first.z);
  const float* const values = view.at(first);
  float* const results = target.at(first);
  const Index from_step = view.stored.strides().z;
  const Index to_step = target.stored.strides().z;
  const auto whole_at = [&](Index z) {
    if (!boxcars.channels.contains(first.z + z)) return 0;
    const float value = __ldg(values + z * from_step);
    if (is_blank(value)) return 0;
    return static_cast<int>(clamped(value, -boxcars.limit, boxcars.limit) * boxcars.scale);
  };
  for (Index z = 0; z < length; ++z) {
    const float own = boxcars.own_gain * __ldg(values + z * from_step);
    results[z * to_step] = competes ? stronger(results[z * to_step], own) : own;
  }
  for (int index = 0; index < boxcars.count; ++index) {
    const Boxcar boxcar = boxcars.list[index];
    if (boxcar.reach == 0) continue;
    const float factor = boxcar.gain / boxcars.scale;
    int sum = 0;
    for (Index z = -boxcar.reach; z < boxcar.reach; ++z) sum += whole_at(z);
    for (Index z = 0; z < length; ++z) {
      sum += whole_at(z + boxcar.reach);
      results[z * to_step] = stronger(results[z * to_step], static_cast<float>(sum) * factor);
      sum -= whole_at(z - boxcar.reach);
    }
  }
}

void strongest_boxcar(Workspace& workspace, const VoxelView& view, const Box& chunk,
                      const Boxcars& boxcars, bool competes, const VoxelTarget& target) {
  if (chunk.empty()) return;
  float own_gain = 0;
  for (const Boxcar& boxcar : boxcars.list) {
    if (boxcar.reach == 0) own_gain = boxcar.gain;
  }
  const BoxcarList list{workspace.first_input.upload(boxcars.list),
                        static_cast<int>(boxcars.list.size()),
                        boxcars.channels,
                        boxcars.limit,
                        boxcars.scale(),
                        own_gain};
  const Box items = chunk.with(z_axis, {0, ceil_div(chunk.shape().z, boxcar_stretch)});
  launch(workspace, slide_boxcars, grid_of(items.volume()), view, chunk, items, list, competes,
         target);
  synchronize(workspace.stream.get());
}

const KernelRegistration strongest_boxcar_form(kernel::strongest_boxcar, strongest_boxcar);

}  // namespace
}  // namespace teravox::gpu
