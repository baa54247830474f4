// Averages and reprojects, with one new voxel to a thread.

#include "kernels/api/processing.hpp"
#include "kernels/cuda/lanewise.cuh"

#include "kernels/lanewise/sky_sampling.inl.hpp"

namespace teravox::gpu {
namespace {

__global__ void __launch_bounds__(block_threads, resident_blocks)
    average_blocks(const VoxelView view, const Box chunk, const Box old, const Voxel bin,
                   bool spreads_blanks, const Averaging::Channel* channels,
                   const Averaging::Tap* taps, const VoxelTarget target) {
  if (thread_number() >= chunk.volume()) return;
  const Voxel voxel = chunk.voxel_at(thread_number());
  const Averaging::Channel channel = channels[voxel.z];
  const Index left = old.begin.x + voxel.x * bin.x;
  const Index bottom = old.begin.y + voxel.y * bin.y;
  const auto width = static_cast<int>(lesser(bin.x, old.end.x - left));
  const auto height = static_cast<int>(lesser(bin.y, old.end.y - bottom));
  double sum = 0;
  double weight = 0;
  for (Index z = channel.sources.begin; z < channel.sources.end; ++z) {
    double values = 0;
    int count = 0;
    for (int y = 0; y < height; ++y) {
      const float* const row = view.at({left, bottom + y, z});
      TERAVOX_NOT_UNROLLED
      for (int x = 0; x < width; ++x) {
        const float value = __ldg(row + x);
        values += is_blank(value) && !spreads_blanks ? 0 : value;
        count += is_blank(value) ? 0 : 1;
      }
    }
    const Averaging::Tap tap = taps[channel.first_tap + z - channel.sources.begin];
    sum += values * tap.scaled;
    weight += z == channel.decisive && count == 0 ? double{blank} : count * double{tap.weight};
  }
  *target.at(voxel) = fabs(sum / weight) <= FLT_MAX ? static_cast<float>(sum / weight) : blank;
}

void average(Workspace& workspace, const VoxelView& view, const Box& chunk,
             const Averaging& averaging, const VoxelTarget& target) {
  if (chunk.empty()) return;
  launch(workspace, average_blocks, grid_of(chunk.volume()), view, chunk,
         Box{averaging.corner, averaging.end}, averaging.bin, averaging.spreads_blanks,
         workspace.first_input.upload(averaging.channels),
         workspace.second_input.upload(averaging.taps), target);
  synchronize(workspace.stream.get());
}

__global__ void __launch_bounds__(block_threads, resident_blocks)
    reproject_voxels(const VoxelView view, const Box support, const VoxelView samples,
                     bool spreads_blanks, const Box chunk, const VoxelTarget target) {
  if (thread_number() >= chunk.volume()) return;
  const Voxel voxel = chunk.voxel_at(thread_number());
  *target.at(voxel) = lanewise::reprojected(lanewise::OldPlane::of(view, support, voxel.z),
                                            samples.at({voxel.x, voxel.y, 0}),
                                            samples.stored.strides().z, spreads_blanks);
}

void reproject(Workspace& workspace, const VoxelView& view, const Box& support,
               const VoxelView& samples, bool spreads_blanks, const Box& chunk,
               const VoxelTarget& target) {
  if (chunk.empty()) return;
  launch(workspace, reproject_voxels, grid_of(chunk.volume()), view, support, samples,
         spreads_blanks, chunk, target);
  synchronize(workspace.stream.get());
}

const KernelRegistration average_form(kernel::average, average);
const KernelRegistration reproject_form(kernel::reproject, reproject);

}  // namespace
}  // namespace teravox::gpu
