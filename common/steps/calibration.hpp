// The steps that time a client. All clients run each step at once, as they would for real work.
#pragma once

#include <string>

#include "common/base/raw_vector.hpp"
#include "common/performance/fit.hpp"
#include "common/steps/step.hpp"

namespace teravox {

/// Fills an allocated cube with noise of standard deviation 1.
struct NoiseCubeStep {
  static constexpr const char* name = "noise cube";
  using Result = Nothing;

  CubeBox input;
};

/// Casts one of a fixed set of views through the client's own part.
struct TimeCastStep {
  static constexpr const char* name = "time cast";
  static constexpr int views = 25;
  using Result = TimedWork<cast_terms.size()>;

  HoldingId cube = 0;
  RenderMode mode = RenderMode::maximum;
  int view = 0;
};

/// These rates are in bytes of image per second.
struct ImageRates {
  double copy = 0;
  double blend = 0;
  double quantise = 0;
};

struct TimeImagesStep {
  static constexpr const char* name = "time images";
  using Result = ImageRates;
};

struct ReadRates {
  double disk = 0;
  double decode = 0;
};

struct TimeReadingStep {
  static constexpr const char* name = "time reading";
  using Result = ReadRates;

  std::string disk_file;
  Index decoded_voxels = 0;
};

/// In a ring, each client sends to the one `distance` further on. Returns the seconds of a round.
struct TimeRingStep {
  static constexpr const char* name = "time ring";
  using Result = double;

  int distance = 1;
  Index bytes = 0;
};

struct FillerStep {
  static constexpr const char* name = "filler";
  using Result = Bytes;

  Index bytes = 0;
};

}  // namespace teravox
