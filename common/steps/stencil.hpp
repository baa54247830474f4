// The step that gives a client its part of a stencil, which later steps use as a mask.
#pragma once

#include "common/geometry/stencil.hpp"
#include "common/steps/step.hpp"

namespace teravox {

struct KeepStencilStep {
  static constexpr const char* name = "keep stencil";
  using Result = Nothing;

  HoldingId id = 0;
  Stencil stencil;
};

}  // namespace teravox
