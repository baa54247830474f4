// Convolves with one pass after another and one thread a voxel, through scratch memory that holds
// the sums of values and of weights side by side.

#include "kernels/api/processing.hpp"
#include "kernels/cuda/weighted_sums.cuh"

namespace teravox::gpu {
namespace {

__global__ void __launch_bounds__(block_threads, resident_blocks)
    weigh_voxels(const VoxelView view, const Box bounds, float outside, const Stage to) {
  if (thread_number() >= to.box.volume()) return;
  const Voxel voxel = to.box.voxel_at(thread_number());
  const float value = bounds.contains(voxel) ? __ldg(view.at(voxel)) : outside;
  to.values[thread_number()] = is_blank(value) ? Weighted{0, 0} : Weighted{value, 1};
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    filter_pass(const Stage from, const PlaneFilter::Tap* taps, int count, const Stage to) {
  if (thread_number() >= to.box.volume()) return;
  const Weighted* const middle = from.values + from.box.offset_of(to.box.voxel_at(thread_number()));
  const auto pitch = static_cast<int>(from.box.shape().x);
  Weighted total{0, 0};
  for (int index = 0; index < count; ++index) {
    const PlaneFilter::Tap tap = taps[index];
    total.add(tap.weight, middle[tap.y * pitch + tap.x]);
  }
  to.values[thread_number()] = total;
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    divide_by_weights(const Stage from, const VoxelView view, float least_weight, float gain,
                      const VoxelTarget target) {
  if (thread_number() >= from.box.volume()) return;
  const Voxel voxel = from.box.voxel_at(thread_number());
  const Weighted total = from.values[thread_number()];
  const float own = __ldg(view.at(voxel));
  const float value = gain * (total.weight >= least_weight ? total.sum / total.weight : own);
  *target.at(voxel) = !is_blank(own) && fabsf(value) < infinity ? value : blank;
}

void convolve_alike(Workspace& workspace, const VoxelView& view, const Box& part,
                    const Convolution& convolution, const VoxelTarget& target) {
  const ChannelBlur& blur = convolution.of_channel(part.begin.z);
  const PlaneFilter filter = PlaneFilter::gaussian(blur.covariance);
  std::vector<PlaneFilter::Tap> all_taps;
  for (const PlaneFilter::Pass& pass : filter.passes)
    all_taps.insert(all_taps.end(), pass.taps.begin(), pass.taps.end());
  const PlaneFilter::Tap* taps = workspace.first_input.upload(all_taps);
  const Box widest{part.begin - filter.reach(), part.end + filter.reach()};
  Stage from{workspace.scratch.reserve<Weighted>(2 * widest.volume()), widest};
  Stage to{from.values + widest.volume(), {}};
  launch(workspace, weigh_voxels, grid_of(widest.volume()), view, convolution.bounds,
         convolution.pads_with_zeros ? 0 : blank, from);
  for (const PlaneFilter::Pass& pass : filter.passes) {
    to.box = {from.box.begin + pass.reach, from.box.end - pass.reach};
    launch(workspace, filter_pass, grid_of(to.box.volume()), from, taps,
           static_cast<int>(pass.taps.size()), to);
    taps += pass.taps.size();
    std::swap(from, to);
  }
  launch(workspace, divide_by_weights, grid_of(part.volume()), from, view, filter.least_weight,
         blur.gain, target);
  synchronize(workspace.stream.get());
}

void convolve(Workspace& workspace, const VoxelView& view, const Box& chunk,
              const Convolution& convolution, const VoxelTarget& target,
              const std::atomic<bool>& cancelled) {
  for (Range alike{chunk.begin.z, chunk.begin.z}; alike.end < chunk.end.z;
       alike.begin = alike.end) {
    const ChannelBlur& blur = convolution.of_channel(alike.end++);
    while (alike.end < chunk.end.z && convolution.of_channel(alike.end) == blur) ++alike.end;
    // This bounds the scratch memory.
    for (const Box& part : cut_for_rim(chunk.with(z_axis, alike), convolution.reach, 1 << 22)) {
      if (cancelled) return;
      convolve_alike(workspace, view, part, convolution, target);
    }
  }
}

const KernelRegistration convolve_form(kernel::convolve, convolve);

}  // namespace
}  // namespace teravox::gpu
