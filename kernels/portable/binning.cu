#include "kernels/api/binning.hpp"
#include "kernels/portable/backend.cuh"

namespace teravox::TERAVOX_BACKEND {
namespace {

struct SumBin {
  VoxelView view;
  Box chunk;
  VoxelBins bins;
  Box touched;
  Sum* sums;

  TERAVOX_HOST_DEVICE void operator()(Voxel bin) const {
    const Box voxels = overlap(bins.voxels_of(bin), chunk);
    Sum sum;
    for (Index z = voxels.begin.z; z < voxels.end.z; ++z) {
      for (Index y = voxels.begin.y; y < voxels.end.y; ++y) {
        for (Index x = voxels.begin.x; x < voxels.end.x; ++x) {
          const float value = *view.at({x, y, z});
          if (!is_blank(value)) sum.merge({value, 1});
        }
      }
    }
    sums[touched.offset_of(bin)] = sum;
  }
};

RawVector<Sum> sum_bins(Resources& resources, const VoxelView& view, const Box& chunk,
                        const VoxelBins& bins) {
  const Box touched = bins.touching(chunk);
  return collect<Sum>(resources, touched.volume(), [&](Sum* sums) {
    for_each_place(resources, touched, SumBin{view, chunk, bins, touched, sums});
  });
}

const KernelRegistration sum_bins_form(kernel::sum_bins, sum_bins);

}  // namespace
}  // namespace teravox::TERAVOX_BACKEND
