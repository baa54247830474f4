// The step that smooths one piece on each client.
#pragma once

#include "common/statistics/smoothing.hpp"
#include "common/steps/step.hpp"

namespace teravox {

struct SmoothStep {
  static constexpr const char* name = "smooth";
  using Result = Nothing;

  Loans loans;
  HoldingId target = 0;
  Box piece;  ///< This client smooths these voxels.
  Smoothing smoothing;
};

}  // namespace teravox
