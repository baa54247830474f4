// Estimates times on a GPU that has not been calibrated, from counts of instructions and bytes.
#pragma once

#include "common/rendering/frame_plan.hpp"

namespace teravox {

/// Counts the ray kernel's instructions for one sample, in its machine code for sm_90. The counts
/// include a share of the work for each layer of bricks, and of copying to shared memory at the
/// steepest slope. tests/bench/gpu_budget.py fails if they no longer match the code.
struct SampleInstructions {
  double sharing_rows;   ///< The rays run along y or z, and their rows are a voxel apart.
  double separate_rows;  ///< The rays run along y or z, and their rows have any other spacing.
  double staged;         ///< The rays run along x, or are sampled between planes of voxels.
};

inline constexpr SampleInstructions maximum_instructions{15, 28, 62};
inline constexpr SampleInstructions colour_instructions{52, 64, 98};

/// These count the instructions for one voxel in each of the passes that compute statistics.
inline constexpr struct {
  double summary = 17;
  double histogram = 36;
  double bracket = 40;
} voxel_instructions;

struct Card {
  /// The memory and the instruction issue are assumed to reach these fractions of their peaks.
  static constexpr double memory_efficiency = 0.85;
  static constexpr double issue_efficiency = 0.8;
  /// An H100 issues this many instructions, counted by thread, for each byte that it can read.
  static constexpr double usual_instructions_per_byte = 9;
  /// A strip of a frame needs two launches and one wait, which are assumed to take this long.
  static constexpr double strip_s = 3e-5;

  double memory_bytes_per_s = 0;
  double instructions_per_s = 0;
  double host_link_bytes_per_s = 25e9;  ///< The default is PCIe 4.0 with 16 lanes.

  /// Returns the time from the first launch until the part's bundles are in the host's memory. It
  /// assumes that no samples are skipped.
  [[nodiscard]] double cast_seconds(const FramePlan& plan, const Box& part, RenderMode mode) const;
};

}  // namespace teravox
