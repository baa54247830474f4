// The steps that make a cube from others: by voxel, by spectrum or by plane. Each sets one piece of
// `target`, from voxels that it may borrow.
#pragma once

#include <vector>

#include "common/geometry/voxel_map.hpp"
#include "common/processing/averaging.hpp"
#include "common/processing/convolution.hpp"
#include "common/processing/program.hpp"
#include "common/processing/sky_map.hpp"
#include "common/processing/spectral_fits.hpp"
#include "common/steps/step.hpp"

namespace teravox {

struct EvaluateStep {
  static constexpr const char* name = "evaluate";
  using Result = Nothing;

  /// An input is blank outside `covered`, which is a box of the target.
  struct Input {
    VoxelMap map;
    Box covered;

    [[nodiscard]] Box needed_for(const Box& box) const {
      return map.sources_of(overlap(box, covered));
    }
  };

  std::vector<Loans> loans;  ///< There is one for each input. It wants nothing of an unused one.
  std::vector<Input> inputs;
  HoldingId target = 0;
  Box piece;
  Program program;
};

/// A step by spectrum has no `piece`: a client makes the spectra of the pixels that it wants.
struct ContinuumStep {
  static constexpr const char* name = "continuum";
  using Result = Nothing;

  Loans loans;
  HoldingId target = 0;
  ContinuumFit fit;
};

struct FitLinesStep {
  static constexpr const char* name = "fit lines";
  using Result = Index;  ///< This counts the spectra that were fitted.

  Loans loans;
  HoldingId target = 0;
  Range channels;
  LineFit fit;
};

struct ConvolveStep {
  static constexpr const char* name = "convolve";
  using Result = Nothing;

  Loans loans;
  HoldingId target = 0;
  Box piece;
  Convolution convolution;
};

/// First averages, and then goes on to a new sky if `sky` has tiles. The averaging then leaves the
/// pixels where they are, so its corner is at x = y = 0.
struct Regridding {
  Averaging averaging;
  SkyMap sky = {};
  bool keeps_channels = false;  ///< If so, the averaging would only copy the channels.

  /// Returns the old voxels that a box needs. There is at least one, so that the box is visited.
  [[nodiscard]] Box support(const Box& box) const {
    if (sky.tiles.empty()) return averaging.support(box);
    const Box pixels = sky.support(box);
    return pixels.empty() ? box_of_voxel(sky.old_pixels.begin) : averaging.support(pixels);
  }
  [[nodiscard]] Regridding for_box(const Box& box) const {
    return {averaging, sky.tiles.empty() ? sky : sky.for_box(box), keeps_channels};
  }
};

struct RegridStep {
  static constexpr const char* name = "regrid";
  using Result = Nothing;

  Loans loans;
  HoldingId target = 0;
  Box piece;
  Regridding regridding;
};

/// Copies the voxels that `map` gives. Its steps may have any length.
struct StrideStep {
  static constexpr const char* name = "stride";
  using Result = Nothing;

  Loans loans;
  HoldingId target = 0;
  Box piece;
  VoxelMap map;
};

}  // namespace teravox
