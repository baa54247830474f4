// Cubes that hold no voxels, but work each out from their inputs whenever it is read.
#pragma once

#include "common/geometry/voxel_map.hpp"
#include "common/processing/program.hpp"
#include "server/teams/residency.hpp"

namespace teravox {

struct Formula {
  struct Input {
    std::shared_ptr<const CubeRecord> record;  ///< It is null if the program does not use it.
    Box box;                                   ///< The input is blank beyond this box of its own.
    VoxelMap map;
  };

  Formula(Program own_program, std::vector<Input> own_inputs);

  /// Each read runs the formulas of on-demand inputs again, so a long chain must be cut by a cube
  /// that holds its voxels.
  [[nodiscard]] bool is_affordable() const { return depth <= 32 && instructions <= 10'000; }

  Program program;
  std::vector<Input> inputs;
  // These two include the formulas of on-demand inputs.
  int depth = 1;
  Index instructions = 0;
};

/// This is acquire() for an on-demand cube. It loads only what this box needs of the inputs, and
/// throws if one of their files has changed.
std::shared_ptr<Placement> acquire_on_demand(Job& job,
                                             const std::shared_ptr<const CubeRecord>& record,
                                             const Box& box, Want want);

}  // namespace teravox
