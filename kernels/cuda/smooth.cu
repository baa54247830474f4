// Smooths in three passes with one thread a voxel, through scratch memory that holds the sums of
// values and of weights side by side.

#include "kernels/api/smooth.hpp"
#include "kernels/cuda/weighted_sums.cuh"

namespace teravox::gpu {
namespace {

struct Gains {
  const float* input;
  const float* output;
  Index first_channel;
  bool renormalises;
};

__device__ __forceinline__ Weighted sum_along(int axis, const Stage& from, const Voxel& voxel,
                                              const float* weights, Index reach) {
  const Index middle = voxel[axis];
  const Range taps = overlap({middle - reach, middle + reach + 1}, from.box.along(axis));
  const Voxel strides = from.box.strides();
  const Weighted* const values = from.values + from.box.offset_of(voxel);
  Weighted total{0, 0};
  for (Index offset = taps.begin - middle; offset < taps.end - middle; ++offset)
    total.add(weights[offset + reach], values[offset * strides[axis]]);
  return total;
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    along_z(const VoxelView view, Range bounds, Index reach, int middle_times, const Gains gains,
            const Stage to) {
  if (thread_number() >= to.box.volume()) return;
  const Voxel voxel = to.box.voxel_at(thread_number());
  const Range channels = overlap({voxel.z - reach, voxel.z + reach + 1}, bounds);
  const float share = 1 / static_cast<float>(2 * reach + middle_times);
  float sum = 0;
  int count = 0;
  for (Index z = channels.begin; z < channels.end; ++z) {
    const float value = __ldg(view.at({voxel.x, voxel.y, z}));
    if (is_blank(value)) continue;
    const int times = z == voxel.z ? middle_times : 1;
    sum =
        fmaf(static_cast<float>(times) * share * gains.input[z - gains.first_channel], value, sum);
    count += times;
  }
  to.values[thread_number()] = {sum, static_cast<float>(count) * share};
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    along_x(const Stage from, const float* weights, Index reach, const Stage to) {
  if (thread_number() >= to.box.volume()) return;
  to.values[thread_number()] =
      sum_along(x_axis, from, to.box.voxel_at(thread_number()), weights, reach);
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    along_y(const Stage from, const float* weights, Index reach, const Gains gains,
            const VoxelView view, const Box chunk, const VoxelTarget target) {
  if (thread_number() >= chunk.volume()) return;
  const Voxel voxel = chunk.voxel_at(thread_number());
  const Weighted total = sum_along(y_axis, from, voxel, weights, reach);
  const float value = gains.output[voxel.z - gains.first_channel] *
                      (gains.renormalises ? total.sum / total.weight : total.sum);
  *target.at(voxel) = !is_blank(__ldg(view.at(voxel))) && fabsf(value) < infinity ? value : blank;
}

void smooth(Workspace& workspace, const VoxelView& view, const Box& chunk,
            const Smoothing& smoothing, const VoxelTarget& target,
            const std::atomic<bool>& /*cancelled*/) {
  if (chunk.empty()) return;
  std::vector<float> gain_list = smoothing.input_gains;
  gain_list.insert(gain_list.end(), smoothing.output_gains.begin(), smoothing.output_gains.end());
  const float* const uploaded = workspace.first_input.upload(gain_list);
  const Gains gains{uploaded, uploaded + smoothing.input_gains.size(), smoothing.first_channel,
                    smoothing.renormalises};
  const float* const x_weights = workspace.second_input.upload(smoothing.x_weights);
  const float* const y_weights = workspace.third_input.upload(smoothing.y_weights);

  // A few channels at a time, which bounds the scratch memory.
  const Box support = smoothing.support(chunk);
  const Voxel reach = smoothing.reach();
  const Index batches =
      ceil_div(chunk.shape().z, greater<Index>(1, (Index{1} << 22) / support.strides().z));
  const Index most_voxels = ceil_div(chunk.shape().z, batches) * support.strides().z;
  auto* const scratch = workspace.scratch.reserve<Weighted>(2 * most_voxels);
  for (Index batch = 0; batch < batches; ++batch) {
    const Box part = chunk.with(z_axis, chunk.along(z_axis).share(batch, batches));
    const Stage first{scratch, support.with(z_axis, part.along(z_axis))};
    const Stage second{scratch + most_voxels, first.box.with(x_axis, part.along(x_axis))};
    launch(workspace, along_z, grid_of(first.box.volume()), view, support.along(z_axis), reach.z,
           smoothing.middle_times, gains, first);
    launch(workspace, along_x, grid_of(second.box.volume()), first, x_weights, reach.x, second);
    launch(workspace, along_y, grid_of(part.volume()), second, y_weights, reach.y, gains, view,
           part, target);
  }
  synchronize(workspace.stream.get());
}

const KernelRegistration smooth_form(kernel::smooth, smooth);

}  // namespace
}  // namespace teravox::gpu
