// The steps that fetch voxels, or samples between them, and that set a new cube's voxels.
#pragma once

#include <string>
#include <vector>

#include "common/base/raw_vector.hpp"
#include "common/geometry/voxel_map.hpp"
#include "common/statistics/sums.hpp"
#include "common/steps/step.hpp"
#include "common/steps/storage.hpp"

namespace teravox {

struct BoxValues {
  Box box;
  RawVector<float> values;
};

/// Each client returns its share of a small box. A mask is not applied.
struct ReadBoxStep {
  static constexpr const char* name = "read box";
  using Result = BoxValues;

  CubeBox input;
};

struct BinSums {
  Box bins;
  RawVector<Sum> sums;
};

/// Each client sums its share of some bins. A mask is not applied.
struct SumBinsStep {
  static constexpr const char* name = "sum bins";
  using Result = BinSums;

  CubeBox input;
  VoxelBins bins;
};

/// Takes trilinear samples, each at a position that the client owns.
struct InterpolateStep {
  static constexpr const char* name = "interpolate";
  using Result = RawVector<float>;

  CubeBox input;
  std::vector<Voxel> positions;  ///< These are in the fixed point of lattice.hpp.
  /// Each position is sampled in this many consecutive channels. With a mask, this must be 1.
  Index channels = 1;
};

/// Makes room for a cube. Later steps set its voxels.
struct AllocateStep {
  static constexpr const char* name = "allocate";
  using Result = Nothing;

  HoldingId cube = 0;
  Box whole;  ///< The partition divides this box.
  Box kept;   ///< Only this part of it is given memory.
  Storage storage = {};
  bool starts_blank = false;
};

/// Sets some boxes of a client's sub-cube or halo to values that the server sends.
struct StoreVoxelsStep {
  static constexpr const char* name = "store voxels";
  using Result = Nothing;

  HoldingId target = 0;
  std::vector<Box> boxes;
  RawVector<float> values;  ///< Those of each box follow those of the last, with x varying fastest.
};

/// Sets each client's piece of `target` to the borrowed voxels that `map` gives for it.
struct MoveVoxelsStep {
  static constexpr const char* name = "move voxels";
  using Result = Nothing;

  Loans loans;
  HoldingId target = 0;
  Box piece;
  VoxelMap map;
};

/// `target` holds a mask's labels. In each client's piece, those that the rule admits are replaced
/// by the borrowed voxels, and the others by blanks.
struct ApplyLabelsStep {
  static constexpr const char* name = "apply labels";
  using Result = Nothing;

  Loans loans;
  HoldingId target = 0;
  MaskRule rule;
};

}  // namespace teravox
