// Puts voxels in units of their local noise, with one thread for each.

#include "kernels/api/finder.hpp"
#include "kernels/portable/row_of_noise.cuh"

namespace teravox::gpu {
namespace {

struct DivideByNoise {
  VoxelView view;
  MiniMapView map;
  VoxelTarget target;

  TERAVOX_HOST_DEVICE void operator()(Voxel voxel) const {
    const float value = *view.at(voxel);
    float* const result = target.at(voxel);
    const float most = most_sigmas;
    RowOfNoise(map, voxel.y, voxel.z)
        .for_each({voxel.x, voxel.x + 1}, [=](Index /*x*/, float sigma) {
          *result = lesser(greater(value / sigma, -most), most);
        });
  }
};

void divide_by_noise(Workspace& workspace, const VoxelView& view, const Box& chunk,
                     const MiniMapView& map, const VoxelTarget& target) {
  for_each_place(workspace, chunk, DivideByNoise{view, map, target});
}

const KernelRegistration divide_by_noise_form(kernel::divide_by_noise, divide_by_noise);

}  // namespace
}  // namespace teravox::gpu
