// The TBB instantiation of the Thrust gather.

#include "kernels/thrust/gather.hpp"

#include "kernels/cpu/kernels.hpp"
#include "kernels/thrust/policy.hpp"

namespace teravox::cpu {

std::vector<float> gather(ThreadTeam& team, const VoxelView& view,
                          const std::vector<Voxel>& positions) {
  std::vector<float> values(positions.size());
  with_thrust(team, GatherVoxels{view, positions.data(), std::ssize(positions), values.data()});
  return values;
}

}  // namespace teravox::cpu
