// Bounds the significance in each brick by the extremes of the cells around it.

#include "kernels/api/sigma_clip.hpp"
#include "kernels/portable/backend.cuh"

namespace teravox::TERAVOX_BACKEND {
namespace {

struct BoundBrick {
  MiniMapView map;
  const ValueRange* values;
  ValueRange* significances;

  TERAVOX_HOST_DEVICE void operator()(Voxel brick) const {
    const BrickGrid grid{map.voxels};
    const Box voxels = grid.with_rim(brick);
    const Range xs = map.cells_around(x_axis, voxels.along(x_axis));
    const Range ys = map.cells_around(y_axis, voxels.along(y_axis));
    const Range zs = map.cells_around(z_axis, voxels.along(z_axis));
    ValueRange centers;
    ValueRange sigmas;
    for (Index z = zs.begin; z < zs.end; ++z) {
      for (Index y = ys.begin; y < ys.end; ++y) {
        for (Index x = xs.begin; x < xs.end; ++x) {
          centers.include(*map.centers.at({x, y, z}));
          sigmas.include(*map.sigmas.at({x, y, z}));
        }
      }
    }
    const Index index = grid.bricks().offset_of(brick);
    significances[index] = significance_range(values[index], centers, sigmas);
  }
};

void bound_significance(Resources& resources, const MiniMapView& map, const ValueRange* values,
                        ValueRange* significances) {
  for_each_place(resources, BrickGrid{map.voxels}.bricks(), BoundBrick{map, values, significances});
}

const KernelRegistration bound_significance_form(kernel::bound_significance, bound_significance);

}  // namespace
}  // namespace teravox::TERAVOX_BACKEND
