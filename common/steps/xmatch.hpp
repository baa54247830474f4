// The step that matches a segment of one catalogue with a segment of the other, on one client.
#pragma once

#include "common/geometry/sky_match.hpp"

namespace teravox {

struct MatchSegmentsStep {
  static constexpr const char* name = "match segments";
  using Result = Matches;

  RawVector<SkyRow> a;
  RawVector<SkyRow> b;
  MatchRule rule;
  Index done = 0;
  Index most_pairs = 0;
};

}  // namespace teravox
