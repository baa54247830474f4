// The step that goes through a cube once, and gathers its digest: each channel's statistics, a
// sample, the ranges of its bricks and its reduced copy.
#pragma once

#include <string>

#include "common/geometry/coarsening.hpp"
#include "common/statistics/summary.hpp"
#include "common/steps/step.hpp"

namespace teravox {

struct PartDigest {
  double fraction = 0;  ///< This much of the client's part has been read.
  PerChannel<Summary> summaries;
  std::vector<float> sample;
};

/// The clients hold a reduced copy as two resident cubes.
struct ReducedIds {
  HoldingId peaks = 0;    ///< This has the peak of each coarse voxel.
  HoldingId middles = 0;  ///< This has the typical value of each, from its middle.
};

/// Steps that run at once share one pass, and a cancelled one leaves its progress to the next.
struct FirstPassStep {
  static constexpr const char* name = "first pass";
  using Result = PartDigest;
  enum class Extent : std::uint8_t {
    cached,  ///< No voxel is read, so only the summary cache can give anything.
    rough,   ///< Evenly spread channels are read, which is enough for a first picture.
    whole,
  };

  HoldingId cube = 0;
  Extent extent = Extent::whole;
  Coarsening coarsening;
  ReducedIds reduced;
  std::string cache_folder;  ///< If this is empty, the digest is neither looked for nor kept.
  std::string cache_key;     ///< This names the file's cube, in its present version.
};

}  // namespace teravox
