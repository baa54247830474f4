// How likely a detection is to be real, after Serra, Jurek and Flöer, "Using Negative Detections to
// Estimate Source-Finder Reliability". Noise is symmetric, so it makes as many of either sign.
#pragma once

#include <vector>

#include "common/sources/linking.hpp"

namespace teravox {

/// Fewer negative detections than this give only a rough density.
inline constexpr Index enough_negatives = 20;

/// Returns max(0, 1 - N / P) for each positive score, where N and P are the densities of the
/// negative and the positive scores around it. A higher score stands for a stronger detection.
std::vector<double> reliabilities(const std::vector<double>& positive,
                                  const std::vector<double>& negative);

/// Noise makes narrow peaks, so of two equal peaks the one in more voxels is likelier to be real.
inline double score_of(const Detection& detection) {
  return std::abs(detection.peak) + 0.6 * std::log(static_cast<double>(detection.voxels));
}

/// Returns the significance that Gaussian noise reaches in one cube of ten, if it reaches
/// `least_peak` this many times.
double beyond_chance(double least_peak, Index count);

}  // namespace teravox
