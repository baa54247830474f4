// The steps that measure a mini-map, and that leave it with the clients.
#pragma once

#include "common/base/raw_vector.hpp"
#include "common/statistics/mini_map.hpp"
#include "common/steps/step.hpp"

namespace teravox {

struct MeasureNoiseCellsStep {
  static constexpr const char* name = "measure cells";
  using Result = RawVector<CellNoise>;

  Loans loans;
  NoiseCellGrid grid;
  Box cells;  ///< This client measures these noise cells.
  Estimator estimator = Estimator::mad;
};

struct KeepMiniMapStep {
  static constexpr const char* name = "keep mini-map";
  using Result = Nothing;

  HoldingId id = 0;
  HoldingId cube = 0;
  MiniMap map;                ///< This has only the noise cells around this client's voxels.
  bool bounds_bricks = true;  ///< A sigma clip needs each brick's range of significance.
};

/// Clips voxels against the local noise, from a mini-map that the clients keep.
struct HeldClip {
  HoldingId map = 0;  ///< 0 means no clipping.
  float threshold = 0;
};

}  // namespace teravox
