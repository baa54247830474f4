// Searches, and chooses the detections that count as sources.
#pragma once

#include "common/sources/runs.hpp"
#include "server/sources/local_noise.hpp"
#include "server/sources/search_settings.hpp"

namespace teravox {

inline constexpr Index most_sources = 250'000;

struct ChosenSources {
  RunSet runs;                        ///< The labels count from 1.
  std::vector<double> reliabilities;  ///< This has an entry for each label.
  Index negatives = 0;
  double noise_correction = 1;  ///< The true sigma is that of the local noise times this.
};

/// A detection is negative if its sum is not above 0.
ChosenSources choose_plainly(Job& job, const PlacedCube& placed, const SearchSettings& settings,
                             const LocalNoise& noise);

/// A detection is negative if its peak is. Unless `keeps_to_the_reliability`, a peak far beyond the
/// noise is always kept, and a faint one is not if the reliability rests on too few detections.
ChosenSources choose_automatically(Job& job, const PlacedCube& placed,
                                   const SearchSettings& settings, const LocalNoise& noise,
                                   bool keeps_to_the_reliability);

}  // namespace teravox
