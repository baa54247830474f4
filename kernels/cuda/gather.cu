// The CUDA instantiation of the Thrust gather.

#include "kernels/thrust/gather.hpp"

#include "kernels/cuda/kernels.cuh"
#include "kernels/thrust/policy.hpp"

namespace teravox::gpu {

std::vector<float> gather(Workspace& workspace, const VoxelView& view,
                          const std::vector<Voxel>& positions) {
  const Index count = std::ssize(positions);
  with_thrust(workspace.stream.get(), GatherVoxels{view, workspace.first_input.upload(positions),
                                                   count, workspace.output.reserve<float>(count)});
  const std::span<const float> values = workspace.output.download<float>(count);
  return {values.begin(), values.end()};
}

}  // namespace teravox::gpu
