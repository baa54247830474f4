// The kernels that find runs in a cube, and that read or write the voxels of runs.
#pragma once

#include <vector>

#include "common/sources/runs.hpp"
#include "kernels/api/sigma_clip.hpp"

namespace teravox {

enum class RunKind : std::uint8_t {
  at_or_above,  ///< The values are at or above their channel's level. The peak is the greatest.
  beyond,       ///< They have one sign, and their size is at or above that level.
  of_one_label  ///< They are equal, and are not 0.
};

namespace kernel {

/// Returns a chunk's runs, sorted by z, y and x. `levels` has one for each channel of the chunk. A
/// blank is in no run, and neither is a voxel whose level is blank.
inline Kernel<RawVector<FoundRun>(const VoxelView& view, const Box& chunk, RunKind kind,
                                  std::span<const float> levels)>
    find_runs{"find runs"};

/// Measures each run. The view must hold the runs and their neighbours within `bounds`.
inline Kernel<RawVector<RunSums>(const VoxelView& view, const Box& bounds, const MiniMapView& map,
                                 const std::vector<DetectedRun>& runs)>
    sum_runs{"sum runs"};

/// Returns the values of one run after another.
inline Kernel<RawVector<float>(const VoxelView& view, const std::vector<DetectedRun>& runs)>
    read_runs{"read runs"};

/// Writes each run's label to those of its voxels that lie within the target.
inline Kernel<void(std::span<const LabelledRun> runs, const VoxelTarget& target)> paint_runs{
    "paint runs"};

}  // namespace kernel

}  // namespace teravox
