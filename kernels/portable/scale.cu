#include <cfloat>
#include <cmath>

#include "kernels/api/scale.hpp"
#include "kernels/portable/backend.cuh"

namespace teravox::TERAVOX_BACKEND {
namespace {

struct ScaleVoxel {
  VoxelView view;
  Index first_channel;
  const double* factors;
  VoxelView weights;
  VoxelTarget target;

  TERAVOX_HOST_DEVICE void operator()(Voxel voxel) const {
    const float weight = weights.voxels == nullptr ? 1 : *weights.at({voxel.x, voxel.y, 0});
    const double product = *view.at(voxel) * factors[voxel.z - first_channel] * weight;
    *target.at(voxel) = std::fabs(product) <= FLT_MAX ? static_cast<float>(product) : blank;
  }
};

void scale_channels(Resources& resources, const VoxelView& view, const Box& chunk,
                    std::span<const double> factors, const VoxelView& weights,
                    const VoxelTarget& target) {
  for_each_place(resources, chunk,
                 ScaleVoxel{view, chunk.begin.z, on_device(resources, factors), weights, target});
  finish(resources);
}

const KernelRegistration scale_form(kernel::scale_channels, scale_channels);

}  // namespace
}  // namespace teravox::TERAVOX_BACKEND
