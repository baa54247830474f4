// Makes coarse voxels with a thread for each. Neighbouring threads share their cache lines.

#include "kernels/api/rendering.hpp"
#include "kernels/cuda/streaming.cuh"

namespace teravox::gpu {
namespace {

__global__ void __launch_bounds__(block_threads, few_resident_blocks)
    make_coarse_voxels(const VoxelView view, const CoarsePart part, const Box places,
                       const VoxelTarget peaks, const VoxelTarget middles) {
  const Index number = Index{blockIdx.x} * block_threads + threadIdx.x;
  if (number >= places.volume()) return;
  const Voxel place = places.voxel_at(number);
  const Range xs = part.voxels_of(x_axis, place.x);
  const Range ys = part.voxels_of(y_axis, place.y);
  const Range zs = part.voxels_of(z_axis, place.z);
  ValueRange range;
  double sum = 0;
  int count = 0;
  for (Index z = zs.begin; z < zs.end; ++z) {
    for (Index y = ys.begin; y < ys.end; ++y) {
      const float* const row = view.at({xs.begin, y, z});
      for (Index x = 0; x < xs.size(); ++x) {
        const float value = __ldg(row + x);
        if (is_blank(value)) continue;
        range.include(value);
        sum += value;
        ++count;
      }
    }
  }
  const CoveredVoxels covered{range.min, count > 0 ? static_cast<float>(sum / count) : blank,
                              range.max};
  *peaks.at(place) = covered.peak();
  *middles.at(place) = covered.typical(
      *view.at({xs.begin + xs.size() / 2, ys.begin + ys.size() / 2, zs.begin + zs.size() / 2}));
}

void coarsen(Workspace& workspace, const VoxelView& view, const CoarsePart& part, const Box& places,
             const VoxelTarget& peaks, const VoxelTarget& middles) {
  if (!places.empty())
    launch(workspace, make_coarse_voxels, {ceil_div(places.volume(), block_threads)}, view, part,
           places, peaks, middles);
}

const KernelRegistration coarsen_form(kernel::coarsen, coarsen);

}  // namespace
}  // namespace teravox::gpu
