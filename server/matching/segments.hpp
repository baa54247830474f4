// Cuts two catalogues into segments, and hands pairs of those to the clients as they become free.
#pragma once

#include <functional>

#include "server/job.hpp"
#include "server/matching/banded_catalogue.hpp"

namespace teravox {

struct SegmentLimits {
  Index rows = 0;
  SpillBudget memory_budget;  ///< Each catalogue may use this much to subdivide a crowded band.
};

/// `take` is called by one thread at a time. Even with `nearest_only`, a row of A may get one pair
/// from each segment of B that it is matched with.
void match_in_segments(Job& job, const SkyBins& a, const SkyBins& b, const MatchRule& rule,
                       SegmentLimits limits, const std::function<void(const Matches&)>& take);

}  // namespace teravox
