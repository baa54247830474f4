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

struct AxisFilter {
  const float* weights;
  Index reach;
  float padding;  ///< This is the weight of a place beyond the bounds.

  /// Returns the weight of the padding on both sides of the `inside` offsets.
  [[nodiscard]] __device__ float padding_around(Range inside) const {
    if (padding == 0) return 0;
    float total = 0;
    TERAVOX_NOT_UNROLLED
    for (Index offset = -reach; offset < inside.begin; ++offset) total += weights[offset + reach];
    TERAVOX_NOT_UNROLLED
    for (Index offset = inside.end; offset <= reach; ++offset) total += weights[offset + reach];
    return padding * total;
  }
};

__device__ __forceinline__ Weighted sum_along(int axis, const Stage& from, const Voxel& voxel,
                                              const AxisFilter& filter) {
  const Index reach = filter.reach;
  const Index middle = voxel[axis];
  const Range taps = overlap({middle - reach, middle + reach + 1}, from.box.along(axis));
  const Voxel strides = from.box.strides();
  const Weighted* const values = from.values + from.box.offset_of(voxel);
  Weighted total{0, filter.padding_around({taps.begin - middle, taps.end - middle})};
  for (Index offset = taps.begin - middle; offset < taps.end - middle; ++offset)
    total.add(filter.weights[offset + reach], values[offset * strides[axis]]);
  return total;
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    along_z(const VoxelView view, Range bounds, const AxisFilter filter, const Gains gains,
            const Stage to) {
  if (thread_number() >= to.box.volume()) return;
  const Voxel voxel = to.box.voxel_at(thread_number());
  const Range channels = overlap({voxel.z - filter.reach, voxel.z + filter.reach + 1}, bounds);
  Weighted total{0, filter.padding_around({channels.begin - voxel.z, channels.end - voxel.z})};
  for (Index z = channels.begin; z < channels.end; ++z) {
    const float value = __ldg(view.at({voxel.x, voxel.y, z}));
    if (is_blank(value)) continue;
    const float share = filter.weights[z - voxel.z + filter.reach];
    total = {fmaf(share * gains.input[z - gains.first_channel], value, total.sum),
             total.weight + share};
  }
  to.values[thread_number()] = total;
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    along_x(const Stage from, const AxisFilter filter, const Stage to) {
  if (thread_number() >= to.box.volume()) return;
  to.values[thread_number()] = sum_along(x_axis, from, to.box.voxel_at(thread_number()), filter);
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    along_y(const Stage from, const AxisFilter filter, const Gains gains, const VoxelView view,
            const Box chunk, const VoxelTarget target) {
  if (thread_number() >= chunk.volume()) return;
  const Voxel voxel = chunk.voxel_at(thread_number());
  const Weighted total = sum_along(y_axis, from, voxel, filter);
  const float own = __ldg(view.at(voxel));
  const Index channel = voxel.z - gains.first_channel;
  const float mean = total.weight == 0 ? gains.input[channel] * own : total.sum / total.weight;
  const float value = gains.output[channel] * (gains.renormalises ? mean : total.sum);
  *target.at(voxel) = !is_blank(own) && fabsf(value) < infinity ? value : blank;
}

void smooth(Workspace& workspace, const VoxelView& view, const Box& chunk,
            const Smoothing& smoothing, const VoxelTarget& target,
            const std::atomic<bool>& /*cancelled*/) {
  if (chunk.empty()) return;
  std::vector<float> gain_list = smoothing.input_gains;
  gain_list.insert(gain_list.end(), smoothing.output_gains.begin(), smoothing.output_gains.end());
  const Voxel reach = smoothing.reach();
  for (Index offset = -reach.z; offset <= reach.z; ++offset)
    gain_list.push_back(smoothing.z_weight(offset));
  const float* const uploaded = workspace.first_input.upload(gain_list);
  const Gains gains{uploaded, uploaded + smoothing.input_gains.size(), smoothing.first_channel,
                    smoothing.zeros != Smoothing::Zeros::all};
  const float padding = smoothing.padding_weight();
  const AxisFilter x_filter{workspace.second_input.upload(smoothing.x_weights), reach.x, padding};
  const AxisFilter y_filter{workspace.third_input.upload(smoothing.y_weights), reach.y, padding};
  const AxisFilter z_filter{gains.output + smoothing.output_gains.size(), reach.z,
                            padding == 0 ? 0.0F : 1.0F};

  // A few channels at a time, which bounds the scratch memory.
  const Box support = smoothing.support(chunk);
  const Index batches =
      ceil_div(chunk.shape().z, greater<Index>(1, (Index{1} << 22) / support.strides().z));
  const Index most_voxels = ceil_div(chunk.shape().z, batches) * support.strides().z;
  auto* const scratch = workspace.scratch.reserve<Weighted>(2 * most_voxels);
  for (Index batch = 0; batch < batches; ++batch) {
    const Box part = chunk.with(z_axis, chunk.along(z_axis).share(batch, batches));
    const Stage first{scratch, support.with(z_axis, part.along(z_axis))};
    const Stage second{scratch + most_voxels, first.box.with(x_axis, part.along(x_axis))};
    launch(workspace, along_z, grid_of(first.box.volume()), view, support.along(z_axis), z_filter,
           gains, first);
    launch(workspace, along_x, grid_of(second.box.volume()), first, x_filter, second);
    launch(workspace, along_y, grid_of(part.volume()), second, y_filter, gains, view, part, target);
  }
  synchronize(workspace.stream.get());
}

const KernelRegistration smooth_form(kernel::smooth, smooth);

}  // namespace
}  // namespace teravox::gpu
